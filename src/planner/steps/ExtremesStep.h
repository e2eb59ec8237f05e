#pragma once

#include "planner/PlanStep.h"

namespace millrace {

/// Passes rows on, and gives each column's least and greatest value as the pipeline's extremes.
class ExtremesStep final : public PlanStep {
public:
    using PlanStep::PlanStep;

    std::string_view name() const override { return "Extremes"; }
    QueryPipelineBuilder updatePipeline(std::vector<QueryPipelineBuilder> pipelines,
                                        const BuildContext& context) override;
};

}  // namespace millrace
