#include "storage/encoding/BitPacking.h"

#include <array>
#include <cstring>

#include "base/Vectorize.h"

namespace millrace {
namespace {

constexpr size_t kRowBytes = 64;

template <class T>
using Row [[gnu::vector_size(kRowBytes), gnu::aligned(1)]] = T;

template <class T>
constexpr unsigned kWordBits = sizeof(T) * 8;

template <class T>
T lowBits(unsigned bits) {
    return static_cast<T>((UInt64{1} << bits) - 1);
}

template <class T>
[[gnu::always_inline]] inline void packGroup(const char* values, unsigned bits, T base, char* packed) {
    Row<T> word{};
    unsigned filled = 0;
    for (unsigned row = 0; row < kWordBits<T>; ++row) {
        Row<T> offsets;
        std::memcpy(&offsets, values + (row * kRowBytes), kRowBytes);
        offsets -= base;
        word |= offsets << static_cast<T>(filled);
        filled += bits;
        if (filled < kWordBits<T>) continue;
        std::memcpy(packed, &word, kRowBytes);
        packed += kRowBytes;
        filled -= kWordBits<T>;
        word = offsets >> static_cast<T>(bits - filled);
    }
}

}  // namespace

void packBits(const Packing& packing, const char* values, size_t count, char* packed) {
    dispatchWord(packing.width, [&]<class T>() {
        const auto base = static_cast<T>(packing.base);
        std::array<T, kPackingGroup> last;
        for (size_t done = 0; done < count; done += kPackingGroup, packed += packing.groupBytes()) {
            const char* group = values + (done * sizeof(T));
            if (count - done < kPackingGroup) {
                last.fill(base);
                std::memcpy(last.data(), group, (count - done) * sizeof(T));
                group = reinterpret_cast<const char*>(last.data());
            }
            packGroup<T>(group, packing.bits, base, packed);
        }
    });
}

void unpackBits(const Packing& packing, const char* packed, size_t groups, char* values) {
    dispatchWord(packing.width, [&]<class T>() {
        vectorized([=, bits = packing.bits, base = static_cast<T>(packing.base)] {
            const T mask = lowBits<T>(bits);
            // A group's lanes end on a word's end, so the next group continues the same walk.
            for (size_t row = 0, bit = 0; row < groups * kWordBits<T>; ++row, bit += bits) {
                const char* word = packed + (bit / kWordBits<T> * kRowBytes);
                const auto shift = static_cast<T>(bit % kWordBits<T>);
                Row<T> low;
                Row<T> high;
                std::memcpy(&low, word, kRowBytes);
                std::memcpy(&high, word + kRowBytes, kRowBytes);
                const Row<T> joined = (low >> shift) | ((high + high) << static_cast<T>(kWordBits<T> - 1 - shift));
                const Row<T> result = (joined & mask) + base;
                std::memcpy(values + (row * kRowBytes), &result, kRowBytes);
            }
        });
    });
}

void unpackBitsAt(const Packing& packing, const char* packed, const UInt32* positions, size_t count, char* values) {
    dispatchWord(packing.width, [=]<class T>() {
        constexpr size_t kLanes = kRowBytes / sizeof(T);
        const T mask = lowBits<T>(packing.bits);
        for (size_t i = 0; i < count; ++i) {
            const size_t bit = positions[i] / kLanes * packing.bits;
            const T* word =
                reinterpret_cast<const T*>(packed) + (bit / kWordBits<T> * kLanes) + (positions[i] % kLanes);
            const size_t shift = bit % kWordBits<T>;
            const UInt64 joined =
                (UInt64{word[0]} >> shift) | (UInt64{word[kLanes]} << 1 << (kWordBits<T> - 1 - shift));
            reinterpret_cast<T*>(values)[i] = static_cast<T>((joined & mask) + packing.base);
        }
    });
}

}  // namespace millrace
