#include "planner/optimizer/Optimizer.h"
#include "planner/optimizer/Predicates.h"
#include "planner/steps/AggregatingStep.h"
#include "planner/steps/ArrayJoinStep.h"
#include "planner/steps/CreatingSetsStep.h"
#include "planner/steps/DistinctStep.h"
#include "planner/steps/ExpressionStep.h"
#include "planner/steps/FilterStep.h"
#include "planner/steps/JoinStep.h"
#include "planner/steps/LimitByStep.h"
#include "planner/steps/ReadStep.h"
#include "planner/steps/SortingStep.h"
#include "planner/steps/UnionStep.h"
#include "planner/steps/WindowStep.h"
#include "storage/Table.h"

namespace millrace {
namespace {

constexpr UInt32 kLargestPushed = 10000;

/// The columns of a step's first input on which a predicate may as well be tested before the step as after it.
std::optional<ColumnSet> transparentColumns(const PlanStep& step) {
    if (const auto* aggregating = step.as<AggregatingStep>()) {
        if (aggregating->keys.empty() || !aggregating->groupsOneWay()) return {};
        return idsOf(aggregating->keys);
    }
    if (const auto* distinct = step.as<DistinctStep>()) return idsOf(distinct->keys);
    if (const auto* limitBy = step.as<LimitByStep>()) return idsOf(limitBy->keys);
    if (const auto* window = step.as<WindowStep>()) return idsOf(window->partitionBy);
    const auto* sorting = step.as<SortingStep>();
    if ((sorting && !sorting->limit) || step.as<CreatingSetsStep>() || step.as<ArrayJoinStep>()) {
        return idsOf(step.inputs.front()->header());
    }
    return {};
}

/// An outer join need not make the unmatched rows that a filter above it rejects.
void dropRejectedOuterRows(JoinStep& join, const Exprs& conjuncts) {
    if (join.strictness != JoinStrictness::All) return;
    const auto survivesWithout = [&](const PlanPtr& input) {
        const Header header = input->header();
        return std::ranges::none_of(conjuncts, [&](const ExprPtr& part) { return rejectsDefaults(part, header); });
    };
    const bool left = join.givesUnmatchedLeft() && survivesWithout(join.inputs[1]);
    const bool right = join.givesUnmatchedRight() && survivesWithout(join.inputs[0]);
    if (left) {
        join.kind = right ? JoinKind::Full : JoinKind::Left;
    } else {
        join.kind = right ? JoinKind::Right : JoinKind::Inner;
    }
}

/// With `a = b` among the conjuncts, a test of a against constants holds for b as well, where it may prune a scan.
void extendAcrossEqualities(Exprs& conjuncts) {
    const auto comparesWithConstants = [](const ExprPtr& test) {
        const Role role = test->role();
        const bool compares = role == Role::In || (role >= Role::Equals && role <= Role::GreaterOrEquals);
        return compares && test->deterministic &&
               std::ranges::all_of(std::views::drop(test->arguments, 1), &Expr::isConstant);
    };
    Exprs tests;
    std::ranges::copy_if(conjuncts, std::back_inserter(tests), comparesWithConstants);
    for (const ExprPtr& equality : Exprs(conjuncts)) {
        const Exprs& pair = equality->arguments;
        if (equality->role() != Role::Equals || !std::ranges::all_of(pair, &Expr::isColumn)) continue;
        if (pair[0]->type != pair[1]->type || pair[0]->type.isFloat()) continue;
        for (const ExprPtr& test : Exprs(tests)) {
            for (const size_t from : {0, 1}) {
                if (!sameExpr(*test->arguments.front(), *pair[from])) continue;
                const ExprPtr copy = substitute(test, {{pair[from]->column, pair[1 - from]}});
                if (std::ranges::any_of(tests, [&](const ExprPtr& known) { return sameExpr(*known, *copy); })) continue;
                tests.push_back(copy);
                conjuncts.push_back(copy);
            }
        }
    }
}

class FilterPusher {
public:
    explicit FilterPusher(const FunctionContext& context) : context_(context) {}

