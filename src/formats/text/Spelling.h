#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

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

/// If any column has decimal commas, gives that spelling to all that it fits, so that 9.000 is not taken for 9.
void shareDecimalComma(std::span<const std::vector<std::string>> columns, std::span<Spelling> spellings);

/// The standard spelling of a value, in `scratch`; or the text itself if it is not spelled that way.
std::string_view respell(std::string_view text, Spelling spelling, std::string& scratch);

}  // namespace millrace
