#include "planner/steps/ExtremesStep.h"

#include "pipeline/QueryPipelineBuilder.h"
#include "processors/ExtremesTransform.h"

namespace millrace {

QueryPipelineBuilder ExtremesStep::updatePipeline(std::vector<QueryPipelineBuilder> pipelines,
                                                  const BuildContext& /*context*/) {
    QueryPipelineBuilder pipeline = std::move(pipelines.front());
    pipeline.addExtremes(std::make_unique<ExtremesTransform>(pipeline.header()));
    return pipeline;
}

}  // namespace millrace
