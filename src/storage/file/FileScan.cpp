#include "storage/file/FileScan.h"

#include <filesystem>
#include <mutex>

#include "base/Usage.h"
#include "columns/ColumnOperations.h"
#include "expression/ScanFilter.h"
#include "formats/ColumnMatching.h"
#include "pipeline/Pipe.h"

namespace millrace {
namespace {

/// A piece, under the numbering of the scan's columns. Its rows are those of the current batch.
class PieceBlock final : public LazyBlock {
public:
    /// `places` gives each column's number in the piece, or nothing for a virtual one.
    PieceBlock(std::unique_ptr<InputPiece> piece, const Header& columns, std::span<const std::optional<size_t>> places,
               std::string path)
        : piece_(std::move(piece)), columns_(columns), places_(places), path_(std::move(path)) {}

    size_t nextBatch(size_t limit) { return rows_ = piece_->nextBatch(limit); }

    ValueRange range(size_t column) override {
        return places_[column] ? piece_->range(*places_[column]) : ValueRange::point(virtualValue(column));
    }

    ColumnPtr load(size_t column, const RowSelection& rows) override {
        if (!places_[column]) return constantColumn(columns_[column].type, virtualValue(column), rows.count);
        ColumnPtr batch =
            flaggedName(columns_[column]) ? piece_->omissions(*places_[column]) : piece_->column(*places_[column]);
        if (rows.count == rows_) return batch;
        return rows.isRange() ? slice(batch, rows.begin, rows.count) : take(batch, rows.listed());
    }

    ColumnPtr entries(size_t column, const RowSelection& rows) override {
        // A dictionary serves the whole piece, so it is worth testing unless few rows are left.
        if (!places_[column] || rows.count * 4 < rows_) return nullptr;
        const ColumnPtr batch = piece_->column(*places_[column]);
        if (!batch->isCoded() || outgrown_) return nullptr;
        return dictionaries_[column] = batch->dictionary();
    }

    /// Whether a column that has given its entries has stopped using them, as when a writer's dictionary filled up.
    /// The filter must then enter the block again, which gives no more entries.
    bool outgrewEntries() {
        const auto isOutgrown = [&](const auto& given) {
            const ColumnPtr batch = piece_->column(*places_[given.first]);
            return !batch->isCoded() || batch->dictionary() != given.second;
        };
        if (std::ranges::none_of(dictionaries_, isOutgrown)) return false;
        dictionaries_.clear();
        return outgrown_ = true;
    }

    void selectByEntry(size_t column, Flags flags, const RowSelection& rows, PodVector<UInt32>& selected) override {
        const ColumnPtr batch = piece_->column(*places_[column]);
        const UInt32* codes = batch->codes().data();
        PodVector<UInt8> passes(rows.count);
        UInt8* out = passes.data();
        if (rows.isRange()) {
            for (const UInt32 code : std::span(codes + rows.begin, rows.count)) *out++ = flags[code];
        } else {
            for (const UInt32 row : rows.listed()) *out++ = flags[codes[row]];
        }
        appendFlagged(passes, rows, selected);
    }

private:
    Value virtualValue(size_t column) const {
        const std::filesystem::path path(path_);
        return (columns_[column].name == "_file" ? path.filename() : std::filesystem::absolute(path)).string();
    }

    std::unique_ptr<InputPiece> piece_;
    const Header& columns_;
    std::span<const std::optional<size_t>> places_;
    std::string path_;
    size_t rows_ = 0;
    std::map<size_t, ColumnPtr> dictionaries_;
    bool outgrown_ = false;
};

/// Hands out the pieces of all the inputs. Thread-safe.
class PieceQueue {
public:
    PieceQueue(FileSet files, const ScanRequest& request) : files_(std::move(files)), columns_(request.columns) {
        columns_.append_range(request.filterColumns);
        for (const Field& field : columns_) {
            const std::optional<size_t> position =
                findColumnNamed(files_.schema, flaggedName(field).value_or(field.name));
            std::optional<size_t>& place = places_.emplace_back();
            if (!position) continue;
            place = std::ranges::find(wanted_, *position) - wanted_.begin();
            if (place == wanted_.size()) wanted_.push_back(*position);
        }
        openNext();
    }

