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

}  // namespace millrace
