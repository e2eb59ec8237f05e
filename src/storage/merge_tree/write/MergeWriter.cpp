#include "storage/merge_tree/write/MergeWriter.h"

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
#include "storage/merge_tree/read/PartScan.h"
#include "storage/merge_tree/read/RowFetching.h"
#include "storage/merge_tree/write/MergePolicy.h"

namespace millrace {
namespace {

/// The positions of a part's columns. Threads that take them in this order finish together.
std::vector<size_t> largestFirst(const Part& part) {
    std::multimap<UInt64, size_t, std::greater<>> bySize;
    for (size_t column = 0; column < part.layout()->columns.size(); ++column)
        bySize.emplace(part.column(column).storedBytes(), column);
    return {std::from_range, std::views::values(bySize)};
}

/// Takes the keys, the rule's columns and the addresses of rows in their final order, and writes those rows.
class MergedPartSink final : public Sink {
public:
    MergedPartSink(const Header& header, const TableLayout& layout, const MergePlan& plan, PartWriter& part)
        : Sink(header), layout_(layout), plan_(plan), part_(part), columns_(largestFirst(*plan.sources.front())) {
        for (const Field& field : std::span(header).subspan(layout.sortKey.parts.size()))
            pending_.emplace_back(field.type);
    }

    std::string name() const override { return "MergedPartSink"; }

private:
    /// One of the new part.
    struct Block {
        size_t index = 0;
        /// The rule's columns, and then the addresses.
        Columns carried;
        std::optional<FetchPlan> rows;
    };

    void consume(Chunk chunk) override {
        part_.addRows(chunk.columns(), chunk.rows());
        size_t bytes = 0;
        for (size_t i = 0; i < pending_.size(); ++i) {
            pending_[i].append(*chunk[layout_.sortKey.parts.size() + i]);
            bytes += pending_[i].byteSize();
        }
        const size_t blocks = pending_.back().size() / part_.blockRows();
        if (bytes >= plan_.roundBytes && blocks != 0) writeRound(blocks * part_.blockRows());
    }

    void finish() override {
        if (pending_.back().size() != 0) writeRound(pending_.back().size());
    }

    void writeRound(size_t rows) {
        const size_t threads = rows > kChunkRows ? plan_.threads : 1;
        std::vector<Block> blocks = takeBlocks(rows);
        parallelFor(blocks.size(), threads, [&](size_t i) {
            blocks[i].rows.emplace(plan_.sources, blocks[i].carried.back()->values<UInt64>());
        });
        const size_t tasks = threads == 1 ? 1 : tasksPerColumn(blocks);
        parallelFor(columns_.size() * tasks, threads, [&](size_t task) {
            const auto startOf = [&](size_t share) { return blocks.data() + (blocks.size() * share / tasks); };
            writeBlocks(columns_[task / tasks], {startOf(task % tasks), startOf((task % tasks) + 1)});
        });
    }

    /// Of the first pending rows.
    std::vector<Block> takeBlocks(size_t rows) {
        Columns carried;
        for (ColumnBuilder& builder : pending_) {
            carried.push_back(builder.finish());
            builder.append(*carried.back(), rows, carried.back()->size() - rows);
        }
        std::vector<Block> blocks;
        for (size_t begin = 0; begin < rows; begin += part_.blockRows()) {
            blocks.push_back(
                {.index = nextBlock_++, .carried = slice(carried, begin, std::min(part_.blockRows(), rows - begin))});
        }
        return blocks;
    }

    /// Each task reads anew the blocks of the sources that its first rows lie in, so it must be long enough to repay
    /// that. The less the sources overlap, the more threads can share a column.
    static size_t tasksPerColumn(const std::vector<Block>& blocks) {
        constexpr size_t kBlocksPerRepeatedRead = 8;
        size_t reads = 0;
        for (const Block& block : blocks) reads += block.rows->sourceCount();
        const size_t shortestTask = kBlocksPerRepeatedRead * (reads / blocks.size());
        return std::max<size_t>(blocks.size() / shortestTask, 1);
    }

    void writeBlocks(size_t column, std::span<const Block> blocks) const {
        const std::optional<size_t> inRule = layout_.rule ? layout_.rule->indexOf(column) : std::nullopt;
        ColumnFetcher fetcher(plan_.sources, column, false);
        for (const Block& block : blocks) {
            checkCancelled();
            const auto whole = block.rows->wholeBlock(plan_.sources);
            if (inRule) {
                part_.addBlock(column, block.index, block.carried[*inRule]);
            } else if (whole && !layout_.bloomFiltered.contains(column)) {
                part_.copyBlock(column, block.index, plan_.sources[whole->part]->column(column), whole->block);
            } else {
                part_.addBlock(column, block.index, fetcher.fetch(*block.rows));
            }
        }
    }

    const TableLayout& layout_;
    const MergePlan& plan_;
    PartWriter& part_;
    std::vector<size_t> columns_;
    std::vector<ColumnBuilder> pending_;
    size_t nextBlock_ = 0;
};

}  // namespace

MergePlan planMerge(const TableLayout& layout, std::span<const PartPtr> wanted, size_t threads) {
    // Threads beyond these save less time than further passes over the rows cost, and with these sources all do.
    constexpr size_t kFewThreads = 2;
    constexpr size_t kFewSources = 4;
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
    plan.roundBytes = std::min(plan.roundBytes, pieceBytes(1) / 3);
    while (true) {
        size_t rows = 0;
        for (const PartPtr& part : wanted) rows += part->summary().rows;
        const size_t blockBytes = std::min(rows, std::bit_floor(plan.mostBlockRows)) * widest;
        const size_t roundBytes = std::min(plan.roundBytes, rows * (carried.rowBytes() + sizeof(UInt64)));
        const size_t toCopy = (kCopies * roundBytes) + (plan.threads * (all.toFetch(wanted) + (kCopies * blockBytes)));
        // The scan reserves its own share.
        if (reserveMemory(toCopy + carried.toMerge(wanted))) plan.memory = reserveMemory(toCopy);
        if (plan.memory || (wanted.size() <= 2 && plan.threads == 1)) break;
        if (plan.threads > (wanted.size() <= kFewSources ? 1 : kFewThreads)) {
            plan.threads = divideRoundingUp(plan.threads, 2);
        } else {
            wanted = wanted.first(wanted.size() - 1);
        }
    }
    plan.sources.assign(wanted.begin(), wanted.end());
    return plan;
}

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
    Pipe pipe = scanMerged(layout, sources, {.columns = {addressField()}}, FoldingRule::Scope::SomeRows);
    QueryPipeline pipeline = QueryPipelineBuilder(std::move(pipe), plan.threads).finish([&](const Header& input) {
        return std::make_unique<MergedPartSink>(input, *layout, plan, writer);
    });
    CompletedExecutor(pipeline).execute();
    return writer.rows() == 0 ? nullptr : writer.finish();
}

}  // namespace millrace
