#include "planner/steps/CreatingSetsStep.h"

#include "expression/ValueSet.h"
#include "pipeline/QueryPipelineBuilder.h"
#include "processors/ColumnPositions.h"
#include "processors/aggregation/AggregatingTransforms.h"

namespace millrace {

ColumnSet CreatingSetsStep::keepOnly(const ColumnSet& wanted) {
    ColumnSet needed = wanted;
    for (const Target& target : sets) needed = including(std::move(needed), target.columns);
    return needed;
}

QueryPipelineBuilder CreatingSetsStep::updatePipeline(std::vector<QueryPipelineBuilder> pipelines,
                                                      const BuildContext& context) {
    QueryPipelineBuilder pipeline = std::move(pipelines.front());
    // What is added last runs first, and a subquery may read the sets before its own.
    for (size_t i = sets.size(); i-- > 0;) {
        const auto& [set, columns] = sets[i];
        set->allowSpilling(pipeline.maxThreads());
        QueryPipelineBuilder& subquery = pipelines[i + 1];
        // GROUP BY removes the repeats on all threads at once, which the set cannot.
        const bool isParallel = subquery.streamCount() > 1;
        if (isParallel) {
            subquery.dropTotals();
            subquery.dropExtremes();
            addGroupBy(subquery, {.keys = columns}, context.chunkRows);
        }
        const auto insert = isParallel ? &ValueSet::insertDistinct : &ValueSet::insert;
        const auto makeFiller = [&](const Header& input) {
            return makeSink("CreatingSetsTransform", input,
                            [set, insert, positions = columnPositions(input, columns)](const Chunk& chunk) {
                                std::invoke(insert, *set, columnsAt(chunk.columns(), positions), chunk.rows());
                            });
        };
        pipeline.runFirst(std::move(subquery), makeFiller, [set] { set->finish(); });
    }
    return pipeline;
}

}  // namespace millrace
