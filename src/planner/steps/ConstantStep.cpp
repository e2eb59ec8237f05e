#include "planner/steps/ConstantStep.h"

#include "pipeline/QueryPipelineBuilder.h"

namespace millrace {

ConstantStep::ConstantStep(Header outputFields, Columns values, size_t rowCount)
    : fields(std::move(outputFields)), columns(std::move(values)), rows(rowCount) {}

Header ConstantStep::header() const { return fields; }

ColumnSet ConstantStep::keepOnly(const ColumnSet& wanted) {
    const Columns all = std::exchange(columns, {});
    const Header allFields = std::exchange(fields, {});
    for (size_t i = 0; i < allFields.size(); ++i) {
        if (!wanted.contains(allFields[i].id)) continue;
        fields.push_back(allFields[i]);
        columns.push_back(all[i]);
    }
    return {};
}

QueryPipelineBuilder ConstantStep::updatePipeline(std::vector<QueryPipelineBuilder> /*pipelines*/,
                                                  const BuildContext& context) {
    return {Pipe(makeSource(fields, Chunk(columns, rows))), context.threads};
}

}  // namespace millrace
