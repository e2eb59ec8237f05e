#include "storage/merge_tree/write/Mutating.h"

#include "base/ThreadPool.h"
#include "columns/ColumnBuilder.h"
#include "columns/ColumnOperations.h"
#include "pipeline/Executors.h"
#include "pipeline/QueryPipelineBuilder.h"
#include "processors/ExpressionTransform.h"
#include "storage/merge_tree/Footprint.h"
#include "storage/merge_tree/part/PartWriter.h"
#include "storage/merge_tree/read/PartScan.h"

namespace millrace {
namespace {

/// The new file of one part: whole columns, made of new values for some rows and of what the others had.
class Patch {
public:
    Patch(const Part& part, const Alteration& step, TableLayoutPtr layout, std::shared_ptr<DataDirectory> directory)
        : part_(part),
          keepsOtherRows_(step.kind != Alteration::Kind::Redefine),
          layout_(std::move(layout)),
          directory_(std::move(directory)),
          isWritten_(part.summary().blockCount(), 0) {
        for (const auto& assignment : step.assignments) columns_.push_back(layout_->positionOf(assignment.column));
        if (step.kind == Alteration::Kind::Delete) columns_ = {PartWriter::kDeletions};
    }

    size_t blockRows() const { return part_.summary().blockRows; }
    size_t changedRows() const { return changedRows_; }

    /// `values` has a column for each that changes, unless there are no `rows`. Thread-safe.
    void writeBlock(size_t block, Rows rows, const Columns& values) {
        std::call_once(started_, [&] { writer_.emplace(layout_, directory_, part_); });
        const size_t count = part_.summary().rowsInBlock(block);
        for (size_t i = 0; i < columns_.size(); ++i) {
            ColumnPtr all = rows.size() == count ? values[i] : valuesBefore(columns_[i], block);
            if (!rows.empty() && rows.size() != count) all = overwrite(all, rows, values[i]);
            writer_->addBlock(columns_[i], block, all);
        }
        isWritten_[block] = 1;
        changedRows_ += rows.size();
    }

    PartFilePtr finish(size_t threads) {
        const PodVector<UInt32> untouched = positionsOf(isWritten_, false);
        parallelFor(untouched.size(), threads, [&](size_t i) { writeBlock(untouched[i], {}, {}); });
        return writer_->finish();
    }

private:
    ColumnPtr valuesBefore(size_t column, size_t block) const {
        const size_t count = part_.summary().rowsInBlock(block);
        if (!keepsOtherRows_) return defaultColumn(layout_->columns[column].type, count);
        const PartColumn* stored = column == PartWriter::kDeletions ? part_.deletionsIn(block) : &part_.column(column);
        if (!stored) return defaultColumn(TypeId::UInt8, count);
        return stored->blockOnce(block)->decode(RowSelection::range(0, count));
    }

    const Part& part_;
    /// A Redefine leaves out only deleted rows, whose values may be of another type.
    bool keepsOtherRows_;
    TableLayoutPtr layout_;
    std::shared_ptr<DataDirectory> directory_;
    std::vector<size_t> columns_;
    std::once_flag started_;
    std::optional<PartWriter> writer_;
    PodVector<UInt8> isWritten_;
    std::atomic<size_t> changedRows_ = 0;
};

/// Takes new values and then the address of their row. A stream has all of a block's rows, together and in order.
class PatchSink final : public Sink {
public:
    PatchSink(const Header& header, Patch& patch) : Sink(header), patch_(patch) {
        for (const Field& field : std::span(header).first(header.size() - 1)) values_.emplace_back(field.type);
    }

    std::string name() const override { return "PatchSink"; }

private:
    void consume(Chunk chunk) override {
        const ColumnPtr addresses = flatten(chunk.columns().back());
        const size_t block = addresses->values<UInt64>().front() / patch_.blockRows();
        if (block != block_) finish();
        block_ = block;
        std::ranges::transform(addresses->values<UInt64>(), rows_.extend(chunk.rows()),
                               [first = block * patch_.blockRows()](UInt64 address) { return address - first; });
        for (size_t i = 0; i < values_.size(); ++i) values_[i].append(*chunk[i]);
    }

