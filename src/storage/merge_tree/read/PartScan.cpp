#include "storage/merge_tree/read/PartScan.h"

#include <numeric>

#include "base/Usage.h"
#include "columns/ColumnOperations.h"
#include "pipeline/Pipe.h"
#include "pipeline/Routing.h"
#include "storage/merge_tree/read/PartPruner.h"

namespace millrace {
namespace {

/// What one of a scan's columns is.
struct ColumnOrigin {
    enum class Kind : UInt8 { Stored, PartName, PartitionId, Offset, Address };

    Kind kind = Kind::Stored;
    /// In the layout, of a stored column.
    size_t position = 0;
};

ColumnOrigin originOf(const TableLayout& layout, std::string_view name) {
    using enum ColumnOrigin::Kind;
    if (!layout.find(name)) {
        if (name == "_part") return {.kind = PartName};
        if (name == "_partition_id") return {.kind = PartitionId};
        if (name == "_part_offset") return {.kind = Offset};
        if (name == AddressableTable::kAddress) return {.kind = Address};
    }
    return {.position = layout.positionOf(name)};
}

/// What the streams of one scan share. They take its blocks one at a time.
struct Scan {
    struct Task {
        UInt32 part;
        UInt32 block;
    };

    ScanRequest request;
    Header inputs;
    std::vector<ColumnOrigin> origins;
    Parts parts;
    size_t firstPosition;
    PartPruner pruner;
    PodVector<Task> tasks;
    std::atomic<size_t> nextTask = 0;
};

/// The block that a stream is reading. A column is fetched when some row first needs it.
class ScannedBlock final : public LazyBlock {
public:
    ScannedBlock(const Scan& scan, Scan::Task task)
        : scan_(scan), task_(task), part_(*scan.parts[task.part]), columns_(scan.origins.size()) {}

    ValueRange range(size_t column) override {
        const ColumnOrigin origin = scan_.origins[column];
        if (origin.kind == ColumnOrigin::Kind::Stored) return part_.column(origin.position).range(task_.block);
        return isLabel(origin) ? ValueRange::point(label(origin)) : ValueRange{};
    }

    ColumnPtr load(size_t column, const RowSelection& rows) override {
        const ColumnOrigin origin = scan_.origins[column];
        if (origin.kind == ColumnOrigin::Kind::Stored) return encoded(column).decode(rows);
        if (isLabel(origin)) return constantColumn(TypeId::String, label(origin), rows.count);
        UInt64 first = task_.block * part_.summary().blockRows;
        if (origin.kind == ColumnOrigin::Kind::Address) first += (scan_.firstPosition + task_.part) << kAddressRowBits;
        PodVector<UInt64> numbers(rows.count);
        if (rows.isRange()) {
            std::ranges::iota(numbers, first + rows.begin);
        } else {
            std::ranges::transform(rows.listed(), numbers.begin(), [=](UInt32 row) { return first + row; });
        }
        return Column::fixed(std::move(numbers));
    }

    ColumnPtr entries(size_t column, const RowSelection& rows) override {
        if (scan_.origins[column].kind != ColumnOrigin::Kind::Stored) return nullptr;
        const EncodedColumn& stored = encoded(column);
        // Were the whole block as densely wanted as these rows are, how many would that be?
        const size_t span = divideRoundingUp(rows.end() - rows.begin, kChunkRows) * kChunkRows;
        const size_t wanted = part_.summary().rowsInBlock(task_.block) * rows.count / span;
        // Entries lie side by side, which makes one string cheaper to test than a row's. A number is not.
        const size_t worth = scan_.inputs[column].type.width() == 0 ? wanted * 4 : wanted / 2;
        return stored.entryCount() != 0 && stored.entryCount() <= worth ? stored.entries() : nullptr;
    }

    void selectByEntry(size_t column, Flags flags, const RowSelection& rows, PodVector<UInt32>& selected) override {
        appendFlagged(encoded(column).spread(flags, rows).as<UInt8>(), rows, selected);
    }

private:
    static bool isLabel(ColumnOrigin origin) {
        return origin.kind == ColumnOrigin::Kind::PartName || origin.kind == ColumnOrigin::Kind::PartitionId;
    }
    std::string label(ColumnOrigin origin) const {
        return origin.kind == ColumnOrigin::Kind::PartName ? part_.name() : part_.record().partitionId;
    }

