#pragma once

#include "processors/join/SharedJoin.h"
#include "processors/sort/KeyRanges.h"

namespace millrace {

/// One thread's share of a join that has spilled: it takes partitions, and joins each in memory.
///
/// Right rows that have one key cannot be partitioned, so if they are too many they are indexed a batch at a time, and
/// the partition's left rows are read once for each batch.
class PartitionJoiner {
public:
    explicit PartitionJoiner(SharedJoin& join) : join_(join) {}

    /// The next rows, perhaps none. Nothing when no partition is left.
    std::optional<Chunk> next();

private:
    /// Returns false if there is none.
    bool startPartition();
    void cutIntoBatches(const SpilledChunks& rows, const BuildSide& model);
    void cutIntoAsofBatches(const SpilledChunks& rows, const AsofCondition& asof);
    void startBatch();
    void startLeftChunk(Chunk chunk);
    Chunk joinLeftChunk();
    bool isLastBatch() const { return nextBatch_ == batches_.size(); }

    SharedJoin& join_;

    std::shared_ptr<KeyRanges> asofRanges_;
    std::vector<std::move_only_function<std::vector<Chunk>()>> batches_;
    size_t nextBatch_ = 0;
    std::optional<BuildSide> build_;
    std::optional<Matcher> matcher_;

    std::optional<SpillReader> leftReader_;
    bool readsLeft_ = false;
    Chunk leftChunk_;
    size_t leftChunkNumber_ = 0;
    /// With several batches: which rows of that chunk have had a match, and the same for all chunks so far.
    PodVector<UInt8> matched_;
    size_t matchesBefore_ = 0;
    std::vector<SpilledChunk> spilledMatches_;
};

}  // namespace millrace
