#pragma once

#include "planner/PlanStep.h"

namespace millrace {

/// The rows of the first input that are, or are not, in the second.
class IntersectOrExceptStep final : public PlanStep {
public:
    std::string_view name() const override { return "IntersectOrExcept"; }
    std::string details() const override;
    Header header() const override;
    ColumnSet keepOnly(const ColumnSet& wanted) override;
    QueryPipelineBuilder updatePipeline(std::vector<QueryPipelineBuilder> pipelines,
                                        const BuildContext& context) override;

    bool except = false;
    bool distinct = false;
    /// The columns that are compared, pairwise and of the same types. The output is `left`.
    Header left;
    Header right;
};

}  // namespace millrace
