#include "formats/BlockReader.h"

#include <mutex>

#include "base/Quoting.h"
#include "columns/ColumnOperations.h"
#include "formats/ColumnMatching.h"
#include "functions/scalar/Conversion.h"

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
    BlockReader(ReadRequest request, Settings settings, std::move_only_function<std::optional<Block>()> next)
        : request_(std::move(request)), settings_(std::move(settings)), next_(std::move(next)) {}

    /// One stream decodes while another works on its block.
    size_t parallelism() const override { return request_.source->expectedSize().value_or(0) > (8 << 20) ? 2 : 1; }

    std::unique_ptr<InputPiece> nextPiece() override {
        const std::scoped_lock lock(mutex_);
        if (ended_) return nullptr;
        // After a failure the source stands anywhere, and other threads must not report what they find there.
        ended_ = true;
        const std::optional<Block> block = nextBlock();
        if (!block) return nullptr;
        std::unique_ptr<InputPiece> piece = conform(*block);
        ended_ = false;
        return piece;
    }

private:
    std::optional<Block> nextBlock() {
        try {
            return next_();
        } catch (Error& error) {
            error.addContext(fmt::format("after row {} of {}", rows_, request_.source->name()));
            throw;
        }
    }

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

    std::unique_ptr<InputPiece> conform(const Block& block) {
        std::vector<std::string> names;
        for (const Field& field : block.header) names.push_back(field.name);
        const auto positions = matchColumns(request_.schema, names, request_.source->name());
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
                columns.push_back(convert(checkedConverter(stored, type, settings_), block.chunk[*position], rows_,
                                          request_.schema[wanted]));
            } else {
                columns.push_back(block.chunk[*position]);
            }
        }
        rows_ += rows;
        return std::make_unique<DecodedPiece>(Chunk(std::move(columns), rows), std::move(origins));
    }

    ReadRequest request_;
    Settings settings_;
    std::mutex mutex_;
    std::move_only_function<std::optional<Block>()> next_;
    size_t rows_ = 0;
    bool ended_ = false;
};

}  // namespace

std::unique_ptr<FormatReader> makeBlockReader(const ReadRequest& request, const Settings& settings,
                                              std::move_only_function<std::optional<Block>()> next) {
    return std::make_unique<BlockReader>(request, settings, std::move(next));
}

}  // namespace millrace
