#include "planner/steps/DistinctStep.h"

#include "pipeline/QueryPipelineBuilder.h"
#include "processors/distinct/DistinctTransforms.h"

namespace millrace {

std::string DistinctStep::details() const { return namesOf(keys) + (inputIsSorted ? "; in order" : ""); }

ColumnSet DistinctStep::keepOnly(const ColumnSet& wanted) { return including(wanted, keys); }

QueryPipelineBuilder DistinctStep::updatePipeline(std::vector<QueryPipelineBuilder> pipelines,
                                                  const BuildContext& /*context*/) {
    QueryPipelineBuilder pipeline = std::move(pipelines.front());
    if (inputIsSorted && pipeline.streamCount() == 1) {
        pipeline.addSimpleTransform([&](const Header& input) { return makeDistinctInOrder(input, keys); });
    } else {
        addDistinct(pipeline, keys);
    }
    return pipeline;
}

}  // namespace millrace