    const EncodedColumn& encoded(size_t column) {
        BlockPtr& block = columns_[column];
        if (!block) block = part_.column(scan_.origins[column].position).block(task_.block);
        return *block;
    }

    const Scan& scan_;
    Scan::Task task_;
    const Part& part_;
    std::vector<BlockPtr> columns_;
};

/// What both ways of reading share: it enters one block at a time, and selects that block's rows.
class PartSource : public Source {
public:
    explicit PartSource(std::shared_ptr<Scan> scan)
        : Source(scan->request.columns),
          scan_(std::move(scan)),
          filter_(scan_->inputs, scan_->request.filters, scan_->request.dynamicFilters) {}

    std::string name() const override { return "MergeTreeSelect"; }

protected:
    Scan& scan() const { return *scan_; }

    /// Returns false if the block's ranges or the index rule it out.
    bool enterBlock(Scan::Task task) {
        const Part& part = *scan_->parts[task.part];
        const Verdict verdict = filter_.enter(block_.emplace(*scan_, task));
        if (verdict == Verdict::None) return false;
        const PartColumn* deletions = part.deletionsIn(task.block);
        deletions_ = deletions ? deletions->block(task.block) : nullptr;
        needsFilter_ = verdict == Verdict::Some || deletions_;
        unread_ = verdict == Verdict::Some ? scan_->pruner.rowsOf(part, task.block)
                                           : IndexRange{.end = part.summary().rowsInBlock(task.block)};
        return hasUnread();
    }
    void leaveBlock() { block_.reset(); }

    bool hasUnread() const { return unread_.begin != unread_.end; }
    /// False if all of the block's rows pass.
    bool needsFilter() const { return needsFilter_; }

    RowSelection takeUnread(size_t most) {
        const size_t count = std::min(most, unread_.end - unread_.begin);
        countRowsRead(count);
        return RowSelection::range(std::exchange(unread_.begin, unread_.begin + count), count);
    }

    /// Appends those of the next rows that pass. Deleted rows go first, so that no filter fails for one.
    void selectMore(PodVector<UInt32>& selected) {
        const RowSelection rows = takeUnread(kChunkRows);
        if (!deletions_) return filter_.select(*block_, rows, selected);
        PodVector<UInt32> live = positionsOf(flatten(deletions_->decode(rows))->values<UInt8>(), false);
        for (UInt32& row : live) row += rows.begin;
        if (!live.empty()) filter_.select(*block_, RowSelection::of(live), selected);
    }

    Chunk decode(const RowSelection& rows) {
        Columns columns(header().size());
        for (size_t i = 0; i < columns.size(); ++i) columns[i] = block_->load(i, rows);
        Chunk read(std::move(columns), rows.count);
        countBytesRead(read.byteSize());
        return read;
    }

private:
    std::shared_ptr<Scan> scan_;
    ScanFilter filter_;
    std::optional<ScannedBlock> block_;
    /// Null if the block has none.
    BlockPtr deletions_;
    bool needsFilter_ = false;
    IndexRange unread_;
};

/// Gives rows as soon as it has a chunk of them.
class UnorderedPartSource final : public PartSource {
public:
    using PartSource::PartSource;

private:
    std::optional<Chunk> generate() override {
        if (!hasUnread() && selected_.empty() && !enterNextBlock()) return std::nullopt;
        const size_t most = scan().request.chunkRows;
        if (!needsFilter()) return decode(takeUnread(most));

        const size_t enough = std::clamp<size_t>(scan().request.limit.value_or(most), 1, most);
        while (hasUnread() && selected_.size() < enough) selectMore(selected_);
        if (selected_.empty()) return Chunk();
        const size_t count = std::min(most, selected_.size());
        Chunk chunk = decode(RowSelection::of(Rows(selected_).first(count)));
        std::shift_left(selected_.begin(), selected_.end(), static_cast<std::ptrdiff_t>(count));
        selected_.resize(selected_.size() - count);
        return chunk;
    }

    bool enterNextBlock() {
        for (size_t index = scan().nextTask++; index < scan().tasks.size(); index = scan().nextTask++) {
            if (enterBlock(scan().tasks[index])) return true;
        }
        leaveBlock();
        return false;
    }

