#pragma once

#include "planner/PlanStep.h"

namespace millrace {

/// LIMIT and OFFSET.
class LimitStep final : public PlanStep {
public:
    using PlanStep::PlanStep;

    std::string_view name() const override { return "Limit"; }
    std::string details() const override;
    ColumnSet keepOnly(const ColumnSet& wanted) override;
    QueryPipelineBuilder updatePipeline(std::vector<QueryPipelineBuilder> pipelines,
                                        const BuildContext& context) override;

    std::optional<size_t> limit;
    size_t offset = 0;
    /// For WITH TIES: further rows pass while they equal the last in these columns.
    Header ties;
};

}  // namespace millrace
