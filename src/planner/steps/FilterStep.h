#pragma once

#include "planner/PlanStep.h"

namespace millrace {

/// Keeps the rows for which the predicate is neither zero nor NULL. Totals pass unfiltered.
class FilterStep final : public PlanStep {
public:
    FilterStep(PlanPtr input, ExprPtr condition);

    std::string_view name() const override { return "Filter"; }
    std::string details() const override;
    Header header() const override;
    ColumnSet keepOnly(const ColumnSet& wanted) override;
    QueryPipelineBuilder updatePipeline(std::vector<QueryPipelineBuilder> pipelines,
                                        const BuildContext& context) override;

    ExprPtr predicate;
    /// When set, other input columns are dropped.
    std::optional<ColumnSet> kept;
};

}  // namespace millrace
