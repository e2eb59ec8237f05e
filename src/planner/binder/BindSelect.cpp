#include <charconv>
#include <cmath>

#include "planner/binder/BoundSelect.h"
#include "planner/binder/Expressions.h"
#include "sql/Inspecting.h"

namespace millrace::binder {
namespace {

using ast::Select;
using Kind = ast::Expression::Kind;

bool holdsGrouping(const ast::Expression& node) {
    return ast::hasCall(node, [](const std::string& function) { return absl::EqualsIgnoreCase(function, "grouping"); });
}

/// ALL is parsed as a name, since a column may have it.
bool isAll(const ast::Expression& node) { return node.isSimpleName() && absl::EqualsIgnoreCase(node.names[0], "ALL"); }

/// Binds the clauses of one SELECT, in the order in which they apply.
class SelectBinder {
public:
    SelectBinder(const Select& select, Block& block) : select_(select), block_(block), scope_(block.scope) {}

    BoundSelect bind() {
        bound_.from = bindFrom(select_, block_);
        // In the rows that these add, a key takes its default whatever its value was.
        if (select_.withTotals || select_.grouping != Select::Grouping::Plain) block_.constants.clear();
        showReplacements(true);
        if (!filtersBeforeJoins(select_)) bindCondition(select_.prewhere, bound_.where);
        bindCondition(select_.where, bound_.where);
        showReplacements(false);
        {
            const PhaseChange afterGrouping(block_, true);
            columns_ = expandMatchers(select_.columns, scope_);
        }
        if (columns_.empty()) fail(ErrorCode::EMPTY_LIST_OF_COLUMNS_QUERIED, "The query selects no columns");
        bindGroupBy();

        const PhaseChange afterGrouping(block_, true);
        bindResults();
        bindCondition(select_.having, bound_.having);
        bindCondition(select_.qualify, bound_.qualify);
        bindOrderBy();
        bindLimits();

        bound_.distinct = select_.distinct;
        bound_.withTotals = select_.withTotals;
        bound_.isAggregation = bound_.isAggregation || !block_.postponed.aggregates.empty();
        if (!bound_.isAggregation && (select_.withTotals || select_.grouping != Select::Grouping::Plain)) {
            fail(ErrorCode::NOT_IMPLEMENTED, "TOTALS, ROLLUP and CUBE need GROUP BY or an aggregate");
        }
        return std::move(bound_);
    }

private:
    /// To the rest of the query, what `* REPLACE (expression AS name)` gives is an alias.
    void showReplacements(bool show) {
        for (const ast::ExpressionPtr& column : select_.columns) {
            if (!column->matcher) continue;
            for (const ast::ColumnTransformer& transformer : column->matcher->transformers) {
                if (transformer.kind != ast::ColumnTransformer::Kind::Replace) continue;
                for (const ast::ExpressionPtr& operand : transformer.operands) {
                    const auto entry = scope_.aliases.try_emplace(operand->alias, operand).first;
                    if (!show && entry->second == operand) scope_.aliases.erase(entry);
                }
                scope_.boundAliases = {};
            }
        }
    }

    void bindCondition(const ast::ExpressionPtr& node, Exprs& conjuncts) {
        if (node) conjuncts.append_range(conjunctsOf(bindNode(node, scope_).expr));
    }

    /// An integer in GROUP BY, ORDER BY or LIMIT BY is a position in the SELECT list. Below zero, it is from the end.
    ast::ExpressionPtr resolvePosition(const ast::ExpressionPtr& node) const {
        Int64 position = 0;
        const std::string_view text = node->text;
        if (!node->is(Kind::Number) || !node->alias.empty() || text.find_first_not_of("-0123456789") != text.npos ||
            !block_.settings().flag("enable_positional_arguments")) {
            return node;
        }
        std::from_chars(text.begin(), text.end(), position);
        const auto count = static_cast<Int64>(columns_.size());
        if (position == 0 || position > count || position < -count) {
            fail(ErrorCode::BAD_ARGUMENTS, "Position {} is outside the SELECT list, which has {} columns", text, count);
        }
        return columns_[static_cast<size_t>(position > 0 ? position - 1 : count + position)];
    }

    Bounds bindKeys(const ast::Expressions& nodes) {
        ast::Expressions resolved;
        for (const ast::ExpressionPtr& node : nodes) resolved.push_back(resolvePosition(node));
        return bindAll(resolved, scope_);
    }

