#pragma once

#include "expression/ValueRange.h"
#include "planner/PlanStep.h"

namespace millrace {

/// A guess at what a plan gives, from its tables' row counts, ranges and distinct-value sketches.
struct Estimate {
    struct Column {
        /// Distinct values before any filter: the domain from which a join draws its matches.
        double domain;
        /// Rows of the table or aggregation that the column comes from, before any filter.
        double sourceRows;
        ValueRange range;
    };

    double rows = 1;
    std::unordered_map<ColumnId, Column> columns;

    /// What is known of an expression's values. With nothing known, every row is taken to differ.
    Column of(const ExprPtr& expr) const;
};

/// The step's estimate, given its inputs'.
Estimate estimateStep(const PlanStep& step, std::vector<Estimate> inputs);

/// The share of all pairs of rows that satisfies the conjuncts.
double joinSelectivity(const Exprs& conjuncts, const Estimate& left, const Estimate& right);

}  // namespace millrace
