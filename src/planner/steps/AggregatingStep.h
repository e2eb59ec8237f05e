#pragma once

#include "planner/PlanStep.h"
#include "processors/aggregation/GroupByDescription.h"

namespace millrace {

/// Groups rows.
class AggregatingStep final : public PlanStep, public GroupByDescription {
public:
    using PlanStep::PlanStep;

    std::string_view name() const override { return "Aggregating"; }
    std::string details() const override;
    Header header() const override;
    ColumnSet keepOnly(const ColumnSet& wanted) override;
    QueryPipelineBuilder updatePipeline(std::vector<QueryPipelineBuilder> pipelines,
                                        const BuildContext& context) override;

    /// When set, any this many groups will do.
    std::optional<size_t> anyGroups;
    /// The input is one stream in which equal keys are adjacent, so each group can leave as soon as it ends.
    bool inputIsSorted = false;
};

}  // namespace millrace
