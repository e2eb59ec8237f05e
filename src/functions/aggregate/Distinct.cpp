// uniqExact, and the combinator Distinct.

#include "columns/ColumnOperations.h"
#include "expression/AggregateRegistry.h"
#include "functions/aggregate/GroupedKeys.h"

namespace millrace {
namespace {

/// Keeps each group's distinct rows of arguments. A subclass gives the results.
class DistinctRowsAccumulator : public Accumulator {
public:
    explicit DistinctRowsAccumulator(DataTypes types) : rows_(std::move(types)) {}

    void resize(size_t groups) final { rows_.resize(groups); }
    void reset() final { rows_.reset(); }
    void add(const Columns& arguments, size_t firstRow, Rows groups) final {
        rows_.insert(slice(arguments, firstRow, groups.size()), groups);
    }
    void merge(const Accumulator& source, Rows from, Rows into) final {
        const GroupedKeys& others = static_cast<const DistinctRowsAccumulator&>(source).rows_;
        rows_.insert(others.keysOf(others.entriesOf(from)), others.labelEntries(from, into));
    }
    void serialize(UInt32 group, ByteWriter& out) const final { rows_.write(rows_.entriesOf({&group, 1}), out); }
    void mergeSerialized(UInt32 group, ByteReader& in) final { rows_.read(group, in); }

protected:
    const GroupedKeys& rows() const { return rows_; }

private:
    GroupedKeys rows_;
};

class DistinctCounter final : public DistinctRowsAccumulator {
public:
    using DistinctRowsAccumulator::DistinctRowsAccumulator;

    ColumnPtr results(Rows groups) override {
        PodVector<UInt64> counts(groups.size());
        std::ranges::transform(groups, counts.begin(), [this](UInt32 group) { return rows().entryCount(group); });
        return Column::fixed(std::move(counts));
    }
};

class OverDistinctRows final : public DistinctRowsAccumulator {
public:
    explicit OverDistinctRows(const AggregateFunction& inner)
        : DistinctRowsAccumulator(inner.argumentTypes), inner_(inner.makeAccumulator()) {}

    ColumnPtr results(Rows groups) override {
        const PodVector<UInt32> positions = consecutive(groups.size());
        inner_->reset();
        inner_->resize(groups.size());
        inner_->add(rows().keysOf(rows().entriesOf(groups)), 0, rows().labelEntries(groups, positions));
        return inner_->results(positions);
    }

private:
    AccumulatorPtr inner_;
};

BoundAggregate bindUniqExact(AggregateBinding& call) {
    return call.returns(
        {.resultType = TypeId::UInt64,
         .makeAccumulator = [types = call.types()] { return AccumulatorPtr(new DistinctCounter(types)); },
         .role = AggregateRole::CountDistinct,
         .dependsOnOrder = false,
         .overDistinctRows = bindAggregate("count", {}, {}, call.context()).function});
}

BoundAggregate bindDistinct(AggregateBinding& call, std::string_view inner) {
    if (call.size() == 0) {
        fail(ErrorCode::NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "Aggregate function {} needs an argument", call.name());
    }
    const AggregateRegistry& registry = AggregateRegistry::instance();
    if (registry.find(inner) == registry.find("count")) {
        return bindAggregate(call.settings().text("count_distinct_implementation"), call.parameters(), call.arguments(),
                             call.context());
    }
    // Rows are told apart as they are written, before any conversion.
    const AggregateFunctionPtr each = bindAggregateToTypes(inner, call.parameters(), call.types(), call.context());
    return call.returns({.resultType = each->resultType,
                         .makeAccumulator = [each] { return AccumulatorPtr(new OverDistinctRows(*each)); },
                         .dependsOnOrder = each->dependsOnOrder,
                         .overDistinctRows = each->dependsOnOrder ? nullptr : each});
}

void define(AggregateRegistry& registry) {
    registry.add({.names = "uniqExact",
                  .signature = "x, ...",
                  .summary = "The exact number of distinct values, or of distinct rows of values.",
                  .example = "uniqExact(number % 3) => 3",
                  .arity = {1, kAny},
                  .bind = bindUniqExact,
                  .nulls = AggregateNulls::SkipAndKeepType});
    registry.addCombinator({.suffix = "Distinct",
                            .summary = "Takes each distinct row of arguments once.",
                            .example = "sumDistinct(number % 3) => 3",
                            .bind = bindDistinct});
}

const AggregateFamily kFamily("Distinct values", define);

}  // namespace
}  // namespace millrace
