#pragma once

#include "pipeline/Processor.h"
#include "storage/merge_tree/rules/FoldingRule.h"

namespace millrace {

/// Applies the layout's rule to a sorted stream, whose columns are the sort key's parts, then the rule's columns, and
/// then any others.
ProcessorPtr makeFoldingTransform(const Header& header, TableLayoutPtr layout, FoldingRule::Scope scope);

}  // namespace millrace
