#include "planner/steps/ReadStep.h"

#include "base/MemoryPressure.h"
#include "pipeline/QueryPipelineBuilder.h"
#include "planner/steps/StepColumns.h"
#include "storage/Table.h"

namespace millrace {

ReadStep::ReadStep(std::shared_ptr<Table> source, Header columns)
    : table(std::move(source)),
      request{.columns = std::move(columns)},
      name_(fmt::format("ReadFrom{}", table->engine())) {}

std::string_view ReadStep::name() const { return name_; }

std::string ReadStep::details() const {
    std::string text = namesOf(request.columns);
    const auto add = [&](std::string_view label, const std::string& what) {
        text += fmt::format("{}{} {}", text.empty() ? "" : "; ", label, what);
    };
    for (const ExprPtr& filter : request.filters) add("filter", describe(*filter));
    for (const DynamicFilterPtr& filter : request.dynamicFilters) add("dynamic filter on", filter->column().name);
    if (!request.order.empty()) add("in the order", describeOrder(request.order));
    if (request.limit) add("limit", std::to_string(*request.limit));
    return text;
}

Header ReadStep::header() const { return request.columns; }

ColumnSet ReadStep::keepOnly(const ColumnSet& wanted) {
    ColumnSet filtered;
    for (const ExprPtr& filter : request.filters) collectColumns(filter, filtered);
    for (const DynamicFilterPtr& filter : request.dynamicFilters) filtered.insert(filter->column().id);
    for (Field& field : std::exchange(request.columns, {})) {
        if (wanted.contains(field.id)) {
            request.columns.push_back(std::move(field));
        } else if (filtered.contains(field.id)) {
            request.filterColumns.push_back(std::move(field));
        }
    }
    return {};
}

QueryPipelineBuilder ReadStep::updatePipeline(std::vector<QueryPipelineBuilder> /*pipelines*/,
                                              const BuildContext& context) {
    request.streams = context.threads;
    request.chunkRows = context.chunkRows;
    // Expressions can make wide rows of narrow ones.
    constexpr size_t kAmpleBytes = 256 << 20;
    request.allowsLongChunks =
        !context.functions.settings.isChanged("max_block_size") && pieceBytes(context.threads) >= kAmpleBytes;
    Pipe pipe = table->read(request);
    pipe.hold(table);
    return {std::move(pipe), context.threads};
}

}  // namespace millrace
