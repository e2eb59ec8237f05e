#pragma once

#include "columns/SortDescription.h"
#include "expression/DynamicFilter.h"
#include "planner/PlanStep.h"

namespace millrace {

/// Orders rows, into one stream.
class SortingStep final : public PlanStep {
public:
    using PlanStep::PlanStep;

    std::string_view name() const override { return "Sorting"; }
    std::string details() const override;
    ColumnSet keepOnly(const ColumnSet& wanted) override;
    QueryPipelineBuilder updatePipeline(std::vector<QueryPipelineBuilder> pipelines,
                                        const BuildContext& context) override;

    SortDescription keys;
    /// When set, only this many first rows are needed.
    std::optional<size_t> limit;
    /// This many first rows will be skipped by an OFFSET, so any of the rows may stand in for them.
    size_t skipped = 0;
    /// When set, is told the worst first key that can still be among those rows.
    DynamicFilterPtr bound;
};

}  // namespace millrace
