#include "storage/merge_tree/Merging.h"

#include "base/Cancellation.h"
#include "base/ThreadPool.h"
#include "columns/ColumnOperations.h"
#include "pipeline/Executors.h"
#include "pipeline/QueryPipelineBuilder.h"
#include "processors/ExpressionTransform.h"
#include "processors/sort/MergingSortedTransform.h"
#include "storage/merge_tree/MergePolicy.h"
#include "storage/merge_tree/PartScan.h"
#include "storage/merge_tree/RowFetching.h"

/// Only keys and row addresses go through a merge's pipeline. The other columns follow one at a time, in parallel, so
/// the memory that a merge needs does not grow with the width of the table.
namespace millrace {
namespace {

/// Addresses that gather before the columns are copied. A source's block that spans two rounds is read twice.
constexpr size_t kRoundRows = size_t{4} << 20;

/// A part's sort key, and then its rows' addresses.
Pipe readKeys(const TableLayoutPtr& layout, const Parts& sources, size_t position, const Header& header) {
    ColumnSet needed;
    for (const ExprPtr& part : layout->sortKey.parts) collectColumns(part, needed);
    ScanRequest request;
    for (const ColumnId id : needed) request.columns.push_back(layout->columns[positionOf(layout->columns, id)]);
    request.columns.push_back(header.back());
    Exprs outputs = layout->sortKey.parts;
    outputs.push_back(makeColumn(header.back()));

    Pipe pipe = scanParts(layout, {&sources[position], 1}, request, position);
    pipe.addSimpleTransform(
        [&](const Header& input) { return std::make_unique<ExpressionTransform>(input, header, outputs); });
    return pipe;
}

/// Takes keys and addresses in their final order, and writes those rows.
class MergedPartSink final : public Sink {
public:
    MergedPartSink(const Header& header, const Parts& sources, size_t columns, PartWriter& part, size_t threads)
        : Sink(header), sources_(sources), columns_(columns), part_(part), threads_(threads) {}

    std::string name() const override { return "MergedPartSink"; }

private:
    void consume(Chunk chunk) override {
        part_.addRows(chunk.columns(), chunk.rows());
        addresses_.append(flatten(chunk.columns().back())->values<UInt64>());
        if (addresses_.size() >= kRoundRows) copyRows(addresses_.size() / part_.blockRows() * part_.blockRows());
    }

    void finish() override {
        copyRows(addresses_.size());
        part_.finish();
    }

    void copyRows(size_t count) {
        const size_t blockRows = part_.blockRows();
        const size_t threads = count > kChunkRows ? threads_ : 1;
        std::vector<std::optional<FetchPlan>> plans(divideRoundingUp(count, blockRows));
        parallelFor(plans.size(), threads, [&](size_t block) {
            const size_t begin = block * blockRows;
            plans[block].emplace(sources_, std::span(addresses_).subspan(begin, std::min(blockRows, count - begin)));
        });
        parallelFor(columns_, threads, [&](size_t column) {
            ColumnFetcher fetcher(sources_, column, false);
            for (const auto& plan : plans) {
                checkCancelled();
                part_.addBlock(column, fetcher.fetch(*plan));
            }
        });
        addresses_ = PodVector<UInt64>(std::span(addresses_).subspan(count));
    }

    const Parts& sources_;
    size_t columns_;
    PartWriter& part_;
    size_t threads_;
    PodVector<UInt64> addresses_;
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
    Header header = layout->sortKey.fields;
    header.push_back({.name = std::string(AddressableTable::kAddress), .type = TypeId::UInt64});
    std::vector<Pipe> pipes;
    for (size_t i = 0; i < sources.size(); ++i) pipes.push_back(readKeys(layout, sources, i, header));
    Pipe pipe = unitePipes(std::move(pipes));
    if (layout->sortKey.parts.empty()) {
        pipe.concatenate();
    } else {
        pipe.addTransform(makeMergingSortedTransform(header, sources.size(), layout->sortKey.order));
    }

    auto part = std::make_unique<PartWriter>(layout, set->directory(), sources.front()->partitionKey(),
                                             averageRowBytes(sources));
    QueryPipeline pipeline = QueryPipelineBuilder(std::move(pipe), threads).finish([&](const Header& input) {
        return std::make_unique<MergedPartSink>(input, sources, layout->columns.size(), *part, threads);
    });
    CompletedExecutor(pipeline).execute();

    const auto change = std::make_shared<PartChange>(set, PartChange::Kind::Merge, sources);
    change->add(std::move(part));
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
                if (group.size() > 1) merge(set, Parts(group.begin(), group.end()), threads);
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