    /// Makes the plan give only the rows that satisfy the conjuncts, which are deterministic.
    void push(PlanPtr& plan, Exprs conjuncts) {
        if (auto* filter = plan->as<FilterStep>()) return absorb(plan, *filter, std::move(conjuncts));
        std::vector<Exprs> pushed(plan->inputs.size());
        if (auto* read = plan->as<ReadStep>(); read && read->table->appliesFilters()) {
            read->request.filters.append_range(std::exchange(conjuncts, {}));
        } else if (const auto* expression = plan->as<ExpressionStep>(); expression && expression->isDeterministic()) {
            if (!conjuncts.empty()) pushed.front() = inlined(conjuncts, expression->definitions());
        } else if (const auto* all = plan->as<UnionStep>()) {
            pushed = forEachBranch(*all, std::exchange(conjuncts, {}));
        } else if (auto* join = plan->as<JoinStep>()) {
            pushed = aroundJoin(*join, conjuncts);
        } else if (const auto columns = transparentColumns(*plan)) {
            pushed.front() = extractReadingOnly(conjuncts, *columns);
        }
        for (size_t i = 0; i < pushed.size(); ++i) push(plan->inputs[i], std::move(pushed[i]));
        addFilter(plan, std::move(conjuncts), context_);
    }

private:
    void absorb(PlanPtr& plan, FilterStep& filter, Exprs above) {
        // The filter's own parts go first, since they may guard the others.
        Exprs conjuncts = splitPredicate(filter.predicate, context_);
        conjuncts.append_range(above);
        const auto pinned = std::ranges::find(conjuncts, false, &Expr::deterministic);
        Exprs staying(pinned, conjuncts.end());
        conjuncts.erase(pinned, conjuncts.end());
        plan = std::move(filter.inputs.front());
        push(plan, std::move(conjuncts));
        addFilter(plan, std::move(staying), context_);
    }

    /// Takes conjuncts from the front for as long as they stay small when written over an Expression's input.
    Exprs inlined(Exprs& conjuncts, const Substitutions& definitions) const {
        Exprs result;
        auto next = conjuncts.begin();
        for (; next != conjuncts.end(); ++next) {
            const ExprPtr conjunct = substitute(*next, definitions);
            if (conjunct->treeSize > kLargestPushed) break;
            result.append_range(splitPredicate(conjunct, context_));
        }
        conjuncts.erase(conjuncts.begin(), next);
        return result;
    }

    static std::vector<Exprs> forEachBranch(const UnionStep& all, const Exprs& conjuncts) {
        std::vector<Exprs> pushed;
        for (const Header& source : all.sources) {
            Substitutions renamed;
            for (size_t i = 0; i < source.size(); ++i) renamed[all.output[i].id] = makeColumn(source[i]);
            for (ExprPtr& conjunct : pushed.emplace_back(conjuncts)) conjunct = substitute(conjunct, renamed);
        }
        return pushed;
    }

    /// Shares out the conjuncts above a join, and those of its condition, among its inputs and its condition.
    std::vector<Exprs> aroundJoin(JoinStep& join, Exprs& above) const {
        dropRejectedOuterRows(join, above);
        Exprs condition = splitPredicate(join.condition, context_);
        if (join.isPlainInner()) {
            condition.append_range(std::exchange(above, {}));
            extendAcrossEqualities(condition);
        }

        std::vector<Exprs> pushed(2);
        for (const size_t side : {0, 1}) {
            const ColumnSet columns = idsOf(join.inputs[side]->header());
            if (!(side == 0 ? join.givesUnmatchedLeft() : join.givesUnmatchedRight())) {
                pushed[side] = extractReadingOnly(condition, columns);
                for (const ExprPtr& part : condition) {
                    ExprPtr implied = impliedOn(part, columns, context_);
                    if (implied) pushed[side].push_back(std::move(implied));
                }
            }
            if (join.isDrivenBy(side) || (side == 0 && join.strictness == JoinStrictness::Asof)) {
                pushed[side].append_range(extractReadingOnly(above, columns));
            }
        }
        join.condition = conjunction(std::move(condition), context_);
        return pushed;
    }

    const FunctionContext& context_;
};

}  // namespace

void pushDownFilters(PlanPtr& plan, const FunctionContext& context) { FilterPusher(context).push(plan, {}); }

}  // namespace millrace
