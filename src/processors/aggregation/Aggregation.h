#pragma once

#include <atomic>
#include <mutex>

#include "processors/aggregation/Collector.h"

namespace millrace {

/// Functions over groups of rows, computed by many threads: each fills a Collector, one calls seal(), and then each
/// takes finished partitions until none is left.
class Aggregation {
public:
    /// With no keys and `emptyInputGivesGroup`, there is one group even if no row comes.
    Aggregation(const DataTypes& keyTypes, AggregateFunctions functions, size_t threads, bool emptyInputGivesGroup);

    const KeyLayout& layout() const { return layout_; }

    /// Thread-safe. The collector belongs to the aggregation.
    Collector& addCollector(std::vector<Feed> feeds);
    /// A collector for addGroups().
    Collector& addCollectorOfGroups();

    void seal();
    /// How many threads can be of use after seal().
    size_t parallelism() const { return partitions_ == 1 && !spilled_.isUsed() ? 1 : threads_; }

    /// A table for takePartition(), which may be used again and again.
    GroupTable makeTable() const { return {layout_.shape(), functions_}; }
    /// Fills the table with groups that nobody has had yet, or returns false. Thread-safe.
    bool takePartition(GroupTable& table);

private:
    /// Whether the groups can be finished in memory.
    bool obtainGrant();
    void mergeTables(GroupTable& table);

    KeyLayout layout_;
    AggregateFunctions functions_;
    size_t threads_;
    bool alwaysHasGroup_;

    SpilledGroups spilled_;
    std::optional<MemoryGrant> grant_;

    std::mutex mutex_;
    std::vector<std::unique_ptr<Collector>> collectors_;

    std::vector<const PartitionedBatch*> batches_;
    size_t partitions_ = 1;
    std::atomic<size_t> nextPartition_ = 0;
};

}  // namespace millrace
