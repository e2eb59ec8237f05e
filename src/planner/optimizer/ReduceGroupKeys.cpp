#include "planner/optimizer/Optimizer.h"
#include "planner/optimizer/Predicates.h"
#include "planner/steps/AggregatingStep.h"
#include "planner/steps/ExpressionStep.h"

namespace millrace {
namespace {

void reduceKeys(AggregatingStep& step, PlanPtr& place) {
    const auto* input = step.inputs.front()->as<ExpressionStep>();
    if (!input || step.keys.size() < 2 || !step.groupsOneWay()) return;
    const Substitutions definitions = input->definitions();

    // Smaller expressions first, since a key can only follow from its own subtrees. Constants follow from any key.
    Header candidates = step.keys;
    std::ranges::stable_sort(candidates, {}, [&](const Field& key) {
        const Expr& definition = *definitions.at(key.id);
        return definition.isConstant() ? ~UInt32{0} : definition.treeSize;
    });
    ExprMap<ExprPtr> kept;
    ColumnSet keptIds;
    Substitutions derived;
    for (const Field& key : candidates) {
        const ExprPtr& definition = definitions.at(key.id);
        if (keptIds.contains(key.id)) continue;
        const ExprPtr overKeys = rewrite(definition, [&](const ExprPtr& node) {
            const auto found = kept.find(node);
            return found == kept.end() ? nullptr : found->second;
        });
        if (!kept.empty() && overKeys->deterministic && readsOnly(overKeys, keptIds)) {
            derived[key.id] = overKeys;
        } else {
            kept[definition] = makeColumn(key);
            keptIds.insert(key.id);
        }
    }
    if (derived.empty()) return;

    std::vector<Projection> outputs = passThrough(step.header());
    for (Projection& output : outputs) output.expr = substitute(output.expr, derived);
    std::erase_if(step.keys, [&](const Field& key) { return derived.contains(key.id); });
    place = std::make_unique<ExpressionStep>(std::move(place), std::move(outputs));
}

}  // namespace

void reduceGroupKeys(PlanPtr& plan, const FunctionContext& /*context*/) {
    forEachStep<AggregatingStep>(plan, reduceKeys);
}

}  // namespace millrace
