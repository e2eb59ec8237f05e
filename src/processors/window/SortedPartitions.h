#pragma once

#include <optional>

#include "columns/Chunk.h"
#include "columns/SortDescription.h"
#include "expression/WindowFunction.h"

namespace millrace {

class RangeKeys;

struct Window {
    SortDescription partitionBy;
    SortDescription orderBy;
    std::vector<WindowCall> calls;
};

/// Refuses a frame that ends before it begins, or whose offsets do not suit its unit and the order.
void checkFrame(const WindowFrame& frame, const SortDescription& orderBy);

/// Whole partitions, sorted by a window's keys, for which it computes the calls. It refers to its arguments.
class SortedPartitions : public WindowRows {
public:
    SortedPartitions(const Header& header, const Chunk& rows, const Window& window)
        : header_(header), rows_(rows), window_(window) {}

    /// The rows, with a further column for each call.
    Chunk compute();

    size_t first() const override { return 0; }
    size_t size() const final { return rows_.rows(); }
    Rows partitions() override;
    Rows peers() override;
    size_t earlierGroups() const override { return 0; }
    const Frames& frames() final;
    ColumnPtr reach(size_t argument, std::span<UInt32> /*positions*/) override { return arguments_[argument]; }

protected:
    /// The index of the call that is being computed.
    size_t call() const { return call_; }

    // A page of a partition looks beyond its own rows in these. The last two are as locate().

    virtual ColumnPtr aggregate(const AggregateFunction& function);
    virtual void locateByGroups(Int64 shift, UInt32* out);
    virtual void locateByValue(const RangeKeys& keys, Int64 shift, bool isEnd, UInt32* out);

private:
    /// Adds the rows at which these keys change to `starts_`, and returns all of those.
    PodVector<UInt32> divideBy(const SortDescription& keys);
    /// For each row, the first position at or past the bound or, with `isEnd`, the first past it.
    PodVector<UInt32> locate(const WindowFrame::Bound& bound, bool isEnd);

    const Header& header_;
    const Chunk& rows_;
    const Window& window_;
    PodVector<UInt8> starts_;
    PodVector<UInt32> partitions_;
    PodVector<UInt32> peers_;
    size_t call_ = 0;
    Columns arguments_;
    std::optional<Frames> frames_;
};

/// The columns of a chunk that a call takes.
Columns argumentsOf(const WindowCall& call, const Header& header, const Chunk& rows);

}  // namespace millrace
