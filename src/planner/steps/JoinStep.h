#pragma once

#include "planner/PlanStep.h"
#include "processors/join/JoinDescription.h"

namespace millrace {

/// Joins two inputs. Its outputs are the left columns, then the right, then any mark; ids on the two sides differ.
///
/// Columns keep their types, and a side with no match takes its defaults. So for NULLs in their place, as
/// `join_use_nulls` asks, that side's columns are made Nullable beneath the join.
class JoinStep final : public PlanStep, public JoinDescription {
public:
    JoinStep(PlanPtr left, PlanPtr right);

    std::string_view name() const override { return "Join"; }
    std::string details() const override;
    Header header() const override;
    ColumnSet keepOnly(const ColumnSet& wanted) override;
    QueryPipelineBuilder updatePipeline(std::vector<QueryPipelineBuilder> pipelines,
                                        const BuildContext& context) override;

    /// When set, other columns are dropped.
    std::optional<ColumnSet> kept;
};

}  // namespace millrace
