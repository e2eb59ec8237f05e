#include "planner/steps/FilterStep.h"

#include "pipeline/QueryPipelineBuilder.h"
#include "planner/steps/StepColumns.h"
#include "processors/ExpressionTransform.h"
#include "processors/FilterTransform.h"

namespace millrace {

FilterStep::FilterStep(PlanPtr input, ExprPtr condition)
    : PlanStep(std::move(input)), predicate(std::move(condition)) {}

std::string FilterStep::details() const { return describe(*predicate); }

Header FilterStep::header() const { return keptFields(PlanStep::header(), kept); }

ColumnSet FilterStep::keepOnly(const ColumnSet& wanted) {
    kept = wanted;
    ColumnSet needed = wanted;
    collectColumns(predicate, needed);
    return needed;
}

QueryPipelineBuilder FilterStep::updatePipeline(std::vector<QueryPipelineBuilder> pipelines,
                                                const BuildContext& /*context*/) {
    QueryPipelineBuilder pipeline = std::move(pipelines.front());
    const Header output = header();
    pipeline.addSideTransform(
        [&](const Header& input) { return std::make_unique<ExpressionTransform>(input, output, makeColumns(output)); });
    pipeline.addSimpleTransform(
        [&](const Header& input) { return std::make_unique<FilterTransform>(input, output, predicate); });
    return pipeline;
}

}  // namespace millrace
