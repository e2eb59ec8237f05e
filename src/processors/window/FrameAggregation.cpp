#include "processors/window/FrameAggregation.h"

#include "base/Cancellation.h"
#include "columns/Accumulator.h"
#include "columns/ColumnBuilder.h"
#include "columns/ColumnOperations.h"

namespace millrace {
namespace {

/// Frames whose results are taken together.
constexpr size_t kBatch = 1024;

/// States for blocks of rows, for blocks of those blocks, and so on, so that a long frame takes a few merges.
class SegmentTree {
public:
    SegmentTree(const AggregateFunction& function, const Columns& arguments, size_t rows)
        : function_(function), arguments_(arguments), rows_(rows) {}

    void addTo(Accumulator& target, UInt32 group, size_t begin, size_t end, size_t level = 0) {
        if (end - begin < 4 * kFanOut) {
            addEach(target, group, begin, end, level);
            return;
        }
        if (levels_.size() == level) addLevel();
        const size_t firstBlock = divideRoundingUp(begin, kFanOut);
        const size_t lastBlock = end / kFanOut;
        addEach(target, group, begin, firstBlock * kFanOut, level);
        addTo(target, group, firstBlock, lastBlock, level + 1);
        addEach(target, group, lastBlock * kFanOut, end, level);
    }

private:
    static constexpr size_t kFanOut = 16;

    /// Level 0 is the rows themselves.
    void addEach(Accumulator& target, UInt32 group, size_t begin, size_t end, size_t level) const {
        const size_t count = end - begin;
        if (count == 0) return;
        if (level == 0) {
            target.addToGroup(arguments_, begin, count, group);
            return;
        }
        std::array<UInt32, 4 * kFanOut> from;
        std::array<UInt32, 4 * kFanOut> into;
        std::iota(from.begin(), from.begin() + count, begin);
        std::fill_n(into.begin(), count, group);
        target.merge(*levels_[level - 1], Rows(from).first(count), Rows(into).first(count));
    }

    void addLevel() {
        size_t blocks = rows_ / kFanOut;
        for (size_t level = 0; level < levels_.size(); ++level) blocks /= kFanOut;
        AccumulatorPtr states = function_.makeAccumulator();
        states->resize(blocks);
        for (size_t block = 0; block < blocks; ++block) {
            addEach(*states, block, block * kFanOut, (block + 1) * kFanOut, levels_.size());
        }
        levels_.push_back(std::move(states));
    }

    const AggregateFunction& function_;
    const Columns& arguments_;
    size_t rows_;
    std::vector<AccumulatorPtr> levels_;
};

/// Appends the results of frames. A series of frames with one beginning shares a state that grows.
class FrameAggregator {
public:
    FrameAggregator(const AggregateFunction& function, const Columns& arguments, size_t rows, const FrameGap& gap)
        : function_(function),
          arguments_(arguments),
          gap_(gap),
          tree_(function, arguments, rows),
          results_(function.resultType) {
        batch_->resize(kBatch);
    }

    void addSeries(size_t begin, Rows ends) {
        if (ends.size() == 1) {
            addFrame(begin, ends.front());
            return;
        }
        growing_->reset();
        growing_->resize(1);
        begin = addThroughGap(*growing_, 0, begin, false);
        for (const UInt32 end : ends) {
            if (begin < end) growing_->addToGroup(arguments_, begin, end - begin, 0);
            begin = end;
            if (function_.smallStates) {
                batch_->merge(*growing_, {{0}}, {{nextGroup()}});
            } else {
                flush();
                results_.append(*growing_->results({{0}}));
            }
        }
    }

    ColumnPtr finish() {
        flush();
        return results_.finish();
    }

private:
    void addFrame(size_t begin, size_t end) {
        // A frame that overlaps no earlier one gains nothing from shared states.
        const bool shares = function_.smallStates && begin < std::exchange(lastEnd_, end);
        const UInt32 group = nextGroup();
        addRows(*batch_, group, addThroughGap(*batch_, group, begin, shares), end, shares);
    }

    /// Adds any gap, after the rows before it. Returns the first row that is still to be added.
    size_t addThroughGap(Accumulator& target, UInt32 group, size_t begin, bool shares) {
        if (!gap_.state) return begin;
        addRows(target, group, begin, gap_.row, shares);
        target.merge(*gap_.state, {{0}}, {{group}});
        return gap_.row;
    }

    void addRows(Accumulator& target, UInt32 group, size_t begin, size_t end, bool shares) {
        if (shares) {
            tree_.addTo(target, group, begin, end);
        } else if (begin < end) {
            target.addToGroup(arguments_, begin, end - begin, group);
        }
    }

    UInt32 nextGroup() {
        if (used_ == (function_.smallStates ? kBatch : 1)) flush();
        return used_++;
    }

    void flush() {
        checkCancelled();
        if (used_ == 0) return;
        results_.append(*batch_->results(Rows(groups_).first(std::exchange(used_, 0))));
        batch_->reset();
        batch_->resize(function_.smallStates ? kBatch : 1);
    }

    const AggregateFunction& function_;
    const Columns& arguments_;
    FrameGap gap_;
    SegmentTree tree_;
    AccumulatorPtr batch_ = function_.makeAccumulator();
    AccumulatorPtr growing_ = function_.makeAccumulator();
    PodVector<UInt32> groups_ = consecutive(kBatch);
    size_t used_ = 0;
    size_t lastEnd_ = 0;
    ColumnBuilder results_;
};

}  // namespace

ColumnPtr aggregateFrames(const AggregateFunction& function, const Columns& arguments, size_t rows,
                          const Frames& frames, const FrameGap& gap) {
    FrameAggregator aggregator(function, arguments, rows, gap);
    const size_t count = frames.begins.size();
    // Neighbours with equal frames share a result.
    PodVector<UInt32> codes(count);
    PodVector<UInt32> ends;
    size_t distinct = 0;
    for (size_t row = 0; row < count;) {
        const size_t begin = frames.begins[row];
        ends.clear();
        for (; row < count && frames.begins[row] == begin; ++row) {
            if (ends.empty() || ends.back() != frames.ends[row]) ends.push_back(frames.ends[row]);
            codes[row] = distinct + ends.size() - 1;
        }
        aggregator.addSeries(begin, ends);
        distinct += ends.size();
    }
    const ColumnPtr results = aggregator.finish();
    return distinct == count ? results : select({results}, codes).front();
}

}  // namespace millrace
