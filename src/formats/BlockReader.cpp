#include "formats/BlockReader.h"

#include "base/Blocking.h"
#include "base/Quoting.h"
#include "columns/ColumnOperations.h"
#include "formats/ColumnMatching.h"
#include "formats/FileConversion.h"
#include "formats/UnknownColumns.h"

namespace millrace {
namespace {

struct Reading {
    ReadRequest request;
    Settings settings;

    /// Names the place in any error of `work`.
    auto after(size_t rows, const auto& work) const {
        try {
            return work();
        } catch (Error& error) {
            error.addContext(fmt::format("after row {} of {}", rows, request.source->name()));
            throw;
        }
    }
};

/// Decodes its block when it is first read, since pieces may be handed out under a lock.
class BlockPiece final : public InputPiece {
public:
    BlockPiece(std::shared_ptr<const Reading> reading, PendingBlock pending, size_t rowsBefore)
        : reading_(std::move(reading)), pending_(std::move(pending)), rowsBefore_(rowsBefore) {}

    size_t nextBatch(size_t limit) override {
        if (std::optional<PendingBlock> block = std::exchange(pending_, std::nullopt))
            conform(reading_->after(rowsBefore_, [&] { return block->decode(); }));
        start_ += rows_;
        return rows_ = std::min(limit, chunk_.rows() - start_);
    }
    ColumnPtr column(size_t column) override { return slice(chunk_[column], start_, rows_); }
    ColumnPtr omissions(size_t column) override {
        const auto& [stored, wanted] = origins_[column];
        return omissionsOf(stored ? slice(stored, start_, rows_) : nullptr, wanted, rows_);
    }

private:
    /// A wanted column before its conversion. It is null if the input lacks it.
    struct Origin {
        ColumnPtr stored;
        DataType wanted;
    };

    /// A failure is narrowed down to its first row.
    ColumnPtr convert(const ColumnConverter& converter, const ColumnPtr& column, size_t start,
                      const Field& field) const {
        try {
            return converter(column);
        } catch (Error& error) {
            if (const size_t half = column->size() / 2; half != 0) {
                convert(converter, slice(column, 0, half), start, field);
                convert(converter, slice(column, half, column->size() - half), start + half, field);
            }
            error.addContext(fmt::format("in column {}: at row {} of {}", quoteIfNeeded(field.name), start + 1,
                                         reading_->request.source->name()));
            throw;
        }
    }

    void conform(const Block& block) {
        const auto& [request, settings] = *reading_;
        const auto positions = matchColumns(request.schema, columnNames(block.header), request.source->name());
        requireKnownColumns(block.header, request.schema, request, settings);
        const size_t rows = block.chunk.rows();
        Columns columns;
        for (const size_t wanted : request.wanted) {
            const DataType& type = request.schema[wanted].type;
            const std::optional<size_t> position = positions[wanted];
            origins_.push_back({.stored = position && rows != 0 ? block.chunk[*position] : nullptr, .wanted = type});
            if (!position || rows == 0) {
                columns.push_back(defaultColumn(type, rows));
            } else if (const DataType& stored = block.header[*position].type; stored.plain() != type.plain()) {
                columns.push_back(convert(fileConverter(stored, type, settings), block.chunk[*position], rowsBefore_,
                                          request.schema[wanted]));
            } else {
                columns.push_back(block.chunk[*position]);
            }
        }
        chunk_ = Chunk(std::move(columns), rows);
    }

    std::shared_ptr<const Reading> reading_;
    std::optional<PendingBlock> pending_;
    size_t rowsBefore_;
    Chunk chunk_;
    std::vector<Origin> origins_;
    size_t start_ = 0;
    size_t rows_ = 0;
};

class BlockReader final : public FormatReader {
public:
    BlockReader(const ReadRequest& request, const Settings& settings, NextBlock next)
        : reading_(std::make_shared<Reading>(request, settings)), next_(std::move(next)) {}

    size_t parallelism() const override {
        constexpr size_t kBytesPerStream = 4 << 20;
        return divideRoundingUp(reading_->request.source->expectedSize().value_or(3 * kBytesPerStream) + 1,
                                kBytesPerStream);
    }

    std::unique_ptr<InputPiece> nextPiece() override {
        const std::scoped_lock lock(mutex_);
        if (ended_) return nullptr;
        // After a failure the source stands anywhere, and other threads must not report what they find there.
        ended_ = true;
        std::optional<PendingBlock> pending = reading_->after(rows_, [&] { return next_(); });
        if (!pending) return nullptr;
        ended_ = false;
        const size_t before = std::exchange(rows_, rows_ + pending->rows);
        return std::make_unique<BlockPiece>(reading_, std::move(*pending), before);
    }

private:
    std::shared_ptr<const Reading> reading_;
    BlockingMutex mutex_;
    NextBlock next_;
    size_t rows_ = 0;
    bool ended_ = false;
};

}  // namespace

std::unique_ptr<FormatReader> makeBlockReader(const ReadRequest& request, const Settings& settings, NextBlock next) {
    return std::make_unique<BlockReader>(request, settings, std::move(next));
}

}  // namespace millrace
