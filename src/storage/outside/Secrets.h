#pragma once

#include <string>
#include <string_view>

namespace millrace {

/// SQL, which need not be valid, with `[HIDDEN]` for the passwords, keys and tokens of the outside tables in it. All
/// SQL that is shown to anyone but its author, or is logged, goes through this. It may have been cut short.
std::string hideSecrets(std::string_view text);

/// A URL without its password, or the parameters that sign it.
std::string hideUrlSecrets(std::string_view url);

}  // namespace millrace
