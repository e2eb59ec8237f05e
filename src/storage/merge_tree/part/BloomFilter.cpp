#include "storage/merge_tree/part/BloomFilter.h"

#include "columns/ColumnOperations.h"
#include "columns/hash/KeyTable.h"

namespace millrace {
namespace {

constexpr size_t kValuesPerWord = 4;

/// All of a value's bits are in one word, which its hash's high half picks.
size_t wordOf(UInt64 hash, size_t words) { return ((hash >> 32) * words) >> 32; }

UInt64 bitsOf(UInt64 hash) {
    UInt64 bits = 0;
    for (unsigned shift = 0; shift < 30; shift += 6) bits |= UInt64{1} << ((hash >> shift) % 64);
    return bits;
}

}  // namespace

PodVector<UInt64> bloomHashes(const ColumnPtr& values) { return hashRows({removeNullable(values)}, values->size()); }

ColumnPtr makeBloomFilter(const ColumnPtr& values) {
    PodVector<UInt64> words(divideRoundingUp(values->size(), kValuesPerWord), 0);
    for (const UInt64 hash : bloomHashes(values)) words[wordOf(hash, words.size())] |= bitsOf(hash);
    return Column::fixed(std::move(words));
}

bool mayHaveAny(std::span<const UInt64> words, std::span<const UInt64> hashes) {
    return std::ranges::any_of(hashes,
                               [&](UInt64 hash) { return (bitsOf(hash) & ~words[wordOf(hash, words.size())]) == 0; });
}

}  // namespace millrace
