#pragma once

#include <string_view>

#include "base/PodVector.h"

namespace millrace {

/// Copies bytes of a column into a PodVector, and returns their end. Padding on both sides lets a copy of up to `Usual`
/// bytes be a fixed one, so what follows the end is overwritten.
template <size_t Usual = kPadding>
[[gnu::always_inline]] inline char* copyPadded(std::string_view text, char* to) {
    std::memcpy(to, text.data(), Usual);
    if (text.size() > Usual) std::memcpy(to + Usual, text.data() + Usual, text.size() - Usual);
    return to + text.size();
}

/// For copyPadded() of words and the like.
inline constexpr size_t kShortText = 32;

/// `text` must be padded, as the bytes of a column are.
template <size_t Usual = kPadding>
[[gnu::always_inline]] inline void appendPadded(PodVector<char>& out, std::string_view text) {
    // Only an empty text can lack memory, or leave a vector with none, and to ask so is more predictable.
    if (char* to = out.extend(text.size()); to != nullptr && text.data() != nullptr) copyPadded<Usual>(text, to);
}

}  // namespace millrace
