#pragma once

#include "expression/DynamicFilter.h"
#include "planner/PlanStep.h"

namespace millrace {

class AggregateFunction;

struct AggregateCall {
    std::shared_ptr<const AggregateFunction> function;
    /// Input columns.
    Header arguments;
    Field result;
};

/// Groups rows. Its outputs are the keys, then any grouping set's index, then the aggregates.
class AggregatingStep final : public PlanStep {
public:
    using PlanStep::PlanStep;

    std::string_view name() const override { return "Aggregating"; }
    std::string details() const override;
    Header header() const override;
    ColumnSet keepOnly(const ColumnSet& wanted) override;
    QueryPipelineBuilder updatePipeline(std::vector<QueryPipelineBuilder> pipelines,
                                        const BuildContext& context) override;

    /// Input columns, which keep their ids.
    Header keys;
    std::vector<AggregateCall> aggregates;

    /// For ROLLUP, CUBE and GROUPING SETS: each set as positions in `keys`. A key outside the set takes its default.
    std::vector<std::vector<size_t>> groupingSets;
    /// With grouping sets, a UInt64 output: the position of the row's set.
    std::optional<Field> groupingSetIndex;

    bool withTotals = false;
    /// When set, only the groups that satisfy it count towards the totals. It reads this step's outputs.
    ExprPtr totalsFilter;

    /// When set, any this many groups will do.
    std::optional<size_t> anyGroups;
    /// Each reads one aggregate's result: a top-N bound, or a part of HAVING. A group that fails one may be dropped
    /// before its keys and other results are written out.
    std::vector<DynamicFilterPtr> resultFilters;
    /// The input is one stream in which equal keys are adjacent, so each group can leave as soon as it ends.
    bool inputIsSorted = false;
};

}  // namespace millrace
