#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <string_view>

#include "base/Integers.h"

// Tests many bytes of padded text at once. With the answers as the bits of a word, a short text needs no loop, and so
// no branch that depends on its bytes or its length.

namespace millrace {

using ByteBlock = UInt8 __attribute__((vector_size(16)));

inline ByteBlock loadBlock(const char* at) {
    ByteBlock block;
    std::memcpy(&block, at, sizeof(block));
    return block;
}

/// A bit for each byte of a comparison of blocks.
inline UInt32 bitsOf(auto comparison) {
    using Mask = bool __attribute__((ext_vector_type(sizeof(ByteBlock))));
    return std::bit_cast<UInt16>(__builtin_convertvector(comparison, Mask));
}

/// As many bytes as a word has bits, which is also how far the padding reaches.
inline constexpr size_t kWordOfBytes = 64;

/// A bit for each of the bytes from `at`, by `test`, which is given them in blocks.
template <size_t Bytes = kWordOfBytes>
[[gnu::always_inline]] inline UInt64 bitsWhere(const char* at, auto test) {
    UInt64 bits = 0;
#pragma clang loop unroll(full)
    for (size_t i = 0; i < Bytes; i += sizeof(ByteBlock)) bits |= UInt64{bitsOf(test(loadBlock(at + i)))} << i;
    return bits;
}

/// The first `count` bits, or all of them.
constexpr UInt64 lowBits(size_t count) { return ~(~UInt64{0} << (count % 64)) | -UInt64{count >= 64}; }

/// The offset just past the last of the `wanted` bytes, or 0 if the text has none.
size_t offsetAfterLast(std::string_view text, auto... wanted) {
    const auto isWanted = [=](ByteBlock block) { return ((block == static_cast<UInt8>(wanted)) | ...); };
    for (size_t at = text.size() - (text.size() % kWordOfBytes);; at -= kWordOfBytes) {
        const UInt64 bits = bitsWhere(text.data() + at, isWanted) & lowBits(text.size() - at);
        if (at == 0 || bits != 0) return at + std::bit_width(bits);
    }
}

/// Some of the ASCII characters, and either all or none of the bytes past them.
class ByteSet {
public:
    constexpr ByteSet() = default;
    constexpr explicit ByteSet(std::string_view members) {
        for (const char byte : members) add(byte);
    }
    constexpr explicit ByteSet(bool (*belongs)(char)) {
        for (int byte = 0; byte <= kFirstHigh; ++byte) {
            if (belongs(static_cast<char>(byte))) add(static_cast<char>(byte));
        }
    }

    constexpr void add(char byte) {
        const auto code = static_cast<UInt8>(byte);
        if (code >= kFirstHigh) {
            high_ = 0xFF;
        } else {
            columns_[code % 16] |= 1U << (code / 16);
        }
    }

    constexpr ByteSet operator~() const {
        ByteSet others = *this;
        for (UInt8& column : others.columns_) column = ~column;
        others.high_ = ~high_;
        return others;
    }
    constexpr ByteSet& operator|=(const ByteSet& other) {
        for (size_t i = 0; i < columns_.size(); ++i) columns_[i] |= other.columns_[i];
        high_ |= other.high_;
        return *this;
    }
    bool operator==(const ByteSet& other) const = default;
    bool intersects(const ByteSet& other) const {
        return (high_ & other.high_) != 0 || bitsOf((columns() & other.columns()) != 0) != 0;
    }
    bool reachesPastAscii() const { return high_ != 0; }

    constexpr bool contains(char byte) const {
        const auto code = static_cast<UInt8>(byte);
        return (((columns_[code % 16] | (high_ << 8)) >> (code / 16)) & 1) != 0;
    }

    /// A bit for each of the bytes from `at`, set if it is a member.
    template <size_t Bytes = kWordOfBytes>
    [[gnu::always_inline]] UInt64 membersAt(const char* at) const {
        return bitsWhere<Bytes>(at, [this](ByteBlock block) {
            constexpr ByteBlock kRowBits{1, 2, 4, 8, 16, 32, 64, 128};
            const ByteBlock ascii =
                __builtin_shufflevector(columns(), block) & __builtin_shufflevector(kRowBits, block >> 4);
            return (ascii | (block & static_cast<UInt8>(high_ & kFirstHigh))) != 0;
        });
    }

    /// The first byte that is a member, or for skip() that is not. Otherwise `end`.
    [[gnu::always_inline]] const char* find(const char* at, const char* end) const { return firstOf(at, end, 0); }
    [[gnu::always_inline]] const char* skip(const char* at, const char* end) const {
        return firstOf(at, end, ~UInt32{0});
    }

private:
    static constexpr int kFirstHigh = 0x80;

    ByteBlock columns() const { return std::bit_cast<ByteBlock>(columns_); }

    [[gnu::always_inline]] const char* firstOf(const char* at, const char* end, UInt32 flipped) const {
        constexpr size_t kStep = 32;
        for (; at < end; at += kStep) {
            if (const UInt32 bits = membersAt<kStep>(at) ^ flipped) return std::min(at + std::countr_zero(bits), end);
        }
        return end;
    }

    /// The ASCII table as it is printed: for each low half of a byte, a bit for each high half.
    std::array<UInt8, 16> columns_{};
    UInt8 high_ = 0;
};

}  // namespace millrace
