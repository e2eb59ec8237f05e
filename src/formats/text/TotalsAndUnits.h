#pragma once

#include "formats/text/DelimitedLines.h"

// The lines that people add to a table's rows. Each could also be a row, so none is left out unless the user says so.

namespace millrace {

/// Whether a line has nothing but units of measure, one of them above a column of numbers.
bool isUnitsLine(const Line& line, std::span<const Line> rows, const Dialect& dialect);

/// Whether a line has a label such as `Total`, and then numbers and no words.
bool hasLookOfTotals(const Line& line, const Dialect& dialect);
/// Whether a line has that look and no row does. If they are `allRows`, it must also have the sum of some column.
bool isTotalsLine(const Line& line, std::span<const Line> rows, bool allRows, const Dialect& dialect);
/// Where the last line of some padded whole rows begins, if it has the look of totals.
std::optional<size_t> findLastTotals(std::string_view text, const Dialect& dialect);

/// `contents` is `totals` or `units`, and `text` begins with the line.
[[noreturn]] void refuseLineOf(std::string_view contents, std::string_view text);

}  // namespace millrace
