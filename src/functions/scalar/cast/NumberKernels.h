#pragma once

#include "functions/scalar/Formula.h"

// The loops that conversions between numbers, decimals and dates are put together from.

namespace millrace {

/// The integers from `least` to `most`.
struct IntegerRange {
    Int128 least;
    UInt128 most;

    static IntegerRange of(Physical integer);
    /// From `-most` to `most`.
    static IntegerRange around(Int128 most) { return {.least = -most, .most = static_cast<UInt128>(most)}; }
    bool contains(const IntegerRange& other) const { return least <= other.least && most >= other.most; }
};

size_t widthOf(Physical number);

/// Converts a flat column as static_cast does, except that a float too large for an integer wraps as a 64-bit integer
/// would.
ColumnPtr castNumbers(const ColumnPtr& column, Physical from, Physical to);
/// The same as a BlockKernel.
Kernel castKernel(Physical from, Physical to);
/// The same as a loop of one operand, or null if the bits stay as they are. A Float32 does not become an integer.
PairLoop castLoop(Physical from, Physical to);

/// Flags the numbers whose whole part is outside the range, or that have none. Nothing if their type has no such
/// number.
std::optional<Formula> isOutside(const Formula& number, IntegerRange range);
/// The number, which is refused if it is outside the range.
Formula requireWithin(const Formula& number, IntegerRange range, Formula::Refusal refuse);

/// Multiplies a signed integer by a power of ten. It wraps in at least 64 bits, and rounds towards zero.
Formula shiftDecimalPoint(const Formula& number, int exponent);

}  // namespace millrace
