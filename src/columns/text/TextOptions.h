#pragma once

#include <optional>
#include <string>

#include "base/Integers.h"

namespace millrace {

class DataType;
class Settings;
class TimeZone;

/// How a value stands in its surroundings. The elements of an array, tuple or map are Quoted in all but Json.
enum class TextStyle : UInt8 {
    Raw,       ///< As toString gives it: `it's`, `2020-01-01`, `['a']`.
    Escaped,   ///< As in TabSeparated: `it\'s`.
    Csv,       ///< All but numbers in double quotes. A Tuple is one field: a format that wants several splits it.
    Quoted,    ///< As in Values and SQL: `'it\'s'`, `'2020-01-01'`, `NULL`.
    Json,      ///< For writing only. A format that reads JSON walks it, and gives each scalar to a Raw reader.
    Xml,       ///< For writing only. Arrays, tuples and maps are elements.
    Markdown,  ///< For writing only. Punctuation in strings has a backslash before it.
};

/// What a date such as 01/02/2020 means in one input.
enum class DateOrder : UInt8 {
    Unknown,  ///< Only a date with one meaning is read.
    DayFirst,
    MonthFirst,
    BySetting,  ///< As TextOptions::monthFirst says, unless only the other order gives a date.
};

struct TextOptions {
    enum class DateTimeOutput : UInt8 { Simple, Iso, UnixTimestamp };

    /// Takes all but `nullText`, which differs by format, from the settings of the same meaning.
    static TextOptions fromSettings(const Settings& settings);

    const TimeZone& zoneFor(const DataType& type) const;

    /// For a DateTime that names no zone. Null stands for the system's.
    const TimeZone* zone = nullptr;
    /// A NULL in the Raw, Escaped and Csv styles.
    std::string nullText = "\\N";
    std::string trueText = "true";
    std::string falseText = "false";
    bool decimalTrailingZeros = false;
    DateTimeOutput dateTimeOutput = DateTimeOutput::Simple;
    /// Reads any common spelling of a date and time, not only ISO 8601's and a Unix timestamp.
    bool bestEffortDateTime = true;
    /// Reads 01/02/2020 as a day in January.
    bool monthFirst = false;
    /// Reads a number too large for its float type as infinity, instead of refusing it.
    bool floatsOverflow = false;
    /// Where it is set, any date type reads the spellings of parseSpelledDate().
    std::optional<DateOrder> dateOrder;
    /// Refuses text that the type would not keep whole: zeros in front, or digits or a time of day that it would drop.
    bool exact = false;
    /// Writes a fraction of a second as 0, 3, 6 or 9 digits, the fewest that hold it.
    bool shortSubseconds = false;
    bool trimFixedStrings = false;
    /// Writes a named tuple as indented JSON, in any style.
    bool namedTuplesAsJson = false;

    bool jsonQuote64BitIntegers = false;
    bool jsonQuote64BitFloats = false;
    bool jsonQuoteDenormals = false;
    bool jsonQuoteDecimals = false;
    bool jsonEscapeSlashes = true;
    bool jsonNamedTuplesAsObjects = true;
    bool jsonMapsAsArrays = false;
    /// One level of indentation, or empty for JSON on one line.
    std::string jsonIndent;
    /// The levels of indentation of the line on which a value begins.
    size_t jsonDepth = 0;
};

}  // namespace millrace
