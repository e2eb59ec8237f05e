#pragma once

#include <array>
#include <optional>

#include "types/DataType.h"

// A decimal is an unscaled integer: 1.5 at scale 2 is 150. So are the ticks of a DateTime64.

namespace millrace {

inline constexpr auto kPowersOfTen = [] {
    std::array<Int128, DataType::kMaxDecimalDigits + 1> powers{1};
    for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
    return powers;
}();

/// The power must fit a T.
template <class T = Int128>
constexpr T powerOfTen(unsigned exponent) {
    return static_cast<T>(kPowersOfTen[exponent]);
}

/// The greatest precision of a Decimal of 4, 8 or 16 bytes.
constexpr unsigned decimalDigitsOfWidth(size_t bytes) {
    if (bytes <= 4) return 9;
    return bytes == 8 ? 18 : DataType::kMaxDecimalDigits;
}

constexpr bool fitsPrecision(Int128 unscaled, unsigned precision) {
    return unscaled < powerOfTen(precision) && unscaled > -powerOfTen(precision);
}

/// Digits that are dropped round towards zero. Empty on overflow.
inline std::optional<Int128> rescale(Int128 unscaled, unsigned fromScale, unsigned toScale) {
    if (toScale < fromScale) return unscaled / powerOfTen(fromScale - toScale);
    Int128 result = 0;
    if (__builtin_mul_overflow(unscaled, powerOfTen(toScale - fromScale), &result)) return std::nullopt;
    return result;
}

/// `digits` times ten to the `exponent`.
struct ShortestDecimal {
    UInt64 digits;
    int exponent;
};

/// The fewest digits that read back as the magnitude of a finite float.
ShortestDecimal shortestDecimal(Float64 number);
ShortestDecimal shortestDecimal(Float32 number);

/// The decimal that a float prints as, cut to `scale` places. Empty for NaN, infinities and more than 38 digits.
std::optional<Int128> decimalFromFloat(Float64 number, unsigned scale);
std::optional<Int128> decimalFromFloat(Float32 number, unsigned scale);

/// Reads all of `text`, a number with any sign, point and exponent, cut to `scale` places. Empty if it is not one, or
/// needs more than 38 digits.
std::optional<Int128> parseDecimal(std::string_view text, unsigned scale);

/// The digits that any value of an integer type may need.
unsigned decimalDigitsOfInteger(const DataType& integer);

}  // namespace millrace
