#pragma once

#include "planner/PlanStep.h"

namespace millrace {

/// LIMIT BY: a limit and an offset for each distinct key. Keeps the order of an ordered input.
class LimitByStep final : public PlanStep {
public:
    using PlanStep::PlanStep;

    std::string_view name() const override { return "LimitBy"; }
    std::string details() const override;
    ColumnSet keepOnly(const ColumnSet& wanted) override;
    QueryPipelineBuilder updatePipeline(std::vector<QueryPipelineBuilder> pipelines,
                                        const BuildContext& context) override;

    Header keys;
    size_t limit = 0;
    size_t offset = 0;
};

}  // namespace millrace
