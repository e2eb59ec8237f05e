#include "storage/merge_tree/write/Merging.h"

#include <absl/cleanup/cleanup.h>

#include "storage/merge_tree/rules/FoldingRule.h"
#include "storage/merge_tree/write/Altering.h"
#include "storage/merge_tree/write/MergePolicy.h"
#include "storage/merge_tree/write/MergeWriter.h"

namespace millrace {
namespace {

/// Makes merges in one table. Small ones share a commit, which takes a sync, and time for each part of the table.
class Merger {
public:
    /// `layout` is the set's, but for its rule. The caller holds the right to rewrite.
    Merger(PartSetPtr set, TableLayoutPtr layout, size_t threads)
        : set_(std::move(set)), layout_(std::move(layout)), threads_(threads) {}

    /// Replaces the first of some neighbours in one partition with one part. Returns how many they were: all that
    /// memory allows.
    size_t merge(std::span<const PartPtr> wanted) {
        const MergePlan plan = planMerge(*layout_, wanted, threads_);
        set_->merging = std::make_shared<const Parts>(plan.sources);
        const absl::Cleanup done = [&] { set_->merging = nullptr; };
        if (!change_) change_ = std::make_shared<PartChange>(set_, PartChange::Kind::Rewrite);
        PartRecord record = plan.sources.front()->record();
        for (const PartPtr& source : plan.sources) {
            change_->remove(source);
            replacedBytes_ += source->record().bytes();
            record.lastInsert = source->record().lastInsert;
            record.level = std::max(record.level, source->record().level + 1);
        }
        if (const PartFilePtr file = writeMerged(*set_, layout_, plan)) {
            record.rows = file->summary().rows;
            record.deletedRows = 0;
            change_->add(std::make_shared<Part>(std::move(record), set_->layout(), std::vector{file}));
        }
        if (replacedBytes_ >= kMostUncommittedBytes) commit();
        return plan.sources.size();
    }

    /// Without it, the latest merges may come to nothing.
    void commit() {
        if (!change_) return;
        replacedBytes_ = 0;
        Transaction transaction;
        transaction.add(std::exchange(change_, nullptr));
        transaction.commit();
    }

private:
    static constexpr UInt64 kMostUncommittedBytes = UInt64{16} << 20;

    PartSetPtr set_;
    TableLayoutPtr layout_;
    size_t threads_;
    std::shared_ptr<PartChange> change_;
    UInt64 replacedBytes_ = 0;
};

std::vector<std::span<const PartPtr>> byPartition(const Parts& parts) {
    const auto together = [](const PartPtr& left, const PartPtr& right) {
        return left->record().partitionId == right->record().partitionId;
    };
    std::vector<std::span<const PartPtr>> partitions;
    for (const auto& partition : std::views::chunk_by(parts, together)) partitions.emplace_back(partition);
    return partitions;
}

/// What the policy would merge next, where a partition has more than `tolerated` parts. Empty if nothing.
Parts nextMerge(const PartSet& set, size_t tolerated) {
    const auto all = set.snapshot();
    if (!set.allowsMerges || all->size() <= tolerated) return {};
    for (const std::span<const PartPtr> parts : byPartition(*all)) {
        if (parts.size() <= tolerated) continue;
        std::vector<UInt64> sizes;
        for (const PartPtr& part : parts) sizes.push_back(part->record().bytes());
        const MergeChoice choice = chooseMerge(sizes);
        if (choice.count != 0) return {std::from_range, parts.subspan(choice.first, choice.count)};
    }
    return {};
}

void mergeSurplus(const PartSetPtr& set, size_t tolerated, size_t threads) {
    while (!nextMerge(*set, tolerated).empty()) {
        const PartSet::Rewriting right(*set, std::try_to_lock);
        if (!right) return;
        expireRows(set, {}, threads);
        Merger merger(set, set->layout(), threads);
        if (const Parts sources = nextMerge(*set, tolerated); !sources.empty()) merger.merge(sources);
        merger.commit();
    }
}

/// False for a large part that a merge would only copy.
bool isWorthRewriting(const Part& part) {
    return part.layout()->rule || part.isOutdated() || part.summary().blockCount() == 1;
}

/// Merges the parts of each partition, as many at a time as can be. Returns whether each has come down to one.
bool mergePartitions(Merger& merger, const Parts& all, bool rewritesSingles) {
    bool isComplete = true;
    for (const std::span<const PartPtr> parts : byPartition(all)) {
        if (parts.size() == 1 && !(rewritesSingles && isWorthRewriting(*parts.front()))) continue;
        size_t done = merger.merge(parts);
        isComplete &= done == parts.size();
        while (done + 1 < parts.size()) done += merger.merge(parts.subspan(done));
    }
    merger.commit();
    return isComplete;
}

}  // namespace

void optimizeParts(const PartSetPtr& set, const OptimizeRequest& request, size_t threads) {
    const PartSet::Rewriting right(*set);
    const TableLayoutPtr& layout = set->layout();
    const PartSelector selector{.partitionId = request.partitionId, .partition = request.partition};
    expireRows(set, selector, threads);
    // Parts that come meanwhile are left, or steady inserts would keep this going for ever.
    UInt64 lastInsert = 0;
    for (const PartPtr& part : selectParts(*layout, *set->snapshot(), selector)) {
        lastInsert = std::max(lastInsert, part->record().lastInsert);
    }
    const auto chosen = [&] {
        Parts parts = selectParts(*layout, *set->snapshot(), selector);
        std::erase_if(parts, [&](const PartPtr& part) { return part->record().firstInsert > lastInsert; });
        return parts;
    };
    Merger merger(set, layout, threads);
    bool isComplete = mergePartitions(merger, chosen(), request.final);
    while (!isComplete) isComplete = mergePartitions(merger, chosen(), false);
    if (request.distinctBy.empty()) return;

    const auto distinct = std::make_shared<TableLayout>(*layout);
    distinct->rule = makeDistinctRule(request.distinctBy, *layout);
    Merger deduplicator(set, distinct, threads);
    const Parts merged = chosen();
    for (const PartPtr& part : merged) deduplicator.merge({&part, 1});
    deduplicator.commit();
}

void tendParts(const PartSetPtr& set, size_t threads) {
    if (!set->layout()->expiries.empty() && set->allowsMerges && set->isExpiryDue()) {
        set->directory()->runInBackground([set] {
            const PartSet::Rewriting right(*set);
            expireRows(set, {}, 1);
        });
    }
    if (!set->awaitsMerge && nextMerge(*set, kFewParts).empty()) return;
    const auto work = [set] {
        set->awaitsMerge = false;
        mergeSurplus(set, kFewParts, 1);
    };
    const bool inBackground = set->awaitsMerge.exchange(true) || set->directory()->runInBackground(work);
    if (!inBackground) set->awaitsMerge = false;
    mergeSurplus(set, inBackground ? 2 * kFewParts : kFewParts, threads);
}

}  // namespace millrace
