#include "storage/merge_tree/write/BatchWriter.h"

#include "base/Cancellation.h"
#include "base/ThreadPool.h"
#include "columns/Chunk.h"
#include "columns/ColumnOperations.h"
#include "columns/FlatSize.h"
#include "processors/sort/SortPermutation.h"
#include "storage/merge_tree/Footprint.h"
#include "storage/merge_tree/Splicing.h"
#include "storage/merge_tree/part/PartWriter.h"
#include "storage/merge_tree/rules/FoldingRule.h"

namespace millrace {
namespace {

/// Sorts one batch and writes its parts.
class BatchWriter {
public:
    BatchWriter(const PartSet& set, Batch batch, const InsertOptions& options)
        : set_(set), layout_(*set.layout()), batch_(std::move(batch)), options_(options), rows_(batch_.rows) {}

    Parts write() {
        const size_t blockRows = affordableBlockRows(widestBytes(), options_.threads);
        arrange();
        for (size_t begin = 0; begin < rows_; begin += parts_.back()->rows()) {
            if (options_.mostPartitions != 0 && parts_.size() == options_.mostPartitions) {
                fail(ErrorCode::TOO_MANY_PARTS,
                     "The rows being inserted span more than {} partitions. Use a coarser partition key, or raise "
                     "max_partitions_per_insert_block",
                     options_.mostPartitions);
            }
            startPart(begin, blockRows);
        }
        sortKey_.clear();
        const size_t threads = rows_ > kChunkRows ? options_.threads : 1;
        if (isNearlyInOrder()) {
            writeFromChunks(threads);
        } else {
            parallelFor(layout_.columns.size(), threads, [&](size_t column) { writeReordered(column); });
        }
        Parts written;
        for (const auto& part : parts_) written.push_back(Part::of(part->finish(), set_.layout()));
        return written;
    }

private:
    /// A block of one of the parts. Its rows are counted in the order of writing.
    struct Block {
        PartWriter* part;
        size_t index;
        size_t begin;
        size_t rows;
    };

    /// For each row of the widest column, judged by the first chunk.
    size_t widestBytes() const {
        size_t widest = 0;
        for (const ColumnPtr& column : batch_.chunks.front())
            widest = std::max(widest, flatByteSize(*column) / column->size());
        return widest;
    }

    /// Decides which rows are written, and in what order.
    void arrange() {
        SortDescription order = layout_.partitionKey.order;
        order.append_range(layout_.sortKey.order);
        const bool isSorted = batch_.sortByMovingChunks(order);
        Header header;
        Columns keys;
        for (const SortKey& part : order) {
            keys.push_back(concatenate(batch_.takeColumn(layout_.columns.size() + header.size())));
            (header.size() < layout_.partitionKey.order.size() ? partitionKey_ : sortKey_).push_back(keys.back());
            header.push_back(part.column);
        }
        if (!isSorted) permutation_ = sortPermutation(header, keys, rows_, order, options_.threads);
        if (std::ranges::is_sorted(permutation_)) permutation_ = {};
        if (layout_.rule && options_.folds) fold(order, keys);
    }

    void fold(const SortDescription& order, const Columns& keys) {
        for (const size_t column : layout_.rule->columns()) folded_.push_back(concatenate(batch_.takeColumn(column)));
        folded_ = sorted(std::move(folded_), 0, rows_);
        PodVector<UInt32> kept =
            layout_.rule->fold(order, sorted(keys, 0, rows_), rows_, folded_, FoldingRule::Scope::SomeRows);
        for (UInt32& position : kept) position = rowAt(position);
        permutation_ = std::move(kept);
        rows_ = permutation_.size();
    }

    size_t rowAt(size_t position) const { return permutation_.empty() ? position : permutation_[position]; }

    /// Some rows of the batch, counted in the order of writing.
    Columns sorted(Columns columns, size_t begin, size_t count) const {
        if (permutation_.empty()) return slice(std::move(columns), begin, count);
        return select(std::move(columns), Rows(permutation_).subspan(begin, count));
    }

