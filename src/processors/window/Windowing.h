#pragma once

#include "processors/window/SortedPartitions.h"

namespace millrace {

class QueryPipelineBuilder;

/// Adds a column for each of the window's calls. Threads share the partitions out, and each sorts its own. A
/// partition that is too large for memory is computed a page at a time.
void addWindow(QueryPipelineBuilder& pipeline, const Window& window, size_t chunkRows);

}  // namespace millrace
