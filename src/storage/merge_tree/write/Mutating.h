#pragma once

#include "storage/Alteration.h"
#include "storage/merge_tree/part/Part.h"

namespace millrace {

/// A part after an Update, a Delete or a Redefine, with one more file that has only what changed. Returns the part
/// itself if no row is affected, and null if none is left. `layout` is the table's after the step.
PartPtr mutatePart(const PartPtr& part, const Alteration& step, const TableLayoutPtr& layout,
                   const std::shared_ptr<DataDirectory>& directory, size_t threads);

}  // namespace millrace
