#include "processors/aggregation/GroupTable.h"

#include <numeric>

namespace millrace {
namespace {

/// A partition's share of a batch is over before the processor would have begun to read ahead.
void prefetchStart(std::span<const UInt64> words) {
    constexpr size_t kWordsPerLine = 8;
    constexpr size_t kMostWords = 1024;
    for (size_t i = 0; i < std::min(words.size(), kMostWords); i += kWordsPerLine) __builtin_prefetch(&words[i], 0, 2);
}

}  // namespace

States makeStates(const AggregateFunctions& functions) {
    States states;
    for (const AggregateFunctionPtr& function : functions) {
        states.push_back(function ? function->makeAccumulator() : nullptr);
    }
    return states;
}

void resizeStates(const States& states, size_t groups) {
    for (const AccumulatorPtr& accumulator : states) {
        if (accumulator) accumulator->resize(groups);
    }
}

void mergeStates(const States& states, const States& source, Rows from, Rows into) {
    for (size_t i = 0; i < source.size(); ++i) {
        if (source[i]) states[i]->merge(*source[i], from, into);
    }
}

PodVector<UInt32> PartitionedBatch::sortKeys(const KeyShape& shape, const UInt64* unsorted, size_t count) {
    static_assert(kPartitions == 256, "A partition is the top byte of a hash");
    PodVector<UInt8> partitionOf(count);
    std::array<UInt64, 512> hashes;
    std::array<UInt32, kPartitions> cursors{};
    UInt8* partitions = partitionOf.data();
    for (size_t first = 0; first < count; first += hashes.size()) {
        const size_t some = std::min(hashes.size(), count - first);
        shape.hash(unsorted + (first * shape.words), some, hashes.data());
        for (size_t i = 0; i < some; ++i) {
            const auto partition = static_cast<UInt8>(hashes[i] >> 56);
            partitions[first + i] = partition;
            ++cursors[partition];
        }
    }
    std::inclusive_scan(cursors.begin(), cursors.end(), starts.begin() + 1);
    std::copy_n(starts.begin(), kPartitions, cursors.begin());

    PodVector<UInt32> order(count);
    keys.resize(count * shape.words);
    dispatchWords(shape.words, [&, sorted = keys.data(), positions = order.data()](auto words) {
        for (UInt32 i = 0, end = count; i < end; ++i) {
            const size_t to = cursors[partitions[i]]++;
            // There are too many streams of writes for the processor to follow by itself.
            __builtin_prefetch(sorted + (to * words) + 8, 1);
            copyKey(sorted + (to * words), unsorted + (i * words), words);
            positions[to] = i;
        }
    });
    return order;
}

void GroupTable::clear(size_t expectedGroups) {
    index.clear(expectedGroups);
    for (const AccumulatorPtr& accumulator : states) {
        if (accumulator) accumulator->reset();
    }
}

void GroupTable::gather(std::span<const PartitionedBatch* const> batches, size_t partition) {
    const auto entriesOf = [partition](const PartitionedBatch* batch) {
        return std::pair<size_t, size_t>(batch->starts[partition],
                                         batch->starts[partition + 1] - batch->starts[partition]);
    };
    size_t entries = 0;
    for (const PartitionedBatch* batch : batches) entries += entriesOf(batch).second;
    // Partitions are alike, so the last one tells how large this one will be.
    clear(std::min(entries, size() + (size() / 16)));

    index.expectColdTexts();
    PodVector<UInt32> ids(entries);
    UInt32* out = ids.data();
    const auto keysOf = [&](const PartitionedBatch* batch) {
        const auto [first, count] = entriesOf(batch);
        return std::span(batch->keys).subspan(first * shape.words, count * shape.words);
    };
    for (size_t i = 0; i < batches.size(); ++i) {
        if (i + 1 < batches.size()) prefetchStart(keysOf(batches[i + 1]));
        const size_t count = entriesOf(batches[i]).second;
        index.insert(keysOf(batches[i]).data(), count, out);
        out += count;
    }
    resizeStates(states, size());

    // One function at a time, so that only its states need be in the cache.
    PodVector<UInt32> positions;
    for (size_t i = 0; i < states.size(); ++i) {
        Rows remaining = ids;
        for (const PartitionedBatch* batch : batches) {
            const auto [first, count] = entriesOf(batch);
            const Rows into = remaining.first(count);
            remaining = remaining.subspan(count);
            if (count == 0) continue;
            if (batch->states.empty()) {
                if (const auto& arguments = batch->arguments[i]) states[i]->add(*arguments, first, into);
            } else if (batch->states[i] && batch->groups.empty()) {
                positions.resize(count);
                std::ranges::iota(positions, static_cast<UInt32>(first));
                states[i]->merge(*batch->states[i], positions, into);
            } else if (batch->states[i]) {
                states[i]->merge(*batch->states[i], Rows(batch->groups).subspan(first, count), into);
            }
        }
    }
}

void GroupTable::merge(const GroupTable& other) {
    PodVector<UInt32> ids(other.size());
    index.insert(other.index.keys(), other.size(), ids.data());
    resizeStates(states, size());
    mergeStates(states, other.states, consecutive(other.size()), ids);
}

}  // namespace millrace
