#pragma once

#include <functional>
#include <string>

#include "columns/Column.h"
#include "types/DataType.h"

namespace millrace {

class ByteReader;
class ByteWriter;

/// The states of one aggregate function, for groups that are numbered from 0. Many threads may use its const methods
/// at once. StateAccumulator.h makes one from code that handles a single row.
///
/// Arguments have been through aggregateArguments(): they are flat, except that a String that is not Nullable may be
/// in any encoding, and is read with Column::cell(). A call may cover a small part of them, and costs only that part.
class Accumulator {
public:
    virtual ~Accumulator() = default;

    /// Adds empty groups until there are `groups`, in amortised constant time for each. It never shrinks.
    virtual void resize(size_t groups) = 0;
    /// Drops all groups, and may keep their memory.
    virtual void reset() = 0;

    /// Adds row `firstRow + i` to `groups[i]`, in order.
    virtual void add(const Columns& arguments, size_t firstRow, Rows groups) = 0;
    /// Adds consecutive rows to one group. By default through add().
    virtual void addToGroup(const Columns& arguments, size_t firstRow, size_t rows, UInt32 group);
    /// Merges the source's group `from[i]` into `into[i]`, as if its rows came next. The source is another accumulator
    /// of the same function.
    virtual void merge(const Accumulator& source, Rows from, Rows into) = 0;

    /// A flat column with the result of each of these groups. Their states stay valid, and may take more rows.
    virtual ColumnPtr results(Rows groups) = 0;

    /// These two are a storage format: see kStateVersion. A state may come from a user, so reading checks it.
    virtual void serialize(UInt32 group, ByteWriter& out) const = 0;
    virtual void mergeSerialized(UInt32 group, ByteReader& in) = 0;
    /// Merges row `firstRow + i` of an AggregateFunction column, in any encoding, into `groups[i]`. By default through
    /// mergeSerialized().
    virtual void mergeStored(const Column& states, size_t firstRow, Rows groups);
};

using AccumulatorPtr = std::unique_ptr<Accumulator>;

/// What the optimizer may assume about an aggregate, so that no pass knows a name. It allows for Nullable arguments.
enum class AggregateRole : UInt8 {
    Other,
    /// Of the rows in which no argument is NULL.
    Count,
    CountDistinct,
    Sum,
    Average,
    Min,
    Max,
    /// The value of some row.
    Any,
};

/// An aggregate function, bound to its parameters and to the types of its arguments.
class AggregateFunction {
public:
    std::string name;
    DataTypes argumentTypes;
    DataType resultType;
    /// Makes an accumulator with no groups, which does not refer to this object. Thread-safe.
    std::function<AccumulatorPtr()> makeAccumulator;

    AggregateRole role = AggregateRole::Other;
    /// A state is a few bytes and owns no memory, so a merge costs about as much as adding a row.
    bool smallStates = false;
    /// The result may depend on the order of the rows, beyond the rounding of floats.
    bool dependsOnOrder = true;
    /// Set if repeated rows make no difference: a cheaper function that gives the same result when it is shown each
    /// distinct row of arguments once.
    std::shared_ptr<const AggregateFunction> overDistinctRows;
};

using AggregateFunctionPtr = std::shared_ptr<const AggregateFunction>;

/// Columns in any encoding, as an Accumulator takes them.
Columns aggregateArguments(Columns columns);
/// Rows `firstRow + rows[i]` of such columns, in the same form.
Columns takeArguments(const Columns& arguments, size_t firstRow, Rows rows);

/// The numbers from `first` up, as groups or as rows.
PodVector<UInt32> consecutive(size_t count, size_t first = 0);

/// The first byte of each value of an AggregateFunction column. Tables store these values, so a change to what any
/// function serializes needs a new version. The empty string, the type's default, is the state of no rows.
inline constexpr UInt8 kStateVersion = 1;

/// The groups' states, as a column of an AggregateFunction type.
ColumnPtr serializeStates(const Accumulator& accumulator, Rows groups);

}  // namespace millrace
