#pragma once

#include "pipeline/Processor.h"
#include "processors/join/SharedJoin.h"

namespace millrace {

/// Joins one left stream with `build`. If the join has spilled, it writes the stream to the partitions and joins only
/// the resident one meanwhile. It then waits for the other streams, and gives what it makes of some partitions.
ProcessorPtr makeJoiningTransform(std::shared_ptr<SharedJoin> join, std::shared_ptr<BuildSide> build);

}  // namespace millrace
