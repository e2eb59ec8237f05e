#include "functions/scalar/In.h"
#include "planner/binder/Expressions.h"
#include "planner/binder/Literals.h"
#include "planner/binder/Queries.h"
#include "sql/Building.h"
#include "sql/Inspecting.h"
#include "sql/Printer.h"

/// A subquery that reads no outer column runs now and becomes a constant, or fills a set. Any other becomes a join.
namespace millrace::binder {
namespace {

using Kind = ast::Expression::Kind;

/// What tells one subquery from another in a scope.
std::string signatureOf(std::string_view use, const ast::Query& query, Scope& scope) {
    // Under a lambda, the same text can mean something else each time.
    if (&scope != &scope.block.scope) return fmt::format("subquery {}", scope.block.binding.newIdentity());
    return fmt::format("{} {}", use, ast::toSql(query));
}

ExprPtr oneOrTuple(Exprs values, const Header& columns, const Block& block) {
    if (values.size() == 1) return values[0];
    std::vector<std::string> names;
    for (const Field& column : columns) names.push_back(column.name);
    return withElementNames(block.call("tuple", std::move(values)), std::move(names));
}

ExprPtr asNullable(const ExprPtr& expr, const Block& block) {
    return expr->type.isLowCardinality() || expr->type.isTuple() ? expr : block.cast(expr, expr->type.nullable());
}

ExprPtr runScalar(BoundQuery query, Block& block, size_t firstSet) {
    const Columns columns = runNow(std::move(query.plan), 2, block, firstSet);
    const DataType& first = query.columns[0].type;
    if (columns[0]->size() > 1) {
        fail(ErrorCode::INCORRECT_RESULT_OF_SCALAR_SUBQUERY, "A scalar subquery returned more than one row");
    }
    if (columns[0]->size() == 0) {
        if (columns.size() > 1 || first.isTuple()) return nullConstant();
        if (first.canBeNullable()) return makeConstant(first.nullable(), Value());
        fail(ErrorCode::INCORRECT_RESULT_OF_SCALAR_SUBQUERY, "A scalar subquery returned no row, and {} cannot be NULL",
             first);
    }
    Exprs values;
    for (size_t index = 0; index < columns.size(); ++index) {
        values.push_back(makeConstant(query.columns[index].type, columns[index]));
    }
    return asNullable(oneOrTuple(std::move(values), query.columns, block), block);
}

/// Postpones a join with a subquery that gives one row to each outer row.
void joinOneRow(BoundQuery& query, Block& block) {
    Header results = query.plan->header();
    block.postponed.subqueries.push_back(
        {.plan = std::move(query.plan),
         .conditions = query.correlation->conditions,
         .results = std::move(results),
         .strictness = query.correlation->oneRow ? JoinStrictness::All : JoinStrictness::Single});
}

ExprPtr joinScalar(BoundQuery query, Block& block) {
    if (const auto& row = query.correlation->oneRow) {
        joinOneRow(query, block);
        ExprPtr value = asNullable(oneOrTuple(row->results, query.columns, block), block);
        if (!row->isKept) return value;
        return block.call("if", {row->isKept, value, nullConstant()});
    }
    // An outer row with no match takes the column's default, which is NULL.
    ExprPtr value = oneOrTuple(makeColumns(query.columns), query.columns, block);
    value = block.cast(value, value->type.nullable());
    const Field result{.name = query.columns[0].name, .type = value->type};
    std::vector<Projection> outputs = passThrough(query.plan->header());
    outputs.push_back({.field = result, .expr = value});
    query.plan = std::make_unique<ExpressionStep>(std::move(query.plan), std::move(outputs));
    joinOneRow(query, block);
    return makeColumn(result);
}

ExprPtr isTrue(const ExprPtr& condition, const Block& block) {
    const ExprPtr zero = makeConstant(TypeId::UInt8, Value(0));
    return block.call("notEquals", {block.call("ifNull", {condition, zero}), zero});
}

/// Whether the subquery has a row that satisfies `test`, which is given its results and may return null.
ExprPtr joinExists(BoundQuery query, Block& block, const std::function<ExprPtr(const Exprs&)>& test) {
    if (const auto& row = query.correlation->oneRow) {
        joinOneRow(query, block);
        Exprs conditions = {row->isKept, test(row->results)};
        std::erase(conditions, nullptr);
        if (conditions.empty()) return makeConstant(TypeId::UInt8, 1);
        return isTrue(allOf(conditions, block.context()), block);
    }
    Exprs conditions = query.correlation->conditions;
    if (ExprPtr condition = test(makeColumns(query.columns))) conditions.push_back(std::move(condition));
    const Field mark{.name = "exists", .type = TypeId::UInt8};
    block.postponed.subqueries.push_back({.plan = std::move(query.plan),
                                          .conditions = std::move(conditions),
                                          .results = {mark},
                                          .strictness = JoinStrictness::Mark});
    return makeColumn(mark);
}

/// Standard SQL's IN: true if some row is equal, and otherwise NULL if some comparison is.
ExprPtr joinIn(const ExprPtr& left, BoundQuery first, const ast::Query& query, InOptions options, Scope& scope) {
    const Block& block = scope.block;
    bool mayBeUnknown = false;
    const auto equal = [&](const Exprs& results) {
        const ExprPtr right = results.size() == 1 ? results[0] : block.call("tuple", results);
        ExprPtr comparison = block.call(options.nullsMatch ? "isNotDistinctFrom" : "equals", {left, right});
        mayBeUnknown = comparison->type.isNullable();
        return comparison;
    };
    ExprPtr found = joinExists(std::move(first), scope.block, equal);
    if (mayBeUnknown) {
        const ExprPtr isUnknown =
            joinExists(bindQuery(query, scope, Nesting::Expression), scope.block,
                       [&](const Exprs& results) { return block.call("isNull", {equal(results)}); });
        const ExprPtr null = nullConstant();
        found = block.call("multiIf", {found, found, isUnknown, null, found});
    }
    return options.negated ? block.call("not", {found}) : found;
}

ExprPtr inSubquery(const ExprPtr& left, const ast::Query& query, InOptions options, Scope& scope) {
    Block& block = scope.block;
    const size_t firstSet = block.binding.sets.size();
    BoundQuery bound = bindQuery(query, scope, Nesting::Expression);
    if (bound.correlation) return joinIn(left, std::move(bound), query, options, scope);

    // A constant on the left is folded, and the set must be ready for that.
    const bool fillsNow = block.fillsSetsNow || columnsOf(left).empty();
    if (left->type.isNull() && !options.nullsMatch) return left;
    InSubquery in = makeInSubquery(left, bound.columns, options, block.context());
    std::vector<Projection> elements;
    for (const ExprPtr& column : in.columns) {
        elements.push_back({{.name = describe(*column), .type = column->type}, column});
    }
    PlanPtr plan = std::make_unique<ExpressionStep>(std::move(bound.plan), std::move(elements));
    if (fillsNow) {
        const Columns columns = runNow(std::move(plan), kAllRows, block, firstSet);
        in.set->insert(columns, columns[0]->size());
        in.set->finish();
        if (!in.predicate->isCall()) return in.predicate;
        return makeCall(in.predicate->function, in.predicate->type, in.predicate->arguments);
    }
    plan = withSets(std::move(plan), block.binding, firstSet);
    block.binding.sets.push_back({.set = in.set, .plan = std::move(plan)});
    return in.predicate;
}

/// The query that the right side of IN is or names, or null if it is a value.
ast::QueryPtr asQuery(ast::ExpressionPtr right, Scope& scope) {
    if (right->isSimpleName()) {
        if (ast::ExpressionPtr aliased = findAlias(right->names[0], scope)) right = std::move(aliased);
    }
    if (right->is(Kind::Subquery)) return right->query;

    ast::TableSource source;
    const std::optional<ast::TableName> name = ast::asTableName(*right);
    if (name && !scope.block.matched.contains(right) && !tryBindName(right->names, scope)) {
        source.name = *name;
    } else if (right->isCall("numbers") || right->isCall("file") || right->isCall("view") || right->isCall("values")) {
        source.function = right;
    } else {
        return nullptr;
    }
    return ast::selectAllFrom(std::move(source));
}

/// Whether the right side of IN is plainly a list of values, and not one tuple.
bool isListFor(const DataType& left, const ast::Expression& right) {
    if (!right.isCall("tuple") || right.arguments.size() < 2) return false;
    if (!left.isTuple()) return true;
    return right.arguments[0]->isCall("tuple") && !left.children().empty() && !left.children()[0].isTuple();
}

/// Nothing for a function that is not IN or one of its kin.
std::optional<InOptions> inOptions(std::string_view function, const Settings& settings) {
    struct Variant {
        std::string_view name;
        std::string_view globalName;
        InOptions options;
    };
    static constexpr auto kVariants = std::to_array<Variant>({
        {"in", "globalIn", {}},
        {"notIn", "globalNotIn", {.negated = true}},
        {"nullIn", "globalNullIn", {.nullsMatch = true}},
        {"notNullIn", "globalNotNullIn", {.negated = true, .nullsMatch = true}},
    });
    for (auto [name, globalName, options] : kVariants) {
        if (function != name && function != globalName) continue;
        options.nullsMatch = options.nullsMatch || settings.flag("transform_null_in");
        return options;
    }
    return std::nullopt;
}

}  // namespace

Bound bindScalarSubquery(const ast::Query& query, Scope& scope) {
    return bindOnce(signatureOf("scalar", query, scope), {}, scope, [&] {
        const size_t firstSet = scope.block.binding.sets.size();
        BoundQuery bound = bindQuery(query, scope, Nesting::Expression);
        return bound.correlation ? joinScalar(std::move(bound), scope.block)
                                 : runScalar(std::move(bound), scope.block, firstSet);
    });
}

Bound bindExists(const ast::Query& query, Scope& scope) {
    return bindOnce(signatureOf("exists", query, scope), {}, scope, [&] {
        const size_t firstSet = scope.block.binding.sets.size();
        BoundQuery bound = bindQuery(query, scope, Nesting::Expression);
        if (bound.correlation) return joinExists(std::move(bound), scope.block, [](const Exprs&) { return nullptr; });

        const ExprPtr one = makeConstant(TypeId::UInt8, 1);
        PlanPtr plan = std::make_unique<ExpressionStep>(
            std::move(bound.plan), std::vector<Projection>{{{.name = "exists", .type = one->type}, one}});
        return makeConstant(TypeId::UInt8, runNow(std::move(plan), 1, scope.block, firstSet)[0]->size());
    });
}

std::optional<Bound> tryBindIn(const ast::Expression& call, Scope& scope) {
    const std::optional<InOptions> options = inOptions(call.text, scope.block.settings());
    if (!options || call.arguments.size() != 2) return std::nullopt;
    const Block& block = scope.block;
    const Bound left = bindNode(call.arguments[0], scope);
    const ast::ExpressionPtr& right = call.arguments[1];

    if (const ast::QueryPtr query = asQuery(right, scope)) {
        return bindOnce(signatureOf(call.text, *query, scope), {left}, scope,
                        [&] { return inSubquery(left.expr, *query, *options, scope); });
    }
    // It is one value or collection, or else a list whose elements are bound one by one.
    std::optional<Bound> whole;
    if (!isListFor(left.expr->type, *right)) {
        whole = bindNode(right, scope);
    } else if (left.expr->type.children().empty()) {
        whole = tryBindLiteralArray(right->arguments, scope.block.binding);
    }
    Bounds parts = whole ? Bounds{*whole} : bindAll(right->arguments, scope);
    Exprs elements = exprsOf(parts);
    for (ExprPtr& element : elements) {
        if (element->isColumn()) element = substitute(element, scope.block.constants);
    }
    parts.push_back(left);
    return bindOnce(call.text, parts, scope, [&] {
        return whole ? makeIn(left.expr, elements[0], *options, block.context())
                     : makeInList(left.expr, elements, *options, block.context());
    });
}

}  // namespace millrace::binder
