#include "storage/file/FileScan.h"

#include <condition_variable>
#include <mutex>

#include <absl/cleanup/cleanup.h>

#include "base/Blocking.h"
#include "base/Cancellation.h"
#include "base/NameIndex.h"
#include "columns/ColumnOperations.h"
#include "formats/ColumnMatching.h"
#include "pipeline/Routing.h"
#include "storage/file/PartitionPaths.h"
#include "storage/file/PieceBlock.h"
#include "storage/outside/Async.h"

namespace millrace {
namespace {

/// One row, which stands for all of an object that has not been opened.
class NameBlock final : public LazyBlock {
public:
    NameBlock(const Header& columns, ObjectValues values) : columns_(columns), values_(std::move(values)) {}

    ValueRange range(size_t column) override { return ValueRange::point((*values_)[column]); }
    ColumnPtr load(size_t column, const RowSelection& rows) override {
        return constantColumn(columns_[column].type, (*values_)[column], rows.count);
    }

private:
    const Header& columns_;
    ObjectValues values_;
};

/// An object that is being read.
struct Input {
    std::unique_ptr<FormatReader> reader;
    ObjectValues values;
};
using InputPtr = std::shared_ptr<Input>;

/// Hands out the objects of a scan. Thread-safe.
class InputQueue {
public:
    InputQueue(FileSet files, const ScanRequest& request) : files_(std::move(files)), columns_(request.inputs()) {
        Header known;
        const NameIndex stored(files_.schema);
        std::unordered_map<size_t, size_t> placeOfStored;
        for (const Field& field : columns_) {
            const std::string name = files_.setsFlags ? flaggedName(field).value_or(field.name) : field.name;
            const std::optional<size_t> position = stored.find(name);
            std::optional<size_t>& place = places_.emplace_back();
            const bool isInPath = findColumnNamed(files_.pathColumns, name).has_value();
            if (isInPath || (!position && (name == "_path" || name == "_file"))) known.push_back(field);
            if (isInPath || !position) continue;
            place = placeOfStored.try_emplace(*position, wanted_.size()).first->second;
            if (place == wanted_.size()) wanted_.push_back(*position);
        }
        Exprs filters = request.filters;
        std::erase_if(filters,
                      [&](const ExprPtr& one) { return !one->deterministic || !isComputableFrom(one, known); });
        std::vector<DynamicFilterPtr> dynamic = request.dynamicFilters;
        std::erase_if(dynamic, [&](const DynamicFilterPtr& one) { return !findColumn(known, one->column().id); });
        if (!filters.empty() || !dynamic.empty()) nameFilter_.emplace(columns_, filters, dynamic);
    }

    const Header& columns() const { return columns_; }

    /// How many streams it can keep busy. For a single object, that takes opening it.
    size_t parallelism() {
        if (files_.objects.empty()) return 1;
        if (files_.objects.size() > 1) return std::numeric_limits<size_t>::max();
        const InputPtr only = open(claimed_++);
        if (only) open_.push_back(only);
        return only ? only->reader->parallelism() : 1;
    }

    bool isNumbered() const { return files_.isNumbered; }

    /// The next piece of all, and its number.
    std::pair<std::unique_ptr<PieceBlock>, size_t> nextInOrder() {
        const std::scoped_lock lock(orderMutex_);
        std::unique_ptr<PieceBlock> piece = next(inOrder_);
        return {std::move(piece), numbered_++};
    }

    /// The next piece of `current`, or else of the input that it then becomes.
    std::unique_ptr<PieceBlock> next(InputPtr& current) {
        do {
            if (std::unique_ptr<InputPiece> piece = current ? current->reader->nextPiece() : nullptr)
                return std::make_unique<PieceBlock>(std::move(piece), columns_, places_, current->values);
            current = successorOf(current);
        } while (current);
        return nullptr;
    }

private:
    InputPtr successorOf(const InputPtr& exhausted) {
        std::unique_lock lock(mutex_);
        std::erase(open_, exhausted);
        while (claimed_ < files_.objects.size()) {
            checkCancelled();
            const size_t index = claimed_++;
            if (isRuledOut(index)) continue;
            ++opening_;
            const absl::Cleanup announce = [&] {
                if (!lock) lock.lock();
                --opening_;
                opened_.notify_all();
            };
            lock.unlock();
            const InputPtr input = open(index);
            lock.lock();
            if (input) return open_.emplace_back(input);
        }
        opened_.wait(lock, [&] { return !open_.empty() || opening_ == 0; });
        return open_.empty() ? nullptr : open_[helpers_++ % open_.size()];
    }

    bool isRuledOut(size_t index) {
        if (!nameFilter_) return false;
        try {
            NameBlock name(columns_, valuesOf(files_.objects[index]));
            const Verdict verdict = nameFilter_->enter(name);
            PodVector<UInt32> selected;
            if (verdict == Verdict::Some) nameFilter_->select(name, 0, 1, selected);
            return verdict != Verdict::All && selected.empty();
        } catch (const Error&) {
            // The scan raises it again, unless the other filters leave no row to raise it for.
            return false;
        }
    }

    InputPtr open(size_t index) {
        ByteSourcePtr source = files_.open(index);
        if (!source) return nullptr;
        return std::make_shared<Input>(files_.read(std::move(source), wanted_), valuesOf(files_.objects[index]));
    }

