#pragma once

#include "pipeline/QueryPipelineBuilder.h"
#include "processors/aggregation/GroupByDescription.h"

namespace millrace {

/// Ends each stream in an AggregatingTransform, and continues with streams of groups, and any totals.
void addGroupBy(QueryPipelineBuilder& pipeline, GroupByDescription description, size_t chunkRows);

/// A GROUP BY with keys, and no grouping sets or totals, for one stream in which equal keys are adjacent.
ProcessorPtr makeAggregatingInOrder(const Header& input, const GroupByDescription& description);

/// Keeps only the rows of the first `count` keys that any stream meets.
void keepFirstGroups(QueryPipelineBuilder& pipeline, const Header& keys, size_t count);

}  // namespace millrace
