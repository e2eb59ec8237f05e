#pragma once

#include "columns/Header.h"

namespace millrace {

class QueryPipelineBuilder;
struct FunctionContext;

struct SetOperation {
    /// The columns that are compared, pairwise and of the same types. The output is `left`.
    Header left;
    Header right;
    /// Or else INTERSECT.
    bool except = false;
    bool distinct = false;
};

/// Groups the rows of both inputs together, counts each side's, and gives each row as often as the counts call for.
QueryPipelineBuilder addSetOperation(QueryPipelineBuilder left, QueryPipelineBuilder right,
                                     const SetOperation& operation, const FunctionContext& context, size_t chunkRows);

}  // namespace millrace
