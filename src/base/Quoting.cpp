#include "base/Quoting.h"

#include <algorithm>

#include <absl/strings/ascii.h>

namespace millrace {

std::string quote(std::string_view text, char mark) {
    using namespace std::string_view_literals;
    constexpr std::string_view kSpecial = "\\\b\f\n\r\t\0"sv;
    constexpr std::string_view kEscapes = "\\bfnrt0";
    std::string result(1, mark);
    for (const char c : text) {
        const size_t special = kSpecial.find(c);
        if (special != std::string_view::npos || c == mark) result += '\\';
        result += special == std::string_view::npos ? c : kEscapes[special];
    }
    return result + mark;
}

std::string quoteIfNeeded(std::string_view name) {
    const bool isWord = !name.empty() && !absl::ascii_isdigit(name.front()) &&
                        std::ranges::all_of(name, [](char c) { return absl::ascii_isalnum(c) || c == '_'; });
    return isWord && absl::AsciiStrToLower(name) != "null" ? std::string(name) : quote(name, '`');
}

}  // namespace millrace
