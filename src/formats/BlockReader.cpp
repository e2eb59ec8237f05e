#include "formats/BlockReader.h"

#include "base/Blocking.h"
#include "base/Quoting.h"
#include "columns/ColumnOperations.h"
#include "formats/ColumnMatching.h"
#include "formats/FileConversion.h"
#include "formats/UnknownColumns.h"

namespace millrace {
namespace {

class DecodedPiece final : public InputPiece {
public:
    /// A wanted column before its conversion. It is null if the input lacks it.
    struct Origin {
        ColumnPtr stored;
        DataType wanted;
    };

    DecodedPiece(Chunk chunk, std::vector<Origin> origins) : chunk_(std::move(chunk)), origins_(std::move(origins)) {}

    size_t nextBatch(size_t limit) override {
        start_ += rows_;
        return rows_ = std::min(limit, chunk_.rows() - start_);
    }
    ColumnPtr column(size_t column) override { return slice(chunk_[column], start_, rows_); }
    ColumnPtr omissions(size_t column) override {
        const auto& [stored, wanted] = origins_[column];
        return omissionsOf(stored ? slice(stored, start_, rows_) : nullptr, wanted, rows_);
    }

private:
    Chunk chunk_;
    std::vector<Origin> origins_;
    size_t start_ = 0;
    size_t rows_ = 0;
};

class BlockReader final : public FormatReader {
public:
    BlockReader(ReadRequest request, Settings settings, NextBlock next)
        : request_(std::move(request)), settings_(std::move(settings)), next_(std::move(next)) {}

    size_t parallelism() const override {
        constexpr size_t kBytesPerStream = 4 << 20;
        return divideRoundingUp(request_.source->expectedSize().value_or(3 * kBytesPerStream) + 1, kBytesPerStream);
    }

    std::unique_ptr<InputPiece> nextPiece() override {
        std::unique_lock lock(mutex_);
        if (ended_) return nullptr;
        // After a failure the source stands anywhere, and other threads must not report what they find there.
        ended_ = true;
        const size_t start = rows_;
        Block block;
        try {
            std::optional<PendingBlock> pending = next_();
            if (!pending) return nullptr;
            ended_ = false;
            rows_ += pending->rows;
            lock.unlock();
            block = pending->decode();
        } catch (Error& error) {
            error.addContext(fmt::format("after row {} of {}", start, request_.source->name()));
            throw;
        }
        return conform(block, start);
    }

private:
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
                                         request_.source->name()));
            throw;
        }
    }

    std::unique_ptr<InputPiece> conform(const Block& block, size_t start) const {
        std::vector<std::string> names;
        for (const Field& field : block.header) names.push_back(field.name);
        const auto positions = matchColumns(request_.schema, names, request_.source->name());
        requireKnownColumns(block.header, request_.schema, request_, settings_);
        const size_t rows = block.chunk.rows();
        Columns columns;
        std::vector<DecodedPiece::Origin> origins;
        for (const size_t wanted : request_.wanted) {
            const DataType& type = request_.schema[wanted].type;
            const std::optional<size_t> position = positions[wanted];
            origins.push_back({.stored = position && rows != 0 ? block.chunk[*position] : nullptr, .wanted = type});
            if (!position || rows == 0) {
                columns.push_back(defaultColumn(type, rows));
            } else if (const DataType& stored = block.header[*position].type; stored.plain() != type.plain()) {
                columns.push_back(convert(fileConverter(stored, type, settings_), block.chunk[*position], start,
                                          request_.schema[wanted]));
            } else {
                columns.push_back(block.chunk[*position]);
            }
        }
        return std::make_unique<DecodedPiece>(Chunk(std::move(columns), rows), std::move(origins));
    }

    ReadRequest request_;
    Settings settings_;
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
