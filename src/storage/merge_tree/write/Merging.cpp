#include "storage/merge_tree/write/Merging.h"

#include <absl/cleanup/cleanup.h>

#include "base/Cancellation.h"
#include "base/MemoryPressure.h"
#include "base/ThreadPool.h"
#include "columns/ColumnBuilder.h"
#include "columns/ColumnOperations.h"
#include "pipeline/Executors.h"
#include "pipeline/QueryPipelineBuilder.h"
#include "storage/merge_tree/Footprint.h"
#include "storage/merge_tree/part/PartWriter.h"
#include "storage/merge_tree/read/MergedScan.h"
#include "storage/merge_tree/read/RowFetching.h"
#include "storage/merge_tree/write/Altering.h"
#include "storage/merge_tree/write/MergePolicy.h"

/// Only keys, the columns that fold and row addresses go through a merge's pipeline. The other columns follow one at a
/// time, in parallel, so the memory that a merge needs does not grow with the width of the table.
namespace millrace {
namespace {

constexpr size_t kMostRoundBytes = size_t{32} << 20;

/// As much of a merge as there is memory for.
struct MergePlan {
    Parts sources;
    size_t threads = 1;
    /// What gathers before the columns are copied. A source's block that spans two rounds is read twice.
    size_t roundBytes = kMostRoundBytes;
    size_t mostBlockRows = kMostBlockRows;
    std::shared_ptr<const void> memory;
};

/// Merges at least two of the wanted parts, if there are two, and the first ones.
MergePlan planMerge(const TableLayout& layout, std::span<const PartPtr> wanted, size_t threads) {
    // Threads beyond these save less time than further passes over the rows cost.
    constexpr size_t kFewThreads = 2;
    // A round's rows are gathered, carried over and located; a block is fetched in pieces, joined and encoded.
    constexpr size_t kCopies = 3;
    MergePlan plan{.threads = threads};
    wanted = wanted.first(std::min(wanted.size(), kMostMergedParts));
    // A merge's runs are on disk in any case.
    if (isSpillingForced()) return {.sources = {wanted.begin(), wanted.end()}, .threads = threads};

    const Footprint all(wanted, storedAmong(layout, layout.columns));
    const Footprint carried(wanted, storedAmong(layout, columnsToMerge(layout)));
    const size_t widest = std::max(all.widestBytes(), layout.rule ? carried.rowBytes() : 1);
    plan.mostBlockRows = affordableBlockRows(widest, 1);
    plan.roundBytes = std::min(kMostRoundBytes, pieceBytes(1) / 3);
    while (true) {
        size_t rows = 0;
        for (const PartPtr& part : wanted) rows += part->summary().rows;
        const size_t blockBytes = std::min(rows, std::bit_floor(plan.mostBlockRows)) * widest;
        const size_t roundBytes = std::min(plan.roundBytes, rows * (carried.rowBytes() + sizeof(UInt64)));
        const size_t toCopy = (kCopies * roundBytes) + (plan.threads * (all.toFetch(wanted) + (kCopies * blockBytes)));
        // The scan reserves its own share.
        if (reserveMemory(toCopy + carried.toMerge(wanted))) plan.memory = reserveMemory(toCopy);
        if (plan.memory || (wanted.size() <= 2 && plan.threads == 1)) break;
        if (plan.threads > kFewThreads || wanted.size() <= 4) {
            if (std::exchange(plan.threads, divideRoundingUp(plan.threads, 2)) != 1) continue;
        }
        wanted = wanted.first(wanted.size() - 1);
    }
    plan.sources.assign(wanted.begin(), wanted.end());
    return plan;
}

/// Takes the keys, the rule's columns and the addresses of rows in their final order, and writes those rows.
class MergedPartSink final : public Sink {
public:
    MergedPartSink(const Header& header, const TableLayout& layout, const MergePlan& plan, PartWriter& part)
        : Sink(header), layout_(layout), plan_(plan), part_(part) {
        for (const Field& field : std::span(header).subspan(layout.sortKey.parts.size()))
            pending_.emplace_back(field.type);
    }

    std::string name() const override { return "MergedPartSink"; }

private:
    void consume(Chunk chunk) override {
        part_.addRows(chunk.columns(), chunk.rows());
        size_t bytes = 0;
        for (size_t i = 0; i < pending_.size(); ++i) {
            pending_[i].append(*chunk[layout_.sortKey.parts.size() + i]);
            bytes += pending_[i].byteSize();
        }
        const size_t blocks = pending_.back().size() / part_.blockRows();
        if (bytes >= plan_.roundBytes && blocks != 0) writeRows(blocks * part_.blockRows());
    }

    void finish() override { writeRows(pending_.back().size()); }

    void writeRows(size_t count) {
        Columns carried;
        for (ColumnBuilder& builder : pending_) {
            carried.push_back(builder.finish());
            builder.append(*carried.back(), count, carried.back()->size() - count);
        }
        const size_t blockRows = part_.blockRows();
        const auto blockOf = [&](const ColumnPtr& column, size_t block) {
            return slice(column, block * blockRows, std::min(blockRows, count - (block * blockRows)));
        };
        const size_t threads = count > kChunkRows ? plan_.threads : 1;
        std::vector<std::optional<FetchPlan>> plans(divideRoundingUp(count, blockRows));
        parallelFor(plans.size(), threads, [&](size_t block) {
            plans[block].emplace(plan_.sources, blockOf(carried.back(), block)->values<UInt64>());
        });
        parallelFor(layout_.columns.size(), threads, [&](size_t column) {
            const std::optional<size_t> inRule = layout_.rule ? layout_.rule->indexOf(column) : std::nullopt;
            ColumnFetcher fetcher(plan_.sources, column, false);
            for (size_t block = 0; block < plans.size(); ++block) {
                checkCancelled();
                part_.addBlock(column, writtenBlocks_ + block,
                               inRule ? blockOf(carried[*inRule], block) : fetcher.fetch(*plans[block]));
            }
        });
        writtenBlocks_ += plans.size();
    }

