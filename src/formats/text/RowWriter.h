#pragma once

#include "columns/text/ValueWriter.h"
#include "formats/FormatRegistry.h"
#include "formats/text/Dialect.h"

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
    /// If set, it writes each value's text again, as a String.
    std::optional<ValueWriter> asString;

    /// Appends rows `begin` up to `stop`, each after `between`, and to any `ends` the size of `out` after each.
    void write(const Chunk& chunk, size_t begin, size_t stop, std::string_view between, PodVector<char>& out,
               PodVector<UInt64>* ends = nullptr) const;
    /// A String for each row.
    ColumnPtr writeEach(const Chunk& chunk) const;
    std::string text(const Chunk& chunk, size_t row) const;
};

struct RowLayout {
    std::string prefix;
    RowSpelling row;
    std::string betweenRows;
    std::string suffix;
    /// Totals and extremes are rows like any other, after an empty line. Otherwise they are left out.
    bool showsTotals = false;
    /// Bytes that are not UTF-8 become U+FFFD.
    bool onlyUtf8 = false;
};

/// The writer of the formats that spell each row in the same way.
class RowWriter : public RenderingWriter {
public:
    RowWriter(ByteSinkPtr sink, RowLayout layout) : sink_(std::move(sink)), layout_(std::move(layout)) {}

    Buffer render(const Chunk& chunk) const final;
    void writeRendered(std::string_view bytes, size_t rows) final;
    void writeTotals(const Chunk& totals) override { putApart(totals); }
    void writeExtremes(const Chunk& extremes) override { putApart(extremes); }
    void finish() override;

protected:
    /// After the prefix, which goes out with the first bytes. It is held to UTF-8 as rows are.
    void put(std::string_view bytes);
    size_t rowsWritten() const { return rowsWritten_; }
    const RowSpelling& row() const { return layout_.row; }

private:
    friend std::optional<RowSpelling> spellingOfLoneRow(const FormatWriter& writer);

    void putApart(const Chunk& chunk);
    void putAsItIs(std::string_view bytes);

    ByteSinkPtr sink_;
    RowLayout layout_;
    size_t rowsWritten_ = 0;
};

/// The whole of a result with one row, if the writer is no more than its layout.
std::optional<RowSpelling> spellingOfLoneRow(const FormatWriter& writer);

/// For a format that is no more than its layout.
WriterFactory writeRows(std::function<RowLayout(const Header&, const Settings&)> layoutOf);

/// Every column in one style, with a separator between them.
RowSpelling separatedRow(const Header& header, TextStyle style, const Settings& settings, const std::string& open,
                         const std::string& separator, const std::string& close);

/// The names and the types, as far as `lines` calls for them, each spelled as a row of strings.
std::string headerText(const Header& header, HeaderLines lines, TextStyle style, std::string_view open,
                       std::string_view separator, std::string_view close);

/// A name as a String value of that style.
std::string spell(std::string_view name, TextStyle style);

}  // namespace millrace
