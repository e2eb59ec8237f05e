#pragma once

#include "columns/ColumnBuilder.h"
#include "expression/AggregateRegistry.h"

namespace millrace {

/// The levels that a call of a quantile function asks for.
struct QuantileLevels {
    std::vector<Float64> levels;
    /// The result is an array, as for `quantiles`.
    bool many = false;

    DataType resultType(const DataType& each) const { return many ? DataType::array(each) : each; }

    /// Appends a group's result, given the quantile at each level as the number that stores it.
    void append(ColumnBuilder& out, const std::function<Value(Float64 level)>& quantileAt) const;
    /// For a group with no values: NaN where the type has one, and otherwise zero.
    void appendNone(ColumnBuilder& out) const;
};

/// One way to compute quantiles, which is registered as `quantileX`, `medianX` and `quantilesX`.
struct QuantileMethod {
    /// The X.
    std::string_view suffix;
    /// "x" or "x, weight". An argument after the first must be an integer.
    std::string_view arguments;
    std::string_view summary;
    /// The quantile at 0.3 of `numbers(5)`, with any weight being 1.
    std::string_view example;
    std::function<BoundAggregate(AggregateBinding& call, const QuantileLevels& levels)> bind;
    /// If it is set, the levels come after an accuracy, of which this is an example.
    std::string_view accuracy;
};

void defineQuantiles(AggregateRegistry& registry, const QuantileMethod& method);

/// The type of a quantile that lies between values: `forNumbers` for integers and floats, and otherwise the values'
/// own.
DataType interpolatedType(const DataType& values, TypeId forNumbers = TypeId::Float64);

}  // namespace millrace
