#pragma once

#include <optional>

#include "columns/Chunk.h"
#include "columns/SortDescription.h"
#include "expression/WindowFunction.h"

namespace millrace {

struct Window {
    SortDescription partitionBy;
    SortDescription orderBy;
    std::vector<WindowCall> calls;
};

/// Refuses a frame that ends before it begins, or whose offsets do not suit its unit and the order.
void checkFrame(const WindowFrame& frame, const SortDescription& orderBy);

/// Whole partitions, sorted by a window's keys. It refers to its arguments.
class SortedPartitions final : public WindowRows {
public:
    SortedPartitions(const Header& header, const Chunk& rows, const Window& window)
        : header_(header), rows_(rows), window_(window) {}

    /// Chooses what frames() answers for.
    void setFrame(const WindowFrame& frame);

    size_t size() const override { return rows_.rows(); }
    Rows partitions() override;
    Rows peers() override;
    const Frames& frames() override;

private:
    /// Adds the rows at which these keys change to `starts_`, and returns all of those.
    PodVector<UInt32> divideBy(const SortDescription& keys);
    /// For each row, the first row at or past the bound or, with `isEnd`, the first past it.
    PodVector<UInt32> locate(const WindowFrame::Bound& bound, bool isEnd);
    void locateByGroups(Int64 shift, UInt32* out);
    void locateByValue(const WindowFrame::Bound& bound, bool isEnd, UInt32* out);

    const Header& header_;
    const Chunk& rows_;
    const Window& window_;
    PodVector<UInt8> starts_;
    PodVector<UInt32> partitions_;
    PodVector<UInt32> peers_;
    WindowFrame frame_;
    std::optional<Frames> frames_;
};

}  // namespace millrace
