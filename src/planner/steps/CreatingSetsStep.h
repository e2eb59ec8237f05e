#pragma once

#include "planner/PlanStep.h"

namespace millrace {

class ValueSet;

/// Fills the sets of `IN (subquery)`, and only then reads its first input. Input i + 1 fills `sets[i]`.
class CreatingSetsStep final : public PlanStep {
public:
    using PlanStep::PlanStep;

    std::string_view name() const override { return "CreatingSets"; }
    ColumnSet keepOnly(const ColumnSet& wanted) override;
    QueryPipelineBuilder updatePipeline(std::vector<QueryPipelineBuilder> pipelines,
                                        const BuildContext& context) override;

    struct Target {
        std::shared_ptr<ValueSet> set;
        /// The subquery's columns, already of the set's types.
        Header columns;
    };
    std::vector<Target> sets;
};

}  // namespace millrace
