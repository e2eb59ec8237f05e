#include "columns/Accumulator.h"
#include "planner/optimizer/Optimizer.h"
#include "planner/optimizer/Predicates.h"
#include "planner/steps/AggregatingStep.h"
#include "planner/steps/DistinctStep.h"
#include "planner/steps/ExpressionStep.h"
#include "planner/steps/FilterStep.h"
#include "planner/steps/LimitStep.h"
#include "planner/steps/SortingStep.h"

namespace millrace {
namespace {

void dropUnseenSort(PlanPtr& plan) {
    if (const auto* sorting = plan->as<SortingStep>(); sorting && !sorting->limit) {
        plan = std::move(plan->inputs.front());
    } else if (isRowByRow(*plan)) {
        dropUnseenSort(plan->inputs.front());
    }
}

/// For rows that are all read, in any order. To pass each on at once, DISTINCT keeps one set that all threads share,
/// where GROUP BY finishes each partition in the cache of one.
void groupInPlaceOfDistinct(PlanPtr& plan) {
    if (isRowByRow(*plan)) return groupInPlaceOfDistinct(plan->inputs.front());
    const auto* distinct = plan->as<DistinctStep>();
    if (!distinct || distinct->inputIsSorted || distinct->keys.empty()) return;
    Header columns = distinct->header();
    if (idsOf(columns) != idsOf(distinct->keys)) return;
    auto grouping = std::make_unique<AggregatingStep>(std::move(plan->inputs.front()));
    grouping->keys = std::move(columns);
    plan = std::move(grouping);
}

bool seesOrder(const AggregateCall& call) { return call.function->dependsOnOrder; }

/// The columns by which the plan's one stream is ordered, bytewise; none if it is not.
std::vector<ColumnId> orderOf(const PlanStep& plan) {
    std::vector<ColumnId> order;
    if (const auto* sorting = plan.as<SortingStep>()) {
        for (const SortKey& key : sorting->keys) {
            // Under a collation or as floats, keys that differ may sort as equal, and so be interleaved.
            if (!key.collation.empty() || key.column.type.isFloat()) break;
            order.push_back(key.column.id);
        }
    } else if (plan.as<ExpressionStep>() || plan.as<FilterStep>() || plan.as<LimitStep>()) {
        order = orderOf(*plan.inputs.front());
    }
    if (const auto* expression = plan.as<ExpressionStep>()) {
        for (const Projection& output : expression->outputs) {
            if (output.expr->isColumn()) std::ranges::replace(order, output.expr->column, output.field.id);
        }
    }
    return order;
}

bool hasEqualKeysAdjacent(const PlanStep& input, const Header& keys) {
    const ColumnSet wanted = idsOf(keys);
    const std::vector<ColumnId> order = orderOf(input);
    return !wanted.empty() && order.size() >= wanted.size() &&
           ColumnSet(order.begin(), order.begin() + std::ssize(wanted)) == wanted;
}

}  // namespace

void useOrder(PlanPtr& plan, const FunctionContext& context) {
    const bool limitsSorts =
        context.settings.number("max_rows_to_sort") != 0 || context.settings.number("max_bytes_to_sort") != 0;
    forEachStep<AggregatingStep>(plan, [&](AggregatingStep& step, PlanPtr& /*place*/) {
        if (!step.groupsOneWay()) return;
        step.inputIsSorted = hasEqualKeysAdjacent(*step.inputs.front(), step.keys);
        // Groups leave in the order in which they came, so with keys the order can be seen.
        if (!limitsSorts && step.keys.empty() && std::ranges::none_of(step.aggregates, seesOrder)) {
            dropUnseenSort(step.inputs.front());
        }
    });
    forEachStep<DistinctStep>(plan, [](DistinctStep& step, PlanPtr& /*place*/) {
        step.inputIsSorted = hasEqualKeysAdjacent(*step.inputs.front(), step.keys);
    });
    if (context.settings.number("max_rows_to_group_by") != 0) return;
    forEachStep<AggregatingStep>(plan, [](AggregatingStep& step, PlanPtr& /*place*/) {
        if (step.inputIsSorted || std::ranges::any_of(step.aggregates, seesOrder)) return;
        groupInPlaceOfDistinct(step.inputs.front());
    });
}

}  // namespace millrace
