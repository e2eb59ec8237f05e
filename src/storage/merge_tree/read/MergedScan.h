#pragma once

#include "storage/merge_tree/part/Part.h"
#include "storage/merge_tree/rules/FoldingRule.h"

namespace millrace {

/// The parts' rows, in the order of the sort key and folded by the table's rule. If the request allows several streams,
/// each has a span of the key. The columns are the sort key's parts, then the rule's columns, then the request's. The
/// request's filters read only columnsToMerge(), and are applied before folding.
///
/// Parts that are too many to read side by side are read one after another, and sorted.
Pipe scanMerged(const TableLayoutPtr& layout, const Parts& parts, const ScanRequest& request, FoldingRule::Scope scope);

/// The stored columns that scanMerged reads whatever the request: those of the sort key and of the rule.
Header columnsToMerge(const TableLayout& layout);

/// FINAL: what scanParts would give if all the parts had been merged.
Pipe scanFinal(const TableLayoutPtr& layout, const Parts& parts, const ScanRequest& request);

}  // namespace millrace
