#include <mutex>

#include "columns/ColumnBuilder.h"
#include "columns/ColumnOperations.h"
#include "pipeline/Pipe.h"
#include "storage/TableRegistry.h"
#include "storage/Transaction.h"

namespace millrace {
namespace {

/// Rows that a batch is filled to, and that make another stream worth its while.
constexpr size_t kBatchRows = 8 * kChunkRows;

struct Batch {
    Columns columns;
    size_t rows = 0;
};
using Batches = std::vector<std::shared_ptr<const Batch>>;

/// Keeps its rows as plain columns, for as long as the process lasts.
class MemoryTable final : public Table {
public:
    explicit MemoryTable(TableSchema columns) : Table(std::move(columns)), stored_(schema().storedColumns()) {}

    std::string_view engine() const override { return "Memory"; }
    Pipe read(const ScanRequest& request) override;
    SinkFactory write(QueryPipelineBuilder& rows, Transaction& transaction, const FunctionContext& context) override;
    void truncate(Transaction& transaction) override;

    TableStatistics statistics() const override {
        const std::scoped_lock lock(mutex_);
        return {.rows = rows_, .exact = true, .bytes = bytes_};
    }

    void append(const Batches& added) {
        const std::scoped_lock lock(mutex_);
        for (const auto& batch : added) {
            batches_.push_back(batch);
            rows_ += batch->rows;
            for (const ColumnPtr& column : batch->columns) bytes_ += column->byteSize();
        }
    }

    void clear() {
        const std::scoped_lock lock(mutex_);
        batches_.clear();
        rows_ = bytes_ = 0;
    }

private:
    std::shared_ptr<MemoryTable> self() { return std::static_pointer_cast<MemoryTable>(shared_from_this()); }

    Header stored_;
    mutable std::mutex mutex_;
    Batches batches_;
    UInt64 rows_ = 0;
    UInt64 bytes_ = 0;
};

struct MemoryInsert final : Change {
    void publish() override { table->append(batches); }

    std::shared_ptr<MemoryTable> table;
    std::mutex mutex;
    Batches batches;
};

struct MemoryTruncation final : Change {
    void publish() override { table->clear(); }

    std::shared_ptr<MemoryTable> table;
};

/// Copies its rows, so that the table holds on to nothing else.
class MemorySink final : public Sink {
public:
    MemorySink(const Header& header, std::shared_ptr<MemoryInsert> insert) : Sink(header), insert_(std::move(insert)) {
        for (const Field& field : header) builders_.emplace_back(field.type);
    }

    std::string name() const override { return "MemorySink"; }

private:
    void consume(Chunk chunk) override {
        for (size_t i = 0; i < builders_.size(); ++i) builders_[i].append(*chunk[i]);
        rows_ += chunk.rows();
        if (rows_ >= kBatchRows) finish();
    }

    void finish() override {
        if (rows_ == 0) return;
        Batch batch{.rows = std::exchange(rows_, 0)};
        for (ColumnBuilder& builder : builders_) batch.columns.push_back(builder.finish());
        const std::scoped_lock lock(insert_->mutex);
        insert_->batches.push_back(std::make_shared<const Batch>(std::move(batch)));
    }

    std::shared_ptr<MemoryInsert> insert_;
    std::vector<ColumnBuilder> builders_;
    size_t rows_ = 0;
};

/// What the streams of one scan share.
struct MemoryScan {
    Batches batches;
    std::vector<size_t> positions;
    size_t chunkRows = 0;
    std::atomic<size_t> next = 0;
};

class MemorySource final : public Source {
public:
    MemorySource(const Header& header, std::shared_ptr<MemoryScan> scan) : Source(header), scan_(std::move(scan)) {}

    std::string name() const override { return "Memory"; }

private:
    std::optional<Chunk> generate() override {
        if (!batch_ || row_ == batch_->rows) {
            const size_t index = scan_->next++;
            if (index >= scan_->batches.size()) return std::nullopt;
            batch_ = scan_->batches[index].get();
            row_ = 0;
        }
        const size_t count = std::min(scan_->chunkRows, batch_->rows - row_);
        Columns columns;
        for (const size_t position : scan_->positions) columns.push_back(slice(batch_->columns[position], row_, count));
        row_ += count;
        return Chunk(std::move(columns), count);
    }

    std::shared_ptr<MemoryScan> scan_;
    const Batch* batch_ = nullptr;
    size_t row_ = 0;
};

Pipe MemoryTable::read(const ScanRequest& request) {
    const auto scan = std::make_shared<MemoryScan>();
    scan->chunkRows = request.chunkRows;
    for (const Field& field : request.columns) scan->positions.push_back(findColumnNamed(stored_, field.name).value());
    const std::scoped_lock lock(mutex_);
    scan->batches = batches_;
    Sources sources(std::min(request.streams, divideRoundingUp(rows_, kBatchRows)));
    for (SourcePtr& source : sources) source = std::make_unique<MemorySource>(request.columns, scan);
    return {request.columns, std::move(sources)};
}

SinkFactory MemoryTable::write(QueryPipelineBuilder& /*rows*/, Transaction& transaction,
                               const FunctionContext& /*context*/) {
    const auto insert = std::make_shared<MemoryInsert>();
    insert->table = self();
    transaction.add(insert);
    return [insert](const Header& header) { return std::make_unique<MemorySink>(header, insert); };
}

void MemoryTable::truncate(Transaction& transaction) {
    const auto truncation = std::make_shared<MemoryTruncation>();
    truncation->table = self();
    transaction.add(truncation);
}

const TableEngine kMemory("Memory", [](EngineArguments arguments) -> TablePtr {
    return std::make_shared<MemoryTable>(std::move(arguments.schema));
});

}  // namespace
}  // namespace millrace
