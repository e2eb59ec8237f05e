#include "columns/Accumulator.h"
#include "columns/ColumnOperations.h"
#include "planner/optimizer/Optimizer.h"
#include "planner/steps/AggregatingStep.h"
#include "planner/steps/ConstantStep.h"
#include "planner/steps/ExpressionStep.h"
#include "planner/steps/ReadStep.h"
#include "storage/Table.h"

namespace millrace {
namespace {

/// The aggregate's result over all of a table that has rows, if the metadata has it.
std::optional<Value> resultOf(const AggregateCall& call, const Substitutions& definitions, const ReadStep& read,
                              UInt64 rows) {
    const AggregateRole role = call.function->role;
    if (role == AggregateRole::Count && call.arguments.empty()) return rows;
    if (call.arguments.size() != 1 || call.arguments.front().type.isNullable()) return std::nullopt;
    const ExprPtr argument = substitute(makeColumn(call.arguments.front()), definitions);
    if (role == AggregateRole::Count && !argument->isCall()) return rows;
    // min() and max() pass over NaN, which a range includes.
    if ((role != AggregateRole::Min && role != AggregateRole::Max) || !argument->isColumn() ||
        argument->type.isFloat()) {
        return std::nullopt;
    }
    const Header& columns = read.request.columns;
    const ColumnStatistics known = read.table->columnStatistics(columns[positionOf(columns, argument->column)].name);
    if (!known.exactRange) return std::nullopt;
    return role == AggregateRole::Min ? known.range.low : known.range.high;
}

void answer(AggregatingStep& step, PlanPtr& place) {
    if (!step.keys.empty() || !step.groupsOneWay()) return;
    const auto* renaming = step.inputs.front()->as<ExpressionStep>();
    const auto* read = (renaming ? renaming->inputs : step.inputs).front()->as<ReadStep>();
    if (!read || !read->request.filters.empty() || read->request.final) return;
    const TableStatistics table = read->table->statistics();
    if (!table.exact || !table.rows || *table.rows == 0) return;

    const Substitutions definitions = renaming ? renaming->definitions() : Substitutions();
    Columns results;
    for (const AggregateCall& call : step.aggregates) {
        const std::optional<Value> result = resultOf(call, definitions, *read, *table.rows);
        if (!result) return;
        results.push_back(flatten(constantColumn(call.result.type, *result, 1)));
    }
    place = std::make_unique<ConstantStep>(step.header(), std::move(results), 1);
}

}  // namespace

void answerFromMetadata(PlanPtr& plan, const FunctionContext& /*context*/) {
    forEachStep<AggregatingStep>(plan, answer);
}

}  // namespace millrace
