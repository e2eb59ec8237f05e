#pragma once

#include "planner/binder/Queries.h"
#include "planner/steps/FillingStep.h"

namespace millrace::binder {

struct BoundLimit {
    std::optional<size_t> count;
    size_t offset = 0;

    bool isSet() const { return count || offset > 0; }
};

/// The clauses of a SELECT with their expressions bound: what BindSelect.cpp hands to PlanSelect.cpp.
struct BoundSelect {
    Relation from;
    /// The conjuncts of PREWHERE and WHERE.
    Exprs where;

    bool isAggregation = false;
    /// Each key's column, and how to compute it.
    std::vector<Projection> keys;
    std::vector<std::vector<size_t>> groupingSets;
    bool withTotals = false;
    Exprs having;

    Exprs qualify;
    std::vector<Projection> results;
    std::vector<size_t> redefined;
    bool distinct = false;

    std::vector<OrderKey> orderBy;
    std::vector<FillingStep::Fill> fills;
    /// Their expressions read the columns of `results`.
    std::vector<FillingStep::Interpolation> interpolations;

    Exprs limitBy;
    BoundLimit limitPerGroup;
    BoundLimit limit;
    /// In place of `limit`, if either is below zero, to count from the end, or between 0 and 1, for a share of the
    /// rows.
    struct RelativeLimit {
        std::optional<Float64> count;
        Float64 offset = 0;
    };
    std::optional<RelativeLimit> relativeLimit;
    bool withTies = false;
};

BoundQuery planSelect(BoundSelect select, Block& block);

/// Turns the reads of outer columns into conditions for a join, so that the plan itself reads none. Takes those
/// conditions out of `select.where`, and sets the builder's partition. `select.from.plan` is already the builder's.
Correlation decorrelate(BoundSelect& select, PlanBuilder& builder, Block& block);

}  // namespace millrace::binder
