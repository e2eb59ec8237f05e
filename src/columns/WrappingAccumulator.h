#pragma once

#include "columns/Accumulator.h"

namespace millrace {

/// Passes every call on to another function's accumulator. A combinator overrides the calls that it changes.
class WrappingAccumulator : public Accumulator {
public:
    explicit WrappingAccumulator(const AggregateFunction& inner) : inner_(inner.makeAccumulator()) {}

    void resize(size_t groups) override;
    void reset() override;
    void add(const Columns& arguments, size_t firstRow, Rows groups) override;
    /// One that changes add() must override this too, if only with Accumulator::addToGroup().
    void addToGroup(const Columns& arguments, size_t firstRow, size_t rows, UInt32 group) override;
    void merge(const Accumulator& source, Rows from, Rows into) override;
    ColumnPtr results(Rows groups) override;
    void serialize(UInt32 group, ByteWriter& out) const override;
    void mergeSerialized(UInt32 group, ByteReader& in) override;

protected:
    Accumulator& inner() const { return *inner_; }

private:
    AccumulatorPtr inner_;
};

/// `inner` over the rows that have no NULL, for arguments of these types.
AggregateFunctionPtr skippingNulls(const AggregateFunctionPtr& inner, const DataTypes& types);
/// `inner` over the rows for which one more argument, of this type, is true.
AggregateFunctionPtr onlyWhereTrue(const AggregateFunctionPtr& inner, const DataType& condition);
/// `inner`, except that a group with no rows gives the default of `resultType`: that of `inner`, or it made Nullable.
AggregateFunctionPtr defaultIfEmpty(const AggregateFunctionPtr& inner, const DataType& resultType);

}  // namespace millrace
