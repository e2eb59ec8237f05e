#include "storage/merge_tree/Inserting.h"

#include "base/Cancellation.h"
#include "base/MemoryAccount.h"
#include "base/ThreadPool.h"
#include "columns/ColumnOperations.h"
#include "columns/hash/KeyTable.h"
#include "expression/Evaluator.h"
#include "expression/FunctionRegistry.h"
#include "pipeline/QueryPipelineBuilder.h"
#include "processors/sort/SortPermutation.h"
#include "storage/merge_tree/FoldingRule.h"
#include "storage/merge_tree/Merging.h"
#include "storage/merge_tree/PartWriter.h"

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

struct InsertOptions {
    size_t threads = 1;
    /// In one batch. 0 for no limit.
    size_t mostPartitions = 0;
    /// Whether the table's rule, if it has one, is applied to each batch.
    bool folds = true;
    /// Identifies the insert. If it is empty and `hashesRows`, the rows do.
    std::string token;
    bool hashesRows = false;
};

/// Sorts one batch and writes its parts, a column at a time.
class BatchWriter {
public:
    BatchWriter(const PartSet& set, Batch batch, const InsertOptions& options)
        : set_(set), layout_(*set.layout()), batch_(std::move(batch)), options_(options), rows_(batch_.rows) {}

    Parts write() {
        arrange();
        for (size_t begin = 0; begin < rows_; begin += parts_.back()->rows()) {
            if (options_.mostPartitions != 0 && parts_.size() == options_.mostPartitions) {
                fail(ErrorCode::TOO_MANY_PARTS,
                     "The rows being inserted span more than {} partitions. Use a coarser partition key, or raise "
                     "max_partitions_per_insert_block",
                     options_.mostPartitions);
            }
            startPart(begin);
        }
        sortKey_.clear();
        parallelFor(layout_.columns.size(), rows_ > kChunkRows ? options_.threads : 1,
                    [&](size_t column) { writeColumn(column); });
        Parts written;
        for (const auto& part : parts_) written.push_back(Part::of(part->finish(), set_.layout()));
        return written;
    }

private:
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
        if (!order.empty()) permutation_ = sortPermutation(header, keys, rows_, order, options_.threads);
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

    void startPart(size_t begin) {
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
        parts_.push_back(
            std::make_unique<PartWriter>(set_.layout(), set_.directory(), key, count, batch_.flatBytes / batch_.rows));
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

/// All streams add to one batch, and the one that fills it writes it while the others start the next.
class Insert final : public PartChange {
public:
    Insert(PartSetPtr set, const InsertOptions& options) : PartChange(std::move(set), Kind::Insert), options_(options) {
        // A query's memory limit must leave room for several batches.
        if (const size_t limit = MemoryAccount::current()->limit(); limit != 0) {
            mostBytes_ = std::min(mostBytes_, limit / (4 * kMostStreams));
        }
    }

    void addRows(Columns columns, size_t rows, size_t flatBytes, size_t heldBytes) {
        if (options_.hashesRows) {
            const PodVector<UInt64> hashes = hashRows(columns, rows);
            sumOfHashes_ += std::reduce(hashes.begin(), hashes.end());
            hashedRows_ += rows;
        }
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
        identify(hashedRows_ != 0 ? fmt::format("{} rows that hash to {:x}", hashedRows_.load(), sumOfHashes_.load())
                                  : options_.token);
        PartChange::prepare();
    }

    void tidy() override { tendParts(set(), options_.threads); }

private:
    void write(Batch batch) {
        for (auto& part : BatchWriter(*set(), std::move(batch), options_).write()) add(std::move(part));
    }

    InsertOptions options_;
    size_t mostBytes_ = kMostBatchBytes;
    std::atomic<UInt64> sumOfHashes_ = 0;
    std::atomic<UInt64> hashedRows_ = 0;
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
    const bool deduplicates = context.settings.flag("insert_deduplicate");
    const std::string token = deduplicates ? context.settings.text("insert_deduplication_token") : "";
    const InsertOptions options{.threads = rows.maxThreads(),
                                .mostPartitions = context.settings.number("max_partitions_per_insert_block"),
                                .folds = context.settings.flag("optimize_on_insert"),
                                .token = token,
                                .hashesRows = deduplicates && token.empty() && set->layout()->deduplicationWindow != 0};
    const auto insert = std::make_shared<Insert>(set, options);
    transaction.add(insert);
    return [=](const Header& header) { return std::make_unique<InsertSink>(header, *set->layout(), insert); };
}

}  // namespace millrace
