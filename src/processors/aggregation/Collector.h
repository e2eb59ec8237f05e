#pragma once

#include "columns/hash/KeyFolder.h"
#include "columns/hash/KeyPacker.h"
#include "processors/aggregation/GroupTable.h"

namespace millrace {

/// Which of a chunk's columns are the arguments of one function of an aggregation.
struct Feed {
    size_t function;
    std::vector<size_t> columns;
};

/// One thread's share of the input to an aggregation.
///
/// It folds rows into a cache-sized table, and each time that fills it sets the groups aside as a partitioned batch.
/// If the table did not pay for itself, the following rows skip the lookups, or even the states. Batches that pile up
/// are folded into one.
class Collector {
public:
    /// The layout and the functions must outlive it. Its batches may take `budget` bytes before they are folded.
    Collector(const KeyLayout& layout, const AggregateFunctions& functions, std::vector<Feed> feeds, size_t budget);

    void add(const Columns& keys, const Columns& columns, size_t rows);
    /// Adds groups of another aggregation of the same functions, with a row of keys for each.
    void addGroups(const Columns& keys, const States& source, Rows groups);
    /// Leaves everything in batches().
    void flush();

    size_t rowsSeen() const { return rowsSeen_; }
    bool hasSmallStates() const { return smallStates_; }
    bool hasSetAside() const { return !batches_.empty() || waitingRows_ != 0; }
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

    void assignGroups(const Columns& keys, size_t rows);
    size_t halfRowsPerState(const Columns& columns) const;
    void makeRoom(const Columns& keys, const Columns& columns);
    void addRuns(const Columns& columns, Rows starts, Rows groups, size_t rows);
    void addSortedByGroup(Columns columns, Rows groups);
    void holdRows(const Columns& keys, const Columns& columns, size_t rows);
    void flushTable();
    void flushRows();
    void keep(PartitionedBatch batch, size_t otherBytes);
    void foldBatches();
    void countDown(size_t rows);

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
    size_t groupLimit_;
    size_t rowsInTable_ = 0;
    size_t lookUpsInTable_ = 0;
    size_t rowsUntilRetry_ = 0;

    PodVector<UInt64> waitingKeys_;
    /// For each of readColumns_, its pieces.
    std::vector<Columns> waitingColumns_;
    size_t waitingRows_ = 0;

    std::vector<PartitionedBatch> batches_;
    size_t batchBytes_ = 0;
    size_t budget_;
};

}  // namespace millrace
