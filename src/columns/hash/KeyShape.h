#pragma once

#include <array>
#include <bit>
#include <cstring>
#include <string_view>

#include "base/Integers.h"

namespace millrace {

/// Folds one more word into a hash. Good enough for tables and partitions, but not for sketches.
inline UInt64 hashWord(UInt64 word, UInt64 hash = 0x243F6A8885A308D3) {
    const UInt128 product = static_cast<UInt128>(hash ^ word) * 0x9E3779B97F4A7C15;
    return static_cast<UInt64>(product) ^ static_cast<UInt64>(product >> 64);
}

/// Up to 16 bytes that are followed by padding, as a number.
inline UInt128 shortText(const char* bytes, size_t size) {
    static constexpr std::array<UInt128, 2> kOnesThenZeros{~UInt128{0}, 0};
    UInt128 text = 0;
    UInt128 mask = 0;
    std::memcpy(&text, bytes, sizeof(text));
    std::memcpy(&mask, reinterpret_cast<const char*>(kOnesThenZeros.data()) + sizeof(mask) - size, sizeof(mask));
    return text & mask;
}

/// How a packed key holds a string: in two words, a summary and a body.
struct PackedText {
    /// The size in the low half, and a hash of the bytes in the high half.
    UInt64 summary = 0;
    /// The bytes themselves if they fit, and otherwise their address.
    UInt64 body = 0;

    static PackedText of(std::string_view paddedText);
    static size_t sizeOf(UInt64 summary) { return static_cast<UInt32>(summary); }
    static bool isInline(UInt64 summary) { return sizeOf(summary) <= sizeof(UInt64); }
    static const char* bytesOf(UInt64 summary, const UInt64& body) {
        return isInline(summary) ? reinterpret_cast<const char*>(&body) : std::bit_cast<const char*>(body);
    }
};

/// A packed key is a few 64-bit words: the fixed-width values, then the summary of each string, then their bodies.
/// So it is hashed without reading any string, and equal words mean equal keys.
struct KeyShape {
    size_t words = 1;
    size_t texts = 0;

    size_t hashedWords() const { return words - texts; }
    size_t summaryAt(size_t text) const { return words - (2 * texts) + text; }
    size_t bodyAt(size_t text) const { return words - texts + text; }

    /// Slots are chosen by the low half of a hash, which leaves the high half for partitions.
    void hash(const UInt64* keys, size_t count, UInt64* hashes) const;
};

/// Calls `visit` with a number of words, as a compile-time constant if it is small.
template <class Visit>
void dispatchWords(size_t words, Visit&& visit) {
    switch (words) {
        case 1: return visit(std::integral_constant<size_t, 1>{});
        case 2: return visit(std::integral_constant<size_t, 2>{});
        case 3: return visit(std::integral_constant<size_t, 3>{});
        case 4: return visit(std::integral_constant<size_t, 4>{});
        default: return visit(words);
    }
}

/// `words` comes from dispatchWords().
inline void copyKey(UInt64* to, const UInt64* from, auto words) {
    for (size_t word = 0; word < words; ++word) to[word] = from[word];
}

}  // namespace millrace
