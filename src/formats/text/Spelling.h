#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/Integers.h"

namespace millrace {

/// How people and spreadsheets spell a column's numbers or dates.
enum class Spelling : UInt8 {
    Standard,      ///< 1234.5, 2024-01-31, or text.
    GroupedPoint,  ///< 1,234.5
    DecimalComma,  ///< 1.234,5
    DayFirst,      ///< 31/01/2024, and spellings with only one meaning: 2024/1/31 9:30, 31 Jan 2024, Jan 31, 2024.
    MonthFirst,    ///< 01/31/2024, and those likewise.
    AmbiguousNumber,
    AmbiguousDate,
};

/// The one spelling that all of these values have, or Standard if there is none.
Spelling findSpelling(std::span<const std::string> values);

/// The standard spelling of a value, in `scratch`; or the text itself if it is not spelled that way.
std::string_view respell(std::string_view text, Spelling spelling, std::string& scratch);

}  // namespace millrace
