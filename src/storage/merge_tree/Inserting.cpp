#include "storage/merge_tree/Inserting.h"

#include "base/Cancellation.h"
#include "base/ThreadPool.h"
#include "columns/ColumnOperations.h"
#include "expression/Evaluator.h"
#include "expression/FunctionRegistry.h"
#include "pipeline/QueryPipelineBuilder.h"
#include "processors/sort/SortPermutation.h"
#include "storage/merge_tree/Merging.h"

namespace millrace {
namespace {

constexpr size_t kMostBatchRows = size_t{2} << 20;
constexpr size_t kMostBatchBytes = size_t{256} << 20;
/// Each stream may be writing a batch, so this bounds the memory. A batch's columns are encoded on all free threads.
constexpr size_t kMostStreams = 4;

/// Chunks that hold the stored columns, then the partition key, then the sort key.
struct Batch {
    std::vector<Columns> chunks;
    size_t rows = 0;
    /// What the stored columns would take up if flat, and what they keep in memory as they are.
    size_t flatBytes = 0;
    size_t heldBytes = 0;

    /// Also lets go of its pieces.
    ColumnPtr takeColumn(size_t position) {
        Columns pieces;
        for (Columns& chunk : chunks) pieces.push_back(std::move(chunk[position]));
        return concatenate(pieces);
    }
};

/// Sorts one batch and writes its parts, a column at a time.
class BatchWriter {
public:
    BatchWriter(const PartSet& set, Batch batch, size_t threads)
        : set_(set), layout_(*set.layout()), batch_(std::move(batch)), threads_(threads) {}

    /// `mostPartitions` is 0 for no limit.
    std::vector<std::unique_ptr<PartWriter>> write(size_t mostPartitions) {
        sort();
        for (size_t begin = 0; begin < batch_.rows; begin += parts_.back()->rows()) {
            if (mostPartitions != 0 && parts_.size() == mostPartitions) {
                fail(ErrorCode::TOO_MANY_PARTS,
                     "The rows being inserted span more than {} partitions. Use a coarser partition key, or raise "
                     "max_partitions_per_insert_block",
                     mostPartitions);
            }
            startPart(begin);
        }
        sortKey_.clear();
        parallelFor(layout_.columns.size(), batch_.rows > kChunkRows ? threads_ : 1,
                    [&](size_t column) { writeColumn(column); });
        for (const auto& part : parts_) part->finish();
        return std::move(parts_);
    }

private:
    void sort() {
        Header header;
        Columns columns;
        SortDescription order;
        for (const TableLayout::Key* key : {&layout_.partitionKey, &layout_.sortKey}) {
            for (const SortKey& part : key->order) {
                columns.push_back(batch_.takeColumn(layout_.columns.size() + header.size()));
                header.push_back(part.column);
                order.push_back(part);
                (key == &layout_.sortKey ? sortKey_ : partitionKey_).push_back(columns.back());
            }
        }
        if (order.empty()) return;
        permutation_ = sortPermutation(header, columns, batch_.rows, order, threads_);
        if (std::ranges::is_sorted(permutation_)) permutation_ = {};
    }

    /// Some rows of the batch, counted in sorted order.
    Columns sorted(Columns columns, size_t begin, size_t count) const {
        if (permutation_.empty()) return slice(std::move(columns), begin, count);
        return select(std::move(columns), Rows(permutation_).subspan(begin, count));
    }

    void startPart(size_t begin) {
        const Columns key = flatten(sorted(partitionKey_, begin, 1));
        const auto hasKey = [&](size_t position) {
            const size_t row = permutation_.empty() ? position : permutation_[position];
            for (size_t i = 0; i < key.size(); ++i) {
                if (compareCells(*key[i], 0, *partitionKey_[i], row, layout_.partitionKey.fields[i].type) != 0)
                    return false;
            }
            return true;
        };
        const auto rest = std::views::iota(begin, batch_.rows);
        const size_t count = std::ranges::partition_point(rest, hasKey) - rest.begin();
        parts_.push_back(
            std::make_unique<PartWriter>(set_.layout(), set_.directory(), key, batch_.flatBytes / batch_.rows));
        parts_.back()->addRows(sorted(sortKey_, begin, count), count);
    }

    void writeColumn(size_t column) {
        const ColumnPtr values = batch_.takeColumn(column);
        size_t begin = 0;
        for (const auto& part : parts_) {
            for (size_t done = 0; done < part->rows(); done += part->blockRows()) {
                checkCancelled();
                const size_t count = std::min(part->blockRows(), part->rows() - done);
                part->addBlock(column, sorted({values}, begin + done, count).front());
            }
            begin += part->rows();
        }
    }

