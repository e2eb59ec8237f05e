#pragma once

#include "planner/PlanStep.h"

namespace millrace {

/// Gives rows that are already known: the one row of a SELECT with no FROM, or none at all.
class ConstantStep final : public PlanStep {
public:
    ConstantStep(Header outputFields, Columns values, size_t rowCount);

    std::string_view name() const override { return "ReadFromConstant"; }
    Header header() const override;
    ColumnSet keepOnly(const ColumnSet& wanted) override;
    QueryPipelineBuilder updatePipeline(std::vector<QueryPipelineBuilder> pipelines,
                                        const BuildContext& context) override;

    Header fields;
    Columns columns;
    size_t rows;
};

}  // namespace millrace
