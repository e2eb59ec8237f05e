#pragma once

#include "expression/FunctionRegistry.h"
#include "functions/scalar/cast/Converter.h"

namespace millrace {

/// A conversion to exactly `type` that fails for what does not fit. `name` tells calls with different rules apart.
ExprPtr bindConversion(std::string_view name, const ExprPtr& expr, const DataType& type, const CastRules& rules);

/// The same, with NULL for what does not fit. The result is Nullable.
ExprPtr bindConversionOrNull(std::string_view name, const ExprPtr& expr, const DataType& type, const CastRules& rules);

/// The same, with `otherwise` for what does not fit, which has the type of the result.
ExprPtr bindConversionOr(std::string_view name, const ExprPtr& expr, const ExprPtr& otherwise, const CastRules& rules);

}  // namespace millrace
