#include "planner/binder/PlanBuilder.h"

#include "expression/AggregateRegistry.h"
#include "expression/WindowRegistry.h"
#include "planner/steps/ArrayJoinStep.h"
#include "planner/steps/FilterStep.h"
#include "planner/steps/JoinStep.h"

namespace millrace::binder {
namespace {

/// Calls `visit` for each distinct node, and goes on to its arguments if that returns true.
void walk(const Exprs& exprs, const std::function<bool(const ExprPtr&)>& visit) {
    for (const ExprPtr& expr : exprs) {
        rewrite(expr, [&](const ExprPtr& node) { return visit(node) ? nullptr : node; });
    }
}

Field fieldFor(const Expr& expr) {
    if (expr.isColumn()) return {.name = expr.columnName, .type = expr.type, .id = expr.column};
    return {.name = describe(expr), .type = expr.type};
}

}  // namespace

ExprPtr allOf(const Exprs& conditions, const FunctionContext& context) {
    for (const ExprPtr& condition : conditions) {
        const DataType& type = condition->type;
        if (type.isNothing() || type.isFloat() || (type.isInteger() && type.width() <= sizeof(UInt64))) continue;
        fail(ErrorCode::ILLEGAL_TYPE_OF_COLUMN_FOR_FILTER, "The condition {} is of type {}, and must be a number",
             describe(*condition), type);
    }
    return conjunction(conditions, context);
}

ExprPtr PlanBuilder::withComputed(const ExprPtr& expr) const {
    if (computed_.empty()) return expr;
    return rewrite(expr, [&](const ExprPtr& node) -> ExprPtr {
        const auto found = computed_.find(node);
        return found == computed_.end() ? nullptr : found->second;
    });
}

Exprs PlanBuilder::prepare(const Exprs& exprs) {
    computeSharedVolatiles(exprs);
    ColumnSet wanted;
    Exprs prepared = exprs;
    for (ExprPtr& expr : prepared) {
        expr = substitute(withComputed(expr), standIns_);
        collectColumns(expr, wanted);
    }
    ColumnSet present = idsOf(header());
    for (const ColumnId column : wanted) {
        if (present.contains(column)) continue;
        if (!provide(column, wanted)) failMissing(column, prepared);
        present = idsOf(header());
    }
    return prepared;
}

void PlanBuilder::computeSharedVolatiles(const Exprs& exprs) {
    auto& shared = block_.postponed.sharedVolatiles;
    if (shared.empty()) return;
    Exprs calls;
    walk(exprs, [&](const ExprPtr& node) {
        if (node->deterministic || computed_.contains(node)) return false;
        if (shared.erase(node.get()) == 0) return true;
        calls.push_back(node);
        return false;
    });
    if (!calls.empty()) compute(calls);
}

void PlanBuilder::append(std::vector<Projection> projections) {
    if (projections.empty()) return;
    std::vector<Projection> outputs = passThrough(header());
    outputs.append_range(projections);
    plan_ = std::make_unique<ExpressionStep>(std::move(plan_), std::move(outputs));
}

Header PlanBuilder::compute(const Exprs& exprs) {
    const Exprs prepared = prepare(exprs);
    Header columns;
    std::vector<Projection> added;
    for (size_t index = 0; index < exprs.size(); ++index) {
        const auto repeated = computed_.find(exprs[index]);
        const ExprPtr& expr = repeated == computed_.end() ? prepared[index] : repeated->second;
        columns.push_back(fieldFor(*expr));
        if (expr->isColumn()) continue;
        added.push_back({.field = columns.back(), .expr = expr});
        // A constant must stay one wherever it is an argument.
        if (exprs[index]->isCall()) computed_[exprs[index]] = makeColumn(columns.back());
    }
    append(std::move(added));
    return columns;
}

void PlanBuilder::define(const std::vector<Projection>& projections) {
    Exprs exprs;
    for (const Projection& projection : projections) exprs.push_back(projection.expr);
    exprs = prepare(exprs);
    std::vector<Projection> added;
    for (size_t index = 0; index < exprs.size(); ++index) {
        const Field& field = projections[index].field;
        if (!exprs[index]->isColumn() || exprs[index]->column != field.id) added.push_back({field, exprs[index]});
    }
    append(std::move(added));
}

SortDescription PlanBuilder::computeKeys(const std::vector<OrderKey>& keys) {
    Exprs exprs;
    for (const OrderKey& key : keys) exprs.push_back(key.expr);
    const Header columns = compute(exprs);
    SortDescription description;
    for (size_t index = 0; index < keys.size(); ++index) {
        description.push_back(keys[index].key);
        description.back().column = columns[index];
    }
    return description;
}

bool PlanBuilder::readsSubquery(const ExprPtr& expr) const {
    if (block_.postponed.subqueries.empty()) return false;
    const ColumnSet columns = columnsOf(expr);
    return std::ranges::any_of(block_.postponed.subqueries, [&](const PostponedSubquery& subquery) {
        return subquery.plan &&
               std::ranges::any_of(subquery.results, [&](const Field& field) { return columns.contains(field.id); });
    });
}

/// EXISTS and NOT EXISTS, as whole conditions, are semi and anti joins.
bool PlanBuilder::tryFilterByJoin(const ExprPtr& condition) {
    const bool isNegated = condition->role() == Role::Not;
    const ExprPtr& mark = isNegated ? condition->arguments[0] : condition;
    if (!mark->isColumn()) return false;
    for (PostponedSubquery& subquery : block_.postponed.subqueries) {
        if (!subquery.plan || subquery.strictness != JoinStrictness::Mark || subquery.results[0].id != mark->column) {
            continue;
        }
        addSubquery(subquery, !isNegated);
        computed_[mark] = makeConstant(mark->type, !isNegated);
        return true;
    }
    return false;
}

void PlanBuilder::filter(const Exprs& conditions) {
    const auto addFilter = [&](const Exprs& parts) {
        if (parts.empty()) return;
        const ExprPtr predicate = allOf(prepare(parts), block_.context());
        plan_ = std::make_unique<FilterStep>(std::move(plan_), predicate);
    };
    // Subqueries are joined to the rows that the other conditions leave.
    Exprs plain;
    Exprs correlated;
    for (const ExprPtr& condition : conditions) {
        for (const ExprPtr& part : conjunctsOf(condition)) (readsSubquery(part) ? correlated : plain).push_back(part);
    }
    addFilter(plain);
    for (const ExprPtr& part : correlated) {
        if (!tryFilterByJoin(part)) addFilter({part});
    }
}

void PlanBuilder::unnestArrays(bool afterGrouping) {
    Exprs elements;
    for (const PostponedArrayJoin& call : block_.postponed.arrayJoins) {
        if (call.afterGrouping == afterGrouping) elements.push_back(makeColumn(call.element));
    }
    if (!elements.empty()) prepare(elements);
}

void PlanBuilder::forgetComputed() {
    computed_.clear();
    isGrouped_ = true;
}

void PlanBuilder::joinDomain(PlanPtr domain, const Substitutions& standIns) {
    partition.append_range(domain->header());
    standIns_.insert(standIns.begin(), standIns.end());
    plan_ = std::make_unique<JoinStep>(std::move(plan_), std::move(domain));
}

bool PlanBuilder::provide(ColumnId column, const ColumnSet& wanted) {
    for (const PostponedArrayJoin& call : block_.postponed.arrayJoins) {
        if (call.element.id != column) continue;
        addArrayJoin(call);
        return true;
    }
    for (const PostponedWindow& call : block_.postponed.windows) {
        if (call.call.result.id != column || !allowsWindows_) continue;
        addWindow(call.window, wanted);
        return true;
    }
    for (PostponedSubquery& subquery : block_.postponed.subqueries) {
        if (!subquery.plan || !findColumn(subquery.results, column)) continue;
        addSubquery(subquery);
        return true;
    }
    return false;
}

void PlanBuilder::addArrayJoin(const PostponedArrayJoin& call) {
    const Field array = compute({call.array}).front();
    add<ArrayJoinStep>().arrays = {{.array = array, .element = call.element}};
}

void PlanBuilder::addWindow(UInt32 window, const ColumnSet& wanted) {
    allowsWindows_ = false;
    const ColumnSet present = idsOf(header());
    std::vector<const PostponedWindow*> uses;
    Exprs allArguments;
    for (const PostponedWindow& use : block_.postponed.windows) {
        const ColumnId result = use.call.result.id;
        if (use.window != window || !wanted.contains(result) || present.contains(result)) continue;
        uses.push_back(&use);
        allArguments.append_range(use.arguments);
    }
    const Header arguments = compute(allArguments);
    std::vector<WindowCall> calls;
    auto next = arguments.begin();
    for (const PostponedWindow* use : uses) {
        const auto first = std::exchange(next, next + std::ssize(use->arguments));
        calls.emplace_back(use->call).arguments = Header(first, next);
    }

    Header partitionBy = partition;
    partitionBy.append_range(compute(uses.front()->partitionBy));
    SortDescription orderBy = computeKeys(uses.front()->orderBy);

    auto& step = add<WindowStep>();
    step.partitionBy = std::move(partitionBy);
    step.orderBy = std::move(orderBy);
    step.calls = std::move(calls);
    allowsWindows_ = true;
}

ExprPtr PlanBuilder::addWindowOverAll(std::string_view function, SortDescription order) {
    WindowCall call{.frame = {.end = {.edge = WindowFrame::Edge::UnboundedFollowing}},
                    .result = {.name = std::string(function), .type = TypeId::UInt64}};
    if (isWindowFunction(function)) {
        call.function = bindWindowFunction(function, {}, {}, block_.context()).function;
    } else {
        call.aggregate = bindAggregate(function, {}, {}, block_.context()).function;
    }
    auto& step = add<WindowStep>();
    step.partitionBy = partition;
    step.orderBy = std::move(order);
    step.calls = {call};
    return makeColumn(call.result);
}

void PlanBuilder::addSubquery(PostponedSubquery& subquery, std::optional<bool> keep) {
    PlanPtr inner = std::move(subquery.plan);
    ColumnSet outer;
    for (const ExprPtr& condition : subquery.conditions) collectColumns(condition, outer);
    for (const Field& column : inner->header()) outer.erase(column.id);
    Substitutions outerColumns;
    walk(subquery.conditions, [&](const ExprPtr& node) {
        if (node->isColumn() && outer.contains(node->column)) outerColumns[node->column] = prepare(node);
        return true;
    });
    Exprs conditions = subquery.conditions;
    for (ExprPtr& condition : conditions) condition = substitute(condition, outerColumns);

    auto join = std::make_unique<JoinStep>(std::move(plan_), std::move(inner));
    join->kind = JoinKind::Left;
    join->condition = allOf(conditions, block_.context());
    join->strictness = subquery.strictness;
    if (keep) join->strictness = *keep ? JoinStrictness::Semi : JoinStrictness::Anti;
    if (join->strictness == JoinStrictness::Mark) join->mark = subquery.results[0];
    plan_ = std::move(join);
}

void PlanBuilder::failMissing(ColumnId column, const Exprs& exprs) const {
    std::string name;
    walk(exprs, [&](const ExprPtr& node) {
        if (node->isColumn() && node->column == column) name = node->columnName;
        return true;
    });
    if (block_.postponed.aggregateResults.contains(column)) {
        fail(ErrorCode::ILLEGAL_AGGREGATION,
             "The aggregate {} is used before aggregation: in WHERE, a join, GROUP BY or another aggregate", name);
    }
    if (block_.postponed.windowResults.contains(column)) {
        fail(ErrorCode::ILLEGAL_AGGREGATION,
             "The window function {} may be used only in SELECT, QUALIFY and ORDER BY, and not inside another", name);
    }
    if (block_.isOuterColumn(column)) {
        fail(ErrorCode::NOT_IMPLEMENTED, "Column `{}` of an outer query is not supported in this place", name);
    }
    if (isGrouped_) {
        fail(ErrorCode::NOT_AN_AGGREGATE, "Column `{}` is not under an aggregate function and not in GROUP BY", name);
    }
    fail(ErrorCode::BAD_ARGUMENTS, "`{}` cannot be used here: it has no value outside its lambda or its clause", name);
}

}  // namespace millrace::binder
