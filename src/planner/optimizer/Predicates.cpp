#include "planner/optimizer/Predicates.h"

#include "columns/ColumnOperations.h"
#include "planner/steps/ExpressionStep.h"
#include "planner/steps/FilterStep.h"

namespace millrace {
namespace {

bool isTrue(const Expr& constant) { return truthFlags(constant.constant, constant.type).data()[0] != 0; }

/// The OR of the branches' ANDs, or null if one is empty, which makes it always true.
ExprPtr disjunction(const std::vector<Exprs>& branches, const FunctionContext& context) {
    Exprs alternatives;
    for (const Exprs& branch : branches) {
        if (branch.empty()) return nullptr;
        alternatives.push_back(conjunction(branch, context));
    }
    return callFunction("or", std::move(alternatives), context);
}

/// (a AND b) OR (a AND c) gives a, and b OR c. Only leading parts move, since a part may guard those after it.
Exprs factorOut(const ExprPtr& predicate, const FunctionContext& context) {
    std::vector<Exprs> branches = branchesOf(predicate);
    Exprs shared;
    for (const ExprPtr& candidate : Exprs(branches.front())) {
        const auto isCandidate = [&](const ExprPtr& part) { return sameExpr(*part, *candidate); };
        const bool cannotFail =
            std::ranges::none_of(candidate->arguments, &Expr::isCall) && candidate->role() != Role::Other;
        const bool inAll = std::ranges::all_of(branches, [&](const Exprs& branch) {
            return cannotFail ? std::ranges::any_of(branch, isCandidate)
                              : !branch.empty() && isCandidate(branch.front());
        });
        if (!inAll) continue;
        shared.push_back(candidate);
        for (Exprs& branch : branches) std::erase_if(branch, isCandidate);
    }
    if (shared.empty()) return {predicate};
    if (ExprPtr rest = disjunction(branches, context)) shared.push_back(std::move(rest));
    return shared;
}

}  // namespace

Exprs splitPredicate(const ExprPtr& predicate, const FunctionContext& context) {
    Exprs conjuncts;
    for (const ExprPtr& conjunct : conjunctsOf(predicate)) {
        if (conjunct->role() == Role::Or && conjunct->deterministic) {
            conjuncts.append_range(factorOut(conjunct, context));
        } else if (!conjunct->isConstant() || !isTrue(*conjunct)) {
            conjuncts.push_back(conjunct);
        }
    }
    return conjuncts;
}

std::vector<Exprs> branchesOf(const ExprPtr& predicate) {
    if (predicate->role() != Role::Or) return {conjunctsOf(predicate)};
    std::vector<Exprs> branches;
    for (const ExprPtr& argument : predicate->arguments) branches.append_range(branchesOf(argument));
    return branches;
}

bool isEquality(const Expr& predicate) {
    return predicate.role() == Role::Equals || predicate.role() == Role::NotDistinct;
}

bool equatesColumns(const ExprPtr& predicate) {
    return std::ranges::all_of(branchesOf(predicate), [](const Exprs& branch) {
        return std::ranges::any_of(branch, [](const ExprPtr& part) {
            return isEquality(*part) && std::ranges::none_of(part->arguments, &Expr::isConstant);
        });
    });
}

ExprPtr impliedOn(const ExprPtr& predicate, const ColumnSet& columns, const FunctionContext& context) {
    if (predicate->role() != Role::Or) return nullptr;
    std::vector<Exprs> branches = branchesOf(predicate);
    for (Exprs& branch : branches) branch = extractReadingOnly(branch, columns);
    return disjunction(branches, context);
}

bool rejectsDefaults(const ExprPtr& predicate, const Header& columns) {
    Substitutions defaults;
    for (const ColumnId id : columnsOf(predicate)) {
        const std::optional<size_t> position = findColumn(columns, id);
        if (position) defaults[id] = makeConstant(columns[*position].type, Value());
    }
    if (defaults.empty()) return false;
    const auto isNull = [](this const auto& self, const ExprPtr& expr) -> bool {
        if (expr->isConstant()) return expr->constant->isNullAt(0);
        return expr->isCall() && expr->function->propagatesNulls && expr->type.isNullable() &&
               std::ranges::any_of(expr->arguments, self);
    };
    const ExprPtr result = substitute(predicate, defaults);
    return isNull(result) || (result->isConstant() && !isTrue(*result));
}

bool readsOnly(const ExprPtr& expr, const ColumnSet& columns) {
    return std::ranges::all_of(columnsOf(expr), [&](ColumnId id) { return columns.contains(id); });
}

Exprs extractReadingOnly(Exprs& conjuncts, const ColumnSet& columns) {
    Exprs extracted;
    for (ExprPtr& conjunct : std::exchange(conjuncts, {})) {
        Exprs& destination = conjunct->deterministic && readsOnly(conjunct, columns) ? extracted : conjuncts;
        destination.push_back(std::move(conjunct));
    }
    return extracted;
}

bool isRowByRow(const PlanStep& step) {
    if (const auto* expression = step.as<ExpressionStep>()) return expression->isDeterministic();
    const auto* filter = step.as<FilterStep>();
    return filter && filter->predicate->deterministic;
}

void addFilter(PlanPtr& plan, Exprs conjuncts, const FunctionContext& context) {
    if (conjuncts.empty()) return;
    plan = std::make_unique<FilterStep>(std::move(plan), conjunction(std::move(conjuncts), context));
}

}  // namespace millrace
