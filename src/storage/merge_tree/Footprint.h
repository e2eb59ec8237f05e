#pragma once

#include "storage/merge_tree/part/Part.h"

namespace millrace {

/// How much memory it takes to work on the blocks of some parts, judged by a few rows of the largest.
class Footprint {
public:
    /// For some columns, by their positions in the layout. There is at least one part.
    Footprint(std::span<const PartPtr> parts, const std::vector<size_t>& columns);

    /// What a row of those columns takes up when flat, and the widest value in it.
    size_t rowBytes() const { return rowBytes_; }
    size_t widestBytes() const { return widestBytes_; }

    /// To hold a block of each of these parts, in whichever column needs most.
    size_t toFetch(std::span<const PartPtr> parts) const;
    /// To read all the columns of these parts side by side, and merge their rows.
    size_t toMerge(std::span<const PartPtr> parts) const;

private:
    size_t rowBytes_ = 0;
    size_t widestBytes_ = 0;
    /// Likewise in a block, where repeated strings are held once.
    size_t heldRowBytes_ = 0;
    size_t heldWidestBytes_ = 0;
};

/// Whether the parts are so many and so small that merging their rows takes longer than sorting them: each step of a
/// merge looks at every part, and may get no further than the end of one chunk.
bool areTooSmallToMerge(std::span<const PartPtr> parts);

/// The positions of the stored columns that have these fields' names.
std::vector<size_t> storedAmong(const TableLayout& layout, const Header& fields);

/// How long a new part's blocks may be, if `threads` are each to encode one whose rows have `widestBytes`.
size_t affordableBlockRows(size_t widestBytes, size_t threads);

/// Leave to hold so many bytes, for as long as the result is kept. Null if they cannot be spared.
std::shared_ptr<const void> reserveMemory(size_t bytes);

}  // namespace millrace
