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

/// Requires every argument to be a number, and converts it to Float64.
void castNumbersToFloat(AggregateBinding& call);

/// Mixes the bits of a word, so that each depends on all.
constexpr UInt64 scramble(UInt64 word) {
    word = (word ^ (word >> 30)) * 0xBF58476D1CE4E5B9;
    word = (word ^ (word >> 27)) * 0x94D049BB133111EB;
    return word ^ (word >> 31);
}

}  // namespace millrace
