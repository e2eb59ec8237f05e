#pragma once

#include "storage/merge_tree/FoldingRule.h"
#include "storage/merge_tree/Part.h"

namespace millrace {

/// One stream of the parts' rows, in the order of the sort key and folded by the table's rule. Its columns are the
/// sort key's parts, then the rule's columns, then the request's. The request's filters are applied before folding.
Pipe scanMerged(const TableLayoutPtr& layout, const Parts& parts, const ScanRequest& request, FoldingRule::Scope scope);

/// FINAL: what scanParts would give if all the parts had been merged.
Pipe scanFinal(const TableLayoutPtr& layout, const Parts& parts, const ScanRequest& request);

}  // namespace millrace
