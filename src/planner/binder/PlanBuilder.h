#pragma once

#include "planner/binder/Scope.h"
#include "planner/steps/ExpressionStep.h"

namespace millrace::binder {

/// Grows the plan of one block, a step at a time. It adds the steps of whatever the block postponed when an expression
/// first reads them, remembers what it has computed, and refuses an expression that reads a column which is not there.
class PlanBuilder {
public:
    PlanBuilder(PlanPtr plan, Block& block) : plan_(std::move(plan)), block_(block) {}

    Header header() const { return plan_->header(); }
    PlanPtr release() { return std::move(plan_); }

    /// Puts a step on top, for the caller to fill in.
    template <class Step>
    Step& add() {
        auto step = std::make_unique<Step>(std::move(plan_));
        Step& added = *step;
        plan_ = std::move(step);
        return added;
    }

    /// The expressions, made to read only columns that the plan now has.
    Exprs prepare(const Exprs& exprs);
    ExprPtr prepare(const ExprPtr& expr) { return prepare(Exprs{expr}).front(); }
    /// A column for each expression, beside those that the plan has.
    Header compute(const Exprs& exprs);
    /// Likewise, where the caller has chosen the columns.
    void define(const std::vector<Projection>& projections);
    void filter(const Exprs& conditions);
    SortDescription computeKeys(const std::vector<OrderKey>& keys);

    /// A window function or an aggregate of no arguments, over all rows: in the order given, or as they come.
    ExprPtr addWindowOverAll(std::string_view function, SortDescription order = {});

    /// Adds the steps of the arrayJoin() calls of one phase, read or not, since they change the number of rows.
    void unnestArrays(bool afterGrouping);
    /// Window functions may be read from here on.
    void allowWindows() { allowsWindows_ = true; }
    /// Notes that a step has replaced the columns, so that nothing computed so far is left.
    void forgetComputed();

    /// Adds every row of `domain` to every row. `standIns` gives the column of it that replaces each outer column.
    void joinDomain(PlanPtr domain, const Substitutions& standIns);
    /// In a correlated subquery: the columns that tell which outer row a row is for. Each step that works across rows
    /// must keep such rows apart.
    Header partition;

private:
    /// Adds the postponed step that gives the column. False if there is none.
    bool provide(ColumnId column, const ColumnSet& wanted);
    void addArrayJoin(const PostponedArrayJoin& call);
    void addWindow(UInt32 window, const ColumnSet& wanted);
    /// `keep`, for a mark, keeps only the rows that have a match or only those that have none.
    void addSubquery(PostponedSubquery& subquery, std::optional<bool> keep = {});
    bool tryFilterByJoin(const ExprPtr& condition);
    bool readsSubquery(const ExprPtr& expr) const;
    void computeSharedVolatiles(const Exprs& exprs);
    ExprPtr withComputed(const ExprPtr& expr) const;
    void append(std::vector<Projection> projections);
    [[noreturn]] void failMissing(ColumnId column, const Exprs& exprs) const;

    PlanPtr plan_;
    Block& block_;
    /// What stands for an expression from here on.
    ExprMap<ExprPtr> computed_;
    Substitutions standIns_;
    bool allowsWindows_ = false;
    bool isGrouped_ = false;
};

/// The AND of the conditions, or null. Each must be a number.
ExprPtr allOf(const Exprs& conditions, const FunctionContext& context);

}  // namespace millrace::binder
