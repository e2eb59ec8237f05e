#pragma once

#include "expression/FunctionRegistry.h"

// Arithmetic with intervals, which the operators and the named functions share.

namespace millrace {

/// Whether the type is an Interval, or a tuple of one or more.
bool isIntervals(const DataType& type);
/// The elements of an argument that is a tuple, or else the argument.
Exprs intervalsOf(const Call& call, size_t index);

/// Adds more intervals to a list, or subtracts them. Neighbours of one unit become one.
Exprs joinIntervals(const Call& call, Exprs intervals, const Exprs& more, bool subtracts);
/// Moves a date or time by each of the intervals in turn.
ExprPtr moveByIntervals(const Call& call, ExprPtr time, const Exprs& intervals, bool subtracts);

/// Plus or minus with a date, a time or an interval for an operand. Null if there is none.
ExprPtr bindTemporalArithmetic(Call& call, bool subtracts);

}  // namespace millrace
