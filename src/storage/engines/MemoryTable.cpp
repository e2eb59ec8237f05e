#include <mutex>

#include "base/NameIndex.h"
#include "base/Usage.h"
#include "columns/ColumnBuilder.h"
#include "columns/ColumnOperations.h"
#include "expression/Evaluator.h"
#include "pipeline/Pipe.h"
#include "storage/Alteration.h"
#include "storage/TableRegistry.h"
#include "storage/Transaction.h"

namespace millrace {
namespace {

/// Rows that are allocated together, and that make another stream worth its while.
constexpr size_t kBatchRows = 8 * kChunkRows;
/// A chunk of narrow rows may be this long, while it fits the L2 cache.
constexpr size_t kLongChunkRows = 4 * kChunkRows;
constexpr size_t kLongChunkBytes = 1 << 20;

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
    void detach(Transaction& transaction) override { truncate(transaction); }
    void alter(const std::vector<Alteration>& steps, Transaction& transaction, const FunctionContext& context) override;

    Batches batches() const {
        const std::scoped_lock lock(mutex_);
        return batches_;
    }
    /// Set once another table has taken its place.
    std::atomic<bool> superseded = false;

    TableStatistics statistics() const override {
        const std::scoped_lock lock(mutex_);
        return {.rows = rows_, .exact = true, .bytes = bytes_};
    }

    void append(const Batches& added, bool replacesAll) {
        const std::scoped_lock lock(mutex_);
        if (replacesAll) {
            batches_.clear();
            rows_ = bytes_ = 0;
        }
        for (const auto& batch : added) {
            batches_.push_back(batch);
            rows_ += batch->rows;
            for (const ColumnPtr& column : batch->columns) bytes_ += column->byteSize();
        }
    }

private:
    std::shared_ptr<MemoryTable> self() { return std::static_pointer_cast<MemoryTable>(shared_from_this()); }

    Header stored_;
    NameIndex positions_{stored_};
    mutable std::mutex mutex_;
    Batches batches_;
    UInt64 rows_ = 0;
    UInt64 bytes_ = 0;
};

struct MemoryChange final : Change {
    MemoryChange(std::shared_ptr<MemoryTable> changed, bool replaces)
        : table(changed), target(std::move(changed)), replacesAll(replaces) {}

    bool isIndependent() const override { return !replacesAll; }
    void check() override {
        if (table->superseded || (basis && *basis != table->batches())) {
            fail(ErrorCode::ABORTED, "The table changed while this statement ran, so it did nothing");
        }
    }
    void publish() override {
        target->append(batches, replacesAll);
        table->superseded = target != table;
    }

