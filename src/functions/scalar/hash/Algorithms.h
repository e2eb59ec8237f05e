#pragma once

#include <bit>
#include <string_view>

#include "base/Integers.h"

// Hash functions whose values people store, so they can never change. A 128-bit result has its first word low.

namespace millrace {

/// CityHash 1.0.2. Later versions give other values.
UInt64 cityHash64(std::string_view bytes);
UInt128 cityHash128(std::string_view bytes);
UInt64 cityHashPair(UInt64 low, UInt64 high);
UInt64 farmFingerprint64(std::string_view bytes);
UInt64 farmFingerprintPair(UInt64 low, UInt64 high);

/// SipHash-2-4 has two 128-bit endings: ClickHouse's own, and the later one of its authors.
enum class SipOutput : UInt8 { Bits64, Folded128, Reference128 };
UInt128 sipHash(std::string_view bytes, UInt128 key, SipOutput output);

UInt32 murmurHash2x32(std::string_view bytes, UInt32 seed);
UInt64 murmurHash2x64(std::string_view bytes, UInt64 seed);
UInt32 murmurHash3x32(std::string_view bytes);
UInt128 murmurHash3x128(std::string_view bytes);

/// MurmurHash3's last step.
inline UInt64 avalanche(UInt64 value) {
    value = (value ^ (value >> 33)) * 0xFF51AFD7ED558CCD;
    value = (value ^ (value >> 33)) * 0xC4CEB9FE1A85EC53;
    return value ^ (value >> 33);
}

inline UInt32 intHash32(UInt64 number) {
    number ^= 0x75D9543DE018BF45;
    number = ~number + (number << 18);
    number = (number ^ std::rotr(number, 31)) * 21;
    number = (number ^ std::rotr(number, 11)) * 65;
    return number ^ std::rotr(number, 22);
}

inline UInt64 intHash64(UInt64 number) { return avalanche(number ^ 0x4CF2D2BAAE6DA887); }

inline UInt128 joinWords(UInt64 low, UInt64 high) { return (UInt128{high} << 64) | low; }

}  // namespace millrace
