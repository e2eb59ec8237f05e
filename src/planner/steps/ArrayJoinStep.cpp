#include "planner/steps/ArrayJoinStep.h"

#include "pipeline/QueryPipelineBuilder.h"
#include "planner/steps/StepColumns.h"
#include "processors/ArrayJoinTransform.h"

namespace millrace {
namespace {

Header arraysOf(const ArrayJoinStep& step) {
    Header fields;
    for (const ArrayJoinStep::Unnested& unnested : step.arrays) fields.push_back(unnested.array);
    return fields;
}

}  // namespace

std::string ArrayJoinStep::details() const { return (left ? "LEFT " : "") + namesOf(arraysOf(*this)); }

Header ArrayJoinStep::header() const {
    Header fields = keptFields(PlanStep::header(), kept);
    for (const Unnested& unnested : arrays) fields.push_back(unnested.element);
    return fields;
}

ColumnSet ArrayJoinStep::keepOnly(const ColumnSet& wanted) {
    kept = wanted;
    // One array must stay, to say how many rows there are.
    const Unnested first = arrays.front();
    std::erase_if(arrays, [&](const Unnested& unnested) { return !wanted.contains(unnested.element.id); });
    if (arrays.empty()) arrays.push_back(first);
    return including(wanted, arraysOf(*this));
}

QueryPipelineBuilder ArrayJoinStep::updatePipeline(std::vector<QueryPipelineBuilder> pipelines,
                                                   const BuildContext& context) {
    QueryPipelineBuilder pipeline = std::move(pipelines.front());
    const Header output = header();
    const TransformFactory make = [&](const Header& input) {
        return std::make_unique<ArrayJoinTransform>(input, output, arraysOf(*this), left, context.chunkRows);
    };
    pipeline.dropExtremes();
    pipeline.addSideTransform(make);
    pipeline.addSimpleTransform(make);
    return pipeline;
}

}  // namespace millrace
