#include "columns/ColumnOperations.h"
#include "expression/AggregateRegistry.h"
#include "expression/Evaluator.h"
#include "sql/Parser.h"
#include "storage/merge_tree/rules/FoldingRule.h"

/// The rules that make one row of a group, with aggregates of some columns and the first row's values of the others.
namespace millrace {
namespace {

/// One aggregate, of one column or of the arrays of a nested map.
struct Combination {
    DataTypes types;
    AggregateFunctionPtr function;
    /// A plain number that is summed, rather than a map or a column whose type names its function.
    bool isSum = false;

    void apply(std::span<ColumnPtr> values, Rows groupOfRow, Rows groups) const {
        const AccumulatorPtr accumulator = function->makeAccumulator();
        accumulator->resize(groups.size());
        if (types.front().is(TypeId::AggregateFunction)) {
            accumulator->mergeStored(*values.front(), 0, groupOfRow);
            values.front() = serializeStates(*accumulator, groups);
            return;
        }
        accumulator->add(Columns(values.begin(), values.end()), 0, groupOfRow);
        // A sum is wider than its column, and wraps back into it.
        const Field result{.type = function->resultType};
        Evaluator narrow({result},
                         {castTo(makeColumn(result), types.size() == 1 ? types.front() : DataType::tuple(types), {})});
        const ColumnPtr combined = flatten(narrow.evaluate({accumulator->results(groups)}, groups.size()).front());
        std::ranges::copy(types.size() == 1 ? Columns{combined} : combined->children(), values.begin());
    }
};

class Combining final : public FoldingRule {
public:
    /// `positions` has the columns of each combination in turn.
    Combining(std::vector<size_t> positions, std::vector<Combination> combinations, bool hasKey)
        : FoldingRule(std::move(positions)), combinations_(std::move(combinations)), hasKey_(hasKey) {}

private:
    PodVector<UInt32> foldGroups(Rows starts, Columns& values, Scope /*scope*/) const override {
        // With no sort key, each row stands alone.
        const PodVector<UInt32> eachRow = consecutive(hasKey_ ? 0 : starts.back() + 1);
        if (!hasKey_) starts = eachRow;
        const PodVector<UInt32> groups = consecutive(starts.size() - 1);
        const PodVector<UInt32> groupOfRow = groupOfEachRow(starts);
        std::span<ColumnPtr> rest = values;
        for (const Combination& combination : combinations_) {
            const size_t count = combination.types.size();
            if (groups.size() != groupOfRow.size() || count > 1)
                combination.apply(rest.first(count), groupOfRow, groups);
            rest = rest.subspan(count);
        }
        if (combinations_.empty() || !std::ranges::all_of(combinations_, &Combination::isSum)) {
            return PodVector<UInt32>(starts.first(groups.size()));
        }

        PodVector<UInt8> stays(groups.size(), 0);
        for (size_t i = 0; i < values.size(); ++i) {
            const Buffer isNonZero = truthFlags(values[i], combinations_[i].types.front());
            std::ranges::transform(stays, isNonZero.as<UInt8>(), stays.begin(), std::bit_or<>());
        }
        PodVector<UInt32> kept = positionsOf(stays);
        values = take(std::move(values), kept);
        for (UInt32& group : kept) group = starts[group];
        return kept;
    }

    std::vector<Combination> combinations_;
    bool hasKey_;
};

/// The function that an AggregateFunction or SimpleAggregateFunction type names.
AggregateFunctionPtr functionOf(const DataType& type, const EngineArguments& arguments) {
    const ast::ExpressionPtr call = parseExpression(type.aggregateName());
    Exprs parameters;
    for (const ast::ExpressionPtr& parameter : call->arguments) parameters.push_back(arguments.bind(parameter, {}));
    return bindAggregateToTypes(call->isSimpleName() ? call->names.front() : call->text, std::move(parameters),
                                type.is(TypeId::AggregateFunction) ? type.children() : DataTypes{type.plain()}, {});
}

/// The columns of each Nested whose name ends in `Map`, and which has a key and then numbers.
std::vector<std::vector<size_t>> nestedMaps(const TableLayout& layout) {
    std::map<std::string, std::vector<size_t>> byName;
    for (size_t position = 0; position < layout.columns.size(); ++position) {
        const Field& column = layout.columns[position];
        const std::string nested = column.name.substr(0, column.name.find('.'));
        if (column.type.isArray() && nested != column.name && nested.ends_with("Map"))
            byName[nested].push_back(position);
    }
    const ColumnSet inKeys = layout.keyColumns();
    std::vector<std::vector<size_t>> maps;
    for (const auto& [name, positions] : byName) {
        bool isMap = positions.size() > 1;
        for (const size_t position : positions) {
            const Field& column = layout.columns[position];
            const bool isKey = position == positions.front();
            if (!isKey &&
                (column.name.ends_with("ID") || column.name.ends_with("Key") || column.name.ends_with("Type"))) {
                fail(ErrorCode::NOT_IMPLEMENTED, "SummingMergeTree cannot sum {}, whose key has several columns", name);
            }
            const DataType& element = column.type.element();
            isMap &= !inKeys.contains(column.id) &&
                     (isKey ? element.physical() < Physical::Array && !element.isFloat() : element.isNumber());
        }
        if (isMap) maps.push_back(positions);
    }
    return maps;
}

std::unique_ptr<FoldingRule> makeCombining(const EngineArguments& arguments, const TableLayout& layout,
                                           const std::function<bool(size_t position)>& isSummed,
                                           const std::vector<std::vector<size_t>>& maps) {
    const ColumnSet inKeys = layout.keyColumns();
    std::vector<size_t> positions;
    std::vector<Combination> combinations;
    for (size_t position = 0; position < layout.columns.size(); ++position) {
        const DataType& type = layout.columns[position].type;
        const bool isSum = type.aggregateName().empty();
        if (inKeys.contains(layout.columns[position].id) || (isSum && !isSummed(position))) continue;
        positions.push_back(position);
        combinations.push_back(
            {.types = {type},
             .function = isSum ? bindAggregateToTypes("sum", {}, {type.plain()}, {}) : functionOf(type, arguments),
             .isSum = isSum});
    }
    for (const std::vector<size_t>& map : maps) {
        DataTypes types;
        for (const size_t position : map) types.push_back(layout.columns[position].type.plain());
        positions.insert(positions.end(), map.begin(), map.end());
        combinations.push_back({.types = types, .function = bindAggregateToTypes("sumMapWithOverflow", {}, types, {})});
    }
    return std::make_unique<Combining>(std::move(positions), std::move(combinations), !layout.sortKey.parts.empty());
}

}  // namespace

std::unique_ptr<FoldingRule> makeAggregatingRule(const EngineArguments& arguments, TableLayout& layout) {
    engineArguments(arguments, 0, 0);
    return makeCombining(arguments, layout, [](size_t /*position*/) { return false; }, {});
}

std::unique_ptr<FoldingRule> makeSummingRule(const EngineArguments& arguments, TableLayout& layout) {
    std::set<size_t> listed;
    for (const ast::ExpressionPtr& list : engineArguments(arguments, 0, 1)) {
        for (const ast::ExpressionPtr& name : tupleParts(list)) listed.insert(columnArgument(*name, layout));
    }
    const auto isSummed = [&](size_t position) {
        return layout.columns[position].type.isNumber() && (listed.empty() || listed.contains(position));
    };
    return makeCombining(arguments, layout, isSummed, nestedMaps(layout));
}

}  // namespace millrace
