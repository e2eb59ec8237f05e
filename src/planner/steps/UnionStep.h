#pragma once

#include "planner/PlanStep.h"

namespace millrace {

/// UNION ALL of its inputs.
class UnionStep final : public PlanStep {
public:
    std::string_view name() const override { return "Union"; }
    Header header() const override;
    ColumnSet keepOnly(const ColumnSet& wanted) override;
    QueryPipelineBuilder updatePipeline(std::vector<QueryPipelineBuilder> pipelines,
                                        const BuildContext& context) override;

    Header output;
    /// For each input, the columns that become `output`, with the same types.
    std::vector<Header> sources;
};

}  // namespace millrace
