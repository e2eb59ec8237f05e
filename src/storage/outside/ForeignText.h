#pragma once

#include "base/Settings.h"
#include "columns/text/ValueReader.h"
#include "columns/text/ValueWriter.h"
#include "storage/outside/ForeignSession.h"

namespace millrace {

/// Gathers chunks from a database that gives its values as text.
class ForeignRows {
public:
    ForeignRows(const ForeignColumns& columns, const Settings& settings);

    size_t width() const { return cells_.size(); }
    /// For values that need no parsing, and for the arrays around those that do.
    ColumnBuilder& builder(size_t column) { return cells_[column].builder; }

    void add(size_t column, std::string_view text) { add(column, text, builder(column)); }
    /// Adds to the builder of a column's innermost elements. Fails, naming the place, if the value does not fit.
    void add(size_t column, std::string_view text, ColumnBuilder& out) {
        if (!cells_[column].reader.tryRead(text, out.pushNotNull())) [[unlikely]]
            refuse(column, text);
    }
    /// A type with no NULL takes its default.
    void addNull(size_t column) { builder(column).appendDefaults(); }
    /// Returns whether there is room for another row.
    bool endRow();

    /// Nothing if there are no rows.
    std::optional<Chunk> takeChunk();

private:
    struct Cell {
        std::string name;
        ValueReader reader;
        ColumnBuilder builder;
        bool keepsAllDigits;
    };

    [[noreturn]] void refuse(size_t column, std::string_view text) const;

    std::vector<Cell> cells_;
    size_t rows_ = 0;
    size_t rowsBefore_ = 0;
};

/// Spells values for another database. For an array that is one there too, it spells the innermost elements.
std::vector<ValueWriter> foreignWriters(const ForeignColumns& columns, const Settings& settings);

}  // namespace millrace
