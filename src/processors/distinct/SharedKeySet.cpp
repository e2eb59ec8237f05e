#include "processors/distinct/SharedKeySet.h"

#include "columns/Chunk.h"
#include "columns/ColumnOperations.h"
#include "processors/aggregation/GroupTable.h"

namespace millrace {

SharedKeySet::SharedKeySet(const DataTypes& types, size_t threads, KeySink spill)
    : layout_(types), spill_(std::move(spill)) {
    // Enough that a thread mostly finds a shard free, and no more, since each takes its own few rows of every chunk.
    constexpr size_t kFewestShards = 32;
    const size_t shards = std::clamp(std::bit_ceil(2 * threads), kFewestShards, kPartitions);
    for (size_t i = 0; i < shards; ++i) shards_.emplace_back(*this);
}

SharedKeySet::Shard::Shard(SharedKeySet& set) : spillable(SpillKind::GroupBy, [this, &set] { set.spill(*this); }) {}

void SharedKeySet::spill(Shard& shard) const {
    const KeyIndex& index = shard.index.value();
    for (size_t first = 0; first < index.size(); first += kChunkRows) {
        const size_t rows = std::min(kChunkRows, index.size() - first);
        spill_(layout_.unpack(index.keys(), consecutive(rows, first)), rows);
    }
    shard.index.reset();
    shard.texts = {};
    shard.isSpilled = true;
}

void SharedKeySet::clear() {
    for (Shard& shard : shards_) shard.spillable.pin();
    shards_.clear();
}

SharedKeySet::Candidates SharedKeySet::Inserter::insert(const Columns& keys, size_t rows) {
    PodVector<UInt8> isCandidate;
    PodVector<UInt8> isUndecided;
    folder_.assign(keys, rows, [&](const Columns& some, size_t count, UInt32* ids) {
        // The folder need only remember which keys it has seen, so all have one id.
        std::fill_n(ids, count, 0);
        isCandidate.resize(count, 0);
        insertPacked(packer_.pack(some, count), count, isCandidate.data(), isUndecided);
    });
    Candidates found{.rows = positionsOf(isCandidate)};
    if (!isUndecided.empty()) {
        for (const UInt32 row : found.rows) found.isUndecided.push_back(isUndecided[row]);
    }
    const Rows lookedUp = folder_.lookedUpRows();
    for (UInt32& row : found.rows) row = lookedUp[row];
    return found;
}

void SharedKeySet::Inserter::insertPacked(const UInt64* keys, size_t count, UInt8* isCandidate,
                                          PodVector<UInt8>& isUndecided) {
    const size_t partitionsPerShard = kPartitions / set_.shards_.size();
    const KeyShape& shape = set_.layout_.shape();
    PartitionedBatch batch;
    const PodVector<UInt32> order = batch.sortKeys(shape, keys, count);
    PodVector<UInt32> ids(count);

    const auto insertInto = [&](Shard& shard, size_t first, size_t end) -> size_t {
        if (shard.isSpilled) {
            isUndecided.resize(count, 0);
            for (size_t i = first; i < end; ++i) isCandidate[order[i]] = isUndecided[order[i]] = 1;
            return 0;
        }
        KeyIndex& index = shard.index ? *shard.index : shard.index.emplace(shape);
        size_t next = index.size();
        const size_t before = next;
        index.insert(batch.keys.data() + (first * shape.words), end - first, ids.data() + first);
        shard.texts.copy(shape, index.keysFrom(before));
        for (size_t i = first; i < end; ++i) {
            const UInt8 added = ids[i] == next ? 1 : 0;
            isCandidate[order[i]] = added;
            next += added;
        }
        return index.byteSize() + shard.texts.byteSize();
    };
    const auto insertShard = [&](size_t number, bool mayWait) {
        const size_t first = batch.starts[number * partitionsPerShard];
        const size_t end = batch.starts[(number + 1) * partitionsPerShard];
        if (first == end) return true;
        Shard& shard = set_.shards_[number];
        if (!mayWait && shard.spillable.isBusy()) return false;
        shard.spillable.update([&] { return insertInto(shard, first, end); });
        return true;
    };
    std::vector<size_t> busy;
    for (size_t number = 0; number < set_.shards_.size(); ++number) {
        if (!insertShard(number, false)) busy.push_back(number);
    }
    for (const size_t number : busy) insertShard(number, true);
}

}  // namespace millrace
