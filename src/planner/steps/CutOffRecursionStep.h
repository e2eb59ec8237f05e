#pragma once

#include "columns/Column.h"
#include "planner/PlanStep.h"

namespace millrace {

/// Gives the rows of a recursion that was cut off at its depth limit, and fails if more are wanted. So an endless
/// recursion under a LIMIT has an answer.
class CutOffRecursionStep final : public PlanStep {
public:
    CutOffRecursionStep(Header outputFields, Columns values);

    std::string_view name() const override { return "ReadFromRecursion"; }
    Header header() const override { return fields; }
    QueryPipelineBuilder updatePipeline(std::vector<QueryPipelineBuilder> pipelines,
                                        const BuildContext& context) override;

    Header fields;
    Columns columns;
};

}  // namespace millrace