    /// Or a window function.
    bool readsAggregate(const ExprPtr& expr) const {
        return std::ranges::any_of(columnsOf(expr), [&](ColumnId column) {
            return block_.postponed.aggregateResults.contains(column) ||
                   block_.postponed.windowResults.contains(column);
        });
    }

    /// For GROUP BY ALL: the largest parts of an expression that hold no aggregate.
    void collectKeys(const ast::ExpressionPtr& node, Bounds& keys) {
        if (node->is(Kind::Lambda) || holdsGrouping(*node)) return;
        const Bound bound = bindNode(node, scope_);
        if (!readsAggregate(bound.expr)) {
            if (!bound.expr->isConstant()) keys.push_back(bound);
        } else if (!bound.expr->isColumn()) {
            for (const ast::ExpressionPtr& argument : expandMatchers(node->arguments, scope_)) {
                collectKeys(argument, keys);
            }
        }
    }

    /// The key's position among the keys.
    size_t addKey(const Bound& key, bool nullable) {
        ExprPtr expr = key.expr;
        if (nullable) expr = block_.cast(expr, expr->type.nullable());
        const auto [entry, isNew] = keyPositions_.try_emplace(expr, bound_.keys.size());
        if (isNew) {
            Field field{.name = describe(*key.expr), .type = expr->type};
            if (expr->isColumn() && !block_.isOuterColumn(expr->column)) field.id = expr->column;
            bound_.keys.push_back({.field = field, .expr = expr});
        }
        // A constant stays one after the aggregation.
        if (!key.expr->isConstant()) keysByIdentity_.emplace(key.identity, bound_.keys[entry->second].field);
        return entry->second;
    }

    std::vector<size_t> addKeys(Bounds keys) {
        const bool isPlain = select_.grouping == Select::Grouping::Plain;
        const auto isConstant = [](const Bound& key) { return key.expr->isConstant(); };
        if (isPlain && !std::ranges::all_of(keys, isConstant)) std::erase_if(keys, isConstant);
        const bool nullable = !isPlain && block_.settings().flag("group_by_use_nulls");
        std::vector<size_t> positions;
        for (const Bound& key : keys) {
            const size_t position = addKey(key, nullable);
            if (select_.grouping != Select::Grouping::Sets || !std::ranges::contains(positions, position)) {
                positions.push_back(position);
            }
        }
        return positions;
    }

    void expandRollupOrCube(const std::vector<size_t>& keys) {
        constexpr size_t kMostCubeKeys = 12;
        const bool isCube = select_.grouping == Select::Grouping::Cube;
        if (isCube && keys.size() > kMostCubeKeys) {
            fail(ErrorCode::TOO_MANY_COLUMNS, "CUBE takes at most {} keys, and is given {}", kMostCubeKeys,
                 keys.size());
        }
        const size_t sets = isCube ? size_t{1} << keys.size() : keys.size() + 1;
        block_.binding.count(sets * keys.size());
        for (size_t set = 0; set < sets; ++set) {
            std::vector<size_t>& members = bound_.groupingSets.emplace_back();
            for (size_t index = 0; index < keys.size(); ++index) {
                const size_t fromEnd = keys.size() - 1 - index;
                const bool isLeftOut = isCube ? ((set >> fromEnd) & 1U) != 0 : fromEnd < set;
                if (!isLeftOut) members.push_back(keys[index]);
            }
        }
    }

    void bindGroupBy() {
        Bounds keys;
        if (select_.groupByAll) {
            for (const ast::ExpressionPtr& column : columns_) collectKeys(column, keys);
        } else {
            keys = bindKeys(flattenTuples(select_.groupBy));
        }
        const std::vector<size_t> positions = addKeys(std::move(keys));
        for (const ast::Expressions& set : select_.groupingSets) bound_.groupingSets.push_back(addKeys(bindKeys(set)));
        if (select_.grouping == Select::Grouping::Rollup || select_.grouping == Select::Grouping::Cube) {
            expandRollupOrCube(positions);
        }
        bound_.isAggregation = !bound_.keys.empty() || !select_.groupingSets.empty();

        block_.keys = std::move(keysByIdentity_);
        for (const std::vector<size_t>& set : bound_.groupingSets) {
            std::vector<ColumnId>& ids = block_.groupingSets.emplace_back();
            for (const size_t position : set) ids.push_back(bound_.keys[position].field.id);
        }
        if (!bound_.groupingSets.empty()) block_.groupingSetIndex = {.name = "__grouping_set", .type = TypeId::UInt64};
    }

