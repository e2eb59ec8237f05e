#include "planner/steps/FetchStep.h"

#include "columns/ColumnOperations.h"
#include "pipeline/BasicTransforms.h"
#include "pipeline/QueryPipelineBuilder.h"
#include "processors/ColumnPositions.h"
#include "storage/Table.h"

namespace millrace {

Header FetchStep::passed() const {
    ColumnSet replaced{address.id};
    for (const Fetched& column : columns) replaced.insert(column.output.id);
    Header header = inputs.front()->header();
    std::erase_if(header, [&](const Field& field) { return replaced.contains(field.id); });
    return header;
}

Header FetchStep::storedColumns() const {
    Header header;
    for (const Fetched& column : columns) header.push_back(column.stored);
    return header;
}

std::string FetchStep::details() const { return namesOf(storedColumns()); }

Header FetchStep::header() const {
    Header header = passed();
    for (const Fetched& column : columns) header.push_back(column.output);
    return header;
}

ColumnSet FetchStep::keepOnly(const ColumnSet& wanted) {
    std::erase_if(columns, [&](const Fetched& column) { return !wanted.contains(column.output.id); });
    ColumnSet needed = including(wanted, {address});
    for (const Fetched& column : columns) needed.erase(column.output.id);
    return needed;
}

QueryPipelineBuilder FetchStep::updatePipeline(std::vector<QueryPipelineBuilder> pipelines,
                                               const BuildContext& context) {
    QueryPipelineBuilder pipeline = std::move(pipelines.front());
    const auto fetch = [kept = columnPositions(pipeline.header(), passed()), source = table, stored = storedColumns(),
                        threads = context.threads, position = positionOf(pipeline.header(), address.id)](Chunk& chunk) {
        Columns all = columnsAt(chunk.columns(), kept);
        const ColumnPtr addresses = flatten(chunk[position]);
        all.append_range(source->fetch(stored, addresses->values<UInt64>(), threads));
        chunk.setColumns(std::move(all), chunk.rows());
    };
    pipeline.addSimpleTransform(
        [&](const Header& input) { return makeTransform("FetchTransform", input, header(), fetch); });
    return pipeline;
}

}  // namespace millrace
