#pragma once

#include "formats/ByteSource.h"
#include "formats/text/Dialect.h"

namespace millrace {

/// One of the first lines of a CSV or TabSeparated input. It lasts until more of the source is peeked at.
struct Line {
    /// From the start of the input.
    size_t offset = 0;
    std::vector<std::string_view> fields;
    /// Those that are not empty.
    size_t filled = 0;

    bool isBlank() const { return fields.size() == 1 && filled == 0; }
};

struct Lines {
    std::vector<Line> lines;
    /// The offset after the last of them.
    size_t end = 0;
};

/// The lines in about `bytes` from `start` on, but a few at least. Stops short of one that is malformed.
Lines peekLines(ByteSource& source, const Dialect& dialect, size_t start, size_t bytes);

/// The commonest number of fields above one, and how many lines have it.
std::pair<size_t, size_t> commonWidth(std::span<const Line> lines);

/// What the values of some rows show.
struct RowsSeen {
    /// For each field.
    std::vector<FieldRules> rules;
    /// Some column is not text, so a word above it is a name.
    bool typed = false;
};
RowsSeen judgeRows(std::span<const Line> rows, size_t width, const Dialect& dialect, bool underHeader);

/// Whether each field could be a column's name and is no other kind of value. A run of years counts as names.
bool isAllText(const Line& line, const Dialect& dialect);

}  // namespace millrace
