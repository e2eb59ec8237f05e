#pragma once

#include "storage/merge_tree/PartChange.h"

namespace millrace {

/// Table::copyParts: adds copies of the files that the selected parts have now.
std::shared_ptr<Change> copyPartsOf(const PartSet& source, const PartSelector& selector, const PartSetPtr& target);

}  // namespace millrace
