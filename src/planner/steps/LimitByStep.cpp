#include "planner/steps/LimitByStep.h"

#include "pipeline/QueryPipelineBuilder.h"
#include "processors/distinct/LimitByTransform.h"

namespace millrace {

std::string LimitByStep::details() const {
    return fmt::format("{}{} by {}", limit, offset == 0 ? "" : fmt::format(" after {}", offset), namesOf(keys));
}

ColumnSet LimitByStep::keepOnly(const ColumnSet& wanted) { return including(wanted, keys); }

QueryPipelineBuilder LimitByStep::updatePipeline(std::vector<QueryPipelineBuilder> pipelines,
                                                 const BuildContext& /*context*/) {
    QueryPipelineBuilder pipeline = std::move(pipelines.front());
    pipeline.resize(1);
    pipeline.addTransform(makeLimitByTransform(pipeline.header(), keys, limit, offset, pipeline.maxThreads()));
    return pipeline;
}

}  // namespace millrace