    /// `GROUP BY (a, b)` groups by `a` and `b`.
    static ast::Expressions flattenTuples(const ast::Expressions& nodes) {
        ast::Expressions flat;
        for (const ast::ExpressionPtr& node : nodes) {
            const bool isList = node->isCall("tuple") && node->alias.empty() && !node->arguments.empty() &&
                                std::ranges::none_of(node->arguments, &ast::Expression::isLiteral);
            flat.append_range(isList ? node->arguments : ast::Expressions{node});
        }
        return flat;
    }

    /// What matchers stand for is bound first, since it must not see the aliases that their REPLACE gives.
    void bindResults() {
        const std::unordered_set<ast::ExpressionPtr> written(select_.columns.begin(), select_.columns.end());
        bound_.results.resize(columns_.size());
        for (const bool isWritten : {false, true}) {
            showReplacements(isWritten);
            for (size_t position = 0; position < columns_.size(); ++position) {
                if (written.contains(columns_[position]) == isWritten) bindResult(position);
            }
        }
    }

    void bindResult(size_t position) {
        const ast::ExpressionPtr& column = columns_[position];
        if (block_.matched.contains(column) && scope_.aliases.contains(column->names[0])) {
            bound_.redefined.push_back(position);
        }
        const ExprPtr expr = bindNode(column, scope_).expr;
        bound_.results[position] = {.field = {.name = resultName(*column, scope_), .type = expr->type}, .expr = expr};
    }

    bool ordersByAll() const {
        return select_.orderBy.size() == 1 && isAll(*select_.orderBy[0].expression) &&
               block_.settings().flag("enable_order_by_all");
    }

    void bindOrderBy() {
        for (const ast::OrderItem& item : select_.orderBy) {
            for (const Bound& key : ordersByAll() ? bindAll(columns_, scope_) : bindKeys({item.expression})) {
                if (item.withFill) bindFill(item);
                bound_.orderBy.push_back(toOrderKey(item, key.expr));
            }
        }
        if (select_.interpolate) bindInterpolations(*select_.interpolate);
    }

    void bindFill(const ast::OrderItem& item) {
        const auto constant = [&](const ast::ExpressionPtr& node) {
            return node ? bindConstant(node, scope_, "A bound or step of WITH FILL") : nullptr;
        };
        bound_.fills.push_back({.key = bound_.orderBy.size(),
                                .from = constant(item.fillFrom),
                                .to = constant(item.fillTo),
                                .step = constant(item.fillStep),
                                .staleness = constant(item.fillStaleness)});
    }

    bool isSortKey(const Projection& result) const {
        return std::ranges::any_of(bound_.orderBy,
                                   [&](const OrderKey& key) { return sameExpr(*key.expr, *result.expr); });
    }

    void bindInterpolations(const std::vector<ast::Interpolation>& items) {
        if (bound_.fills.empty()) fail(ErrorCode::INVALID_WITH_FILL_EXPRESSION, "INTERPOLATE needs WITH FILL");
        // Here a name is that of a result, and stands for its value in the row before.
        Scope previous{.block = block_, .parent = &scope_};
        for (const Projection& result : bound_.results) {
            previous.parameters.emplace(result.field.name,
                                        Bound{makeColumn(result.field), block_.binding.newIdentity()});
            if (items.empty() && !isSortKey(result)) {
                bound_.interpolations.push_back({result.field, makeColumn(result.field)});
            }
        }
        for (const ast::Interpolation& item : items) {
            const auto isNamed = [&](const Projection& result) { return result.field.name == item.column; };
            const auto result = std::ranges::find_if(bound_.results, isNamed);
            if (result == bound_.results.end() || isSortKey(*result)) {
                fail(ErrorCode::INVALID_WITH_FILL_EXPRESSION,
                     "INTERPOLATE needs a column of the SELECT list that is not in ORDER BY, and `{}` is not one",
                     item.column);
            }
            const ExprPtr value =
                item.expression ? bindNode(item.expression, previous).expr : makeColumn(result->field);
            bound_.interpolations.push_back({result->field, block_.cast(value, result->field.type)});
        }
    }

