#include "BloomFilter.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/Vectorize.h"

namespace millrace::pq {
namespace {

/// A value sets one bit in each word of one block.
using Words = UInt32 __attribute__((vector_size(32)));
constexpr Words kSalts = {0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d,
                          0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31};
constexpr size_t kBlockBits = 256;
constexpr size_t kMostBlocks = 1 << 19;

size_t blockOf(UInt64 hash, size_t blocks) { return ((hash >> 32) * blocks) >> 32; }

template <size_t Width>
[[gnu::flatten]] void hashFixed(const char* values, std::span<UInt64> out) {
    for (size_t row = 0; row < out.size(); ++row) out[row] = XXH64(values + (row * Width), Width, 0);
}

}  // namespace

BloomFilter::BloomFilter(size_t bits)
    : blocks_(std::bit_ceil(std::min(divideRoundingUp(bits, kBlockBits), kMostBlocks)), {}) {}

std::optional<BloomFilter> BloomFilter::fromBytes(std::string_view bytes) {
    if (bytes.empty() || bytes.size() % sizeof(Block) != 0) return std::nullopt;
    BloomFilter filter(0);
    filter.blocks_.resize(bytes.size() / sizeof(Block));
    std::memcpy(filter.blocks_.data(), bytes.data(), bytes.size());
    return filter;
}

UInt64 BloomFilter::hash(std::string_view value) { return XXH64(value.data(), value.size(), 0); }

PodVector<UInt64> BloomFilter::hashes(const Column& values) {
    PodVector<UInt64> result(values.size());
    if (values.width() == 4) {
        hashFixed<4>(values.chars(), result);
    } else if (values.width() == 8) {
        hashFixed<8>(values.chars(), result);
    } else {
        for (size_t row = 0; row < result.size(); ++row) result[row] = hash(values.bytesAt(row));
    }
    return result;
}

void BloomFilter::add(std::span<const UInt64> hashes) {
    vectorized([hashes, blocks = blocks_.data(), count = blocks_.size()] {
        constexpr size_t kAhead = 16;
        for (size_t i = 0; i < hashes.size(); ++i) {
            const UInt64 hash = hashes[i];
            if (i + kAhead < hashes.size()) __builtin_prefetch(&blocks[blockOf(hashes[i + kAhead], count)], 1);
            // A block is not aligned as a vector is.
            Block& block = blocks[blockOf(hash, count)];
            Words words;
            std::memcpy(&words, block.data(), sizeof(words));
            words |= (Words{} + 1) << ((kSalts * static_cast<UInt32>(hash)) >> 27);
            std::memcpy(block.data(), &words, sizeof(words));
        }
    });
}

bool BloomFilter::mayContain(UInt64 hash) const {
    const Block& block = blocks_[blockOf(hash, blocks_.size())];
    for (size_t word = 0; word < block.size(); ++word) {
        if (((block[word] >> ((kSalts[word] * static_cast<UInt32>(hash)) >> 27)) & 1) == 0) return false;
    }
    return true;
}

void BloomFilter::shrink(double bitsPerValue) {
    const double densest = 1 - std::exp(-static_cast<double>(Block().size()) / bitsPerValue);
    // With half as many blocks, the values of two neighbours share one.
    while (blocks_.size() > 1) {
        PodVector<Block> half(blocks_.size() / 2);
        size_t set = 0;
        for (size_t i = 0; i < half.size(); ++i) {
            std::ranges::transform(blocks_[2 * i], blocks_[(2 * i) + 1], half[i].begin(), std::bit_or());
            for (const UInt32 word : half[i]) set += std::popcount(word);
        }
        if (static_cast<double>(set) > densest * static_cast<double>(half.size() * kBlockBits)) return;
        blocks_ = std::move(half);
    }
}

}  // namespace millrace::pq
