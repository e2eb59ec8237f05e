#pragma once

#include <unordered_set>

#include "planner/steps/AggregatingStep.h"
#include "planner/steps/JoinStep.h"
#include "planner/steps/WindowStep.h"

/// Aggregates, window functions, arrayJoin() and correlated subqueries are written inside expressions, but take a step
/// of their own. Each binds to a column that does not exist yet, and PlanBuilder adds its step once that is read.
namespace millrace::binder {

struct PostponedAggregate {
    std::shared_ptr<const AggregateFunction> function;
    Exprs arguments;
    Field result;
};

/// A sort key whose column is still an expression.
struct OrderKey {
    ExprPtr expr;
    SortKey key;
};

struct PostponedWindow {
    /// Equal for calls over the same partitioning and order.
    UInt32 window;
    Exprs partitionBy;
    std::vector<OrderKey> orderBy;
    Exprs arguments;
    /// Complete, apart from its arguments.
    WindowCall call;
};

struct PostponedArrayJoin {
    ExprPtr array;
    Field element;
    bool afterGrouping;
};

struct PostponedSubquery {
    /// Null once it has been joined.
    PlanPtr plan;
    /// What pairs a row of the outer query with one of the plan.
    Exprs conditions;
    /// The columns that it gives: any of the plan's, or just the mark.
    Header results;
    /// Mark if only whether a row has a match is wanted, Single if a second match is an error, and All if there is
    /// none.
    JoinStrictness strictness;
};

struct Postponed {
    std::vector<PostponedAggregate> aggregates;
    std::vector<PostponedWindow> windows;
    /// The columns that those two give.
    ColumnSet aggregateResults;
    ColumnSet windowResults;
    /// Each PostponedWindow::window.
    std::unordered_set<UInt32> windowOrders;
    std::vector<PostponedArrayJoin> arrayJoins;
    std::vector<PostponedSubquery> subqueries;
    /// Calls such as rand() that are used more than once, and must give each row the same value every time.
    std::unordered_set<const Expr*> sharedVolatiles;
};

}  // namespace millrace::binder
