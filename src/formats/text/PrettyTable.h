#pragma once

#include "formats/text/Display.h"

namespace millrace {

enum class Grid : UInt8 { Full, Compact, Space };

/// What the settings say of a table's look.
struct TableLook {
    TableLook(Grid style, const Settings& settings);

    Grid grid;
    bool numbersRows;
    bool splitsLines;
    size_t maxPadding;
    size_t maxValueWidth;
    bool cutsLoneValue;
    /// A table of this many rows repeats its names at the bottom.
    size_t footerRows;
};

/// The rows that one table stands for.
struct TableRows {
    std::vector<Cells> shown;
    /// The rows before the table, and those in it.
    size_t before = 0;
    size_t count = 0;
    /// The rows that are left out follow so many of those that are shown.
    std::optional<size_t> gap;
};

/// Lays out and draws one table of a Pretty format.
class PrettyTable {
public:
    PrettyTable(const TableLook& look, const Display& display, const TableRows& rows);

    /// Of the values, without the grid.
    size_t width() const;
    bool hasLineBreaks() const { return hasLineBreaks_; }
    /// Tables with the same widths of row numbers and columns can continue each other.
    std::vector<size_t> shape() const;

    std::string top() const;
    /// Instead of the top, for a table that continues another.
    std::string joint() const;
    std::string body() const;
    std::string bottom() const;

private:
    struct Rule;

    std::string row(size_t index) const;
    /// Consumes a line of a value.
    std::string cell(size_t column, std::string_view& rest, bool continued) const;
    std::string_view takeLine(std::string_view& text) const;
    std::string rule(const Rule& pieces) const;
    std::string names(const Rule& pieces) const;
    std::string line(const Rule& pieces, const Cells& cells) const;
    std::string padded(size_t column, const std::string& text, size_t width, std::string_view fill) const;
    /// The position of the first value, from which tab stops are counted.
    size_t firstPosition() const { return numberWidth_ + (look_.grid == Grid::Space ? 1 : 2); }
    std::string margin() const;

    const TableLook& look_;
    const Display& display_;
    const TableRows& rows_;
    size_t numberWidth_;
    std::vector<size_t> widths_;
    Cells names_;
    bool hasLineBreaks_ = false;
};

}  // namespace millrace