    std::shared_ptr<MemoryTable> table;
    /// The table itself, or its successor.
    std::shared_ptr<MemoryTable> target;
    bool replacesAll;
    /// The rows that an alteration started from.
    std::optional<Batches> basis;
    std::mutex mutex;
    Batches batches;
};

/// A batch after one step. `before` gives the positions of its columns, and the result has the columns `after`.
Batch altered(const Batch& batch, const NameIndex& before, const Alteration& step, const Header& after) {
    Columns inputs;
    for (const Field& field : step.inputs) {
        const auto position = before.find(field.name);
        inputs.push_back(position ? batch.columns[*position] : nullptr);
    }
    const ExprPtr where = step.where ? step.where : makeConstant(TypeId::UInt8, 1);
    const Buffer matches =
        truthFlags(Evaluator(step.inputs, {where}).evaluate(inputs, batch.rows).front(), where->type);
    const PodVector<UInt32> rows = positionsOf(matches.as<UInt8>(), step.kind != Alteration::Kind::Delete);
    if (step.kind == Alteration::Kind::Delete) return {.columns = take(batch.columns, rows), .rows = rows.size()};
    if (rows.empty()) return batch;

    for (ColumnPtr& input : inputs) input = input ? take(input, rows) : nullptr;
    Exprs assigned;
    std::unordered_map<std::string_view, size_t> assignmentOf;
    for (const Alteration::Assignment& assignment : step.assignments) {
        assignmentOf.emplace(assignment.column, assigned.size());
        assigned.push_back(assignment.value);
    }
    const Columns newValues = flatten(Evaluator(step.inputs, assigned).evaluate(inputs, rows.size()));
    Batch result{.rows = batch.rows};
    for (const Field& field : after) {
        const auto former = step.formerNames.find(field.name);
        const auto position = before.find(former == step.formerNames.end() ? field.name : former->second);
        const auto assignment = assignmentOf.find(field.name);
        if (assignment == assignmentOf.end()) {
            result.columns.push_back(batch.columns[position.value()]);
            continue;
        }
        const ColumnPtr& values = newValues[assignment->second];
        result.columns.push_back(
            rows.size() == batch.rows ? values : flatten(overwrite(batch.columns[position.value()], rows, values)));
    }
    return result;
}

/// Copies its rows, so that the table holds on to nothing else.
class MemorySink final : public Sink {
public:
    MemorySink(const Header& header, std::shared_ptr<MemoryChange> insert) : Sink(header), insert_(std::move(insert)) {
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
        Columns columns;
        for (ColumnBuilder& builder : builders_) columns.push_back(builder.finish());
        const size_t rowBytes = 1 + (Chunk(columns, rows_).byteSize() / rows_);
        const size_t step = std::clamp(std::bit_floor(kLongChunkBytes / rowBytes), kChunkRows, kLongChunkRows);
        // Slicing an array rewrites its offsets, which is done once here instead of by every scan.
        const std::scoped_lock lock(insert_->mutex);
        for (size_t first = 0, end = std::exchange(rows_, 0); first < end; first += step) {
            const size_t count = std::min(step, end - first);
            insert_->batches.push_back(std::make_shared<const Batch>(slice(columns, first, count), count));
        }
    }

    std::shared_ptr<MemoryChange> insert_;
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
        countRowsRead(count);
        Chunk read(std::move(columns), count);
        countBytesRead(read.byteSize());
        return read;
    }

    std::shared_ptr<MemoryScan> scan_;
    const Batch* batch_ = nullptr;
    size_t row_ = 0;
};

Pipe MemoryTable::read(const ScanRequest& request) {
    const auto scan = std::make_shared<MemoryScan>();
    scan->chunkRows = request.allowsLongChunks ? kLongChunkRows : request.chunkRows;
    for (const Field& field : request.columns) scan->positions.push_back(positions_.at(field.name));
    const std::scoped_lock lock(mutex_);
    scan->batches = batches_;
    Sources sources(std::min(request.streams, divideRoundingUp(rows_, kBatchRows)));
    for (SourcePtr& source : sources) source = std::make_unique<MemorySource>(request.columns, scan);
    return {request.columns, std::move(sources)};
}

SinkFactory MemoryTable::write(QueryPipelineBuilder& /*rows*/, Transaction& transaction,
                               const FunctionContext& /*context*/) {
    const auto insert = std::make_shared<MemoryChange>(self(), false);
    transaction.add(insert);
    return [insert](const Header& header) { return std::make_unique<MemorySink>(header, insert); };
}

void MemoryTable::truncate(Transaction& transaction) { transaction.add(std::make_shared<MemoryChange>(self(), true)); }

void MemoryTable::alter(const std::vector<Alteration>& steps, Transaction& transaction,
                        const FunctionContext& /*context*/) {
    const auto change = std::make_shared<MemoryChange>(self(), true);
    change->basis = change->batches = batches();
    for (const Alteration& step : steps) {
        const bool choosesParts = step.parts.partitionId || step.parts.partition || step.parts.partName;
        if (step.kind > Alteration::Kind::Delete || choosesParts) refuse("partitions or TTL");
        const std::shared_ptr<MemoryTable> before = change->target;
        if (step.successor) change->target = std::dynamic_pointer_cast<MemoryTable>(step.successor);
        for (auto& batch : change->batches)
            batch = std::make_shared<const Batch>(altered(*batch, before->positions_, step, change->target->stored_));
        std::erase_if(change->batches, [](const auto& batch) { return batch->rows == 0; });
    }
    transaction.add(change);
}

const TableEngine kMemory("Memory", [](EngineArguments arguments) -> TablePtr {
    return std::make_shared<MemoryTable>(std::move(arguments.schema));
});

}  // namespace
}  // namespace millrace
