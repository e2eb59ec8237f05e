#pragma once

#include "expression/FunctionRegistry.h"
#include "planner/PlanStep.h"

namespace millrace {

/// conjunctsOf(), with what all branches of an OR share taken out of it, and without those that are always true.
Exprs splitPredicate(const ExprPtr& predicate, const FunctionContext& context);

/// The conjuncts of each branch of an OR. Any other predicate is one branch.
std::vector<Exprs> branchesOf(const ExprPtr& predicate);

/// `a = b`, or `a <=> b`.
bool isEquality(const Expr& predicate);

/// Whether each of its branches has an equality with no constant, so that a join on it need not try all pairs of rows.
bool equatesColumns(const ExprPtr& predicate);

/// A weaker predicate that reads only these columns, which an OR implies if each branch has such a part. Or null.
ExprPtr impliedOn(const ExprPtr& predicate, const ColumnSet& columns, const FunctionContext& context);

/// Whether no row passes in which all these columns have their defaults, as an outer join's unmatched rows do.
bool rejectsDefaults(const ExprPtr& predicate, const Header& columns);

bool readsOnly(const ExprPtr& expr, const ColumnSet& columns);

/// Removes and returns the deterministic conjuncts that read only these columns.
Exprs extractReadingOnly(Exprs& conjuncts, const ColumnSet& columns);

/// Whether the step is an Expression or a Filter that treats each row by itself, whatever came before it.
bool isRowByRow(const PlanStep& step);

/// Puts a Filter on the plan, unless there are no conjuncts.
void addFilter(PlanPtr& plan, Exprs conjuncts, const FunctionContext& context);

}  // namespace millrace
