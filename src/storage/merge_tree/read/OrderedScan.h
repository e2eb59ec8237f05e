#pragma once

#include "storage/merge_tree/read/PartScan.h"

namespace millrace {

/// One stream of the parts' rows in the request's order, which holds only a few blocks of each part at a time.
/// If even that is too much, it sorts them.
Pipe scanInOrder(const TableLayoutPtr& layout, std::span<const PartPtr> parts, const ScanRequest& request);

}  // namespace millrace
