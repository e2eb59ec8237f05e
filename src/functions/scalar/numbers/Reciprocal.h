#pragma once

#include <bit>
#include <type_traits>

#include "base/Integers.h"

namespace millrace {

/// Divides by multiplying, after Granlund and Montgomery, "Division by invariant integers using multiplication".
template <class T>
class Reciprocal {
    using Wide = std::conditional_t<sizeof(T) == sizeof(UInt32), UInt64, UInt128>;
    static constexpr unsigned kBits = 8 * sizeof(T);

public:
    /// `divisor` is at least 2.
    explicit Reciprocal(T divisor)
        : shift_(std::bit_width(divisor - 1) - 1),
          factor_(static_cast<T>(((((Wide{2} << shift_) - divisor) << kBits) / divisor) + 1)) {}

    T divide(T dividend) const {
        const auto high = static_cast<T>((Wide{factor_} * dividend) >> kBits);
        return (high + ((dividend - high) >> 1)) >> shift_;
    }

    /// For a dividend that fits a T, in a word twice as wide.
    Wide divide(Wide dividend) const {
        return (((Wide{factor_} * static_cast<T>(dividend)) >> kBits) + dividend) >> (shift_ + 1);
    }

private:
    unsigned shift_;
    T factor_;
};

/// Divides numbers of either sign by one that is positive, rounding down.
class FloorDivider {
public:
    explicit FloorDivider(Int64 divisor) : divisor_(divisor), reciprocal_(divisor == 1 ? 2 : divisor) {}

    Int64 quotient(Int64 number) const {
        if (divisor_ == 1) return number;
        const Int64 sign = number >> 63;
        return static_cast<Int64>(reciprocal_.divide(static_cast<UInt64>(number ^ sign))) ^ sign;
    }
    Int64 remainder(Int64 number) const { return number - (quotient(number) * divisor_); }

private:
    Int64 divisor_;
    Reciprocal<UInt64> reciprocal_;
};

}  // namespace millrace
