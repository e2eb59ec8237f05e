#pragma once

#include <functional>

#include "columns/SortDescription.h"
#include "types/Value.h"

namespace millrace {

/// One key of WITH FILL. Values are in the key's physical form, and NULL where the query gives none.
struct FillAxis {
    SortKey key;
    Value from;
    Value to;
    /// The value one step on, or NULL if the type has none.
    std::function<Value(const Value&)> next;
    /// The step, if it is always the same integer.
    Int128 stride = 0;
    /// If set, gives the value at which filling after a row stops.
    std::function<Value(const Value&)> staleAt;
};

/// Walks the points that WITH FILL wants, beside the sorted rows that there are. The last axis turns fastest.
class FillGrid {
public:
    using Point = std::vector<Value>;

    explicit FillGrid(std::vector<FillAxis> axes) : axes_(std::move(axes)) {}

    /// Moves to the next point that is missing before `row`, or returns false and counts the row as passed.
    bool advanceBefore(const Point& row);
    /// Moves to the next point that is missing after the last row, or returns false and starts afresh.
    bool advanceToEnd();
    const Point& point() const { return point_; }

private:
    int compare(size_t axis, const Value& left, const Value& right) const;
    bool isInside(size_t axis, const Value& value) const;
    /// Sets the axes from `first` on to their FROM, or else to the row's values, if there is a row.
    void restart(size_t first, const Point* row);
    /// Goes to the first point, with the bounds that TO gives.
    void start(const Point* row);
    /// Moves to the next point that is missing. A null row stands for the end.
    bool advance(const Point* row);
    bool step(const Point* row);
    /// Skips the points that bounds have ruled out, up to the row.
    void catchUp(const Point& row);

    std::vector<FillAxis> axes_;
    /// Empty before the first row. NULL on an axis that has no value to step from.
    Point point_;
    /// Where each axis stops: TO, or the staleness if that is sooner.
    Point bounds_;
    /// The point has neither been given out nor matched a row.
    bool isPending_ = false;
    bool hasCaughtUp_ = false;
};

}  // namespace millrace
