#include "processors/aggregation/SharedKeySet.h"

#include "columns/ColumnOperations.h"
#include "processors/aggregation/GroupTable.h"

namespace millrace {

SharedKeySet::SharedKeySet(const DataTypes& types) : layout_(types) {}

PodVector<UInt32> SharedKeySet::Inserter::insert(const Columns& keys, size_t rows) {
    PodVector<UInt8> isNew;
    folder_.assign(keys, rows, [&](const Columns& some, size_t count, UInt32* ids) {
        // The folder need only remember which keys it has seen, so all have one id.
        std::fill_n(ids, count, 0);
        isNew.resize(count, 0);
        insertPacked(packer_.pack(some, count), count, isNew.data());
    });
    PodVector<UInt32> newRows = positionsOf(isNew);
    const Rows lookedUp = folder_.lookedUpRows();
    for (UInt32& row : newRows) row = lookedUp[row];
    return newRows;
}

void SharedKeySet::Inserter::insertPacked(const UInt64* keys, size_t count, UInt8* isNew) {
    constexpr size_t kPartitionsPerShard = kPartitions / kShards;
    const KeyShape& shape = set_.layout_.shape();
    PartitionedBatch batch;
    const PodVector<UInt32> order = batch.sortKeys(shape, keys, count);
    PodVector<UInt32> ids(count);

    const auto insertShard = [&](size_t number, bool mayWait) {
        const size_t first = batch.starts[number * kPartitionsPerShard];
        const size_t end = batch.starts[(number + 1) * kPartitionsPerShard];
        if (first == end) return true;
        Shard& shard = set_.shards_[number];
        std::unique_lock lock(shard.mutex, std::try_to_lock);
        if (!lock && !mayWait) return false;
        if (!lock) lock.lock();

        KeyIndex& index = shard.index ? *shard.index : shard.index.emplace(shape);
        size_t next = index.size();
        const size_t before = next;
        index.insert(batch.keys.data() + (first * shape.words), end - first, ids.data() + first);
        shard.texts.copy(shape, index.keysFrom(before));
        for (size_t i = first; i < end; ++i) {
            const UInt8 added = ids[i] == next ? 1 : 0;
            isNew[order[i]] = added;
            next += added;
        }
        return true;
    };
    std::vector<size_t> busy;
    for (size_t number = 0; number < kShards; ++number) {
        if (!insertShard(number, false)) busy.push_back(number);
    }
    for (const size_t number : busy) insertShard(number, true);
}

}  // namespace millrace
