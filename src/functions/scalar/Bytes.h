#pragma once

#include <cstring>
#include <string_view>

#include "base/Integers.h"

namespace millrace {

/// A little-endian number at any alignment.
template <class Word = UInt64>
Word wordAt(const char* at) {
    Word word;
    std::memcpy(&word, at, sizeof(word));
    return word;
}

/// Text without the padding of a FixedString.
inline std::string_view withoutTrailingZeros(std::string_view text) {
    return text.substr(0, text.find_last_not_of('\0') + 1);
}

}  // namespace millrace