    const Header& columns() const { return columns_; }
    size_t parallelism() const { return files_.count == 1 ? current_.reader->parallelism() : files_.count * 1024; }

    std::unique_ptr<PieceBlock> next() {
        std::unique_lock lock(mutex_);
        while (current_.reader) {
            const Input input = current_;
            lock.unlock();
            if (std::unique_ptr<InputPiece> piece = input.reader->nextPiece()) {
                return std::make_unique<PieceBlock>(std::move(piece), columns_, places_, input.path);
            }
            lock.lock();
            if (current_.reader == input.reader) openNext();
        }
        return nullptr;
    }

private:
    struct Input {
        std::shared_ptr<FormatReader> reader;
        std::string path;
    };

    void openNext() {
        current_ = {};
        if (opened_ == files_.count) return;
        const ByteSourcePtr source = files_.open(opened_++);
        current_ = {.reader = files_.read(source, wanted_), .path = source->name()};
    }

    FileSet files_;
    Header columns_;
    std::vector<std::optional<size_t>> places_;
    std::vector<size_t> wanted_;

    std::mutex mutex_;
    size_t opened_ = 0;
    Input current_;
};

class FileSource final : public Source {
public:
    FileSource(std::shared_ptr<PieceQueue> queue, const ScanRequest& request)
        : Source(request.columns),
          queue_(std::move(queue)),
          filter_(queue_->columns(), request.filters, request.dynamicFilters),
          chunkRows_(request.chunkRows) {}

    std::string name() const override { return "File"; }

private:
    std::optional<Chunk> generate() override {
        if (!block_) {
            block_ = queue_->next();
            if (!block_) return std::nullopt;
            verdict_ = filter_.enter(*block_);
        }
        const size_t count = verdict_ == Verdict::None ? 0 : block_->nextBatch(chunkRows_);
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
        Columns columns(header().size());
        for (size_t i = 0; i < columns.size(); ++i) columns[i] = block_->load(i, rows);
        Chunk read(std::move(columns), rows.count);
        countBytesRead(read.byteSize());
        return read;
    }

    std::shared_ptr<PieceQueue> queue_;
    ScanFilter filter_;
    size_t chunkRows_;
    std::unique_ptr<PieceBlock> block_;
    Verdict verdict_ = Verdict::All;
    PodVector<UInt32> selected_;
};

}  // namespace

std::unique_ptr<FormatReader> FileSet::read(ByteSourcePtr source, std::vector<size_t> wanted) const {
    if (settings.isChanged("input_format_allow_errors_num") || settings.isChanged("input_format_allow_errors_ratio")) {
        // Which rows are bad must not depend on the columns that a query reads.
        for (size_t column = 0; column < schema.size(); ++column) {
            if (!std::ranges::contains(wanted, column)) wanted.push_back(column);
        }
    }
    return inputFormat(format->name)
        .read({.source = std::move(source), .schema = schema, .wanted = std::move(wanted), .inferred = inferred},
              settings);
}

Header fileVirtualColumns() {
    const DataType text = DataType(TypeId::String).lowCardinality();
    return {{.name = "_path", .type = text}, {.name = "_file", .type = text}};
}

Pipe scanFiles(FileSet files, const ScanRequest& request) {
    const auto queue = std::make_shared<PieceQueue>(std::move(files), request);
    Sources sources(std::clamp<size_t>(queue->parallelism(), 1, request.streams));
    for (SourcePtr& source : sources) source = std::make_unique<FileSource>(queue, request);
    return {request.columns, std::move(sources)};
}

}  // namespace millrace
