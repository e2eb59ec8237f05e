#include "planner/steps/SortingStep.h"

#include "columns/ColumnOperations.h"
#include "expression/FunctionRegistry.h"
#include "pipeline/BasicTransforms.h"
#include "pipeline/QueryPipelineBuilder.h"
#include "planner/steps/StepColumns.h"
#include "processors/sort/Sorting.h"

namespace millrace {
namespace {

/// Whether SQL's comparisons can say which values of the key come before a given one.
bool canBeBounded(const SortKey& key) {
    const DataType& type = key.column.type;
    return key.collation.empty() && (type.isNumber() || type.isTemporal() || type.isString()) &&
           !(key.nullsFirst && type.isFloat());
}

/// With one key, a row that ties with the bound cannot displace any other.
TopN::BoundListener publisher(const DynamicFilterPtr& filter, const SortDescription& keys,
                              const FunctionContext& context) {
    const SortKey& key = keys.front();
    const std::string comparison =
        std::string(key.descending ? "greater" : "less") + (keys.size() == 1 ? "" : "OrEquals");
    return [=](const ColumnPtr& worst) {
        const DataType type = key.column.type.bare();
        if (worst->isNullAt(0)) return;
        const ExprPtr bound = makeConstant(type, removeNullable(worst));
        if (type.isFloat() && std::isnan(bound->value().as<Float64>())) return;
        const ExprPtr column = makeColumn(filter->column());
        ExprPtr predicate = callFunction(comparison, {column, bound}, context);
        if (key.nullsFirst && column->type.isNullable()) {
            predicate = callFunction("or", {callFunction("isNull", {column}, context), predicate}, context);
        }
        filter->publish(std::move(predicate));
    };
}

}  // namespace

std::string SortingStep::details() const {
    return describeOrder(keys) + (limit ? fmt::format(", first {}", *limit) : "");
}

ColumnSet SortingStep::keepOnly(const ColumnSet& wanted) { return includingKeys(wanted, keys); }

QueryPipelineBuilder SortingStep::updatePipeline(std::vector<QueryPipelineBuilder> pipelines,
                                                 const BuildContext& context) {
    QueryPipelineBuilder pipeline = std::move(pipelines.front());
    const Settings& settings = context.functions.settings;
    const ResultLimits most{.maxRows = settings.number("max_rows_to_sort"),
                            .maxBytes = settings.number("max_bytes_to_sort"),
                            .truncates = settings.text("sort_overflow_mode") == "break"};
    if (most.maxRows != 0 || most.maxBytes != 0) {
        pipeline.resize(1);
        pipeline.addTransform(makeLimitsCheckingTransform(pipeline.header(), most));
    }
    SortOptions options{.skipped = skipped, .chunkRows = context.chunkRows};
    if (limit) {
        options.limit = *limit;
        pipeline.rowsBeforeLimit = std::make_shared<std::atomic<UInt64>>();
        pipeline.addSimpleTransform(
            [&](const Header& input) { return makeCountingTransform(input, pipeline.rowsBeforeLimit); });
    }
    if (bound && canBeBounded(keys.front())) options.onBound = publisher(bound, keys, context.functions);
    addSorting(pipeline, keys, options);
    return pipeline;
}

}  // namespace millrace
