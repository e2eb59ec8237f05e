#include "planner/optimizer/Optimizer.h"
#include "planner/steps/ExpressionStep.h"

namespace millrace {
namespace {

constexpr UInt32 kLargestMerged = 1000;

/// Whether a lambda captures a computed column, which inlining would compute again for every element.
bool capturesComputed(const ExprPtr& expr, const Substitutions& definitions) {
    bool captures = false;
    rewrite(expr, [&](const ExprPtr& node) -> ExprPtr {
        if (!node->isLambda()) return nullptr;
        for (const ColumnId id : columnsOf(node)) captures = captures || definitions.at(id)->isCall();
        return node;
    });
    return captures;
}

void absorbInput(ExpressionStep& outer) {
    auto* inner = outer.inputs.front()->as<ExpressionStep>();
    if (!inner) return;
    const bool onlyRenames =
        std::ranges::all_of(outer.outputs, [](const Projection& output) { return !output.expr->isCall(); });
    if (!onlyRenames && !inner->isDeterministic()) return;

    const Substitutions definitions = inner->definitions();
    std::vector<Projection> merged = outer.outputs;
    for (Projection& output : merged) {
        if (output.expr->treeSize > kLargestMerged || capturesComputed(output.expr, definitions)) return;
        output.expr = substitute(output.expr, definitions);
        if (output.expr->treeSize > kLargestMerged && !onlyRenames) return;
    }
    outer.outputs = std::move(merged);
    outer.inputs.front() = std::move(inner->inputs.front());
}

}  // namespace

void mergeExpressions(PlanPtr& plan, const FunctionContext& /*context*/) {
    const PlanStep* root = plan.get();
    forEachStep<ExpressionStep>(plan, [&](ExpressionStep& step, PlanPtr& place) {
        absorbInput(step);
        if (&step != root && step.changesNothing()) place = std::move(step.inputs.front());
    });
}

}  // namespace millrace
