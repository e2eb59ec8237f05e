#include <bit>
#include <utility>

#include "functions/scalar/Bytes.h"
#include "functions/scalar/hash/Algorithms.h"

// CityHash, and FarmHash, which grew from it. The one-letter names are those of the algorithms' descriptions.

namespace millrace {
namespace {

using std::rotr;

constexpr UInt64 kPrime0 = 0xC3A5C85C97CB3127;
constexpr UInt64 kPrime1 = 0xB492B66FBE98F273;
constexpr UInt64 kPrime2 = 0x9AE16A3B2F90404F;
constexpr UInt64 kPrime3 = 0xC949D7C7509E6557;
constexpr UInt64 kPairMultiplier = 0x9DDFEA08EB382D69;
constexpr size_t kBlock = 64;

struct Pair {
    UInt64 first = 0;
    UInt64 second = 0;
};

UInt64 shiftMix(UInt64 value) { return value ^ (value >> 47); }

UInt64 mixPair(UInt64 low, UInt64 high, UInt64 multiplier = kPairMultiplier) {
    return shiftMix((high ^ shiftMix((low ^ high) * multiplier)) * multiplier) * multiplier;
}

/// Of 32 bytes.
Pair weakHash(const char* at, UInt64 a, UInt64 b) {
    const UInt64 last = wordAt(at + 24);
    const UInt64 start = a + wordAt(at);
    const UInt64 sum = start + wordAt(at + 8) + wordAt(at + 16);
    return {.first = sum + last, .second = rotr(b + start + last, 21) + rotr(sum, 44) + start};
}

/// Of fewer than four bytes.
UInt64 tinyHash(std::string_view bytes, UInt64 prime) {
    if (bytes.empty()) return kPrime2;
    const auto byte = [&](size_t index) { return UInt64{static_cast<UInt8>(bytes[index])}; };
    const UInt64 y = byte(0) + (byte(bytes.size() / 2) << 8);
    const UInt64 z = bytes.size() + (byte(bytes.size() - 1) << 2);
    return shiftMix((y * kPrime2) ^ (z * prime)) * kPrime2;
}

/// Of four to eight bytes.
UInt64 shortHash(std::string_view bytes, UInt64 multiplier) {
    return mixPair(bytes.size() + (UInt64{wordAt<UInt32>(bytes.begin())} << 3), wordAt<UInt32>(bytes.end() - 4),
                   multiplier);
}

UInt64 cityUpTo64(std::string_view bytes) {
    const auto half = [](UInt64 a, UInt64 z, const char* middle) {
        const UInt64 next = a + wordAt(middle);
        const UInt64 sum = next + wordAt(middle + 8);
        return Pair{.first = sum + z, .second = rotr(a + z, 52) + rotr(sum, 31) + rotr(a, 37) + rotr(next, 7)};
    };
    const char* s = bytes.begin();
    const char* end = bytes.end();
    const Pair v = half(wordAt(s) + ((bytes.size() + wordAt(end - 16)) * kPrime0), wordAt(s + 24), s + 8);
    const Pair w = half(wordAt(s + 16) + wordAt(end - 32), wordAt(end - 8), end - 24);
    const UInt64 r = shiftMix(((v.first + w.second) * kPrime2) + ((w.first + v.second) * kPrime0));
    return shiftMix((r * kPrime0) + v.second) * kPrime2;
}

void cityRound(const char* s, Pair& v, Pair& w, UInt64& x, UInt64& y, UInt64& z) {
    x = (rotr(x + y + v.first + wordAt(s + 16), 37) * kPrime1) ^ w.second;
    y = (rotr(y + v.second + wordAt(s + 48), 42) * kPrime1) ^ v.first;
    z = rotr(z ^ w.first, 33);
    v = weakHash(s, v.second * kPrime1, x + w.first);
    w = weakHash(s + 32, z + w.second, y);
    std::swap(z, x);
}

UInt64 cityLong(std::string_view bytes) {
    const char* end = bytes.end();
    UInt64 y = wordAt(end - 16) ^ kPrime1;
    Pair v = weakHash(end - 64, bytes.size(), y);
    Pair w = weakHash(end - 32, bytes.size() * kPrime1, kPrime0);
    UInt64 z = (wordAt(end - 56) ^ kPrime0) + (shiftMix(v.second) * kPrime1);
    UInt64 x = rotr(z + wordAt(bytes.begin()), 39) * kPrime1;
    y = rotr(y, 33) * kPrime1;
    for (const char* s = bytes.begin(); s + kBlock < end; s += kBlock) cityRound(s, v, w, x, y, z);
    return mixPair(mixPair(v.first, w.first) + (shiftMix(y) * kPrime1) + z, mixPair(v.second, w.second) + x);
}

UInt128 cityShort128(std::string_view bytes, UInt64 a, UInt64 b) {
    UInt64 c = 0;
    UInt64 d = 0;
    if (bytes.size() <= 16) {
        a = shiftMix(a * kPrime1) * kPrime1;
        c = (b * kPrime1) + cityHash64(bytes);
        d = shiftMix(a + (bytes.size() >= 8 ? wordAt(bytes.begin()) : c));
    } else {
        c = mixPair(wordAt(bytes.end() - 8) + kPrime1, a);
        d = mixPair(b + bytes.size(), c + wordAt(bytes.end() - 16));
        a += d;
        for (const char* s = bytes.begin(); s + 16 < bytes.end(); s += 16) {
            a = (a ^ (shiftMix(wordAt(s) * kPrime1) * kPrime1)) * kPrime1;
            c = (c ^ (shiftMix(wordAt(s + 8) * kPrime1) * kPrime1)) * kPrime1;
            b ^= a;
            d ^= c;
        }
    }
    a = mixPair(a, c);
    b = mixPair(d, b);
    return joinWords(a ^ b, mixPair(b, a));
}

UInt128 citySeeded128(std::string_view bytes, UInt64 x, UInt64 y) {
    if (bytes.size() < 2 * kBlock) return cityShort128(bytes, x, y);
    const char* s = bytes.begin();
    UInt64 z = bytes.size() * kPrime1;
    Pair v{.first = (rotr(y ^ kPrime1, 49) * kPrime1) + wordAt(s)};
    v.second = (rotr(v.first, 42) * kPrime1) + wordAt(s + 8);
    Pair w{.first = (rotr(y + z, 35) * kPrime1) + x, .second = rotr(x + wordAt(s + 88), 53) * kPrime1};
    const size_t tail = bytes.size() % (2 * kBlock);
    for (; s < bytes.end() - tail; s += kBlock) cityRound(s, v, w, x, y, z);
    y += (rotr(w.first, 37) * kPrime0) + z;
    x += rotr(v.first + z, 49) * kPrime0;
    for (size_t back = 32; back < tail + 32; back += 32) {
        y = (rotr(y - x, 42) * kPrime0) + v.second;
        w.first += wordAt(bytes.end() - back + 16);
        x = (rotr(x, 49) * kPrime0) + w.first;
        w.first += v.first;
        v = weakHash(bytes.end() - back, v.first, v.second);
    }
    x = mixPair(x, v.first);
    y = mixPair(y, w.first);
    return joinWords(mixPair(x + v.second, w.second) + y, mixPair(x + w.second, y + v.second));
}

UInt64 farmLong(std::string_view bytes) {
    constexpr UInt64 kSeed = 81;
    UInt64 x = (kSeed * kPrime2) + wordAt(bytes.begin());
    UInt64 y = (kSeed * kPrime1) + 113;
    UInt64 z = shiftMix((y * kPrime2) + 113) * kPrime2;
    Pair v;
    Pair w;
    const auto round = [&](const char* s, UInt64 multiplier, UInt64 weight) {
        x = (rotr(x + y + v.first + wordAt(s + 8), 37) * multiplier) ^ (w.second * weight);
        y = (rotr(y + v.second + wordAt(s + 48), 42) * multiplier) + (v.first * weight) + wordAt(s + 40);
        z = rotr(z + w.first, 33) * multiplier;
        v = weakHash(s, v.second * multiplier, x + w.first);
        w = weakHash(s + 32, z + w.second, y + wordAt(s + 16));
        std::swap(z, x);
    };
    for (const char* s = bytes.begin(); s + kBlock < bytes.end(); s += kBlock) round(s, kPrime1, 1);
    const UInt64 multiplier = kPrime1 + ((z & 0xFF) << 1);
    w.first += (bytes.size() - 1) % kBlock;
    v.first += w.first;
    w.first += v.first;
    round(bytes.end() - kBlock, multiplier, 9);
    return mixPair(mixPair(v.first, w.first, multiplier) + (shiftMix(y) * kPrime0) + z,
                   mixPair(v.second, w.second, multiplier) + x, multiplier);
}

}  // namespace

UInt64 cityHashPair(UInt64 low, UInt64 high) { return mixPair(low, high); }

UInt64 cityHash64(std::string_view bytes) {
    const size_t size = bytes.size();
    if (size < 4) return tinyHash(bytes, kPrime3);
    if (size <= 8) return shortHash(bytes, kPairMultiplier);
    if (size > 32) return size <= kBlock ? cityUpTo64(bytes) : cityLong(bytes);
    const UInt64 first = wordAt(bytes.begin());
    const UInt64 last = wordAt(bytes.end() - 8);
    if (size <= 16) return mixPair(first, rotr(last + size, static_cast<int>(size))) ^ last;
    const UInt64 a = first * kPrime1;
    const UInt64 b = wordAt(bytes.begin() + 8);
    const UInt64 c = last * kPrime2;
    const UInt64 d = wordAt(bytes.end() - 16) * kPrime0;
    return mixPair(rotr(a - b, 43) + rotr(c, 30) + d, a + rotr(b ^ kPrime3, 20) - c + size);
}

UInt128 cityHash128(std::string_view bytes) {
    if (bytes.size() < 8) return citySeeded128(bytes, kPrime0, kPrime1);
    const UInt64 first = wordAt(bytes.begin());
    if (bytes.size() >= 16) return citySeeded128(bytes.substr(16), first ^ kPrime3, wordAt(bytes.begin() + 8));
    return citySeeded128({}, first ^ (bytes.size() * kPrime0), wordAt(bytes.end() - 8) ^ kPrime1);
}

UInt64 farmFingerprintPair(UInt64 low, UInt64 high) {
    UInt64 b = (high ^ shiftMix((low ^ high) * kPairMultiplier)) * kPairMultiplier;
    b = (b ^ (b >> 44)) * kPairMultiplier;
    return (b ^ (b >> 41)) * kPairMultiplier;
}

UInt64 farmFingerprint64(std::string_view bytes) {
    const size_t size = bytes.size();
    const UInt64 multiplier = kPrime2 + (size * 2);
    if (size < 4) return tinyHash(bytes, kPrime0);
    if (size < 8) return shortHash(bytes, multiplier);
    if (size > kBlock) return farmLong(bytes);
    const char* s = bytes.begin();
    const char* end = bytes.end();
    const UInt64 last = wordAt(end - 8);
    if (size <= 16) {
        const UInt64 a = wordAt(s) + kPrime2;
        return mixPair((rotr(last, 37) * multiplier) + a, (rotr(a, 25) + last) * multiplier, multiplier);
    }
    const UInt64 a = wordAt(s) * (size <= 32 ? kPrime1 : kPrime2);
    const UInt64 b = wordAt(s + 8);
    const UInt64 c = last * multiplier;
    const UInt64 y = rotr(a + b, 43) + rotr(c, 30) + (wordAt(end - 16) * kPrime2);
    const UInt64 z = mixPair(y, a + rotr(b + kPrime2, 18) + c, multiplier);
    if (size <= 32) return z;
    const UInt64 e = wordAt(s + 16) * multiplier;
    const UInt64 f = wordAt(s + 24);
    const UInt64 g = (y + wordAt(end - 32)) * multiplier;
    const UInt64 h = (z + wordAt(end - 24)) * multiplier;
    return mixPair(rotr(e + f, 43) + rotr(g, 30) + h, e + rotr(f + a, 18) + g, multiplier);
}

}  // namespace millrace
