#pragma once

#include <bit>

#include "base/Integers.h"

namespace millrace {

/// Mixes the bits of a word, so that each depends on all.
constexpr UInt64 scramble(UInt64 word) {
    word = (word ^ (word >> 30)) * 0xBF58476D1CE4E5B9;
    word = (word ^ (word >> 27)) * 0x94D049BB133111EB;
    return word ^ (word >> 31);
}

/// Random words for sampling, in the manner of wyrand. Stirring in the data makes the streams of two states differ.
struct RandomWords {
    UInt64 state = 0;

    UInt64 next(UInt64 stirred) {
        state = std::rotl(state, 23) + (stirred + 0x2D358DCCAA6C78A5);
        const UInt128 product = UInt128{state} * (state ^ 0x8BB84B93962EACC9);
        return static_cast<UInt64>(product) ^ static_cast<UInt64>(product >> 64);
    }
};

}  // namespace millrace