    void finish() override {
        if (rows_.empty()) return;
        Columns values;
        for (ColumnBuilder& builder : values_) values.push_back(builder.finish());
        patch_.writeBlock(block_, rows_, values);
        rows_.clear();
    }

    Patch& patch_;
    size_t block_ = 0;
    PodVector<UInt32> rows_;
    std::vector<ColumnBuilder> values_;
};

/// What finds the rows that the step changes, with the columns that their new values read.
ScanRequest requestFor(const Alteration& step) {
    ColumnSet read;
    for (const auto& assignment : step.assignments) collectColumns(assignment.value, read);
    const ColumnSet filtered = step.where ? columnsOf(step.where) : ColumnSet();
    ScanRequest request{.filters = step.where ? conjunctsOf(step.where) : Exprs()};
    for (const Field& field : step.inputs) {
        if (read.contains(field.id)) {
            request.columns.push_back(field);
        } else if (filtered.contains(field.id)) {
            request.filterColumns.push_back(field);
        }
    }
    return request;
}

/// Each thread holds a block of what the step reads, and a few copies of one of what it writes.
size_t threadsThatFit(const PartPtr& part, const Alteration& step, const ScanRequest& request, size_t threads) {
    constexpr size_t kCopies = 4;
    Header touched = request.inputs();
    for (const auto& assignment : step.assignments) touched.push_back({.name = assignment.column});
    const size_t blockBytes =
        Footprint({&part, 1}, storedAmong(*part->layout(), touched)).rowBytes() * part->summary().rowsInBlock(0);
    while (threads > 1 && !reserveMemory(threads * kCopies * blockBytes)) threads /= 2;
    return threads;
}

/// The rows that the step changes, as PatchSink takes them.
Pipe scanChanges(const PartPtr& part, const Alteration& step, ScanRequest request) {
    request.columns.push_back(addressField());
    Exprs outputs;
    for (const auto& assignment : step.assignments) outputs.push_back(assignment.value);
    if (step.kind == Alteration::Kind::Delete) outputs = {makeConstant(TypeId::UInt8, 1)};
    outputs.push_back(makeColumn(request.columns.back()));
    Header header;
    for (const ExprPtr& output : outputs) header.push_back({.type = output->type});

    Pipe pipe = scanParts(part->layout(), {&part, 1}, request);
    pipe.addSimpleTransform(
        [&](const Header& input) { return std::make_unique<ExpressionTransform>(input, header, outputs); });
    return pipe;
}

}  // namespace

PartPtr mutatePart(const PartPtr& part, const Alteration& step, const TableLayoutPtr& layout,
                   const std::shared_ptr<DataDirectory>& directory, size_t threads) {
    PartRecord record = part->record();
    std::vector<PartFilePtr> files = part->files();
    if (step.kind != Alteration::Kind::Redefine || !step.assignments.empty()) {
        ScanRequest request = requestFor(step);
        request.streams = threads = threadsThatFit(part, step, request, threads);
        Patch patch(*part, step, layout, directory);
        QueryPipeline pipeline =
            QueryPipelineBuilder(scanChanges(part, step, std::move(request)), threads)
                .finish([&](const Header& header) { return std::make_unique<PatchSink>(header, patch); });
        CompletedExecutor(pipeline).execute();
        if (patch.changedRows() == 0) return part;
        if (step.kind == Alteration::Kind::Delete) record.deletedRows += patch.changedRows();
        if (record.deletedRows == record.rows) return nullptr;
        files.push_back(patch.finish(threads));
    }
    return std::make_shared<Part>(std::move(record), layout, std::move(files));
}

}  // namespace millrace