    /// Rows of the block that have passed, and have yet to be given.
    PodVector<UInt32> selected_;
};

/// Each block is a numbered batch of chunks, which is read from its end if the order descends.
class OrderedPartSource final : public PartSource {
public:
    using PartSource::PartSource;

private:
    std::optional<Chunk> generate() override {
        if (selected_.empty()) {
            batch_ = scan().nextTask++;
            if (batch_ >= scan().tasks.size()) return std::nullopt;
            enterBlock(scan().tasks[batch_]);
            while (hasUnread()) selectMore(selected_);
            given_ = 0;
        }
        const bool descends = scan().request.order.front().descending;
        const size_t count = std::min(scan().request.chunkRows, selected_.size() - given_);
        const Rows rows = Rows(selected_).subspan(descends ? selected_.size() - given_ - count : given_, count);
        Chunk chunk = rows.empty() ? Chunk() : decode(RowSelection::of(rows));
        if (descends) {
            PodVector<UInt32> backwards(count);
            std::iota(std::reverse_iterator(backwards.end()), std::reverse_iterator(backwards.begin()), 0);
            chunk = Chunk(select(chunk.takeColumns(), backwards), count);
        }
        given_ += count;
        if (given_ == selected_.size()) selected_.clear();
        chunk.info = std::make_shared<ChunkOrder>(batch_, selected_.empty());
        return chunk;
    }

    size_t batch_ = 0;
    /// All of the block's rows that pass, and how many of them have been given.
    PodVector<UInt32> selected_;
    size_t given_ = 0;
};

SourcePtr makePartSource(const std::shared_ptr<Scan>& scan) {
    if (scan->request.order.empty()) return std::make_unique<UnorderedPartSource>(scan);
    return std::make_unique<OrderedPartSource>(scan);
}

/// Puts first the blocks that may hold what a top-N prefers, so that its bound rules the others out.
void putPromisingFirst(Scan& scan, const DynamicFilter& filter) {
    const bool prefersLow = filter.prefers == DynamicFilter::Prefers::Low;
    const size_t column = positionOf(scan.inputs, filter.column().id);
    std::multimap<Value, Scan::Task> byBest;
    for (const Scan::Task task : scan.tasks) {
        const ValueRange range = ScannedBlock(scan, task).range(column);
        byBest.emplace((prefersLow ? range.low : range.high).value_or(Value()), task);
    }
    std::ranges::copy(std::views::values(byBest), scan.tasks.begin());
    if (!prefersLow) std::ranges::reverse(scan.tasks);
}

}  // namespace

Field addressField() { return {.name = std::string(AddressableTable::kAddress), .type = TypeId::UInt64}; }

Header partVirtualColumns() {
    const DataType label = DataType(TypeId::String).lowCardinality();
    return {{.name = "_part", .type = label},
            {.name = "_partition_id", .type = label},
            {.name = "_part_offset", .type = TypeId::UInt64}};
}

Pipe scanParts(const TableLayoutPtr& layout, std::span<const PartPtr> parts, const ScanRequest& request,
               size_t firstPosition) {
    const Header inputs = request.inputs();
    std::vector<ColumnOrigin> origins;
    for (const Field& field : inputs) origins.push_back(originOf(*layout, field.name));
    const auto scan = std::make_shared<Scan>(request, inputs, std::move(origins), Parts(parts.begin(), parts.end()),
                                             firstPosition, PartPruner(layout, inputs, request.filters));
    size_t rows = 0;
    for (UInt32 part = 0; part < parts.size(); ++part) {
        for (const UInt32 block : scan->pruner.blocksOf(*parts[part])) {
            scan->tasks.push_back({.part = part, .block = block});
            rows += parts[part]->summary().rowsInBlock(block);
        }
    }
    if (request.order.empty()) {
        for (const DynamicFilterPtr& filter : request.dynamicFilters) {
            if (filter->prefers != DynamicFilter::Prefers::Nothing) putPromisingFirst(*scan, *filter);
        }
    } else if (request.order.front().descending) {
        std::ranges::reverse(scan->tasks);
    }
    if (request.limit && request.filters.empty()) rows = std::min(rows, *request.limit);
    countRowsToRead(rows);

    Sources sources(std::clamp<size_t>(divideRoundingUp(rows, kMostBlockRows), 1, request.streams));
    for (SourcePtr& source : sources) source = makePartSource(scan);
    return {request.columns, std::move(sources)};
}

}  // namespace millrace
