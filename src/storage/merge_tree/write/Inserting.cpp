#include "storage/merge_tree/write/Inserting.h"

#include "columns/FlatSize.h"
#include "columns/hash/KeyTable.h"
#include "expression/Evaluator.h"
#include "expression/FunctionRegistry.h"
#include "pipeline/QueryPipelineBuilder.h"
#include "processors/sort/KeyRanges.h"
#include "storage/merge_tree/PartChange.h"
#include "storage/merge_tree/write/BatchWriter.h"
#include "storage/merge_tree/write/Merging.h"

namespace millrace {
namespace {

constexpr size_t kMostBatchRows = size_t{2} << 20;
/// Each stream may be writing a batch, so this bounds the memory. A batch's columns are encoded on all free threads.
constexpr size_t kMostStreams = 4;
/// A batch that is this small for want of memory, and spans more partitions than these, makes parts that are too small.
constexpr size_t kSmallBatchBytes = size_t{64} << 20;
constexpr size_t kFewPartitions = 4;
/// Tiny inserts share a part up to about this size, which the catalog itself still holds.
constexpr size_t kMostSharedBytes = size_t{16} << 10;

/// A batch's parts are on disk in any case, so force_spilling does not make it smaller.
size_t mostBatchBytes(size_t streams) {
    constexpr size_t kMostBytes = size_t{256} << 20;
    return isSpillingForced() ? kMostBytes : std::min(kMostBytes, pieceBytes(divideRoundingUp(streams, 2)));
}

/// With the words that it takes to sort the rows.
size_t weightOf(const Batch& batch) {
    constexpr size_t kSortBytes = 24;
    return std::max(batch.flatBytes, batch.heldBytes) + (kSortBytes * batch.rows);
}

/// All streams add to one batch, and the one that fills it writes it while the others start the next.
///
/// If small batches turn out to span many partitions, the remaining rows are first grouped by partition, on disk.
class Insert final : public PartChange {
public:
    Insert(PartSetPtr set, const InsertOptions& options, size_t streams)
        : PartChange(std::move(set), Kind::Insert), options_(options), streams_(streams) {}

    void addRows(Columns columns, size_t rows, size_t flatBytes, size_t heldBytes) {
        if (options_.hashesRows) {
            const PodVector<UInt64> hashes = hashRows(columns, rows);
            sumOfHashes_ += std::reduce(hashes.begin(), hashes.end());
            hashedRows_ += rows;
        }
        std::unique_lock lock(batchMutex_);
        if (regrouped_) return regrouped_->add(Chunk(std::move(columns), rows));
        batch_.add(std::move(columns), rows, flatBytes, heldBytes);
        if (!isFull(batch_)) return;
        const bool isSmall = batch_.rows < kMostBatchRows && weightOf(batch_) < kSmallBatchBytes;
        Batch full = std::exchange(batch_, {});
        hasWritten_ = true;
        lock.unlock();
        if (write(std::move(full)) > kFewPartitions && isSmall) startRegrouping();
    }

    /// A rule may refuse a row, and a token must be that of one insert.
    bool isTiny() const override {
        constexpr size_t kMostRows = 16;
        const bool mayBeRefused =
            set()->layout()->rule || (options_.mostPartitions != 0 && batch_.rows > options_.mostPartitions);
        return !hasWritten_ && batch_.rows <= kMostRows && batch_.flatBytes <= kMostSharedBytes / 4 && !mayBeRefused &&
               options_.token.empty() && !options_.hashesRows;
    }

    /// One part for all costs little more than one for any of them, and leaves less to merge.
    bool absorb(Change& later) override {
        auto* other = dynamic_cast<Insert*>(&later);
        if (!other || other->set() != set() || batch_.flatBytes > kMostSharedBytes) return false;
        batch_.add(std::move(other->batch_));
        options_.mostPartitions = 0;
        return true;
    }

    void prepare() override {
        if (batch_.rows != 0) write(std::exchange(batch_, {}));
        if (regrouped_) writeRegrouped();
        identify(hashedRows_ != 0 ? fmt::format("{} rows that hash to {:x}", hashedRows_.load(), sumOfHashes_.load())
                                  : options_.token);
        PartChange::prepare();
    }

    void tidy() override { tendParts(set(), options_.threads); }

private:
    bool isFull(const Batch& batch) const {
        return batch.rows >= kMostBatchRows || weightOf(batch) >= mostBatchBytes(streams_);
    }

    /// Returns how many parts it made.
    size_t write(Batch batch) {
        const Parts parts = writeBatch(*set(), std::move(batch), options_);
        for (const PartPtr& part : parts) add(part);
        return parts.size();
    }

    void startRegrouping() {
        const TableLayout& layout = *set()->layout();
        Header header = layout.columns;
        header.append_range(layout.partitionKey.fields);
        header.append_range(layout.sortKey.fields);
        const std::scoped_lock lock(batchMutex_);
        if (regrouped_) return;
        byPartition_ = std::make_shared<KeyRanges>(
            header,
            KeyRanges::Options{.owner = "INSERT", .keys = layout.partitionKey.order, .threads = options_.threads});
        regrouped_ = &byPartition_->addStream();
    }

    void writeRegrouped() {
        std::exchange(regrouped_, nullptr)->flush();
        byPartition_->split();
        // The first batch has stood for all: these are cut elsewhere.
        options_.mostPartitions = 0;
        Batch batch;
        while (std::optional<KeyRanges::Range> range = byPartition_->takeNext()) {
            Chunk chunk = range->slices.front()();
            const size_t rows = chunk.rows();
            const size_t bytes = chunk.byteSize();
            batch.add(chunk.takeColumns(), rows, bytes, bytes);
            if (isFull(batch)) write(std::exchange(batch, {}));
        }
        if (batch.rows != 0) write(std::move(batch));
        byPartition_ = nullptr;
    }

    InsertOptions options_;
    size_t streams_;
    std::atomic<UInt64> sumOfHashes_ = 0;
    std::atomic<UInt64> hashedRows_ = 0;
    std::mutex batchMutex_;
    Batch batch_;
    bool hasWritten_ = false;
    std::shared_ptr<KeyRanges> byPartition_;
    /// Takes the rows instead of the batch, once it is set.
    KeyRanges::Stream* regrouped_ = nullptr;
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
        for (Chunk& rows : cutByFlatSize(chunk, mostBatchBytes(kMostStreams))) add(std::move(rows));
    }

    void add(Chunk chunk) {
        const size_t rows = chunk.rows();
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
    const auto insert = std::make_shared<Insert>(set, options, rows.streamCount());
    transaction.add(insert);
    return [=](const Header& header) { return std::make_unique<InsertSink>(header, *set->layout(), insert); };
}

}  // namespace millrace
