#pragma once

#include "pipeline/QueryPipelineBuilder.h"
#include "processors/join/JoinDescription.h"

namespace millrace {

struct FunctionContext;

/// Reads `right` into memory, and then joins each stream of `left` with it. The left rows keep their order, and any
/// right rows that had no match follow on further streams. `output` has columns of either side, and any mark.
///
/// If `right` is too large for memory, both sides go to disk in hash partitions, so that rows come in no order.
/// One partition is joined as its left rows arrive, so that a LIMIT can end the join, and the others afterwards.
void addJoin(QueryPipelineBuilder& left, QueryPipelineBuilder right, const JoinDescription& description,
             const Header& output, const FunctionContext& context, size_t chunkRows);

}  // namespace millrace
