#include "formats/columnar/Bits.h"

namespace millrace {
namespace {

constexpr UInt64 kLowBits = 0x0101'0101'0101'0101;

}  // namespace

Buffer packBits(Flags flags, bool inverted) {
    PodVector<UInt8> bits(divideRoundingUp(flags.size(), 8));
    for (size_t i = 0; i < bits.size(); ++i) {
        UInt64 eight = 0;
        std::memcpy(&eight, flags.data() + (i * 8), sizeof(eight));
        // The product gathers the low bit of each byte in its top byte.
        bits[i] = (((inverted ? ~eight : eight) & kLowBits) * 0x0102'0408'1020'4080) >> 56;
    }
    if (flags.size() % 8 != 0) bits.back() &= (1U << (flags.size() % 8)) - 1;
    return bits;
}

PodVector<UInt8> unpackBits(const void* bits, size_t begin, size_t count, bool inverted) {
    const auto* bytes = static_cast<const UInt8*>(bits);
    PodVector<UInt8> flags(count);
    for (size_t i = 0; i < count; i += 8) {
        const size_t first = begin + i;
        const size_t last = begin + std::min(i + 8, count) - 1;
        const UInt8 byte = (bytes[first / 8] | (bytes[last / 8] << 8)) >> (first % 8);
        // Each byte of the product keeps one of the bits, and the sum carries that to the byte's top.
        const UInt64 eight = ((((byte * kLowBits) & 0x8040'2010'0804'0201) + (0x7F * kLowBits)) >> 7) & kLowBits;
        const UInt64 result = inverted ? eight ^ kLowBits : eight;
        std::memcpy(&flags[i], &result, sizeof(result));
    }
    return flags;
}

}  // namespace millrace
