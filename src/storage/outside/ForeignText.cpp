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

/// Whether it is read as the Decimal that was picked for want of a scale, and not as a type that a user chose.
bool hasGuessedScale(const ForeignColumn& column) {
    DataType guessed = column.type;
    while (guessed.isArray()) guessed = DataType(guessed.element());
    return column.hasAnyScale && scalarOf(column).bare() == guessed.bare();
}

/// No setting that changes how results look may change the values that are exchanged.
TextOptions exchangeOptions(const Settings& settings) {
    return {.zone = TextOptions::fromSettings(settings).zone, .trueText = "1", .falseText = "0"};
}

}  // namespace

ForeignRows::ForeignRows(const ForeignColumns& columns, const Settings& settings) {
    TextOptions options = exchangeOptions(settings);
    for (const ForeignColumn& column : columns) {
        options.exact = hasGuessedScale(column);
        // NULL is told apart before the text is read, so that no text stands for it.
        const ValueReader reader(scalarOf(column).nullable(false), TextStyle::Raw, options);
        cells_.push_back({.name = column.name,
                          .reader = reader,
                          .builder = ColumnBuilder(column.declared),
                          .keepsAllDigits = options.exact});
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
        if (cells_[column].keepsAllDigits)
            error.addContext("which has no fixed scale there. Declare it as a String, a Float64 or another Decimal");
        throw;
    }
}

std::vector<ValueWriter> foreignWriters(const ForeignColumns& columns, const Settings& settings) {
    std::vector<ValueWriter> writers;
    for (const ForeignColumn& column : columns)
        writers.emplace_back(scalarOf(column), TextStyle::Raw, exchangeOptions(settings));
    return writers;
}

}  // namespace millrace
