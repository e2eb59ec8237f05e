#pragma once

#include <functional>
#include <optional>

#include "types/Value.h"

namespace millrace {

/// What is known of the values of one column over some rows. By default, nothing.
struct ValueRange {
    /// No value that is not NULL lies outside these, in the order of Value, where NaN follows all numbers.
    std::optional<Value> low;
    std::optional<Value> high;
    /// Whether the bound itself is ruled out.
    bool lowExcluded = false;
    bool highExcluded = false;
    bool mayBeNull = true;
    /// False if every row is NULL.
    bool mayHaveValue = true;
    /// If set, false for some values within the bounds that no row has, as a Bloom filter tells. Asked last.
    std::function<bool(const Value&)> mayContain;

    /// Just this value, which may be NULL.
    static ValueRange point(const Value& value);
    /// Of no rows.
    static ValueRange empty() { return {.mayBeNull = false, .mayHaveValue = false}; }

    /// Comes to cover the rows of `other` too. Neither may exclude its bounds or have `mayContain`.
    void widen(ValueRange other);
};

}  // namespace millrace