    const TableLayout& layout_;
    const MergePlan& plan_;
    PartWriter& part_;
    std::vector<ColumnBuilder> pending_;
    size_t writtenBlocks_ = 0;
};

/// The rows of some parts as one file, or null if the layout's rule leaves none.
PartFilePtr writeMerged(const PartSet& set, const TableLayoutPtr& layout, const MergePlan& plan) {
    const Parts& sources = plan.sources;
    size_t rows = 0;
    size_t bytes = 0;
    for (const PartPtr& part : sources) {
        rows += part->summary().rows;
        bytes += part->summary().flatBytes;
    }
    PartWriter writer(set.layout(), set.directory(), sources.front()->partitionKey(), rows, bytes / rows,
                      plan.mostBlockRows);
    const Field address{.name = std::string(AddressableTable::kAddress), .type = TypeId::UInt64};
    Pipe pipe = scanMerged(layout, sources, {.columns = {address}}, FoldingRule::Scope::SomeRows);
    QueryPipeline pipeline = QueryPipelineBuilder(std::move(pipe), plan.threads).finish([&](const Header& input) {
        return std::make_unique<MergedPartSink>(input, *layout, plan, writer);
    });
    CompletedExecutor(pipeline).execute();
    return writer.rows() == 0 ? nullptr : writer.finish();
}

/// Replaces the first of some neighbours in one partition with one part, commits, and returns how many they were: all
/// that memory allows. `layout` is the set's, but for its rule.
size_t merge(const PartSetPtr& set, const TableLayoutPtr& layout, std::span<const PartPtr> wanted, size_t threads) {
    const MergePlan plan = planMerge(*layout, wanted, threads);
    const Parts& sources = plan.sources;
    set->merging = std::make_shared<const Parts>(sources);
    const absl::Cleanup done = [&] { set->merging = nullptr; };
    const auto change = std::make_shared<PartChange>(set, PartChange::Kind::Rewrite);
    PartRecord record = sources.front()->record();
    for (const PartPtr& source : sources) {
        change->remove(source);
        record.lastInsert = source->record().lastInsert;
        record.level = std::max(record.level, source->record().level + 1);
    }
    if (const PartFilePtr file = writeMerged(*set, layout, plan)) {
        record.rows = file->summary().rows;
        record.deletedRows = 0;
        change->add(std::make_shared<Part>(std::move(record), set->layout(), std::vector{file}));
    }
    Transaction transaction;
    transaction.add(change);
    transaction.commit();
    return sources.size();
}

std::vector<Parts> byPartition(const Parts& parts) {
    std::vector<Parts> partitions;
    for (const PartPtr& part : parts) {
        if (partitions.empty() || partitions.back().back()->record().partitionId != part->record().partitionId) {
            partitions.emplace_back();
        }
        partitions.back().push_back(part);
    }
    return partitions;
}

/// What the policy would merge next, where a partition has more than `tolerated` parts. Empty if nothing.
Parts nextMerge(const PartSet& set, size_t tolerated) {
    const auto all = set.snapshot();
    if (!set.allowsMerges || all->size() <= tolerated) return {};
    for (const Parts& parts : byPartition(*all)) {
        if (parts.size() <= tolerated) continue;
        std::vector<UInt64> sizes;
        for (const PartPtr& part : parts) sizes.push_back(part->record().bytes());
        const MergeChoice choice = chooseMerge(sizes);
        const auto chosen = std::span(parts).subspan(choice.first, choice.count);
        if (!chosen.empty()) return {chosen.begin(), chosen.end()};
    }
    return {};
}

void mergeSurplus(const PartSetPtr& set, size_t tolerated, size_t threads) {
    while (!nextMerge(*set, tolerated).empty()) {
        const PartSet::Rewriting right(*set, std::try_to_lock);
        if (!right) return;
        expireRows(set, {}, threads);
        if (const Parts sources = nextMerge(*set, tolerated); !sources.empty())
            merge(set, set->layout(), sources, threads);
    }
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
        return byPartition(parts);
    };
    for (bool again = true, isFirstPass = true; std::exchange(again, false); isFirstPass = false) {
        for (const Parts& parts : chosen()) {
            // A large part that a merge would only copy is left as it is.
            const Part& first = *parts.front();
            const bool isWorthRewriting = layout->rule || first.isOutdated() || first.summary().blockCount() == 1;
            if (parts.size() == 1 && !(isFirstPass && request.final && isWorthRewriting)) continue;
            size_t done = merge(set, layout, parts, threads);
            again |= done < parts.size();
            while (done + 1 < parts.size()) done += merge(set, layout, std::span(parts).subspan(done), threads);
        }
    }
    if (request.distinctBy.empty()) return;
    const auto distinct = std::make_shared<TableLayout>(*layout);
    distinct->rule = makeDistinctRule(request.distinctBy, *layout);
    for (const Parts& parts : chosen()) merge(set, distinct, parts, threads);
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
