#include "planner/optimizer/Optimizer.h"
#include "planner/optimizer/Predicates.h"
#include "planner/steps/AggregatingStep.h"
#include "planner/steps/CreatingSetsStep.h"
#include "planner/steps/ExpressionStep.h"
#include "planner/steps/FilterStep.h"
#include "planner/steps/JoinStep.h"
#include "planner/steps/ReadStep.h"
#include "planner/steps/SortingStep.h"
#include "storage/Table.h"

namespace millrace {
namespace {

/// When a filter's predicate becomes known, which decides how far down it is of any use.
enum class Known : UInt8 { BeforeReading, WhileReading };

bool isResultOf(const AggregatingStep& step, ColumnId id) {
    return std::ranges::any_of(step.aggregates, [&](const AggregateCall& call) { return call.result.id == id; });
}

/// Follows a column of the step's output down to where it is made, and gives that step a filter on it, if it takes one.
DynamicFilterPtr attachFilter(PlanStep& step, const Field& column, Known known) {
    const auto attachTo = [&](std::vector<DynamicFilterPtr>& filters) {
        return filters.emplace_back(std::make_shared<DynamicFilter>(column));
    };
    if (auto* read = step.as<ReadStep>()) {
        return read->table->appliesFilters() && !read->request.limit ? attachTo(read->request.dynamicFilters) : nullptr;
    }
    if (const auto* expression = step.as<ExpressionStep>()) {
        if (!expression->isDeterministic()) return nullptr;
        ExprPtr source = expression->definitions().at(column.id);
        // A join's predicate suits a column whether or not it is Nullable.
        while (known == Known::BeforeReading && source->role() == Role::LosslessCast) {
            source = source->arguments.front();
        }
        if (!source->isColumn() || source->type.bare() != column.type.bare()) return nullptr;
        return attachFilter(*step.inputs.front(),
                            {.name = source->columnName, .type = source->type, .id = source->column}, known);
    }
    if (auto* aggregating = step.as<AggregatingStep>()) {
        if (!aggregating->groupsOneWay() || aggregating->anyGroups) return nullptr;
        if (isResultOf(*aggregating, column.id)) return attachTo(aggregating->resultFilters);
        return known == Known::BeforeReading ? attachFilter(*step.inputs.front(), column, known) : nullptr;
    }
    if (const auto* join = step.as<JoinStep>()) {
        for (size_t side = 0; side < (known == Known::BeforeReading ? 2 : 1); ++side) {
            PlanStep& input = *step.inputs[side];
            const bool passesRows = join->isPlainInner() || join->isDrivenBy(side);
            if (passesRows && findColumn(input.header(), column.id)) return attachFilter(input, column, known);
        }
        return nullptr;
    }
    const bool passes = isRowByRow(step) || step.as<CreatingSetsStep>();
    return passes ? attachFilter(*step.inputs.front(), column, known) : nullptr;
}

void filterByKeys(JoinStep& join, PlanPtr& /*place*/) {
    // Further keys would seldom drop a row that these have let through.
    constexpr Int64 kMostFiltered = 8;
    if (join.givesUnmatchedLeft()) return;
    for (JoinKey& key : std::views::take(join.keys, kMostFiltered)) {
        if (!key.nullSafe) key.filter = attachFilter(*join.inputs[0], key.left, Known::BeforeReading);
    }
}

void filterByBound(SortingStep& sorting, PlanPtr& /*place*/) {
    if (!sorting.limit || sorting.keys.empty() || !sorting.keys.front().collation.empty()) return;
    sorting.bound = attachFilter(*sorting.inputs.front(), sorting.keys.front().column, Known::WhileReading);
    using enum DynamicFilter::Prefers;
    if (sorting.bound) sorting.bound->prefers = sorting.keys.front().descending ? High : Low;
}

/// The first part of HAVING, which nothing guards, can drop groups before their keys are written out.
void filterGroups(FilterStep& having, PlanPtr& /*place*/) {
    auto* aggregating = having.inputs.front()->as<AggregatingStep>();
    if (!aggregating || !aggregating->groupsOneWay() || !having.predicate->deterministic) return;
    const ExprPtr first = conjunctsOf(having.predicate).front();
    const ColumnSet columns = columnsOf(first);
    if (columns.size() != 1 || !isResultOf(*aggregating, *columns.begin())) return;
    const Header header = aggregating->header();
    const Field& result = header[positionOf(header, *columns.begin())];
    const DynamicFilterPtr filter = attachFilter(*aggregating, result, Known::BeforeReading);
    if (filter) filter->publish(first);
}

}  // namespace

void addDynamicFilters(PlanPtr& plan, const FunctionContext& /*context*/) {
    forEachStep<FilterStep>(plan, filterGroups);
    forEachStep<JoinStep>(plan, filterByKeys);
    forEachStep<SortingStep>(plan, filterByBound);
}

}  // namespace millrace
