#include "planner/optimizer/Optimizer.h"
#include "planner/steps/AggregatingStep.h"
#include "planner/steps/CreatingSetsStep.h"
#include "planner/steps/ExpressionStep.h"
#include "planner/steps/LimitStep.h"
#include "planner/steps/ReadStep.h"
#include "planner/steps/SortingStep.h"
#include "planner/steps/StepColumns.h"
#include "planner/steps/UnionStep.h"

namespace millrace {
namespace {

void lower(std::optional<size_t>& limit, size_t rows) { limit = std::min(limit.value_or(rows), rows); }

/// Moves what the Expression beneath a top-N computes, apart from the sort keys, to after it.
void computeAfterSorting(SortingStep& sorting, PlanPtr& place) {
    auto* before = sorting.inputs.front()->as<ExpressionStep>();
    if (!before || !before->isDeterministic()) return;
    const ColumnSet keys = includingKeys({}, sorting.keys);

    std::vector<Projection> after = std::exchange(before->outputs, passThrough(before->inputs.front()->header()));
    ColumnSet present = idsOf(before->header());
    for (Projection& output : after) {
        if (!keys.contains(output.field.id)) continue;
        if (present.insert(output.field.id).second) before->outputs.push_back(output);
        output.expr = makeColumn(output.field);
    }
    place = std::make_unique<ExpressionStep>(std::move(place), std::move(after));
}

/// Only the first `rows` rows of the plan will be read, and the first `skipped` of those will not be looked at.
void limitRows(PlanPtr& plan, size_t rows, size_t skipped) {
    if (auto* sorting = plan->as<SortingStep>()) {
        sorting->skipped = sorting->limit ? 0 : skipped;
        lower(sorting->limit, rows);
        computeAfterSorting(*sorting, plan);
    } else if (auto* aggregating = plan->as<AggregatingStep>()) {
        if (!aggregating->keys.empty() && aggregating->groupsOneWay()) lower(aggregating->anyGroups, rows);
    } else if (auto* read = plan->as<ReadStep>()) {
        lower(read->request.limit, rows);
    } else if (const auto* expression = plan->as<ExpressionStep>()) {
        limitRows(plan->inputs.front(), rows, expression->isDeterministic() ? skipped : 0);
    } else if (plan->as<CreatingSetsStep>()) {
        limitRows(plan->inputs.front(), rows, skipped);
    } else if (plan->as<UnionStep>()) {
        for (PlanPtr& input : plan->inputs) limitRows(input, rows, 0);
    }
}

}  // namespace

void pushDownLimits(PlanPtr& plan, const FunctionContext& /*context*/) {
    forEachStep<LimitStep>(plan, [](LimitStep& step, PlanPtr& /*place*/) {
        if (!step.limit || !step.ties.empty()) return;
        const size_t rows = *step.limit + step.offset;
        if (rows >= step.offset && rows != 0) limitRows(step.inputs.front(), rows, step.offset);
    });
}

}  // namespace millrace
