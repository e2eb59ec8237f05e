#pragma once

#include "columns/Accumulator.h"

namespace millrace {

/// The distinct keys of some groups, group after group, with the results of other aggregates for each.
struct KeyedEntries {
    /// As an Array's: where each group's entries begin.
    Buffer offsets;
    ColumnPtr keys;
    Columns values;

    size_t groups() const { return offsets.as<UInt64>().size() - 1; }
    /// Those entries for which `keep(group's first entry, entry)` holds.
    KeyedEntries filtered(const std::function<bool(size_t first, size_t entry)>& keep) const;
};

/// A GROUP BY within each group. The first argument is the key. A row whose key is NULL is skipped, unless `keyType`
/// is Nullable. The arguments of each of `values` follow in turn.
struct KeyedLogic {
    DataType keyType;
    std::vector<AggregateFunctionPtr> values;
    /// Entries ascend by key, from NULL on, instead of coming in the order first seen.
    bool sorted = false;
    /// The flat column of the groups' results.
    std::function<ColumnPtr(const KeyedEntries&)> finish;
};

AggregateFunction keyedAggregate(const DataType& resultType, KeyedLogic logic);

}  // namespace millrace
