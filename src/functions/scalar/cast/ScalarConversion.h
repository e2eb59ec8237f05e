#pragma once

#include "functions/scalar/Formula.h"
#include "functions/scalar/cast/Converter.h"

namespace millrace {

/// A conversion among numbers, decimals, dates, intervals, enums and addresses, of a kernel's first argument.
struct ScalarConversion {
    /// Stored as the new type is.
    Formula value;
    /// Flags the rows that do not fit, if there can be any.
    std::optional<Formula> failed;
};

/// Nullable is ignored. Nothing for other types, and for those that do not convert.
std::optional<ScalarConversion> scalarConversion(const DataType& from, const DataType& to, const CastRules& rules);

/// Whether every value of a number or date type has an equal in another.
bool isLossless(const DataType& from, const DataType& to);

}  // namespace millrace
