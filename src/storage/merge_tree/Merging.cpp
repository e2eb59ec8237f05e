#include "storage/merge_tree/Merging.h"

#include "base/Cancellation.h"
#include "base/ThreadPool.h"
#include "columns/ColumnBuilder.h"
#include "columns/ColumnOperations.h"
#include "pipeline/Executors.h"
#include "pipeline/QueryPipelineBuilder.h"
#include "storage/merge_tree/MergePolicy.h"
#include "storage/merge_tree/MergedScan.h"
#include "storage/merge_tree/RowFetching.h"

/// Only keys, the columns that fold and row addresses go through a merge's pipeline. The other columns follow one at a
/// time, in parallel, so the memory that a merge needs does not grow with the width of the table.
namespace millrace {
namespace {

/// What gathers before the columns are copied. A source's block that spans two rounds is read twice.
constexpr size_t kRoundBytes = size_t{32} << 20;

/// Takes the keys, the rule's columns and the addresses of rows in their final order, and writes those rows.
class MergedPartSink final : public Sink {
public:
    MergedPartSink(const Header& header, const TableLayout& layout, const Parts& sources, PartWriter& part,
                   size_t threads)
        : Sink(header), layout_(layout), sources_(sources), part_(part), threads_(threads) {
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
        if (bytes >= kRoundBytes && blocks != 0) writeRows(blocks * part_.blockRows());
    }

    void finish() override {
        writeRows(pending_.back().size());
        part_.finish();
    }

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
        const size_t threads = count > kChunkRows ? threads_ : 1;
        std::vector<std::optional<FetchPlan>> plans(divideRoundingUp(count, blockRows));
        parallelFor(plans.size(), threads, [&](size_t block) {
            plans[block].emplace(sources_, blockOf(carried.back(), block)->values<UInt64>());
        });
        parallelFor(layout_.columns.size(), threads, [&](size_t column) {
            const std::optional<size_t> inRule = layout_.rule ? layout_.rule->indexOf(column) : std::nullopt;
            ColumnFetcher fetcher(sources_, column, false);
            for (size_t block = 0; block < plans.size(); ++block) {
                checkCancelled();
                part_.addBlock(column, inRule ? blockOf(carried[*inRule], block) : fetcher.fetch(*plans[block]));
            }
        });
    }

    const TableLayout& layout_;
    const Parts& sources_;
    PartWriter& part_;
    size_t threads_;
    std::vector<ColumnBuilder> pending_;
};

size_t averageRowBytes(const Parts& parts) {
    size_t rows = 0;
    size_t bytes = 0;
    for (const PartPtr& part : parts) {
        rows += part->summary().rows;
        bytes += part->summary().flatBytes;
    }
    return bytes / rows;
}

/// Replaces neighbours in one partition with one part, and commits.
void merge(const PartSetPtr& set, const Parts& sources, size_t threads) {
    const TableLayoutPtr& layout = set->layout();
    const Field address{.name = std::string(AddressableTable::kAddress), .type = TypeId::UInt64};
    Pipe pipe = scanMerged(layout, sources, {.columns = {address}}, FoldingRule::Scope::SomeRows);
    auto part = std::make_unique<PartWriter>(layout, set->directory(), sources.front()->partitionKey(),
                                             averageRowBytes(sources));
    QueryPipeline pipeline = QueryPipelineBuilder(std::move(pipe), threads).finish([&](const Header& input) {
        return std::make_unique<MergedPartSink>(input, *layout, sources, *part, threads);
    });
    CompletedExecutor(pipeline).execute();

    const auto change = std::make_shared<PartChange>(set, PartChange::Kind::Merge, sources);
    if (part->rows() != 0) change->add(std::move(part));
    Transaction transaction;
    transaction.add(change);
    transaction.commit();
}

std::vector<Parts> partitionsOf(const PartSet& set) {
    std::vector<Parts> partitions;
    const auto parts = set.snapshot();
    for (const PartPtr& part : *parts) {
        if (partitions.empty() || partitions.back().back()->record().partitionId != part->record().partitionId) {
            partitions.emplace_back();
        }
        partitions.back().push_back(part);
    }
    return partitions;
}

}  // namespace

void mergePartitions(const PartSetPtr& set, const std::optional<std::string>& partitionId, size_t threads) {
    const std::scoped_lock lock(set->merging);
    // Parts that come meanwhile are left, or steady inserts would keep this going for ever.
    UInt64 lastInsert = 0;
    for (const Parts& parts : partitionsOf(*set)) lastInsert = std::max(lastInsert, parts.back()->record().lastInsert);
    for (bool again = true; std::exchange(again, false);) {
        for (Parts& parts : partitionsOf(*set)) {
            if (partitionId && parts.front()->record().partitionId != *partitionId) continue;
            std::erase_if(parts, [&](const PartPtr& part) { return part->record().firstInsert > lastInsert; });
            again |= parts.size() > kMostMergedParts;
            for (const auto group : parts | std::views::chunk(kMostMergedParts)) {
                if (group.size() > 1 || set->layout()->rule) merge(set, Parts(group.begin(), group.end()), threads);
            }
        }
    }
}

void limitPartCount(const PartSetPtr& set, size_t threads) {
    const std::unique_lock lock(set->merging, std::try_to_lock);
    for (bool again = lock.owns_lock(); std::exchange(again, false) && set->allowsMerges;) {
        for (const Parts& parts : partitionsOf(*set)) {
            std::vector<UInt64> sizes;
            for (const PartPtr& part : parts) sizes.push_back(part->record().bytes);
            const MergeChoice choice = chooseMerge(sizes);
            if (choice.count == 0) continue;
            const auto chosen = std::span(parts).subspan(choice.first, choice.count);
            merge(set, Parts(chosen.begin(), chosen.end()), threads);
            again = true;
        }
    }
}

}  // namespace millrace
