#pragma once

#include <string>

#include "base/Integers.h"

namespace millrace {

class DataType;
class Settings;
class TimeZone;

/// How a value stands in its surroundings. The elements of an array, tuple or map are Quoted in all but Json.
enum class TextStyle : UInt8 {
    Raw,      ///< As toString gives it: `it's`, `2020-01-01`, `['a']`.
    Escaped,  ///< As in TabSeparated: `it\'s`.
    Csv,      ///< All but numbers in double quotes. A Tuple is one field: a format that wants several splits it.
    Quoted,   ///< As in Values and SQL: `'it\'s'`, `'2020-01-01'`, `NULL`.
    Json,     ///< For writing only. A format that reads JSON walks it, and gives each scalar to a Raw reader.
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

    bool jsonQuote64BitIntegers = false;
    bool jsonQuote64BitFloats = false;
    bool jsonQuoteDenormals = false;
    bool jsonQuoteDecimals = false;
    bool jsonEscapeSlashes = true;
    bool jsonNamedTuplesAsObjects = true;
};

}  // namespace millrace
