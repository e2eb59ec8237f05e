#pragma once

#include <string_view>

namespace millrace {

inline constexpr std::string_view kHexDigits = "0123456789ABCDEF";

/// 0xFF for what is not a hexadecimal digit.
constexpr unsigned hexValue(char digit) {
    if (digit >= '0' && digit <= '9') return digit - '0';
    const int lower = digit | 0x20;
    return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : 0xFF;
}

}  // namespace millrace
