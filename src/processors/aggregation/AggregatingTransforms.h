#pragma once

#include "pipeline/QueryPipelineBuilder.h"
#include "processors/aggregation/GroupByDescription.h"

namespace millrace {

/// Ends each stream in an AggregatingTransform, and continues with streams of groups, and any totals.
void addGroupBy(QueryPipelineBuilder& pipeline, GroupByDescription description, size_t chunkRows);

/// addGroupBy() where any `count` groups will do, so the rows of all others are dropped. It has keys, and no grouping
/// sets or totals.
void addGroupByOfAnyGroups(QueryPipelineBuilder& pipeline, GroupByDescription description, size_t chunkRows,
                           size_t count);

}  // namespace millrace
