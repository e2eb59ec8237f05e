#pragma once

#include "planner/PlanStep.h"

namespace millrace {

/// Keeps the first row of each distinct key.
class DistinctStep final : public PlanStep {
public:
    using PlanStep::PlanStep;

    std::string_view name() const override { return "Distinct"; }
    std::string details() const override;
    ColumnSet keepOnly(const ColumnSet& wanted) override;
    QueryPipelineBuilder updatePipeline(std::vector<QueryPipelineBuilder> pipelines,
                                        const BuildContext& context) override;

    Header keys;
    /// The input is one stream in which equal keys are adjacent, so no earlier key need be remembered.
    bool inputIsSorted = false;
};

}  // namespace millrace
