#include "planner/optimizer/Estimates.h"
#include "planner/optimizer/Optimizer.h"
#include "planner/optimizer/Predicates.h"
#include "planner/steps/ExpressionStep.h"
#include "planner/steps/JoinStep.h"

namespace millrace {
namespace {

/// Joins of fewer rows keep their written order: it costs little, and people expect their rows in it.
constexpr double kRowsWorthReordering = 20000;

/// The search for an order takes time in the fourth power of the number of tables.
constexpr size_t kMostTablesReordered = 40;

struct Relation {
    PlanPtr plan;
    Estimate estimate;
    ColumnSet columns;
};

bool isPlainInnerJoin(const PlanStep& step) {
    if (const auto* expression = step.as<ExpressionStep>()) {
        const auto isPassed = [](const Projection& output) {
            return output.expr->isColumn() && output.expr->column == output.field.id;
        };
        return std::ranges::all_of(expression->outputs, isPassed) && isPlainInnerJoin(*step.inputs.front());
    }
    const auto* join = step.as<JoinStep>();
    return join && join->isPlainInner() && (!join->condition || join->condition->deterministic);
}

bool containsJoin(const PlanStep& step) {
    return step.as<JoinStep>() ||
           std::ranges::any_of(step.inputs, [](const PlanPtr& input) { return containsJoin(*input); });
}

/// The hash table is built from the right input, so that should be the smaller.
void buildOnSmallerSide(JoinStep& join, double leftRows, double rightRows) {
    const bool isSymmetric = join.strictness == JoinStrictness::All || join.strictness == JoinStrictness::Semi ||
                             join.strictness == JoinStrictness::Anti;
    if (!isSymmetric || rightRows < kRowsWorthReordering || rightRows <= leftRows) return;
    std::swap(join.inputs[0], join.inputs[1]);
    if (join.kind == JoinKind::Left || join.kind == JoinKind::Right) {
        join.kind = join.kind == JoinKind::Left ? JoinKind::Right : JoinKind::Left;
    }
}

Estimate order(PlanPtr& plan, const FunctionContext& context);

/// Inner joins that may run in any order: their inputs, and the parts of all their conditions.
class JoinGraph {
public:
    JoinGraph(PlanPtr plan, const FunctionContext& context) : context_(context) { add(std::move(plan)); }

    /// Greedy: each time, joins the two relations that give the fewest rows, connected ones first.
    Relation joinAll() && {
        const bool reorders = relations_.size() <= kMostTablesReordered && costAsWritten() >= kRowsWorthReordering;
        while (relations_.size() > 1) {
            auto [left, right] = reorders ? cheapestPair() : std::pair<size_t, size_t>{0, 1};
            Relation& first = relations_[left];
            Relation& second = relations_[right];
            if (reorders && second.estimate.rows > first.estimate.rows) std::swap(first, second);
            first = join(std::move(first), std::move(second));
            relations_.erase(relations_.begin() + static_cast<std::ptrdiff_t>(right));
        }
        return std::move(relations_.front());
    }

private:
    struct Edge {
        ExprPtr conjunct;
        ColumnSet columns;
    };

    void add(PlanPtr plan) {
        if (!isPlainInnerJoin(*plan)) {
            Estimate estimate = order(plan, context_);
            ColumnSet columns = idsOf(plan->header());
            relations_.push_back(
                {.plan = std::move(plan), .estimate = std::move(estimate), .columns = std::move(columns)});
            return;
        }
        for (PlanPtr& input : plan->inputs) add(std::move(input));
        if (const auto* step = plan->as<JoinStep>()) {
            for (const ExprPtr& part : splitPredicate(step->condition, context_)) {
                edges_.push_back({.conjunct = part, .columns = columnsOf(part)});
            }
        }
    }

    /// An upper bound, which takes no credit for conditions.
    double costAsWritten() const {
        double rows = 1;
        for (const Relation& relation : relations_) rows *= relation.estimate.rows;
        return relations_.size() == 2 ? relations_.back().estimate.rows : rows;
    }

    static bool connects(const Edge& edge, const Relation& left, const Relation& right) {
        return std::ranges::all_of(
            edge.columns, [&](ColumnId id) { return left.columns.contains(id) || right.columns.contains(id); });
    }

    Exprs conjunctsBetween(const Relation& left, const Relation& right) const {
        Exprs conjuncts;
        for (const Edge& edge : edges_) {
            if (connects(edge, left, right)) conjuncts.push_back(edge.conjunct);
        }
        return conjuncts;
    }

    std::pair<size_t, size_t> cheapestPair() const {
        std::pair<size_t, size_t> best;
        std::optional<std::pair<bool, double>> bestCost;
        for (size_t right = 1; right < relations_.size(); ++right) {
            for (size_t left = 0; left < right; ++left) {
                const Estimate& a = relations_[left].estimate;
                const Estimate& b = relations_[right].estimate;
                const Exprs conjuncts = conjunctsBetween(relations_[left], relations_[right]);
                const bool hasKey = std::ranges::any_of(conjuncts, equatesColumns);
                const std::pair cost{!hasKey, a.rows * b.rows * joinSelectivity(conjuncts, a, b)};
                if (bestCost && !(cost < *bestCost)) continue;
                bestCost = cost;
                best = {left, right};
            }
        }
        return best;
    }

    Relation join(Relation left, Relation right) {
        auto step = std::make_unique<JoinStep>(std::move(left.plan), std::move(right.plan));
        step->condition = conjunction(conjunctsBetween(left, right), context_);
        std::erase_if(edges_, [&](const Edge& edge) { return connects(edge, left, right); });
        left.estimate = estimateStep(*step, {left.estimate, right.estimate});
        step->estimatedRows = left.estimate.rows;
        left.columns.merge(right.columns);
        left.plan = std::move(step);
        return left;
    }

    const FunctionContext& context_;
    std::vector<Relation> relations_;
    std::vector<Edge> edges_;
};

Estimate order(PlanPtr& plan, const FunctionContext& context) {
    if (plan->as<JoinStep>() && isPlainInnerJoin(*plan)) {
        Relation joined = JoinGraph(std::move(plan), context).joinAll();
        plan = std::move(joined.plan);
        return std::move(joined.estimate);
    }
    std::vector<Estimate> inputs;
    for (PlanPtr& input : plan->inputs) inputs.push_back(order(input, context));
    Estimate estimate = estimateStep(*plan, inputs);
    plan->estimatedRows = estimate.rows;
    if (auto* join = plan->as<JoinStep>()) buildOnSmallerSide(*join, inputs[0].rows, inputs[1].rows);
    return estimate;
}

}  // namespace

void orderJoins(PlanPtr& plan, const FunctionContext& context) {
    if (containsJoin(*plan)) order(plan, context);
}

}  // namespace millrace
