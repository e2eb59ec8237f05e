#include "functions/scalar/hash/Algorithms.h"

#include <bit>

#include "functions/scalar/Bytes.h"

namespace millrace {
namespace {

using std::rotl;

/// The last `count` bytes, which are fewer than eight, as a number. Only very short text takes a branch.
[[gnu::always_inline]] inline UInt64 lastBytes(std::string_view bytes, size_t count) {
    const size_t size = bytes.size();
    UInt64 word = 0;
    if (size >= sizeof(UInt64)) {
        word = wordAt(bytes.end() - sizeof(UInt64));
    } else if (size >= sizeof(UInt32)) {
        word = (UInt64{wordAt<UInt32>(bytes.end() - sizeof(UInt32))} << 32) |
               (UInt64{wordAt<UInt32>(bytes.begin())} << (64 - (8 * size)));
    } else {
        for (const char byte : bytes) word = (word >> 8) | (UInt64{static_cast<UInt8>(byte)} << 56);
    }
    return word >> 1 >> (63 - (8 * count));
}

struct SipState {
    UInt64 v0, v1, v2, v3;

    template <int Count>
    [[gnu::always_inline]] void rounds() {
#pragma clang loop unroll(full)
        for (int i = 0; i < Count; ++i) {
            v0 += v1;
            v1 = rotl(v1, 13) ^ v0;
            v2 += v3;
            v3 = rotl(v3, 16) ^ v2;
            v0 = rotl(v0, 32) + v3;
            v3 = rotl(v3, 21) ^ v0;
            v2 += v1;
            v1 = rotl(v1, 17) ^ v2;
            v2 = rotl(v2, 32);
        }
    }

    [[gnu::always_inline]] void absorb(UInt64 word) {
        v3 ^= word;
        rounds<2>();
        v0 ^= word;
    }

    [[gnu::always_inline]] UInt64 squeeze() {
        rounds<4>();
        return v0 ^ v1 ^ v2 ^ v3;
    }
};

}  // namespace

UInt128 sipHash(std::string_view bytes, UInt128 key, SipOutput output) {
    const auto low = static_cast<UInt64>(key);
    const auto high = static_cast<UInt64>(key >> 64);
    const bool reference = output == SipOutput::Reference128;
    SipState state{.v0 = low ^ 0x736F6D6570736575,
                   .v1 = high ^ 0x646F72616E646F6D ^ (reference ? 0xEE : 0),
                   .v2 = low ^ 0x6C7967656E657261,
                   .v3 = high ^ 0x7465646279746573};
    const UInt64 last = lastBytes(bytes, bytes.size() % 8) | (bytes.size() << 56);
    for (; bytes.size() >= 8; bytes.remove_prefix(8)) state.absorb(wordAt(bytes.begin()));
    state.absorb(last);
    state.v2 ^= reference ? 0xEE : 0xFF;
    const UInt64 first = state.squeeze();
    if (output == SipOutput::Bits64) return first;
    if (!reference) return joinWords(state.v0 ^ state.v1, state.v2 ^ state.v3);
    state.v1 ^= 0xDD;
    return joinWords(first, state.squeeze());
}

UInt32 murmurHash2x32(std::string_view bytes, UInt32 seed) {
    constexpr UInt32 kMultiplier = 0x5BD1E995;
    const auto tail = static_cast<UInt32>(lastBytes(bytes, bytes.size() % 4));
    UInt32 hash = seed ^ bytes.size();
#pragma clang loop unroll(disable) vectorize(disable)
    for (; bytes.size() >= 4; bytes.remove_prefix(4)) {
        const UInt32 word = wordAt<UInt32>(bytes.begin()) * kMultiplier;
        hash = (hash * kMultiplier) ^ ((word ^ (word >> 24)) * kMultiplier);
    }
    hash = (hash ^ tail) * (__builtin_unpredictable(bytes.empty()) ? 1 : kMultiplier);
    hash = (hash ^ (hash >> 13)) * kMultiplier;
    return hash ^ (hash >> 15);
}

UInt64 murmurHash2x64(std::string_view bytes, UInt64 seed) {
    constexpr UInt64 kMultiplier = 0xC6A4A7935BD1E995;
    const UInt64 tail = lastBytes(bytes, bytes.size() % 8);
    UInt64 hash = seed ^ (bytes.size() * kMultiplier);
#pragma clang loop unroll(disable) vectorize(disable)
    for (; bytes.size() >= 8; bytes.remove_prefix(8)) {
        const UInt64 word = wordAt(bytes.begin()) * kMultiplier;
        hash = (hash ^ ((word ^ (word >> 47)) * kMultiplier)) * kMultiplier;
    }
    hash = (hash ^ tail) * (__builtin_unpredictable(bytes.empty()) ? 1 : kMultiplier);
    hash = (hash ^ (hash >> 47)) * kMultiplier;
    return hash ^ (hash >> 47);
}

UInt32 murmurHash3x32(std::string_view bytes) {
    const auto scramble = [](UInt32 word) { return rotl(word * 0xCC9E2D51, 15) * 0x1B873593; };
    const auto size = static_cast<UInt32>(bytes.size());
    const auto tail = static_cast<UInt32>(lastBytes(bytes, size % 4));
    UInt32 hash = 0;
#pragma clang loop unroll(disable) vectorize(disable)
    for (; bytes.size() >= 4; bytes.remove_prefix(4)) {
        hash = (rotl(hash ^ scramble(wordAt<UInt32>(bytes.begin())), 13) * 5) + 0xE6546B64;
    }
    hash ^= scramble(tail) ^ size;
    hash = (hash ^ (hash >> 16)) * 0x85EBCA6B;
    hash = (hash ^ (hash >> 13)) * 0xC2B2AE35;
    return hash ^ (hash >> 16);
}

UInt128 murmurHash3x128(std::string_view bytes) {
    constexpr UInt64 kFirst = 0x87C37B91114253D5;
    constexpr UInt64 kSecond = 0x4CF5AD432745937F;
    const auto scrambleLow = [](UInt64 word) { return rotl(word * kFirst, 31) * kSecond; };
    const auto scrambleHigh = [](UInt64 word) { return rotl(word * kSecond, 33) * kFirst; };
    const UInt64 size = bytes.size();
    const UInt64 tail = lastBytes(bytes, size % 8);
    UInt64 low = 0;
    UInt64 high = 0;
    for (; bytes.size() >= 16; bytes.remove_prefix(16)) {
        low = ((rotl(low ^ scrambleLow(wordAt(bytes.begin())), 27) + high) * 5) + 0x52DCE729;
        high = ((rotl(high ^ scrambleHigh(wordAt(bytes.begin() + 8)), 31) + low) * 5) + 0x38495AB5;
    }
    const bool hasWord = bytes.size() >= 8;
    low ^= scrambleLow(hasWord ? wordAt(bytes.begin()) : tail) ^ size;
    high ^= scrambleHigh(hasWord ? tail : 0) ^ size;
    low += high;
    high = avalanche(high + low);
    low = avalanche(low) + high;
    return joinWords(low, high + low);
}

}  // namespace millrace
