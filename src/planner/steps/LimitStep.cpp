#include "planner/steps/LimitStep.h"

#include "pipeline/QueryPipelineBuilder.h"
#include "planner/steps/ExpressionStep.h"
#include "planner/steps/SortingStep.h"
#include "processors/LimitTransform.h"

namespace millrace {
namespace {

/// Whether the step's rows come from a sort that has already applied the limit, and counted the rows before it.
bool isLimitedSort(const PlanStep& step) {
    if (step.as<ExpressionStep>()) return isLimitedSort(*step.inputs.front());
    const auto* sorting = step.as<SortingStep>();
    return sorting && sorting->limit;
}

}  // namespace

std::string LimitStep::details() const {
    std::string text = limit ? fmt::format("{}{}", *limit, ties.empty() ? "" : " with ties") : "all";
    return offset == 0 ? text : fmt::format("{} after {}", text, offset);
}

ColumnSet LimitStep::keepOnly(const ColumnSet& wanted) { return including(wanted, ties); }

QueryPipelineBuilder LimitStep::updatePipeline(std::vector<QueryPipelineBuilder> pipelines,
                                               const BuildContext& /*context*/) {
    QueryPipelineBuilder pipeline = std::move(pipelines.front());
    pipeline.resize(1);
    LimitTransform::Options options{.limit = limit, .offset = offset, .ties = ties, .readsToEnd = pipeline.hasTotals()};
    if (!isLimitedSort(*inputs.front())) {
        options.rowsRead = pipeline.rowsBeforeLimit = std::make_shared<std::atomic<UInt64>>();
    }
    pipeline.addTransform(std::make_unique<LimitTransform>(pipeline.header(), options));
    return pipeline;
}

}  // namespace millrace
