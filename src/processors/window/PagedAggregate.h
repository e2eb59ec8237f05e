#pragma once

#include "columns/Accumulator.h"
#include "processors/window/Pages.h"

namespace millrace {

/// An aggregate over the frames of a partition that is in pages. A frame of any length needs only the pages at its two
/// ends, and one state for those between. It refers to its arguments.
class PagedAggregate {
public:
    PagedAggregate(const Header& header, const WindowCall& call, Pages& pages)
        : header_(header), call_(call), function_(*call.aggregate), pages_(pages) {}

    /// The frames follow those of the last call.
    ColumnPtr compute(const Frames& frames);

private:
    /// For frames that all begin in one page, and all end in one.
    ColumnPtr computeRun(Rows begins, Rows ends, size_t firstPage, size_t lastPage);
    /// The state of the pages from `begin` up to `end`. Neither falls from call to call.
    const Accumulator& stateOf(size_t begin, size_t end);
    void addPage(Accumulator& target, UInt32 group, size_t page);

    const Header& header_;
    const WindowCall& call_;
    const AggregateFunction& function_;
    Pages& pages_;

    AccumulatorPtr between_;
    size_t betweenBegin_ = 0;
    size_t betweenEnd_ = 0;
    /// If states are small, one for each page from the first that was ever between.
    AccumulatorPtr ofPages_ = function_.makeAccumulator();
    size_t pagesWithStates_ = 0;

    std::pair<UInt32, UInt32> lastFrame_;
    /// One row. Null before the first frame.
    ColumnPtr lastResult_;
};

}  // namespace millrace
