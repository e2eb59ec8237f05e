#pragma once

#include "base/Integers.h"

/// Integers of 1, 2, 4 or 8 bytes, stored as offsets from a base in a few bits each.
///
/// A group of 512 values is seen as rows of 64 bytes. Each lane of the rows is packed by itself, into words of the
/// values' own width, so that a vector is unpacked with two shifts whatever the number of bits.
namespace millrace {

inline constexpr size_t kPackingGroup = 512;

struct Packing {
    size_t width = 0;
    /// From 1 to `8 * width - 1`.
    unsigned bits = 0;
    UInt64 base = 0;

    size_t groupBytes() const { return bits * kPackingGroup / 8; }
    size_t bytesFor(size_t count) const { return divideRoundingUp(count, kPackingGroup) * groupBytes(); }
};

void packBits(const Packing& packing, const char* values, size_t count, char* packed);
/// Writes whole groups. Reads up to kPadding bytes past them.
void unpackBits(const Packing& packing, const char* packed, size_t groups, char* values);
/// The values at some positions.
void unpackBitsAt(const Packing& packing, const char* packed, const UInt32* positions, size_t count, char* values);

/// Calls `visit.operator()<T>()` with the unsigned integer of `width` bytes, which is 1, 2, 4 or 8.
template <class Visit>
decltype(auto) dispatchWord(size_t width, Visit&& visit) {
    switch (width) {
        case 1: return visit.template operator()<UInt8>();
        case 2: return visit.template operator()<UInt16>();
        case 4: return visit.template operator()<UInt32>();
        default: return visit.template operator()<UInt64>();
    }
}

}  // namespace millrace
