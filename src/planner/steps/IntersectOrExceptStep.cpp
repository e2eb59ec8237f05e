#include "planner/steps/IntersectOrExceptStep.h"

#include "pipeline/QueryPipelineBuilder.h"

namespace millrace {

std::string IntersectOrExceptStep::details() const {
    return fmt::format("{} {}", except ? "EXCEPT" : "INTERSECT", distinct ? "DISTINCT" : "ALL");
}

Header IntersectOrExceptStep::header() const { return left; }

ColumnSet IntersectOrExceptStep::keepOnly(const ColumnSet& /*wanted*/) { return including(idsOf(left), right); }

QueryPipelineBuilder IntersectOrExceptStep::updatePipeline(std::vector<QueryPipelineBuilder> pipelines,
                                                           const BuildContext& context) {
    return addSetOperation(std::move(pipelines[0]), std::move(pipelines[1]), *this, context.functions,
                           context.chunkRows);
}

}  // namespace millrace
