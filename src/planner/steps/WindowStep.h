#pragma once

#include "columns/SortDescription.h"
#include "expression/WindowFunction.h"
#include "planner/PlanStep.h"

namespace millrace {

/// Adds a column for each function, over one partitioning and order. It does its own sorting.
class WindowStep final : public PlanStep {
public:
    using PlanStep::PlanStep;

    std::string_view name() const override { return "Window"; }
    std::string details() const override;
    Header header() const override;
    ColumnSet keepOnly(const ColumnSet& wanted) override;
    QueryPipelineBuilder updatePipeline(std::vector<QueryPipelineBuilder> pipelines,
                                        const BuildContext& context) override;

    Header partitionBy;
    SortDescription orderBy;
    std::vector<WindowCall> calls;
};

}  // namespace millrace
