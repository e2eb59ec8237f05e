#include "planner/steps/AggregatingStep.h"

#include "columns/Accumulator.h"
#include "columns/hash/KeyTable.h"
#include "expression/FunctionRegistry.h"
#include "pipeline/BasicTransforms.h"
#include "pipeline/QueryPipelineBuilder.h"
#include "processors/ColumnPositions.h"
#include "processors/aggregation/AggregatingInOrder.h"
#include "processors/aggregation/AggregatingTransforms.h"

namespace millrace {
namespace {

/// The keys of chosen groups cannot be spilled.
constexpr size_t kMostChosenGroups = size_t{1} << 17;

/// Fails once one stream has shown more than `most` keys, which is how ClickHouse counts them too.
ProcessorPtr makeGroupLimit(const Header& input, const Header& keys, size_t most) {
    return makeTransform(
        "GroupLimitTransform", input, input,
        [most, positions = columnPositions(input, keys), seen = KeyTable(typesOf(keys))](Chunk& chunk) mutable {
            seen.insert(columnsAt(chunk.columns(), positions), chunk.rows());
            if (seen.size() > most) {
                fail(ErrorCode::TOO_MANY_ROWS, "GROUP BY has more than {} keys, the max_rows_to_group_by", most);
            }
        });
}

}  // namespace

std::string AggregatingStep::details() const {
    std::vector<std::string> parts;
    if (!keys.empty()) parts.push_back("by " + namesOf(keys));
    for (const AggregateCall& call : aggregates) {
        parts.push_back(fmt::format("{}({})", call.function->name, namesOf(call.arguments)));
    }
    if (!groupingSets.empty()) parts.push_back(fmt::format("{} grouping sets", groupingSets.size()));
    if (withTotals) parts.emplace_back("with totals");
    if (anyGroups) parts.push_back(fmt::format("any {} groups", *anyGroups));
    if (inputIsSorted) parts.emplace_back("in order");
    return fmt::to_string(fmt::join(parts, "; "));
}

Header AggregatingStep::header() const { return outputHeader(); }

ColumnSet AggregatingStep::keepOnly(const ColumnSet& wanted) {
    ColumnSet read = wanted;
    if (totalsFilter) collectColumns(totalsFilter, read);
    std::erase_if(aggregates, [&](const AggregateCall& call) { return !read.contains(call.result.id); });
    ColumnSet needed = idsOf(keys);
    for (const AggregateCall& call : aggregates) needed = including(std::move(needed), call.arguments);
    return needed;
}

QueryPipelineBuilder AggregatingStep::updatePipeline(std::vector<QueryPipelineBuilder> pipelines,
                                                     const BuildContext& context) {
    QueryPipelineBuilder pipeline = std::move(pipelines.front());
    pipeline.dropTotals();
    pipeline.dropExtremes();
    GroupByDescription description = *this;
    if (context.functions.settings.flag("empty_result_for_aggregation_by_empty_set")) {
        description.emptyInputGivesRow = false;
    }

    if (const size_t most = context.functions.settings.number("max_rows_to_group_by"); most != 0) {
        pipeline.addSimpleTransform([&](const Header& input) { return makeGroupLimit(input, keys, most); });
    }

    const bool isPlain = !keys.empty() && groupsOneWay();
    if (isPlain && inputIsSorted && pipeline.streamCount() == 1) {
        pipeline.addSimpleTransform([&](const Header& input) { return makeAggregatingInOrder(input, description); });
    } else if (isPlain && anyGroups && *anyGroups <= kMostChosenGroups) {
        addGroupByOfAnyGroups(pipeline, std::move(description), context.chunkRows, *anyGroups);
    } else {
        addGroupBy(pipeline, std::move(description), context.chunkRows);
    }
    return pipeline;
}

}  // namespace millrace
