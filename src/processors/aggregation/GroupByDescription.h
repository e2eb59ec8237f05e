#pragma once

#include "expression/DynamicFilter.h"

namespace millrace {

class AggregateFunction;

struct AggregateCall {
    std::shared_ptr<const AggregateFunction> function;
    /// Input columns.
    Header arguments;
    Field result;
};

/// What a GROUP BY computes.
struct GroupByDescription {
    /// The keys, then any grouping set's index, then the aggregates.
    Header outputHeader() const;
    /// Whether each input row counts towards one output row and no other: there are no grouping sets or totals.
    bool groupsOneWay() const { return groupingSets.empty() && !withTotals; }

    /// Input columns, which keep their ids.
    Header keys;
    std::vector<AggregateCall> aggregates;

    /// For ROLLUP, CUBE and GROUPING SETS: each set as positions in `keys`. A key outside the set takes its default.
    std::vector<std::vector<size_t>> groupingSets;
    /// With grouping sets, a UInt64 output: the position of the row's set.
    std::optional<Field> groupingSetIndex;
    /// Whether no keys, or a grouping set of none, make a group even of no rows. Not so for ROLLUP and CUBE.
    bool emptyInputGivesRow = true;

    bool withTotals = false;
    /// When set, only the groups that satisfy it count towards the totals. It reads the outputs.
    ExprPtr totalsFilter;

    /// Each reads one aggregate's result: a top-N bound, or a part of HAVING. A group that fails one may be dropped
    /// before its keys and other results are written out.
    std::vector<DynamicFilterPtr> resultFilters;
};

}  // namespace millrace
