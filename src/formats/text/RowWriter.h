#pragma once

#include "columns/text/ValueWriter.h"
#include "formats/ByteSink.h"
#include "formats/FormatWriter.h"

namespace millrace {

/// How a text format spells a row: each value after a fixed piece of text, and another at the end.
struct RowSpelling {
    struct Cell {
        std::string before;
        ValueWriter writer;
        size_t column;
        /// Leads from the column down through tuples, for a format that gives each element a field of its own.
        std::vector<size_t> path;
    };

    std::vector<Cell> cells;
    std::string end;

    /// Appends rows `begin` up to `stop`, each after `between`.
    void write(const Chunk& chunk, size_t begin, size_t stop, std::string_view between, PodVector<char>& out) const;
    std::string text(const Chunk& chunk, size_t row) const;
};

struct RowLayout {
    std::string prefix;
    RowSpelling row;
    std::string betweenRows;
    /// Totals and extremes are rows like any other, after an empty line. Otherwise they are left out.
    bool showsTotals = false;
    bool showsExtremes = false;
};

/// The writer of the formats that spell each row in the same way.
class RowWriter : public RenderingWriter {
public:
    RowWriter(ByteSinkPtr sink, RowLayout layout) : sink_(std::move(sink)), layout_(std::move(layout)) {}

    Buffer render(const Chunk& chunk) const final;
    void writeRendered(std::string_view bytes, size_t rows) final;
    void writeTotals(const Chunk& totals) override;
    void writeExtremes(const Chunk& extremes) override;
    void finish() override;

protected:
    /// After the prefix, which goes out with the first bytes.
    void put(std::string_view bytes);
    size_t rowsWritten() const { return rowsWritten_; }

private:
    void putApart(const Chunk& chunk);

    ByteSinkPtr sink_;
    RowLayout layout_;
    size_t rowsWritten_ = 0;
};

/// A name as a String value of that style.
std::string spell(std::string_view name, TextStyle style);

}  // namespace millrace
