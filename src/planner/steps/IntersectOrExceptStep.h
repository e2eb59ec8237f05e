#pragma once

#include "planner/PlanStep.h"
#include "processors/aggregation/SetOperation.h"

namespace millrace {

/// The rows of the first input that are, or are not, in the second.
class IntersectOrExceptStep final : public PlanStep, public SetOperation {
public:
    std::string_view name() const override { return "IntersectOrExcept"; }
    std::string details() const override;
    Header header() const override;
    ColumnSet keepOnly(const ColumnSet& wanted) override;
    QueryPipelineBuilder updatePipeline(std::vector<QueryPipelineBuilder> pipelines,
                                        const BuildContext& context) override;
};

}  // namespace millrace
