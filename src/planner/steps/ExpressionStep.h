#pragma once

#include "planner/PlanStep.h"

namespace millrace {

/// An output column and how to compute it. It has an input's id only if it is just that column.
struct Projection {
    Field field;
    ExprPtr expr;
};

/// Each column of the header, unchanged.
std::vector<Projection> passThrough(const Header& header);

/// Computes its outputs, and passes on nothing else. Totals and extremes go through it too.
class ExpressionStep final : public PlanStep {
public:
    ExpressionStep(PlanPtr input, std::vector<Projection> projections);

    std::string_view name() const override { return "Expression"; }
    std::string details() const override;
    Header header() const override;
    ColumnSet keepOnly(const ColumnSet& wanted) override;
    QueryPipelineBuilder updatePipeline(std::vector<QueryPipelineBuilder> pipelines,
                                        const BuildContext& context) override;

    /// Each output's expression, by its id.
    Substitutions definitions() const;
    /// No output depends on which other rows there are, or on how often it is computed.
    bool isDeterministic() const;
    /// Its header is its input's, to the letter.
    bool changesNothing() const;

    std::vector<Projection> outputs;
};

}  // namespace millrace
