#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/Integers.h"

namespace millrace {

/// How people and spreadsheets spell a column's numbers. All but Standard may write -5 as `−5`, `(5)` or `5.0-`.
enum class NumberSpelling : UInt8 {
    Standard,      ///< 1234.5, or no number.
    GroupedPoint,  ///< 1,234.5
    DecimalComma,  ///< 1.234,5
    Ambiguous,     ///< 1,234
};

/// For each column, the one spelling that all of its values have. A decimal mark that is certain in one column settles
/// the others, so that 9.000 is not taken for 9.
std::vector<NumberSpelling> findNumberSpellings(std::span<const std::vector<std::string>> columns);

/// The standard spelling of a value, in `scratch`; or the text itself if it is not spelled that way.
std::string_view respell(std::string_view text, NumberSpelling spelling, std::string& scratch);

}  // namespace millrace
