#pragma once

#include <span>

#include "base/Integers.h"

namespace millrace {

/// In one merge. Each source has a block of some column in memory on each thread.
inline constexpr size_t kMostMergedParts = 64;

/// A partition with no more than this many is left as it is.
inline constexpr size_t kFewParts = 32;

/// Neighbouring parts, or none.
struct MergeChoice {
    size_t first = 0;
    size_t count = 0;
};

/// What to merge in a partition whose parts have these sizes in bytes, oldest first. It lets a few dozen parts be, or
/// more if they are large, and rewrites a row a number of times that is logarithmic in the size of the table.
MergeChoice chooseMerge(std::span<const UInt64> sizes);

}  // namespace millrace
