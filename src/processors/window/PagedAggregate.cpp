#include "processors/window/PagedAggregate.h"

#include "columns/ColumnOperations.h"
#include "processors/window/FrameAggregation.h"

namespace millrace {

ColumnPtr PagedAggregate::compute(const Frames& frames) {
    const Rows begins = frames.begins;
    const Rows ends = frames.ends;
    const std::pair last(begins.back(), ends.back());
    if (lastResult_ && last == lastFrame_) return Column::constant(lastResult_, begins.size());

    Columns results;
    for (size_t row = 0; row < begins.size();) {
        const size_t firstPage = pages_.pageOf(begins[row]);
        const size_t lastPage = ends[row] == begins[row] ? firstPage : pages_.pageOf(ends[row] - 1);
        const size_t beginsOutside = std::ranges::lower_bound(begins, pages_.firstRow(firstPage + 1)) - begins.begin();
        const size_t endsOutside = std::ranges::upper_bound(ends, pages_.firstRow(lastPage + 1)) - ends.begin();
        const size_t count =
            (begins[row] == pages_.rows() ? begins.size() : std::min(beginsOutside, endsOutside)) - row;
        results.push_back(computeRun(begins.subspan(row, count), ends.subspan(row, count), firstPage, lastPage));
        row += count;
    }
    lastFrame_ = last;
    lastResult_ = flatten(take(results.back(), {{static_cast<UInt32>(results.back()->size() - 1)}}));
    return results.size() == 1 ? results.front() : concatenate(results);
}

ColumnPtr PagedAggregate::computeRun(Rows begins, Rows ends, size_t firstPage, size_t lastPage) {
    const size_t firstRow = pages_.firstRow(firstPage);
    size_t rows = pages_.firstRow(firstPage + 1) - firstRow;
    FrameGap gap{.row = rows};
    size_t skippedRows = 0;
    if (lastPage > firstPage + 1) {
        gap.state = &stateOf(firstPage + 1, lastPage);
        skippedRows = pages_.firstRow(lastPage) - pages_.firstRow(firstPage + 1);
    }
    Columns arguments = argumentsOf(call_, header_, pages_.read(firstPage)->rows);
    if (lastPage != firstPage) {
        const Columns later = argumentsOf(call_, header_, pages_.read(lastPage)->rows);
        for (size_t i = 0; i < later.size(); ++i) arguments[i] = concatenate(Columns{arguments[i], later[i]});
        rows += pages_.firstRow(lastPage + 1) - pages_.firstRow(lastPage);
    }
    Frames frames{.begins = PodVector<UInt32>(begins), .ends = PodVector<UInt32>(ends)};
    for (UInt32& begin : frames.begins) begin -= firstRow;
    for (UInt32& end : frames.ends) end -= firstRow + skippedRows;
    return aggregateFrames(function_, arguments, rows, frames, gap);
}

const Accumulator& PagedAggregate::stateOf(size_t begin, size_t end) {
    if (!between_ || begin != betweenBegin_) {
        between_ = function_.makeAccumulator();
        between_->resize(1);
        betweenBegin_ = betweenEnd_ = begin;
    }
    if (!function_.smallStates) {
        for (; betweenEnd_ < end; ++betweenEnd_) addPage(*between_, 0, betweenEnd_);
        return *between_;
    }
    ofPages_->resize(end);
    for (pagesWithStates_ = std::max(pagesWithStates_, begin); pagesWithStates_ < end; ++pagesWithStates_) {
        addPage(*ofPages_, pagesWithStates_, pagesWithStates_);
    }
    const size_t count = end - betweenEnd_;
    between_->merge(*ofPages_, consecutive(count, std::exchange(betweenEnd_, end)), PodVector<UInt32>(count, 0));
    return *between_;
}

void PagedAggregate::addPage(Accumulator& target, UInt32 group, size_t page) {
    const std::shared_ptr<Pages::Page> read = pages_.read(page);
    target.addToGroup(argumentsOf(call_, header_, read->rows), 0, read->rows.rows(), group);
}

}  // namespace millrace
