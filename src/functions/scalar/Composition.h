#pragma once

#include "expression/FunctionRegistry.h"

// Helpers for defining a function in terms of others.

namespace millrace {

using Binding = std::function<ExprPtr(Call&)>;

/// Converts as CAST would, except that a Nullable expression stays Nullable, a FixedString keeps the zero bytes at its
/// end, and a Decimal may use all the digits of its width.
ExprPtr convertTo(const Call& call, const ExprPtr& expr, const DataType& type);

/// relabel() that keeps Nullable as it is.
ExprPtr retyped(const ExprPtr& expr, const DataType& type);
/// The integers that a date, a decimal or the like is stored as.
ExprPtr storedIntegers(const ExprPtr& expr);

/// A constant of the narrowest unsigned type, like a literal.
ExprPtr unsignedLiteral(UInt64 number);
ExprPtr stringLiteral(std::string_view text);

/// `result`, but NULL in the rows where `argument` is.
ExprPtr nullWhereNull(const FunctionContext& context, const ExprPtr& argument, const ExprPtr& result);
inline ExprPtr nullWhereNull(const Call& call, const ExprPtr& argument, const ExprPtr& result) {
    return nullWhereNull(call.context(), argument, result);
}

/// The elements of a Tuple.
Exprs tupleElements(const FunctionContext& context, const ExprPtr& tuple);
inline Exprs tupleElements(const Call& call, const ExprPtr& tuple) { return tupleElements(call.context(), tuple); }

/// Joins one or more operands with a function of two arguments, as a balanced tree.
ExprPtr combineAll(const Call& call, std::string_view function, std::span<const ExprPtr> operands);

/// A kernel that gives its first argument back.
ColumnPtr firstArgument(const KernelInput& input);

/// A kernel that gives one value for every row.
Kernel constantKernel(const DataType& type, const Value& value);

/// Kernel input with all the rows of the columns.
KernelInput inputOf(Columns columns);

}  // namespace millrace
