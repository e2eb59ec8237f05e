#pragma once

#include <functional>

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

/// Row i's frame is the rows from begins[i] up to ends[i], which is no less. Neither ever falls as i rises.
struct Frames {
    PodVector<UInt32> begins;
    PodVector<UInt32> ends;
};

/// How some whole partitions, in order, are divided. Each division is worked out when it is first asked for.
class WindowRows {
public:
    virtual ~WindowRows() = default;

    virtual size_t size() const = 0;
    /// The first row of each partition, and then size().
    virtual Rows partitions() = 0;
    /// Likewise for each group of peers: the rows of a partition that ORDER BY holds equal.
    virtual Rows peers() = 0;
    /// By the frame of the call that is being computed.
    virtual const Frames& frames() = 0;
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
