#pragma once

#include <functional>

#include "columns/Column.h"
#include "columns/text/TextOptions.h"
#include "types/DataType.h"

namespace millrace {

/// What counts as not fitting. Each level refuses all that the one before it does.
enum class Strictness : UInt8 {
    Wrapping,  ///< Integers wrap. Dates, decimals and enums must be in range.
    Checked,   ///< Every value must be in range, but a fraction may be cut.
    Accurate,  ///< Integers and floats must keep their value.
    Exact,     ///< Everything must keep its value.
};

struct CastRules {
    CastRules(Strictness level, const Settings& settings);

    Strictness strictness;
    TextOptions text;
    /// A NULL becomes the default of a type that is not Nullable, rather than failing.
    bool nullAsDefault = false;
};

/// Converters do not throw: they mark rows, and their callers decide between an error, a NULL and a default.
struct Converted {
    ColumnPtr column;
    /// A flag for each row that could not be converted, and holds anything. May be empty if there is none.
    PodVector<UInt8> failed;

    /// Adds more flags, which may be empty too.
    void addFailures(Flags more);
};

/// From a flat column to a flat column.
using Converter = std::function<Converted(const ColumnPtr&)>;

/// Fails if no value of the one type converts to the other.
Converter makeConverter(const DataType& from, const DataType& to, const CastRules& rules);

/// The converted column, or else an error that names the first value that failed.
ColumnPtr requireConverted(const Converted& converted, const Column& source, const DataType& from, const DataType& to);
/// The converted column as Nullable, with NULL in the rows that failed.
ColumnPtr failuresAsNull(Converted converted, const DataType& to);
/// The converted column, with the rows of `replacement` where it failed.
ColumnPtr replaceFailures(const Converted& converted, const ColumnPtr& replacement);

/// Fails for a number, date or address that `to` cannot hold, given its text.
[[noreturn]] void refuseMisfit(std::string_view value, const DataType& from, const DataType& to);

/// The rows of a String or Fixed column, each cut to `width` bytes or padded with zeros.
ColumnPtr cutOrPad(const Column& column, size_t width);

}  // namespace millrace
