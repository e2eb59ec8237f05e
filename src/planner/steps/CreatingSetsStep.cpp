#include "planner/steps/CreatingSetsStep.h"

#include "expression/ValueSet.h"
#include "pipeline/QueryPipelineBuilder.h"
#include "processors/ColumnPositions.h"

namespace millrace {

ColumnSet CreatingSetsStep::keepOnly(const ColumnSet& wanted) {
    ColumnSet needed = wanted;
    for (const Target& target : sets) needed = including(std::move(needed), target.columns);
    return needed;
}

QueryPipelineBuilder CreatingSetsStep::updatePipeline(std::vector<QueryPipelineBuilder> pipelines,
                                                      const BuildContext& /*context*/) {
    QueryPipelineBuilder pipeline = std::move(pipelines.front());
    // What is added last runs first, and a subquery may read the sets before its own.
    for (size_t i = sets.size(); i-- > 0;) {
        const auto& [set, columns] = sets[i];
        set->allowSpilling(pipeline.maxThreads());
        const auto makeFiller = [&](const Header& input) {
            return makeSink("CreatingSetsTransform", input,
                            [set, positions = columnPositions(input, columns)](const Chunk& chunk) {
                                set->insert(columnsAt(chunk.columns(), positions), chunk.rows());
                            });
        };
        pipeline.runFirst(std::move(pipelines[i + 1]), makeFiller, [set] { set->finish(); });
    }
    return pipeline;
}

}  // namespace millrace
