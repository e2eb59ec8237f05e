#pragma once

#include "columns/hash/KeyPacker.h"
#include "columns/spill/SpilledPartitions.h"
#include "processors/aggregation/GroupTable.h"

namespace millrace {

/// The input to an aggregation that has gone to disk: rows with their arguments, and groups with their states.
class SpilledGroups {
public:
    /// The layout must outlive it.
    SpilledGroups(const KeyLayout& layout, size_t keyCount, size_t threads);

    /// Whether it has a Writer. The whole input then has to come here.
    bool isUsed() const { return isUsed_; }

    /// One collector's way in. What it is given for a key is later added up in the same order.
    class Writer {
    public:
        Writer(SpilledGroups& groups, const std::vector<Feed>& feeds);

        void addRows(const Columns& keys, const Columns& columns, size_t rows);
        void addBatch(const PartitionedBatch& batch);
        void flush() { writer_.flush(); }
        size_t heldBytes() const { return writer_.heldBytes(); }

    private:
        /// Appends the states of as many of the entries as make a modest chunk, and returns their number.
        size_t serialize(const PartitionedBatch& batch, Rows entries, Columns& out) const;

        /// A column that some feed reads, and where the first to read it has it among its arguments.
        struct Argument {
            size_t column;
            size_t function;
            size_t position;
        };

        const KeyLayout& layout_;
        std::vector<Argument> arguments_;
        std::vector<size_t> functions_;
        UInt32 formOfRows_;
        UInt32 formOfStates_;
        SpilledPartitions::Writer writer_;
    };

    /// After all writers have flushed: fills the table with groups that nobody has had yet, or returns false.
    /// Thread-safe.
    bool takePartition(GroupTable& table, const AggregateFunctions& functions);

private:
    /// What the columns of a chunk are, after its keys.
    struct Form {
        std::vector<Feed> feeds;
        bool holdsStates = false;
    };

    UInt32 addForm(Form form);
    /// Gives up, and returns false, once several groups take more than `mostBytes`.
    bool load(const SpilledChunks& chunks, GroupTable& table, const AggregateFunctions& functions,
              size_t mostBytes) const;

    const KeyLayout& layout_;
    size_t keyCount_;
    size_t threads_;
    SpillFile file_;
    SpilledPartitions partitions_;
    std::atomic<bool> isUsed_ = false;
    std::mutex mutex_;
    std::vector<Form> forms_;
};

}  // namespace millrace
