#include "planner/optimizer/Optimizer.h"

#include <array>

#include <absl/strings/str_split.h>

#include "base/Suggestions.h"
#include "planner/steps/ExpressionStep.h"

namespace millrace {
namespace {

struct Pass {
    /// Empty for a pass that cannot be switched off.
    std::string_view name;
    void (*run)(PlanPtr&, const FunctionContext&);
};

constexpr auto kPasses = std::to_array<Pass>({
    {"prune_columns", pruneColumns},
    {"merge_expressions", mergeExpressions},
    {"push_down_filters", pushDownFilters},
    {"order_joins", orderJoins},
    {"", findJoinKeys},
    {"merge_expressions", mergeExpressions},
    {"reduce_group_keys", reduceGroupKeys},
    {"factor_sums", factorSums},
    {"answer_from_metadata", answerFromMetadata},
    {"merge_expressions", mergeExpressions},
    {"push_down_limits", pushDownLimits},
    {"use_order", useOrder},
    {"read_in_order", readInOrder},
    {"fetch_late", fetchLate},
    {"prune_columns", pruneColumns},
    {"merge_expressions", mergeExpressions},
    {"add_dynamic_filters", addDynamicFilters},
});

std::vector<std::string> disabledPasses(const Settings& settings) {
    std::vector<std::string> disabled =
        absl::StrSplit(settings.text("disabled_optimizer_passes"), absl::ByAnyChar(", "), absl::SkipEmpty());
    std::array<std::string_view, kPasses.size()> known;
    std::ranges::transform(kPasses, known.begin(), &Pass::name);
    for (const std::string& name : disabled) {
        if (!std::ranges::contains(known, name)) {
            fail(ErrorCode::BAD_ARGUMENTS, "There is no optimizer pass named {}{}", name, didYouMean(name, known));
        }
    }
    return disabled;
}

}  // namespace

void optimizePlan(PlanPtr& root, const FunctionContext& context) {
    const std::vector<std::string> disabled = disabledPasses(context.settings);
    // Passes may add and reorder columns beneath this, which holds the result's header as it is.
    std::vector<Projection> result = passThrough(root->header());
    root = std::make_unique<ExpressionStep>(std::move(root), std::move(result));
    for (const Pass& pass : kPasses) {
        if (!std::ranges::contains(disabled, pass.name)) pass.run(root, context);
    }
    auto* last = root->as<ExpressionStep>();
    if (last && last->changesNothing()) root = std::move(last->inputs.front());
}

}  // namespace millrace
