#include "columns/ColumnOperations.h"
#include "expression/AggregateRegistry.h"
#include "expression/Evaluator.h"
#include "sql/Parser.h"
#include "storage/merge_tree/FoldingRule.h"

/// The rules that make one row of a group, with aggregates of some columns and the first row's values of the others.
namespace millrace {
namespace {

struct CombinedColumn {
    DataType type;
    AggregateFunctionPtr function;
    /// A plain number that is summed, rather than a column whose type names its function.
    bool isSum = false;
};

class Combining final : public FoldingRule {
public:
    Combining(std::vector<size_t> positions, std::vector<CombinedColumn> combined, bool dropsZeros)
        : FoldingRule(std::move(positions)), combined_(std::move(combined)), dropsZeros_(dropsZeros) {}

private:
    PodVector<UInt32> foldGroups(Rows starts, Columns& values, Scope /*scope*/) const override {
        const PodVector<UInt32> groups = consecutive(starts.size() - 1);
        if (groups.size() != starts.back()) {
            const PodVector<UInt32> groupOfRow = groupOfEachRow(starts);
            for (size_t i = 0; i < values.size(); ++i) values[i] = combine(combined_[i], values[i], groupOfRow, groups);
        }
        if (!dropsZeros_) return PodVector<UInt32>(starts.first(groups.size()));

        PodVector<UInt8> stays(groups.size(), 0);
        for (size_t i = 0; i < values.size(); ++i) {
            const Buffer isNonZero = truthFlags(values[i], combined_[i].type);
            std::ranges::transform(stays, isNonZero.as<UInt8>(), stays.begin(), std::bit_or<>());
        }
        PodVector<UInt32> kept = positionsOf(stays);
        values = take(std::move(values), kept);
        for (UInt32& group : kept) group = starts[group];
        return kept;
    }

    static ColumnPtr combine(const CombinedColumn& column, const ColumnPtr& values, Rows groupOfRow, Rows groups) {
        const AccumulatorPtr accumulator = column.function->makeAccumulator();
        accumulator->resize(groups.size());
        if (column.type.is(TypeId::AggregateFunction)) {
            mergeSerializedStates(*accumulator, *values, 0, groupOfRow);
            return serializeStates(*accumulator, groups);
        }
        accumulator->add({values}, 0, groupOfRow);
        // A sum is wider than its column, and wraps back into it.
        const Field result{.type = column.function->resultType};
        Evaluator narrow({result}, {castTo(makeColumn(result), column.type, {})});
        return flatten(narrow.evaluate({accumulator->results(groups)}, groups.size()).front());
    }

    std::vector<CombinedColumn> combined_;
    bool dropsZeros_;
};

/// The function that an AggregateFunction or SimpleAggregateFunction type names.
AggregateFunctionPtr functionOf(const DataType& type, const EngineArguments& arguments) {
    const ast::ExpressionPtr call = parseExpression(type.aggregateName());
    Exprs parameters;
    for (const ast::ExpressionPtr& parameter : call->arguments) parameters.push_back(arguments.bind(parameter, {}));
    return bindAggregateToTypes(call->isSimpleName() ? call->names.front() : call->text, std::move(parameters),
                                type.is(TypeId::AggregateFunction) ? type.children() : DataTypes{type.plain()}, {});
}

std::unique_ptr<FoldingRule> makeCombining(const EngineArguments& arguments, const TableLayout& layout,
                                           const std::function<bool(size_t position)>& isSummed) {
    const ColumnSet inKeys = layout.keyColumns();
    std::vector<size_t> positions;
    std::vector<CombinedColumn> combined;
    for (size_t position = 0; position < layout.columns.size(); ++position) {
        const DataType& type = layout.columns[position].type;
        const bool isSum = type.aggregateName().empty();
        if (inKeys.contains(layout.columns[position].id) || (isSum && !isSummed(position))) continue;
        positions.push_back(position);
        combined.push_back(
            {.type = type,
             .function = isSum ? bindAggregateToTypes("sum", {}, {type.plain()}, {}) : functionOf(type, arguments),
             .isSum = isSum});
    }
    const bool dropsZeros = !combined.empty() && std::ranges::all_of(combined, &CombinedColumn::isSum);
    return std::make_unique<Combining>(std::move(positions), std::move(combined), dropsZeros);
}

}  // namespace

std::unique_ptr<FoldingRule> makeAggregatingRule(const EngineArguments& arguments, TableLayout& layout) {
    engineArguments(arguments, 0, 0);
    return makeCombining(arguments, layout, [](size_t /*position*/) { return false; });
}

std::unique_ptr<FoldingRule> makeSummingRule(const EngineArguments& arguments, TableLayout& layout) {
    std::set<size_t> listed;
    for (const ast::ExpressionPtr& list : engineArguments(arguments, 0, 1)) {
        for (const ast::ExpressionPtr& name : tupleParts(list)) listed.insert(columnArgument(*name, layout));
    }
    return makeCombining(arguments, layout, [&](size_t position) {
        const Field& column = layout.columns[position];
        if (column.type.isArray() && column.name.contains("Map.")) {
            fail(ErrorCode::NOT_IMPLEMENTED, "SummingMergeTree cannot sum the nested map that {} belongs to",
                 column.name);
        }
        return column.type.isNumber() && (listed.empty() || listed.contains(position));
    });
}

}  // namespace millrace
