#include "planner/steps/UnionStep.h"

#include "pipeline/QueryPipelineBuilder.h"
#include "processors/ExpressionTransform.h"

namespace millrace {

Header UnionStep::header() const { return output; }

ColumnSet UnionStep::keepOnly(const ColumnSet& wanted) {
    const auto dropUnwanted = [&](Header& fields) {
        Header kept;
        for (size_t i = 0; i < fields.size(); ++i) {
            if (wanted.contains(output[i].id)) kept.push_back(fields[i]);
        }
        fields = std::move(kept);
    };
    ColumnSet needed;
    for (Header& source : sources) {
        dropUnwanted(source);
        needed.merge(idsOf(source));
    }
    dropUnwanted(output);
    return needed;
}

QueryPipelineBuilder UnionStep::updatePipeline(std::vector<QueryPipelineBuilder> pipelines,
                                               const BuildContext& context) {
    for (size_t i = 0; i < pipelines.size(); ++i) {
        if (!std::ranges::equal(pipelines[i].header(), sources[i], {}, &Field::id, &Field::id)) {
            const TransformFactory make = [&](const Header& input) {
                return std::make_unique<ExpressionTransform>(input, output, makeColumns(sources[i]));
            };
            pipelines[i].addSideTransform(make);
            pipelines[i].addSimpleTransform(make);
        }
        pipelines[i].setHeader(output);
    }
    QueryPipelineBuilder united = std::move(pipelines.front());
    for (size_t i = 1; i < pipelines.size(); ++i) united.unite(std::move(pipelines[i]));
    united.rowsBeforeLimit = nullptr;
    if (context.threads == 1) united.concatenate();
    return united;
}

}  // namespace millrace
