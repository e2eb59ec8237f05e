#include "processors/aggregation/DistinctTransforms.h"

#include "columns/ColumnOperations.h"
#include "columns/hash/KeyTable.h"
#include "pipeline/BasicTransforms.h"
#include "processors/ColumnPositions.h"
#include "processors/aggregation/SharedKeySet.h"

namespace millrace {

void addDistinct(QueryPipelineBuilder& pipeline, const Header& keys) {
    const auto seen = std::make_shared<SharedKeySet>(typesOf(keys));
    pipeline.addSimpleTransform([&](const Header& input) {
        auto keepNew = [seen, inserter = SharedKeySet::Inserter(*seen),
                        positions = columnPositions(input, keys)](Chunk& chunk) mutable {
            keepRows(chunk, inserter.insert(columnsAt(chunk.columns(), positions), chunk.rows()));
        };
        return makeTransform("DistinctTransform", input, input, std::move(keepNew));
    });
}

ProcessorPtr makeDistinctInOrder(const Header& input, const Header& keys) {
    auto keepNew = [seen = KeyTable(typesOf(keys)), positions = columnPositions(input, keys)](Chunk& chunk) mutable {
        if (chunk.rows() == 0) return;
        const Columns rows = columnsAt(chunk.columns(), positions);
        const Columns last = slice(rows, chunk.rows() - 1, 1);
        seen.insert(rows, chunk.rows());
        keepRows(chunk, seen.newRows());
        seen.clear();
        seen.insert(last, 1);
    };
    return makeTransform("DistinctSortedTransform", input, input, std::move(keepNew));
}

}  // namespace millrace
