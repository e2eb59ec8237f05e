#pragma once

#include <optional>

#include "expression/FunctionRegistry.h"

namespace millrace {

/// The conversion of INSERT: CAST, except that a value which does not fit `type` is refused, and named. A NULL for a
/// type that is not Nullable becomes its default under `insert_null_as_default`. Extra digits of a fraction are cut.
ExprPtr castChecked(const ExprPtr& expr, const DataType& type, const FunctionContext& context);

/// The same over columns in any encoding, for readers of typed files. Thread-safe.
using ColumnConverter = std::function<ColumnPtr(const ColumnPtr&)>;
ColumnConverter checkedConverter(const DataType& from, const DataType& to, const Settings& settings);

/// The value of type `to` that equals a constant, for comparisons and IN. Empty if `to` has none: 300 or 1.5 as a
/// UInt8, noon as a Date, NULL as a type that is not Nullable, or a name that an Enum lacks. Text is parsed, and fails
/// if it does not spell such a value at all. Types that cannot be converted fail too.
std::optional<Value> convertExactly(const Value& value, const DataType& from, const DataType& to,
                                    const FunctionContext& context);

/// The same for a whole column: the rows of `column` that `to` has equals for, converted, flat and in order.
ColumnPtr convertThoseThatFit(const ColumnPtr& column, const DataType& from, const DataType& to,
                              const FunctionContext& context);

}  // namespace millrace
