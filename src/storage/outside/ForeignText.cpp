#include "storage/outside/ForeignText.h"

#include "base/Error.h"
#include "base/Quoting.h"

namespace millrace {
namespace {

DataType scalarOf(const ForeignColumn& column) {
    DataType type = column.spelledType();
    while (column.type.isArray() && type.isArray()) type = DataType(type.element());
    return type;
}

/// No setting that changes how results look may change the values that are exchanged.
TextOptions exchangeOptions(const Settings& settings) {
    return {.zone = TextOptions::fromSettings(settings).zone, .trueText = "1", .falseText = "0"};
}

}  // namespace

ForeignRows::ForeignRows(const ForeignColumns& columns, const Settings& settings) {
    const TextOptions options = exchangeOptions(settings);
    for (const ForeignColumn& column : columns) {
        // NULL is told apart before the text is read, so that no text stands for it.
        const ValueReader reader(scalarOf(column).nullable(false), TextStyle::Raw, options);
        cells_.push_back({.name = column.name, .reader = reader, .builder = ColumnBuilder(column.declared)});
    }
}

bool ForeignRows::endRow() {
    constexpr size_t kRowsPerCheck = 16;
    constexpr size_t kMostBytes = 4 << 20;
    if (++rows_ % kRowsPerCheck != 0) return true;
    size_t bytes = 0;
    for (const Cell& cell : cells_) bytes += cell.builder.byteSize();
    return rows_ < kChunkRows && bytes < kMostBytes;
}

std::optional<Chunk> ForeignRows::takeChunk() {
    if (rows_ == 0) return {};
    Columns columns;
    for (Cell& cell : cells_) columns.push_back(cell.builder.finish());
    rowsBefore_ += rows_;
    return Chunk(std::move(columns), std::exchange(rows_, 0));
}

void ForeignRows::refuse(size_t column, std::string_view text) const {
    try {
        cells_[column].reader.refuse(text);
    } catch (Error& error) {
        error.addContext(
            fmt::format("in row {}, column {}", rowsBefore_ + rows_ + 1, quoteIfNeeded(cells_[column].name)));
        throw;
    }
}

ValueWriter foreignWriter(const ForeignColumn& column, const Settings& settings) {
    return {scalarOf(column), TextStyle::Raw, exchangeOptions(settings)};
}

}  // namespace millrace
