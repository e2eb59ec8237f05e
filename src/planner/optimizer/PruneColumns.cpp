#include "planner/optimizer/Optimizer.h"
#include "planner/steps/ExpressionStep.h"
#include "planner/steps/FilterStep.h"

namespace millrace {
namespace {

void prune(PlanStep& step, const ColumnSet& wanted) {
    const ColumnSet needed = step.keepOnly(wanted);
    for (PlanPtr& input : step.inputs) {
        prune(*input, needed);
        if (step.as<ExpressionStep>() || step.as<FilterStep>()) continue;
        // An input may pass on what only it needed, such as a sort key, and this step might store or copy that.
        Header narrowed = input->header();
        if (std::erase_if(narrowed, [&](const Field& field) { return !needed.contains(field.id); }) != 0) {
            input = std::make_unique<ExpressionStep>(std::move(input), passThrough(narrowed));
        }
    }
}

}  // namespace

void pruneColumns(PlanPtr& plan, const FunctionContext& /*context*/) { prune(*plan, idsOf(plan->header())); }

}  // namespace millrace
