#include "planner/steps/WindowStep.h"

#include "pipeline/QueryPipelineBuilder.h"
#include "planner/steps/StepColumns.h"
#include "processors/sort/SortColumns.h"
#include "processors/window/Windowing.h"

namespace millrace {

std::string WindowStep::details() const {
    Header results;
    for (const WindowCall& call : calls) results.push_back(call.result);
    std::string text = namesOf(results);
    if (!partitionBy.empty()) text += " partition by " + namesOf(partitionBy);
    if (!orderBy.empty()) text += " order by " + describeOrder(orderBy);
    return text;
}

Header WindowStep::header() const {
    Header fields = inputs.front()->header();
    for (const WindowCall& call : calls) fields.push_back(call.result);
    return fields;
}

ColumnSet WindowStep::keepOnly(const ColumnSet& wanted) {
    std::erase_if(calls, [&](const WindowCall& call) { return !wanted.contains(call.result.id); });
    ColumnSet needed = includingKeys(including(wanted, partitionBy), orderBy);
    for (const WindowCall& call : calls) needed = including(std::move(needed), call.arguments);
    return needed;
}

QueryPipelineBuilder WindowStep::updatePipeline(std::vector<QueryPipelineBuilder> pipelines,
                                                const BuildContext& context) {
    QueryPipelineBuilder pipeline = std::move(pipelines.front());
    pipeline.dropTotals();
    pipeline.dropExtremes();
    if (!calls.empty()) {
        addWindow(pipeline, {.partitionBy = ascending(partitionBy), .orderBy = orderBy, .calls = calls},
                  context.chunkRows);
    }
    return pipeline;
}

}  // namespace millrace
