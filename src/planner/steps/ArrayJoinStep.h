#pragma once

#include "planner/PlanStep.h"

namespace millrace {

/// Gives a row for each element of some arrays or maps of equal length: the input's columns, then the elements.
class ArrayJoinStep final : public PlanStep {
public:
    using PlanStep::PlanStep;

    std::string_view name() const override { return "ArrayJoin"; }
    std::string details() const override;
    Header header() const override;
    ColumnSet keepOnly(const ColumnSet& wanted) override;
    QueryPipelineBuilder updatePipeline(std::vector<QueryPipelineBuilder> pipelines,
                                        const BuildContext& context) override;

    struct Unnested {
        Field array;
        Field element;
    };
    std::vector<Unnested> arrays;
    /// An empty array gives one row of defaults instead of none.
    bool left = false;
    /// When set, other input columns are dropped.
    std::optional<ColumnSet> kept;
};

}  // namespace millrace
