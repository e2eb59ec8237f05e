#include "processors/aggregation/Aggregation.h"

#include "base/ThreadPool.h"

namespace millrace {
namespace {

/// One thread merges tables of this many groups in all sooner than many could partition them.
constexpr size_t kFewGroups = size_t{1} << 15;
/// States that may have grown with this many rows are worth sharing out, however few they are.
constexpr size_t kManyRows = size_t{1} << 18;

}  // namespace

Aggregation::Aggregation(const DataTypes& keyTypes, AggregateFunctions functions, size_t threads,
                         bool emptyInputGivesGroup)
    : layout_(keyTypes),
      functions_(std::move(functions)),
      threads_(threads),
      alwaysHasGroup_(emptyInputGivesGroup && keyTypes.empty()),
      spilled_(layout_, keyTypes.size(), threads) {}

Collector& Aggregation::addCollector(std::vector<Feed> feeds) {
    // The collectors that wait for a core take little of the input, and can be spilled.
    const size_t working = std::min(threads_, coreCount());
    auto collector = std::make_unique<Collector>(layout_, functions_, std::move(feeds), spilled_, working);
    const std::scoped_lock lock(mutex_);
    return *collectors_.emplace_back(std::move(collector));
}

Collector& Aggregation::addCollectorOfGroups() {
    std::vector<Feed> feeds;
    for (size_t i = 0; i < functions_.size(); ++i) feeds.push_back({.function = i});
    return addCollector(std::move(feeds));
}

bool Aggregation::obtainGrant() {
    size_t held = 0;
    size_t more = 0;
    for (const auto& collector : collectors_) {
        const size_t bytes = collector->pin();
        held += bytes;
        // Room to merge states and make results: for a partition on each thread, or for all if the groups are few.
        if (collector->hasSmallStates()) {
            more += std::min(bytes, 4 * threads_ * bytes / kPartitions);
        } else {
            more += collector->entries() > kFewGroups ? bytes / 4 : 2 * bytes;
        }
    }
    if (!spilled_.isUsed()) grant_ = MemoryGrant::request(SpillKind::GroupBy, held, more);
    return grant_.has_value();
}

void Aggregation::seal() {
    std::erase_if(collectors_, [](const auto& collector) { return collector->rowsSeen() == 0; });
    if (!obtainGrant()) {
        parallelFor(collectors_.size(), threads_, [this](size_t i) { collectors_[i]->spill(); });
        collectors_.clear();
        return;
    }

    bool partitioned = false;
    size_t groups = 0;
    size_t rowsInLargeStates = 0;
    for (const auto& collector : collectors_) {
        partitioned = partitioned || collector->hasSetAside();
        groups += collector->table().size();
        rowsInLargeStates += collector->hasSmallStates() ? 0 : collector->rowsSeen();
    }
    const bool isWorthSharing = groups > kFewGroups || (groups > collectors_.size() && rowsInLargeStates > kManyRows);
    if (!partitioned && !(isWorthSharing && collectors_.size() > 1)) return;

    partitions_ = kPartitions;
    parallelFor(collectors_.size(), threads_, [this](size_t i) { collectors_[i]->flush(); });
    for (const auto& collector : collectors_) {
        for (const PartitionedBatch& batch : collector->batches()) batches_.push_back(&batch);
    }
}

bool Aggregation::takePartition(GroupTable& table) {
    if (spilled_.isUsed()) return spilled_.takePartition(table, functions_);
    const size_t partition = nextPartition_++;
    if (partition >= partitions_) return false;
    if (partitions_ == 1) {
        mergeTables(table);
    } else {
        table.gather(batches_, partition);
    }
    return true;
}

void Aggregation::mergeTables(GroupTable& table) {
    table.clear(0);
    if (collectors_.empty()) {
        const UInt64 noKey = 0;
        UInt32 id = 0;
        if (alwaysHasGroup_) table.index.insert(&noKey, 1, &id);
    } else {
        GroupTable& first = collectors_.front()->table();
        std::swap(table.index, first.index);
        for (size_t i = 0; i < functions_.size(); ++i) {
            if (first.states[i]) std::swap(table.states[i], first.states[i]);
        }
    }
    resizeStates(table.states, table.size());
    for (size_t i = 1; i < collectors_.size(); ++i) table.merge(collectors_[i]->table());
}

}  // namespace millrace
