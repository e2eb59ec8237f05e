#pragma once

#include <array>
#include <optional>

#include "columns/Accumulator.h"
#include "columns/hash/KeyIndex.h"
#include "columns/hash/KeyPacker.h"

namespace millrace {

using AggregateFunctions = std::vector<AggregateFunctionPtr>;
/// An accumulator for each function of an aggregation, or null for one that is fed elsewhere.
using States = std::vector<AccumulatorPtr>;

/// Which of a chunk's columns are the arguments of one function of an aggregation.
struct Feed {
    size_t function;
    std::vector<size_t> columns;
};

/// Null where the function is.
States makeStates(const AggregateFunctions& functions);
void resizeStates(const States& states, size_t groups);
void mergeStates(const States& states, const States& source, Rows from, Rows into);

/// Groups are split by their keys' hashes into this many partitions, each of which can be finished alone.
inline constexpr size_t kPartitions = 256;

/// Some input to an aggregation, sorted by partition, in which keys may repeat. Immutable once made.
struct PartitionedBatch {
    /// Sorts packed keys into the batch, and returns the position that each of its entries had.
    PodVector<UInt32> sortKeys(const KeyShape& shape, const UInt64* unsorted, size_t count);

    PodVector<UInt64> keys;
    /// The first entry of each partition, and the number of entries.
    std::array<UInt32, kPartitions + 1> starts{};

    /// If the entries are rows: the arguments of each function, or none for one that is fed elsewhere.
    std::vector<std::optional<Columns>> arguments;
    /// If they are groups: their states, and the group that each entry has in them if that is not its position.
    States states;
    PodVector<UInt32> groups;
};

/// Keys with their states. The strings of the keys belong to someone else, unless they are in `texts`.
struct GroupTable {
    GroupTable(const KeyShape& keyShape, const AggregateFunctions& functions)
        : shape(keyShape), index(keyShape), states(makeStates(functions)) {}

    size_t size() const { return index.size(); }
    void clear(size_t expectedGroups);
    /// Becomes the groups of one partition of the batches.
    void gather(std::span<const PartitionedBatch* const> batches, size_t partition);
    void merge(const GroupTable& other);

    KeyShape shape;
    KeyIndex index;
    TextStore texts;
    States states;
};

}  // namespace millrace
