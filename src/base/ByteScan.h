#pragma once

#include <algorithm>
#include <bit>
#include <cstring>
#include <string_view>

#include "base/Integers.h"

namespace millrace {

/// A bit for each of the 32 bytes from `at`, set if it is one of the `wanted`.
template <class... Bytes>
UInt32 matchingBytes(const char* at, Bytes... wanted) {
    using Block = char __attribute__((vector_size(16)));
    using Mask = bool __attribute__((ext_vector_type(16)));
    const auto matchesIn = [&](const char* start) -> UInt32 {
        Block block;
        std::memcpy(&block, start, sizeof(block));
        return std::bit_cast<UInt16>(__builtin_convertvector(((block == static_cast<char>(wanted)) | ...), Mask));
    };
    return matchesIn(at) | (matchesIn(at + 16) << 16);
}

/// The first of the `wanted` bytes in padded memory, or else `end`. Inline, for searches too short to repay a call.
template <class... Bytes>
const char* findByte(const char* at, const char* end, Bytes... wanted) {
    for (; at < end; at += 32) {
        if (const UInt32 matches = matchingBytes(at, wanted...)) {
            const char* found = at + std::countr_zero(matches);
            return found < end ? found : end;
        }
    }
    return end;
}

/// `left.compare(right)` for padded texts. Their first eight bytes decide most pairs without a call.
inline int compareTexts(std::string_view left, std::string_view right) {
    const size_t shared = std::min(left.size(), right.size());
    const auto headOf = [ignored = shared >= 8 ? 0 : ~UInt64{0} >> (8 * shared)](const char* text) {
        UInt64 head = 0;
        std::memcpy(&head, text, sizeof(head));
        return std::byteswap(head) | ignored;
    };
    const UInt64 leftHead = headOf(left.data());
    const UInt64 rightHead = headOf(right.data());
    if (leftHead != rightHead) return int{leftHead > rightHead} - int{leftHead < rightHead};
    return left.compare(right);
}

}  // namespace millrace