    ObjectValues valuesOf(const StoredObject& object) const {
        std::vector<Value> values(columns_.size());
        for (size_t i = 0; i < values.size(); ++i) {
            if (!places_[i]) values[i] = valueOf(object, columns_[i]);
        }
        return std::make_shared<const std::vector<Value>>(std::move(values));
    }

    Value valueOf(const StoredObject& object, const Field& column) const {
        if (flaggedName(column)) return 0;
        if (findColumnNamed(files_.pathColumns, column.name)) return pathValue(object, column, *files_.store);
        if (column.name == "_size") return object.size ? Value(*object.size) : Value();
        if (column.name == "_time") return object.modified ? Value(*object.modified) : Value();
        const std::string path = files_.store->pathOf(object.name);
        return column.name == "_file" ? path.substr(path.rfind('/') + 1) : path;
    }

    FileSet files_;
    Header columns_;
    std::vector<std::optional<size_t>> places_;
    std::vector<size_t> wanted_;

    std::mutex mutex_;
    std::condition_variable opened_;
    std::optional<ScanFilter> nameFilter_;
    size_t claimed_ = 0;
    size_t opening_ = 0;
    size_t helpers_ = 0;
    std::vector<InputPtr> open_;

    BlockingMutex orderMutex_;
    InputPtr inOrder_;
    size_t numbered_ = 0;
};

class FileStream {
public:
    FileStream(std::shared_ptr<InputQueue> queue, const ScanRequest& request)
        : queue_(std::move(queue)),
          filter_(queue_->columns(), request.filters, request.dynamicFilters),
          batchFilter_(request.filters, makeColumns(queue_->columns())),
          chunkRows_(request.chunkRows) {
        for (const Field& field : request.columns) noRows_.push_back(ColumnBuilder(field.type).finish());
    }

    std::optional<Chunk> generate() {
        if (!block_) {
            std::tie(block_, pieceNumber_) =
                queue_->isNumbered() ? queue_->nextInOrder() : std::pair(queue_->next(input_), size_t{0});
            if (!block_) return std::nullopt;
            verdict_ = filter_.enter(*block_);
        }
        Chunk chunk = readBatch();
        if (!queue_->isNumbered() || (chunk.rows() == 0 && block_)) return chunk;
        if (!block_) chunk.setColumns(noRows_, 0);
        chunk.info = std::make_shared<ChunkOrder>(pieceNumber_, !block_);
        return chunk;
    }

private:
    /// At the end of the piece, it gives no rows and lets go of that.
    Chunk readBatch() {
        const size_t count = verdict_ == Verdict::None ? 0 : block_->nextBatch(chunkRows_);
        if (count != 0 && verdict_ == Verdict::Some &&
            batchFilter_.judge([&](size_t column) { return block_->batchRange(column); }) == Verdict::None) {
            return Chunk();
        }
        if (count != 0 && block_->outgrewEntries()) verdict_ = filter_.enter(*block_);
        if (count == 0 || verdict_ == Verdict::None) {
            block_.reset();
            return Chunk();
        }
        countRowsRead(count);
        RowSelection rows = RowSelection::range(0, count);
        if (verdict_ == Verdict::Some) {
            selected_.clear();
            filter_.select(*block_, 0, count, selected_);
            if (selected_.empty()) return Chunk();
            rows = RowSelection::of(selected_);
        }
        Columns columns(noRows_.size());
        for (size_t i = 0; i < columns.size(); ++i) columns[i] = block_->load(i, rows);
        Chunk read(std::move(columns), rows.count);
        countBytesRead(read.byteSize());
        return read;
    }

    std::shared_ptr<InputQueue> queue_;
    ScanFilter filter_;
    /// Rules batches out by an index of pages, before any is read.
    RangeAnalysis batchFilter_;
    Columns noRows_;
    size_t chunkRows_;
    InputPtr input_;
    std::unique_ptr<PieceBlock> block_;
    size_t pieceNumber_ = 0;
    Verdict verdict_ = Verdict::All;
    PodVector<UInt32> selected_;
};

}  // namespace

Header fileVirtualColumns() {
    const DataType text = DataType(TypeId::String).lowCardinality();
    return {{.name = "_path", .type = text},
            {.name = "_file", .type = text},
            {.name = "_size", .type = DataType(TypeId::UInt64).nullable()},
            {.name = "_time", .type = DataType(TypeId::DateTime).nullable()}};
}

Pipe scanFiles(FileSet files, const ScanRequest& request) {
    const ObjectStore::Traits traits = files.store->traits;
    const auto queue = std::make_shared<InputQueue>(std::move(files), request);
    std::vector<ChunkGenerator> streams(std::clamp<size_t>(queue->parallelism(), 1, request.streams));
    for (ChunkGenerator& stream : streams)
        stream = [scan = std::make_unique<FileStream>(queue, request)] { return scan->generate(); };
    const std::string name(traits.engine);
    if (traits.isRemote) return readAsync(name, request.columns, std::move(streams));
    Sources sources;
    for (ChunkGenerator& stream : streams) sources.push_back(makeSource(name, request.columns, std::move(stream)));
    return {request.columns, std::move(sources)};
}

}  // namespace millrace
