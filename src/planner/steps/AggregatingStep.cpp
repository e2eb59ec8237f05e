#include "planner/steps/AggregatingStep.h"

#include "columns/Accumulator.h"
#include "expression/FunctionRegistry.h"
#include "pipeline/QueryPipelineBuilder.h"
#include "processors/aggregation/AggregatingTransforms.h"

namespace millrace {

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

    const bool isPlain = !keys.empty() && groupingSets.empty() && !withTotals;
    if (isPlain && inputIsSorted && pipeline.streamCount() == 1) {
        pipeline.addSimpleTransform([&](const Header& input) { return makeAggregatingInOrder(input, description); });
    } else if (isPlain && anyGroups) {
        addGroupByOfAnyGroups(pipeline, std::move(description), context.chunkRows, *anyGroups);
    } else {
        addGroupBy(pipeline, std::move(description), context.chunkRows);
    }
    return pipeline;
}

}  // namespace millrace