    /// NULL if there is none.
    Value bindCount(const ast::ExpressionPtr& node) {
        if (!node) return {};
        const ExprPtr count = bindConstant(node, scope_, "LIMIT or OFFSET");
        const Value value = count->value();
        const bool isNumber = (count->type.isInteger() || count->type.isFloat()) && !value.isNull();
        const Float64 number = isNumber ? value.as<Float64>() : 0;
        if (!isNumber || value > Value(~UInt64{0}) || (std::trunc(number) != number && (number < 0 || number > 1))) {
            fail(ErrorCode::INVALID_LIMIT_EXPRESSION, "LIMIT and OFFSET take a number or a share of rows, not {}",
                 describe(*count));
        }
        return value;
    }

    static bool isRelative(const Value& count) {
        return !count.isNull() && (count.isNegative() || (count > Value(0) && count < Value(1)));
    }

    std::optional<BoundSelect::RelativeLimit> bindLimit(const ast::Limit& limit, BoundLimit& absolute) {
        const Value count = bindCount(limit.count);
        const Value offset = limit.offset ? bindCount(limit.offset) : Value(0);
        if (isRelative(count) || isRelative(offset)) {
            return {{.count = count.isNull() ? std::nullopt : std::optional(count.as<Float64>()),
                     .offset = offset.as<Float64>()}};
        }
        if (!count.isNull()) absolute.count = count.as<UInt64>();
        absolute.offset = offset.as<UInt64>();
        return std::nullopt;
    }

    void bindLimits() {
        const bool byAll = select_.limitBy.size() == 1 && isAll(*select_.limitBy[0]);
        for (const Bound& key : byAll ? bindAll(columns_, scope_) : bindKeys(select_.limitBy)) {
            if (!byAll || !readsAggregate(key.expr)) bound_.limitBy.push_back(key.expr);
        }
        if (bindLimit(select_.limitPerGroup, bound_.limitPerGroup)) {
            fail(ErrorCode::NOT_IMPLEMENTED, "A negative or fractional LIMIT BY is not supported");
        }
        bound_.relativeLimit = bindLimit(select_.limit, bound_.limit);
        bound_.withTies = select_.withTies;
        if (select_.withTies && select_.orderBy.empty()) {
            fail(ErrorCode::WITH_TIES_WITHOUT_ORDER_BY, "WITH TIES needs ORDER BY");
        }
    }

    const Select& select_;
    Block& block_;
    Scope& scope_;
    /// The SELECT list, with its matchers expanded.
    ast::Expressions columns_;
    ExprMap<size_t> keyPositions_;
    std::unordered_map<Identity, Field> keysByIdentity_;
    BoundSelect bound_;
};

}  // namespace

void declareSelect(const Select& select, Block& block) {
    block.select = &select;
    block.checkStepCount();
    block.applySettings(select.settings);
    block.declareWith(select);
    block.namedWindows = select.windows;

    Scope& scope = block.scope;
    scope.declareAliases(select.columns);
    if (select.from) scope.declareAliases(select.from->function);
    for (const ast::Join& join : select.joins) {
        scope.declareAliases(join.on);
        // The alias of an array names its element, which is a column and not an expression.
        for (const ast::ExpressionPtr& array : join.arrays) scope.declareAliases(array->arguments);
    }
    scope.declareAliases({select.prewhere, select.where, select.having, select.qualify});
    scope.declareAliases(select.groupBy);
    for (const ast::Expressions& set : select.groupingSets) scope.declareAliases(set);
    for (const ast::NamedWindow& named : select.windows) scope.declareAliases(named.window);
    for (const ast::OrderItem& item : select.orderBy) scope.declareAliases(item.expression);
    scope.declareAliases(select.limitBy);
    scope.declareAliases({select.limit.count, select.limit.offset});
}

BoundQuery bindSelect(const Select& select, Scope& outer, Nesting nesting) {
    Block block(outer, nesting);
    // The outermost SELECT has depth 1, and is no subquery.
    const UInt64 maxDepth = block.settings().number("max_subquery_depth");
    if (maxDepth != 0 && block.depth > maxDepth + 1) {
        fail(ErrorCode::TOO_DEEP_SUBQUERIES, "Subqueries nest more than {} deep (max_subquery_depth)", maxDepth);
    }
    declareSelect(select, block);
    return planSelect(SelectBinder(select, block).bind(), block);
}

}  // namespace millrace::binder
