#pragma once

#include <functional>
#include <ranges>

#include "columns/Column.h"
#include "columns/Header.h"
#include "types/Value.h"

namespace millrace {

class AggregateFunction;

struct WindowFrame {
    enum class Unit : UInt8 { Rows, Range, Groups };
    enum class Edge : UInt8 { UnboundedPreceding, Preceding, CurrentRow, Following, UnboundedFollowing };
    struct Bound {
        Edge edge;
        /// For Preceding and Following: a number that is not negative.
        Value offset;
    };

    Unit unit = Unit::Range;
    Bound begin{.edge = Edge::UnboundedPreceding};
    Bound end{.edge = Edge::CurrentRow};
};

/// The frame of the ith row is the positions from begins[i] up to ends[i], which is no less. Neither ever falls as i
/// rises.
struct Frames {
    PodVector<UInt32> begins;
    PodVector<UInt32> ends;
};

/// The sorted rows for which a function is computed: some whole partitions, or one page of a partition that is too
/// large for memory. Positions count from the start of the first partition. Each division is worked out when it is
/// first asked for.
class WindowRows {
public:
    virtual ~WindowRows() = default;

    /// The position of the first row.
    virtual size_t first() const = 0;
    virtual size_t size() const = 0;
    /// Those of the positions from `begin` up to `end` that the rows have.
    auto among(size_t begin, size_t end) const {
        return std::views::iota(std::max(begin, first()), std::min(end, first() + size()));
    }

    /// Where each partition that has some of the rows starts, and then where the last ends.
    virtual Rows partitions() = 0;
    /// Likewise for each group of peers: the rows of a partition that ORDER BY holds equal.
    virtual Rows peers() = 0;
    /// How many groups the first partition has before those.
    virtual size_t earlierGroups() const = 0;

    // These two are about the call that is being computed.

    virtual const Frames& frames() = 0;
    /// A flat column that has an argument's values at any positions of the partitions. Each position is replaced with
    /// its row in that column, unless it is kNoRow.
    virtual ColumnPtr reach(size_t argument, std::span<UInt32> positions) = 0;
};

/// A function that exists only over a window, bound to the types of its arguments.
class WindowFunction {
public:
    std::string name;
    /// Takes flat arguments, and returns a result for each row. It runs on many threads at once.
    std::function<ColumnPtr(const Columns& arguments, WindowRows& rows)> compute;
};

struct WindowCall {
    /// One of these two is set.
    std::shared_ptr<const WindowFunction> function;
    std::shared_ptr<const AggregateFunction> aggregate;
    /// Input columns.
    Header arguments;
    WindowFrame frame;
    Field result;
};

}  // namespace millrace
