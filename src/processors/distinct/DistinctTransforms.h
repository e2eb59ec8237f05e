#pragma once

#include "pipeline/QueryPipelineBuilder.h"

namespace millrace {

/// Lets each key through once, on whichever stream has it first. Rows flow on at once while the keys fit in memory.
/// Those of a single stream always keep their order.
void addDistinct(QueryPipelineBuilder& pipeline, const Header& keys);

/// The same for one stream in which equal keys are adjacent, in constant memory.
ProcessorPtr makeDistinctInOrder(const Header& input, const Header& keys);

}  // namespace millrace
