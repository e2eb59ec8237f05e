#pragma once

#include "formats/ByteSource.h"
#include "formats/text/Dialect.h"

namespace millrace {

/// A line of a CSV or TabSeparated input. It lasts until more of the source is peeked at.
struct Line {
    /// From the start of the input.
    size_t offset = 0;
    std::vector<std::string_view> fields;
    /// Those that are not empty.
    size_t filled = 0;

    bool isBlank() const { return fields.size() == 1 && filled == 0; }
    /// A field without its quotes, escapes and blanks. Empty if the line has none there.
    std::string cell(size_t position, const Dialect& dialect) const;
    std::vector<std::string> cells(const Dialect& dialect) const;
};

struct Lines {
    std::vector<Line> lines;
    /// The offset after the last of them.
    size_t end = 0;
    /// The input has no more.
    bool isWhole = false;
};

/// The lines of padded text that stands at `start` in its input. Stops short of one that is malformed.
Lines splitLines(std::string_view text, const Dialect& dialect, size_t start = 0);

/// The lines in about `bytes` from `start` on, but a few at least.
Lines peekLines(ByteSource& source, const Dialect& dialect, size_t start, size_t bytes);

/// The commonest number of fields above one, and how many lines have it.
std::pair<size_t, size_t> commonWidth(std::span<const Line> lines);

/// For each field, how some rows spell it.
std::vector<FieldRules> judgeRows(std::span<const Line> rows, size_t width, const Dialect& dialect, bool underHeader);

/// Whether a column holds values that are not words, such as numbers or dates. `rules` are those of judgeRows().
bool isTypedColumn(std::span<const Line> rows, size_t position, const FieldRules& rules);
/// Whether a line has a name above such a column, and so is not one of its rows.
bool namesTypedColumn(const Line& line, std::span<const Line> rows, const Dialect& dialect);

/// Whether each field could be a column's name and is no other kind of value. A run of years counts as names.
bool isAllText(const Line& line, const Dialect& dialect);

}  // namespace millrace
