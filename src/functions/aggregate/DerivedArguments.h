#pragma once

#include "expression/AggregateRegistry.h"

// What an aggregate computes for each row before its accumulator sees it. As expressions, these run a vector at a
// time, and once for each entry of a dictionary.

namespace millrace {

/// A kernel over the arguments, which is NULL where any of them is. `name` must identify what it computes.
ExprPtr derive(std::string name, const DataType& type, Kernel kernel, Exprs arguments);

/// A UInt64 hash of the arguments.
ExprPtr hashed(Exprs arguments);

/// The bytes of fixed-width fields, one after another: a record for a list.
ExprPtr packed(Exprs fields);

/// The number that stores a value, such as a Date's day or a Decimal's unscaled digits, converted to `type`.
ExprPtr storedNumber(const ExprPtr& argument, const DataType& type, const FunctionContext& context);
/// That number as a word: see Words.h.
ExprPtr storedWord(const ExprPtr& argument, const FunctionContext& context);

/// `function`, which takes Float64s, over the call's arguments. Integers are converted a block at a time as they are
/// added, which for a cheap function halves the cost. If it `convertsRuns`, its addToGroup() gets them as they are.
BoundAggregate overFloats(AggregateBinding& call, AggregateFunction function, bool convertsRuns = false);

void requireNumbers(const AggregateBinding& call);

}  // namespace millrace
