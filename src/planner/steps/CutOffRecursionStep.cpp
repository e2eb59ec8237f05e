#include "planner/steps/CutOffRecursionStep.h"

#include "columns/ColumnOperations.h"
#include "expression/FunctionRegistry.h"
#include "pipeline/QueryPipelineBuilder.h"
#include "pipeline/Source.h"

namespace millrace {

CutOffRecursionStep::CutOffRecursionStep(Header outputFields, Columns values)
    : fields(std::move(outputFields)), columns(std::move(values)) {}

QueryPipelineBuilder CutOffRecursionStep::updatePipeline(std::vector<QueryPipelineBuilder> /*pipelines*/,
                                                         const BuildContext& context) {
    auto generate = [all = columns, chunkRows = context.chunkRows, given = size_t{0}]() mutable {
        const size_t rows = std::min(chunkRows, all.front()->size() - given);
        if (rows == 0) {
            fail(ErrorCode::TOO_DEEP_RECURSION,
                 "A recursive table has not ended after the rounds that max_recursive_cte_evaluation_depth allows");
        }
        return std::optional(Chunk(slice(all, std::exchange(given, given + rows), rows), rows));
    };
    return {Pipe(makeSource("RecursionSource", fields, std::move(generate))), context.threads};
}

}  // namespace millrace