    void startPart(size_t begin, size_t mostBlockRows) {
        const Columns key = flatten(sorted(partitionKey_, begin, 1));
        const auto hasKey = [&](size_t position) {
            const size_t row = rowAt(position);
            for (size_t i = 0; i < key.size(); ++i) {
                if (compareCells(*key[i], 0, *partitionKey_[i], row, layout_.partitionKey.fields[i].type) != 0)
                    return false;
            }
            return true;
        };
        const auto rest = std::views::iota(begin, rows_);
        const size_t count = std::ranges::partition_point(rest, hasKey) - rest.begin();
        parts_.push_back(std::make_unique<PartWriter>(set_.layout(), set_.directory(), key, count,
                                                      batch_.flatBytes / batch_.rows, mostBlockRows));
        PartWriter& part = *parts_.back();
        part.addRows(sorted(sortKey_, begin, count), count);
        for (size_t done = 0; done < count; done += part.blockRows()) {
            blocks_.push_back({.part = &part,
                               .index = done / part.blockRows(),
                               .begin = begin + done,
                               .rows = std::min(part.blockRows(), count - done)});
        }
    }

    /// Whether sorting moves only long stretches of rows, as it does for sorted data with a few late rows.
    bool isNearlyInOrder() const {
        constexpr size_t kLongStretch = 1024;
        size_t jumps = 0;
        for (size_t i = 1; i < permutation_.size(); ++i) jumps += permutation_[i] != permutation_[i - 1] + 1 ? 1 : 0;
        return jumps * kLongStretch <= rows_;
    }

    std::vector<Batch::Stretch> stretchesOf(const Block& block) const {
        std::vector<Batch::Stretch> stretches;
        const size_t end = block.begin + block.rows;
        for (size_t position = block.begin; position < end; position += stretches.back().rows) {
            const size_t first = rowAt(position);
            Batch::Stretch& stretch = stretches.emplace_back(batch_.stretchFrom(first));
            const size_t most = std::min(stretch.rows, end - position);
            stretch.rows = permutation_.empty() ? most : 1;
            while (stretch.rows < most && permutation_[position + stretch.rows] == first + stretch.rows) ++stretch.rows;
        }
        return stretches;
    }

    /// Null unless the column is one of the rule's, and that has been applied.
    ColumnPtr foldedColumn(size_t column) const {
        const std::optional<size_t> inRule = folded_.empty() ? std::nullopt : layout_.rule->indexOf(column);
        return inRule ? folded_[*inRule] : nullptr;
    }

    /// No column is put together first, so threads can share one.
    void writeFromChunks(size_t threads) {
        std::vector<std::vector<Batch::Stretch>> stretches;
        for (const Block& block : blocks_) stretches.push_back(stretchesOf(block));
        std::vector<std::atomic<size_t>> writtenBlocks(layout_.columns.size());
        parallelFor(layout_.columns.size() * blocks_.size(), threads, [&](size_t task) {
            const size_t column = task / blocks_.size();
            const Block& block = blocks_[task % blocks_.size()];
            const ColumnPtr folded = foldedColumn(column);
            block.part->addBlock(column, block.index,
                                 folded ? slice(folded, block.begin, block.rows)
                                        : batch_.read(column, stretches[task % blocks_.size()]));
            if (++writtenBlocks[column] == blocks_.size()) batch_.takeColumn(column);
        });
    }

    void writeReordered(size_t column) {
        const ColumnPtr folded = foldedColumn(column);
        const ColumnPtr values = folded ? nullptr : splice(batch_.takeColumn(column));
        for (const Block& block : blocks_) {
            checkCancelled();
            block.part->addBlock(
                column, block.index,
                folded ? slice(folded, block.begin, block.rows) : sorted({values}, block.begin, block.rows).front());
        }
    }

    const PartSet& set_;
    const TableLayout& layout_;
    Batch batch_;
    InsertOptions options_;
    size_t rows_;
    Columns partitionKey_;
    Columns sortKey_;
    /// The rule's columns, already in the order of writing.
    Columns folded_;
    /// Empty if the rows came in order.
    PodVector<UInt32> permutation_;
    std::vector<std::unique_ptr<PartWriter>> parts_;
    std::vector<Block> blocks_;
};

}  // namespace

Parts writeBatch(const PartSet& set, Batch batch, const InsertOptions& options) {
    return BatchWriter(set, std::move(batch), options).write();
}

}  // namespace millrace
