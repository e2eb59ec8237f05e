#pragma once

#include "columns/Column.h"
#include "columns/SortDescription.h"

namespace millrace {

/// The ORDER BY key of sorted rows, as numbers that rise, to which the offset of a RANGE frame can be added.
class RangeKeys {
public:
    struct Point {
        /// 0 for a number. NULL and NaN have zones of their own, where offsets move nothing.
        int zone = 0;
        /// The key's type says which of these is used.
        Float64 real = 0;
        Int128 integer = 0;

        auto operator<=>(const Point&) const = default;
    };

    /// The column is flat.
    RangeKeys(const Column& column, const SortKey& key);

    size_t size() const { return points_.size(); }
    Point shifted(size_t row, Int64 shift) const;

    /// The first row from `row` on that is at or past `target` or, with `isEnd`, past it. `end` if none before that is.
    size_t advance(size_t row, size_t end, const Point& target, bool isEnd) const {
        while (row < end && isBefore(row, target, isEnd)) ++row;
        return row;
    }
    /// Likewise among all rows, by halving.
    size_t search(const Point& target, bool isEnd) const;

private:
    bool isBefore(size_t row, const Point& target, bool orAt) const {
        return orAt ? points_[row] <= target : points_[row] < target;
    }

    bool isFloat_;
    PodVector<Point> points_;
};

}  // namespace millrace
