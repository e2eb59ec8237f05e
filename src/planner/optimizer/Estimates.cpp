#include "planner/optimizer/Estimates.h"

#include "expression/ValueSet.h"
#include "planner/optimizer/Predicates.h"
#include "planner/steps/AggregatingStep.h"
#include "planner/steps/ConstantStep.h"
#include "planner/steps/DistinctStep.h"
#include "planner/steps/ExpressionStep.h"
#include "planner/steps/FilterStep.h"
#include "planner/steps/JoinStep.h"
#include "planner/steps/LimitStep.h"
#include "planner/steps/ReadStep.h"
#include "planner/steps/UnionStep.h"
#include "storage/Table.h"

namespace millrace {
namespace {

constexpr double kRowsOfUnknownTable = 1e6;
constexpr double kUnknownSelectivity = 0.2;
constexpr double kSubquerySelectivity = 0.05;

bool isNumeric(const std::optional<Value>& value) {
    return value && (value->kind() == Value::Kind::Integer || value->kind() == Value::Kind::Float);
}

/// The share of a column's range that lies below a constant, for `column < constant` and its kin.
std::optional<double> shareBelow(const Expr& comparison, const Estimate& input) {
    if (!comparison.arguments[0]->isColumn() || !comparison.arguments[1]->isConstant()) return std::nullopt;
    const ValueRange range = input.of(comparison.arguments[0]).range;
    const Value bound = comparison.arguments[1]->value();
    if (!isNumeric(range.low) || !isNumeric(range.high) || !isNumeric(bound)) return std::nullopt;
    const double low = range.low->as<double>();
    const double share = (bound.as<double>() - low) / (range.high->as<double>() - low);
    return std::isnan(share) ? std::nullopt : std::optional(std::clamp(share, 0.0, 1.0));
}

bool isUpperBound(Role role) { return role == Role::Less || role == Role::LessOrEquals; }
bool isLowerBound(Role role) { return role == Role::Greater || role == Role::GreaterOrEquals; }

double selectivity(const Exprs& conjuncts, const Estimate& input);

double selectivity(const ExprPtr& predicate, const Estimate& input) {
    const Exprs& arguments = predicate->arguments;
    switch (predicate->role()) {
        case Role::And: return selectivity(arguments, input);
        case Role::Or: {
            double failing = 1;
            for (const ExprPtr& argument : arguments) failing *= 1 - selectivity(Exprs{argument}, input);
            return 1 - failing;
        }
        case Role::Not: return 1 - selectivity(Exprs{arguments.front()}, input);
        case Role::Equals:
        case Role::NotEquals: {
            const double equal = 1 / std::max(input.of(arguments[0]).domain, input.of(arguments[1]).domain);
            return predicate->role() == Role::Equals ? equal : std::max(1 - equal, kUnknownSelectivity);
        }
        case Role::In:
        case Role::NotIn: {
            const ValueSet& set = setOf(*predicate);
            const double within = set.isListable()
                                      ? std::min(static_cast<double>(set.size()) / input.of(arguments[0]).domain, 1.0)
                                      : kSubquerySelectivity;
            return predicate->role() == Role::In ? within : std::max(1 - within, kUnknownSelectivity);
        }
        default: return kUnknownSelectivity;
    }
}

double selectivity(const Exprs& conjuncts, const Estimate& input) {
    constexpr double kNarrowestInterval = 1e-4;
    // Two bounds on one column are far from independent: together they give an interval.
    std::map<ColumnId, std::pair<double, double>> intervals;
    double share = 1;
    for (const ExprPtr& conjunct : conjuncts) {
        const Role role = conjunct->role();
        const auto below = isUpperBound(role) || isLowerBound(role) ? shareBelow(*conjunct, input) : std::nullopt;
        if (!below) {
            share *= selectivity(conjunct, input);
            continue;
        }
        auto& [from, to] = intervals.try_emplace(conjunct->arguments[0]->column, 0, 1).first->second;
        if (isUpperBound(role)) {
            to = std::min(to, *below);
        } else {
            from = std::max(from, *below);
        }
    }
    for (const auto& [column, interval] : intervals) {
        share *= std::max(interval.second - interval.first, kNarrowestInterval);
    }
    return share;
}

Estimate estimateRead(const ReadStep& read) {
    const std::optional<UInt64> rows = read.table->statistics().rows;
    Estimate estimate{.rows = rows ? std::max(static_cast<double>(*rows), 1.0) : kRowsOfUnknownTable};
    for (const Header* fields : {&read.request.columns, &read.request.filterColumns}) {
        for (const Field& field : *fields) {
            ColumnStatistics known = read.table->columnStatistics(field.name);
            estimate.columns[field.id] = {
                .domain = std::clamp(known.distinct.value_or(estimate.rows), 1.0, estimate.rows),
                .sourceRows = estimate.rows,
                .range = std::move(known.range)};
        }
    }
    estimate.rows *= selectivity(read.request.filters, estimate);
    return estimate;
}

double groupsOf(const Header& keys, const Estimate& input) {
    double groups = 1;
    for (const Field& key : keys) groups = std::min(groups * input.of(makeColumn(key)).domain, input.rows);
    return groups;
}

double rowsOfJoin(const JoinStep& join, const Estimate& left, const Estimate& right) {
    const double pairs = left.rows * right.rows * joinSelectivity(conjunctsOf(join.condition), left, right);
    const double driving = join.kind == JoinKind::Right ? right.rows : left.rows;
    switch (join.strictness) {
        case JoinStrictness::All:
            if (join.kind == JoinKind::Full) return std::max({pairs, left.rows, right.rows});
            return join.kind == JoinKind::Inner ? pairs : std::max(pairs, driving);
        case JoinStrictness::Semi: return std::min(pairs, driving);
        case JoinStrictness::Anti: return std::max(driving - pairs, driving * kUnknownSelectivity);
        default: return driving;
    }
}

}  // namespace

Estimate::Column Estimate::of(const ExprPtr& expr) const {
    if (expr->isConstant()) return {.domain = 1, .sourceRows = 1};
    if (expr->role() == Role::LosslessCast) return of(expr->arguments.front());
    const auto found = expr->isColumn() ? columns.find(expr->column) : columns.end();
    if (found != columns.end()) return found->second;
    return {.domain = std::max(rows, 1.0), .sourceRows = std::max(rows, 1.0)};
}

double joinSelectivity(const Exprs& conjuncts, const Estimate& left, const Estimate& right) {
    struct Side {
        double combinations = 1;
        double sourceRows = 1;
    };
    std::array<Side, 2> sides;
    double widestKey = 1;
    double share = 1;
    for (const ExprPtr& conjunct : conjuncts) {
        if (conjunct->role() == Role::Or && equatesColumns(conjunct)) {
            double sum = 0;
            for (const Exprs& branch : branchesOf(conjunct)) sum += joinSelectivity(branch, left, right);
            share *= std::min(sum, 1.0);
            continue;
        }
        if (!isEquality(*conjunct)) {
            share *= conjunct->role() == Role::NotEquals ? 1 : kUnknownSelectivity;
            continue;
        }
        const ColumnSet first = columnsOf(conjunct->arguments[0]);
        const size_t leftAt = !first.empty() && left.columns.contains(*first.begin()) ? 0 : 1;
        const std::array keys{left.of(conjunct->arguments[leftAt]), right.of(conjunct->arguments[1 - leftAt])};
        for (size_t side = 0; side < sides.size(); ++side) {
            sides[side].combinations *= keys[side].domain;
            sides[side].sourceRows = std::max(sides[side].sourceRows, keys[side].sourceRows);
            widestKey = std::max(widestKey, keys[side].domain);
        }
    }
    // The parts of a compound key are rarely independent: there are no more keys than the smaller source has rows.
    const auto keysOf = [](const Side& side) { return std::min(side.combinations, side.sourceRows); };
    return share / std::max(widestKey, std::min(keysOf(sides[0]), keysOf(sides[1])));
}

Estimate estimateStep(const PlanStep& step, std::vector<Estimate> inputs) {
    if (const auto* read = step.as<ReadStep>()) return estimateRead(*read);
    if (const auto* constant = step.as<ConstantStep>()) return {.rows = static_cast<double>(constant->rows)};
    if (inputs.empty()) return {.rows = kRowsOfUnknownTable};

    Estimate estimate = std::move(inputs.front());
    if (const auto* expression = step.as<ExpressionStep>()) {
        for (const Projection& output : expression->outputs) {
            estimate.columns[output.field.id] = estimate.of(output.expr);
        }
    } else if (const auto* filter = step.as<FilterStep>()) {
        estimate.rows *= selectivity(conjunctsOf(filter->predicate), estimate);
    } else if (const auto* aggregating = step.as<AggregatingStep>()) {
        estimate.rows = groupsOf(aggregating->keys, estimate);
    } else if (const auto* distinct = step.as<DistinctStep>()) {
        estimate.rows = groupsOf(distinct->keys, estimate);
    } else if (const auto* limit = step.as<LimitStep>(); limit && limit->limit) {
        estimate.rows = std::min(estimate.rows, static_cast<double>(*limit->limit));
    } else if (const auto* join = step.as<JoinStep>()) {
        estimate.rows = rowsOfJoin(*join, estimate, inputs[1]);
        estimate.columns.merge(inputs[1].columns);
    } else if (step.as<UnionStep>()) {
        for (const Estimate& input : std::span(inputs).subspan(1)) estimate.rows += input.rows;
    }
    for (const Field& field : step.header()) estimate.columns.try_emplace(field.id, estimate.of(makeColumn(field)));
    estimate.rows = std::max(estimate.rows, 1.0);
    return estimate;
}

}  // namespace millrace
