#pragma once

#include "storage/ScanRequest.h"
#include "storage/merge_tree/part/Part.h"

namespace millrace {

/// Cuts a scan into at most `most` spans of the sort key's first part, of about equal size, that threads can merge
/// apart. Each is given as filters on the layout's columns, which the request reads. A small scan is one span with
/// none.
std::vector<Exprs> keySpans(const TableLayoutPtr& layout, const Parts& parts, const ScanRequest& request, size_t most);

}  // namespace millrace