    const PartSet& set_;
    const TableLayout& layout_;
    Batch batch_;
    size_t threads_;
    Columns partitionKey_;
    Columns sortKey_;
    /// Empty if the rows came in order.
    PodVector<UInt32> permutation_;
    std::vector<std::unique_ptr<PartWriter>> parts_;
};

/// All streams add to one batch, and the one that fills it writes it while the others start the next.
class Insert final : public PartChange {
public:
    Insert(PartSetPtr set, size_t threads, size_t mostPartitions)
        : PartChange(std::move(set), Kind::Insert), threads_(threads), mostPartitions_(mostPartitions) {
        // A query's memory limit must leave room for several batches.
        if (const size_t limit = MemoryAccount::current()->limit(); limit != 0) {
            mostBytes_ = std::min(mostBytes_, limit / (4 * kMostStreams));
        }
    }

    void addRows(Columns columns, size_t rows, size_t flatBytes, size_t heldBytes) {
        std::unique_lock lock(batchMutex_);
        batch_.chunks.push_back(std::move(columns));
        batch_.rows += rows;
        batch_.flatBytes += flatBytes;
        batch_.heldBytes += heldBytes;
        if (batch_.rows < kMostBatchRows && std::max(batch_.flatBytes, batch_.heldBytes) < mostBytes_) return;
        Batch full = std::exchange(batch_, {});
        lock.unlock();
        write(std::move(full));
    }

    void prepare() override {
        if (batch_.rows != 0) write(std::exchange(batch_, {}));
        PartChange::prepare();
    }

    void tidy() override { limitPartCount(sharedSet(), threads_); }

private:
    void write(Batch batch) {
        for (auto& part : BatchWriter(set(), std::move(batch), threads_).write(mostPartitions_)) add(std::move(part));
    }

    size_t threads_;
    size_t mostPartitions_;
    size_t mostBytes_ = kMostBatchBytes;
    std::mutex batchMutex_;
    Batch batch_;
};

class InsertSink final : public Sink {
public:
    InsertSink(const Header& header, const TableLayout& layout, std::shared_ptr<Insert> insert)
        : Sink(header),
          insert_(std::move(insert)),
          keys_(layout.columns, keysOf(layout)),
          dictionaries_(header.size()) {}

    std::string name() const override { return "MergeTreeSink"; }

private:
    static Exprs keysOf(const TableLayout& layout) {
        Exprs keys = layout.partitionKey.parts;
        keys.insert(keys.end(), layout.sortKey.parts.begin(), layout.sortKey.parts.end());
        return keys;
    }

    void consume(Chunk chunk) override {
        const size_t rows = chunk.rows();
        if (rows == 0) return;
        Columns columns = chunk.takeColumns();
        size_t flatBytes = 0;
        size_t heldBytes = 0;
        for (size_t i = 0; i < columns.size(); ++i) {
            const Column& column = *columns[i];
            if (column.isFlat()) {
                flatBytes += column.byteSize();
                heldBytes += column.byteSize();
                continue;
            }
            const Column& dictionary = *column.dictionary();
            flatBytes += dictionary.byteSize() / dictionary.size() * rows;
            heldBytes += column.dataBuffer().size();
            if (std::exchange(dictionaries_[i], &dictionary) != &dictionary) heldBytes += dictionary.byteSize();
        }
        for (ColumnPtr& key : keys_.evaluate(columns, rows)) columns.push_back(std::move(key));
        insert_->addRows(std::move(columns), rows, flatBytes, heldBytes);
    }

    std::shared_ptr<Insert> insert_;
    Evaluator keys_;
    /// The last of each column, so that one which many chunks share is counted once.
    std::vector<const Column*> dictionaries_;
};

}  // namespace

SinkFactory insertParts(const PartSetPtr& set, QueryPipelineBuilder& rows, Transaction& transaction,
                        const FunctionContext& context) {
    rows.resize(std::min(rows.streamCount(), kMostStreams));
    const auto insert =
        std::make_shared<Insert>(set, rows.maxThreads(), context.settings.number("max_partitions_per_insert_block"));
    transaction.add(insert);
    return [=](const Header& header) { return std::make_unique<InsertSink>(header, *set->layout(), insert); };
}

}  // namespace millrace
