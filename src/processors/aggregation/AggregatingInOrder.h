#pragma once

#include "pipeline/Processor.h"
#include "processors/aggregation/GroupByDescription.h"

namespace millrace {

/// A GROUP BY with keys, and no grouping sets or totals, for one stream in which equal keys are adjacent.
ProcessorPtr makeAggregatingInOrder(const Header& input, const GroupByDescription& description);

}  // namespace millrace
