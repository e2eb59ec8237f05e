#pragma once

#include <bit>
#include <cstring>

#include "base/Integers.h"

namespace millrace {

/// The first of the `wanted` bytes in padded memory, or else `end`. Inline, for searches too short to repay a call.
template <class... Bytes>
const char* findByte(const char* at, const char* end, Bytes... wanted) {
    using Block = char __attribute__((vector_size(16)));
    using Mask = bool __attribute__((ext_vector_type(16)));
    const auto matchesIn = [&](const char* start) -> UInt32 {
        Block block;
        std::memcpy(&block, start, sizeof(block));
        return std::bit_cast<UInt16>(__builtin_convertvector(((block == static_cast<char>(wanted)) | ...), Mask));
    };
    for (; at < end; at += 32) {
        if (const UInt32 matches = matchesIn(at) | (matchesIn(at + 16) << 16)) {
            const char* found = at + std::countr_zero(matches);
            return found < end ? found : end;
        }
    }
    return end;
}

}  // namespace millrace
