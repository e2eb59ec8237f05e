#include "storage/merge_tree/write/BatchWriter.h"

#include "base/Cancellation.h"
#include "base/ThreadPool.h"
#include "columns/Chunk.h"
#include "columns/ColumnOperations.h"
#include "columns/FlatSize.h"
#include "processors/sort/SortPermutation.h"
#include "storage/merge_tree/Footprint.h"
#include "storage/merge_tree/part/PartWriter.h"
#include "storage/merge_tree/rules/FoldingRule.h"
#include "types/Dispatch.h"

namespace millrace {
namespace {

/// A quick test for what is common: rows that come in the order of an id or a time. False if it cannot tell.
bool ascends(const SortKey& key, const Column& column) {
    const DataType& type = key.column.type;
    if (key.descending || !column.isFlat() || type.isNullable() || type.isFloat() || !isNumber(type.physical()))
        return false;
    return dispatchNumber(type.physical(), [&]<class T>() { return std::ranges::is_sorted(column.values<T>()); });
}

/// Sorts one batch and writes its parts, a column at a time.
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
        parallelFor(layout_.columns.size(), rows_ > kChunkRows ? options_.threads : 1,
                    [&](size_t column) { writeColumn(column); });
        Parts written;
        for (const auto& part : parts_) written.push_back(Part::of(part->finish(), set_.layout()));
        return written;
    }

private:
    /// For each row of the widest column, judged by the first chunk.
    size_t widestBytes() const {
        size_t widest = 0;
        for (const ColumnPtr& column : batch_.chunks.front())
            widest = std::max(widest, flatByteSize(*column) / column->size());
        return widest;
    }

    /// Decides which rows are written, and in what order.
    void arrange() {
        Header header;
        Columns keys;
        SortDescription order;
        for (const TableLayout::Key* key : {&layout_.partitionKey, &layout_.sortKey}) {
            for (const SortKey& part : key->order) {
                keys.push_back(batch_.takeColumn(layout_.columns.size() + header.size()));
                header.push_back(part.column);
                order.push_back(part);
                (key == &layout_.sortKey ? sortKey_ : partitionKey_).push_back(keys.back());
            }
        }
        const bool isSorted = order.empty() || (order.size() == 1 && ascends(order.front(), *keys.front()));
        if (!isSorted) permutation_ = sortPermutation(header, keys, rows_, order, options_.threads);
        if (std::ranges::is_sorted(permutation_)) permutation_ = {};
        if (layout_.rule && options_.folds) fold(order, keys);
    }

    void fold(const SortDescription& order, const Columns& keys) {
        for (const size_t column : layout_.rule->columns()) folded_.push_back(batch_.takeColumn(column));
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
        parts_.back()->addRows(sorted(sortKey_, begin, count), count);
    }

    void writeColumn(size_t column) {
        const std::optional<size_t> inRule = folded_.empty() ? std::nullopt : layout_.rule->indexOf(column);
        const ColumnPtr values = inRule ? folded_[*inRule] : batch_.takeColumn(column);
        size_t begin = 0;
        for (const auto& part : parts_) {
            for (size_t done = 0; done < part->rows(); done += part->blockRows()) {
                checkCancelled();
                const size_t count = std::min(part->blockRows(), part->rows() - done);
                part->addBlock(
                    column, done / part->blockRows(),
                    inRule ? slice(values, begin + done, count) : sorted({values}, begin + done, count).front());
            }
            begin += part->rows();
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
};

}  // namespace

void Batch::add(Columns columns, size_t count, size_t flat, size_t held) {
    chunks.push_back(std::move(columns));
    rows += count;
    flatBytes += flat;
    heldBytes += held;
}

ColumnPtr Batch::takeColumn(size_t position) {
    Columns pieces;
    for (Columns& chunk : chunks) pieces.push_back(std::move(chunk[position]));
    return concatenate(pieces);
}

Parts writeBatch(const PartSet& set, Batch batch, const InsertOptions& options) {
    return BatchWriter(set, std::move(batch), options).write();
}

}  // namespace millrace
