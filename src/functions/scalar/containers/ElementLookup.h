#pragma once

#include "functions/scalar/containers/Arrays.h"

namespace millrace {

/// Finds the elements of one array among those of another in the same row. NULL equals NULL, and floats are equal if
/// their bits are. The arrays are flat or constant columns, with elements of one type.
class ElementLookup {
public:
    ElementLookup(std::span<const ColumnPtr> arrays, const DataType& element);

    /// For each element of the `wanted` array, row after row: the position, from 1, of the first that equals it in
    /// the array `among`, or 0. The two may be the same.
    PodVector<UInt32> positions(size_t wanted, size_t among) const;

    /// Whether a row of one array has the elements of the other's together and in order.
    bool hasRun(size_t row, size_t wanted, size_t among) const;

private:
    std::span<const UInt32> keysIn(Extent extent) const {
        return keys_.as<UInt32>().subspan(extent.begin, extent.size());
    }
    void compareAll(size_t wanted, size_t among, UInt32* out) const;
    void lookUp(size_t wanted, size_t among, UInt32* out) const;

    size_t rows_;
    ElementPool pool_;
    /// A UInt32 for each element of the pool, the same for equal ones.
    Buffer keys_;
    /// If the keys are numbered from 0, how many there are. Otherwise no row is long.
    std::optional<size_t> distinctKeys_;
};

/// ElementLookup::positions() as an expression, for two arrays that have a common type.
ExprPtr positionsAmong(const Call& call, const ExprPtr& wanted, const ExprPtr& among);

}  // namespace millrace
