#pragma once

#include "storage/merge_tree/PartSet.h"

/// Only keys, the columns that fold and row addresses go through a merge's pipeline. The other columns follow one at a
/// time, in parallel, so the memory that a merge needs does not grow with the width of the table.
namespace millrace {

/// As much of a merge as there is memory for.
struct MergePlan {
    Parts sources;
    size_t threads = 1;
    /// What gathers before the columns are copied. A source's block that spans two rounds is read twice.
    size_t roundBytes = size_t{32} << 20;
    size_t mostBlockRows = kMostBlockRows;
    std::shared_ptr<const void> memory;
};

/// Plans to merge the first of the wanted parts: at least two, if there are two.
MergePlan planMerge(const TableLayout& layout, std::span<const PartPtr> wanted, size_t threads);

/// The rows of the plan's sources as one file, or null if the rule leaves none. `layout` is the set's, but for its
/// rule.
PartFilePtr writeMerged(const PartSet& set, const TableLayoutPtr& layout, const MergePlan& plan);

}  // namespace millrace
