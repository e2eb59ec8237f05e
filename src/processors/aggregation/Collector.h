#pragma once

#include "base/MemoryMeter.h"
#include "base/MemoryPressure.h"
#include "columns/hash/KeyFolder.h"
#include "processors/aggregation/SpilledGroups.h"

namespace millrace {

/// One thread's share of the input to an aggregation.
///
/// It folds rows into a cache-sized table, and each time that fills it sets the groups aside as a partitioned batch.
/// If the table did not pay for itself, the following rows skip the lookups, or even the states. Batches that pile up
/// are folded into one. Once any collector of the aggregation has had to spill, what it sets aside goes to disk.
class Collector {
public:
    /// The layout and `spilled` must outlive it. It is one of `threads` that work at once.
    Collector(const KeyLayout& layout, const AggregateFunctions& functions, std::vector<Feed> feeds,
              SpilledGroups& spilled, size_t threads);

    void add(const Columns& keys, const Columns& columns, size_t rows);
    /// Adds groups of another aggregation of the same functions, with a row of keys for each.
    void addGroups(const Columns& keys, const States& source, Rows groups);

    /// Ends the input, and returns the bytes that it holds. All that follows requires this call.
    size_t pin();
    /// Leaves everything in batches().
    void flush();
    /// Leaves everything on disk.
    void spill();

    size_t rowsSeen() const { return rowsSeen_; }
    bool hasSmallStates() const { return smallStates_; }
    bool hasSetAside() const { return !batches_.empty() || waitingRows_ != 0; }
    /// In the table and the batches.
    size_t entries() const;
    GroupTable& table() { return table_; }
    const std::vector<PartitionedBatch>& batches() const { return batches_; }

private:
    enum class Mode : UInt8 {
        LookUp,
        /// Only what the KeyFolder can fold shares a group.
        Fold,
        /// Rows are partitioned as they are.
        Rows,
    };

    void update(const std::function<void()>& change);
    size_t heldBytes() const;
    void collect(const Columns& keys, const Columns& columns, size_t rows);
    void assignGroups(const Columns& keys, size_t rows);
    double rowsToPayForState(const Columns& columns) const;
    /// Sets aside what has filled up, and chooses the mode for the rows that follow.
    void makeRoom(const Columns& keys, const Columns& columns);
    bool isWorthGrowing() const;
    void addRuns(const Columns& columns, Rows starts, Rows groups, size_t rows);
    void addSortedByGroup(Columns columns, Rows groups);
    void holdRows(const Columns& keys, const Columns& columns, size_t rows);
    void flushTable();
    void flushRows();
    void keep(PartitionedBatch batch, size_t otherBytes);
    void foldBatches();
    void writeBatches();
    void countRows(size_t rows);

    KeyShape shape_;
    /// Null for those that it does not feed.
    AggregateFunctions functions_;
    std::vector<Feed> feeds_;
    /// The columns that some feed reads.
    std::vector<size_t> readColumns_;
    bool smallStates_ = true;

    KeyPacker packer_;
    KeyFolder folder_;
    TextStore texts_;
    GroupTable table_;

    Mode mode_ = Mode::LookUp;
    size_t rowsSeen_ = 0;
    size_t batchEntries_;
    size_t groupLimit_;
    size_t rowsInTable_ = 0;
    size_t lookUpsInTable_ = 0;
    /// Before lookups are tried again.
    size_t rowsUntilRetry_ = 0;

    /// In Mode::Rows: the packed keys of the rows that are not yet a batch.
    PodVector<UInt64> waitingKeys_;
    /// For each of readColumns_, its pieces.
    std::vector<Columns> waitingColumns_;
    size_t waitingRows_ = 0;
    size_t waitingBytes_ = 0;

    std::vector<PartitionedBatch> batches_;
    size_t batchBytes_ = 0;
    /// What the batches may take before they are folded.
    size_t budget_;

    size_t threads_;
    MemoryMeter meter_;
    /// Its readings when the table was last empty, and when all was.
    size_t bytesBeforeTable_ = 0;
    size_t bytesWhenEmpty_ = 0;
    SpilledGroups& spilled_;
    std::optional<SpilledGroups::Writer> writer_;
    Spillable spillable_;
};

}  // namespace millrace
