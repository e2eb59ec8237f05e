#pragma once

#include <string>
#include <string_view>

namespace millrace {

/// `text` between two marks, with SQL's backslash escapes.
std::string quote(std::string_view text, char mark = '\'');

/// The name as it is if it is a plain word, and otherwise in backquotes.
std::string quoteIfNeeded(std::string_view name);

}  // namespace millrace
