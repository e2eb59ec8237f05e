#pragma once

#include <string>
#include <string_view>

namespace millrace {

/// `text` between two `quote` characters, with SQL's backslash escapes.
std::string quoted(std::string_view text, char quote = '\'');

/// The name as it is if it is a plain word, and otherwise in backquotes.
std::string quotedIfNeeded(std::string_view name);

}  // namespace millrace
