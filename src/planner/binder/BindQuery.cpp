#include "planner/binder/Queries.h"
#include "planner/steps/CreatingSetsStep.h"
#include "planner/steps/DistinctStep.h"
#include "planner/steps/IntersectOrExceptStep.h"
#include "planner/steps/LimitStep.h"
#include "planner/steps/UnionStep.h"
#include "sql/Inspecting.h"
#include "types/CommonType.h"

namespace millrace::binder {
namespace {

using ast::Query;

/// Binds the operands of a set operation, converted to their common types.
std::vector<BoundQuery> bindOperands(const Query& query, Scope& outer, Nesting nesting) {
    // What the first SELECT defines in WITH serves the later ones too.
    Block shared(outer, nesting);
    --shared.depth;
    shared.declareWith(ast::firstSelect(query));

    std::vector<BoundQuery> operands;
    for (const ast::QueryPtr& operand : query.operands) {
        operands.push_back(operands.empty() ? bindQuery(*operand, outer, nesting)
                                            : bindQuery(*operand, shared.scope, Nesting::Expression));
        if (operands.back().correlation) {
            fail(ErrorCode::NOT_IMPLEMENTED,
                 "A column of an outer query is not supported in UNION, INTERSECT or EXCEPT");
        }
    }
    std::vector<Header> headers;
    for (const BoundQuery& operand : operands) headers.push_back(operand.columns);
    const DataTypes types = commonTypes(headers);
    for (BoundQuery& operand : operands) operand = convertColumns(std::move(operand), types, outer.block.context());
    return operands;
}

BoundQuery unite(std::vector<BoundQuery> operands, bool distinct) {
    auto step = std::make_unique<UnionStep>();
    for (const Field& column : operands[0].columns) step->output.push_back({.name = column.name, .type = column.type});
    for (BoundQuery& operand : operands) {
        step->sources.push_back(operand.columns);
        step->inputs.push_back(std::move(operand.plan));
    }
    BoundQuery result{.columns = step->output};
    result.plan = std::move(step);
    if (!distinct) return result;
    auto unique = std::make_unique<DistinctStep>(std::move(result.plan));
    unique->keys = result.columns;
    result.plan = std::move(unique);
    return result;
}

BoundQuery intersectOrExcept(std::vector<BoundQuery> operands, bool except, bool distinct) {
    constexpr size_t kMostOperands = 1000;
    if (operands.size() > kMostOperands) {
        fail(ErrorCode::TOO_DEEP_AST, "INTERSECT and EXCEPT take at most {} queries", kMostOperands);
    }
    BoundQuery result{.plan = std::move(operands[0].plan), .columns = operands[0].columns};
    for (BoundQuery& operand : operands | std::views::drop(1)) {
        auto step = std::make_unique<IntersectOrExceptStep>();
        step->except = except;
        step->distinct = distinct;
        step->left = result.columns;
        step->right = operand.columns;
        step->inputs.push_back(std::move(result.plan));
        step->inputs.push_back(std::move(operand.plan));
        result.plan = std::move(step);
    }
    return result;
}

BoundQuery bindSetOperation(const Query& query, Scope& outer, Nesting nesting) {
    const bool distinct = isDistinct(query, outer.block.settings());
    std::vector<BoundQuery> operands = bindOperands(query, outer, nesting);
    if (query.kind == Query::Kind::Union) return unite(std::move(operands), distinct);
    return intersectOrExcept(std::move(operands), query.kind == Query::Kind::Except, distinct);
}

size_t depthOf(const PlanStep& step) {
    size_t below = 0;
    for (const PlanPtr& input : step.inputs) below = std::max(below, depthOf(*input));
    return below + 1;
}

}  // namespace

bool isDistinct(const Query& query, const Settings& settings) {
    if (query.quantifier != Query::Quantifier::Unspecified) return query.quantifier == Query::Quantifier::Distinct;
    static constexpr std::array kSettings = {"", "union_default_mode", "intersect_default_mode", "except_default_mode"};
    const std::string_view setting = kSettings.at(std::to_underlying(query.kind));
    const std::string mode = settings.text(setting);
    if (mode.empty()) fail(ErrorCode::EXPECTED_ALL_OR_DISTINCT, "Write ALL or DISTINCT, or set {}", setting);
    return mode == "DISTINCT";
}

DataTypes commonTypes(const std::vector<Header>& headers) {
    DataTypes types;
    for (const Header& header : headers) {
        if (header.size() == headers[0].size()) continue;
        fail(ErrorCode::UNION_ALL_RESULT_STRUCTURES_MISMATCH, "One query of a set operation has {} columns, another {}",
             headers[0].size(), header.size());
    }
    for (size_t position = 0; position < headers[0].size(); ++position) {
        DataTypes candidates;
        for (const Header& header : headers) candidates.push_back(header[position].type);
        types.push_back(commonType(candidates));
        // Conditions are UInt8, so one that follows a Bool must not turn it into a number.
        if (candidates[0] == TypeId::Bool && types.back() == TypeId::UInt8) types.back() = TypeId::Bool;
    }
    return types;
}

BoundQuery bindQuery(const Query& query, Scope& outer, Nesting nesting) {
    // The optimizer recurses over a plan, and subqueries stack their joins on one another.
    constexpr size_t kDeepestPlan = 2000;
    const Binding::Visit visit(outer.block.binding, kWeightOfQuery);
    BoundQuery bound = query.kind == Query::Kind::Select ? bindSelect(query.select, outer, nesting)
                                                         : bindSetOperation(query, outer, nesting);
    if (depthOf(*bound.plan) > kDeepestPlan) {
        fail(ErrorCode::TOO_DEEP_AST, "The plan of the query is more than {} steps deep", kDeepestPlan);
    }
    return bound;
}

BoundQuery convertColumns(BoundQuery query, const DataTypes& types, const FunctionContext& context) {
    if (typesOf(query.columns) == types) return query;
    std::vector<Projection> outputs = passThrough(query.columns);
    for (size_t position = 0; position < types.size(); ++position) {
        Field& column = query.columns[position];
        if (column.type == types[position]) continue;
        const ExprPtr converted = castTo(makeColumn(column), types[position], context);
        column = {.name = column.name, .type = types[position]};
        outputs[position] = {.field = column, .expr = converted};
    }
    query.plan = std::make_unique<ExpressionStep>(std::move(query.plan), std::move(outputs));
    return query;
}

void renameColumns(Header& columns, const std::vector<std::string>& names) {
    if (names.size() > columns.size()) {
        fail(ErrorCode::BAD_ARGUMENTS, "{} names are given for {} columns", names.size(), columns.size());
    }
    for (size_t position = 0; position < names.size(); ++position) columns[position].name = names[position];
}

PlanPtr withSets(PlanPtr plan, Binding& binding, size_t first) {
    if (binding.sets.size() == first) return plan;
    // The plan waits for each set in a processor of its own, which lists all its columns.
    binding.count((binding.sets.size() - first) * plan->header().size());
    auto step = std::make_unique<CreatingSetsStep>(std::move(plan));
    for (PendingSet& pending : binding.sets | std::views::drop(first)) {
        step->sets.push_back({.set = pending.set, .columns = pending.plan->header()});
        step->inputs.push_back(std::move(pending.plan));
    }
    binding.sets.resize(first);
    return step;
}

Columns runNow(PlanPtr plan, size_t maxRows, Block& block, size_t firstSet) {
    block.binding.count(kWeightOfQuery.elements);
    if (maxRows != kAllRows) {
        auto limit = std::make_unique<LimitStep>(std::move(plan));
        limit->limit = maxRows;
        plan = std::move(limit);
    }
    return block.binding.environment.run(withSets(std::move(plan), block.binding, firstSet), maxRows, block.context());
}

}  // namespace millrace::binder
