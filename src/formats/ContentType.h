#pragma once

#include <string_view>

namespace millrace {

/// HTTP's Content-Type for the format of this name.
std::string_view contentTypeOf(std::string_view format);

}  // namespace millrace
