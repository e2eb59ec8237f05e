#pragma once

#include "expression/FunctionRegistry.h"
#include "planner/PlanStep.h"

namespace millrace {

/// Runs the passes below in turn, apart from those that the setting `disabled_optimizer_passes` names.
void optimizePlan(PlanPtr& root, const FunctionContext& context);

// Each pass is in a file of its name, and keeps the plan's result.

/// Makes one Expression of two in a row, and drops those that change nothing.
void mergeExpressions(PlanPtr& plan, const FunctionContext& context);
/// Moves each part of a predicate as near to its table as it can go, and into the scan.
void pushDownFilters(PlanPtr& plan, const FunctionContext& context);
/// Orders inner joins by their estimated sizes, and builds every join's table on its smaller side. No join has keys
/// yet.
void orderJoins(PlanPtr& plan, const FunctionContext& context);
/// Turns the equalities of each join's condition, and an OR of them, into its keys. ANY and ASOF joins need them, so it
/// always runs.
void findJoinKeys(PlanPtr& plan, const FunctionContext& context);
/// Groups by the keys that determine the others, and computes those once for each group.
void reduceGroupKeys(PlanPtr& plan, const FunctionContext& context);
/// sum(x + c) becomes sum(x) + c * count().
void factorSums(PlanPtr& plan, const FunctionContext& context);
/// Takes count(), min() and max() of a whole table from its metadata.
void answerFromMetadata(PlanPtr& plan, const FunctionContext& context);
/// Drops a sort whose order nothing sees, and has GROUP BY and DISTINCT stream over an order that is there. A
/// DISTINCT becomes a GROUP BY where an aggregation reads all its rows, in any order.
void useOrder(PlanPtr& plan, const FunctionContext& context);
/// Has a scan give its rows in the order of the table's key, in place of a sort.
void readInOrder(PlanPtr& plan, const FunctionContext& context);
/// Tells the sort, aggregation or scan beneath a LIMIT how few rows it needs, and computes columns for those alone.
void pushDownLimits(PlanPtr& plan, const FunctionContext& context);
/// Reads the columns that a top-N only carries after it, for the rows that remain.
void fetchLate(PlanPtr& plan, const FunctionContext& context);
/// Drops every column that nothing reads.
void pruneColumns(PlanPtr& plan, const FunctionContext& context);
/// Connects top-N bounds, join keys and HAVING to the steps that can use them to do less.
void addDynamicFilters(PlanPtr& plan, const FunctionContext& context);

/// Calls `visit` on every step of type Step, inputs first. It may replace the step, through its second argument.
template <class Step, class Visit>
void forEachStep(PlanPtr& plan, const Visit& visit) {
    for (PlanPtr& input : plan->inputs) forEachStep<Step>(input, visit);
    if (Step* step = plan->as<Step>()) visit(*step, plan);
}

}  // namespace millrace
