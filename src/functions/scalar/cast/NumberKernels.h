#pragma once

#include "expression/Function.h"
#include "types/DataType.h"

// The loops that conversions between numbers, decimals and dates are put together from. All take flat columns.

namespace millrace {

/// The integers from `least`, which is not positive, to `most`.
struct IntegerRange {
    Int128 least;
    UInt128 most;

    static IntegerRange of(Physical integer);
    bool contains(const IntegerRange& other) const { return least <= other.least && most >= other.most; }
};

/// As static_cast does, except that a float too large for an integer wraps as a 64-bit integer would.
ColumnPtr castNumbers(const ColumnPtr& column, Physical from, Physical to);
/// The same as a BlockKernel.
Kernel castKernel(Physical from, Physical to);

/// A flag for each number whose whole part is outside the range, or that has none. Empty if there are no such numbers.
PodVector<UInt8> flagOutside(const Column& column, Physical physical, IntegerRange range);

/// Multiplies Int32, Int64, Int128 or Float64 values by a power of ten. Integers wrap, and round towards zero.
ColumnPtr shiftDecimalPoint(const ColumnPtr& column, Physical physical, int exponent);

}  // namespace millrace
