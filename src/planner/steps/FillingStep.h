#pragma once

#include "columns/SortDescription.h"
#include "planner/PlanStep.h"

namespace millrace {

/// WITH FILL: adds the rows that an ordered stream lacks.
class FillingStep final : public PlanStep {
public:
    using PlanStep::PlanStep;

    std::string_view name() const override { return "Filling"; }
    QueryPipelineBuilder updatePipeline(std::vector<QueryPipelineBuilder> pipelines,
                                        const BuildContext& context) override;

    struct Fill {
        /// Position in `order`.
        size_t key;
        /// Constants, or null where the query gives none.
        ExprPtr from;
        ExprPtr to;
        ExprPtr step;
        ExprPtr staleness;
    };
    struct Interpolation {
        Field column;
        /// Of the column's type, over the previous row.
        ExprPtr expr;
    };

    SortDescription order;
    std::vector<Fill> fills;
    std::vector<Interpolation> interpolations;
};

}  // namespace millrace
