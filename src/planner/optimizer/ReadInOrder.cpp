#include "planner/optimizer/Optimizer.h"
#include "planner/optimizer/Predicates.h"
#include "planner/steps/ExpressionStep.h"
#include "planner/steps/ReadStep.h"
#include "planner/steps/SortingStep.h"
#include "storage/Table.h"

namespace millrace {
namespace {

/// A sort, in the terms of the scan that its rows come from.
struct ScanOrder {
    ReadStep* read = nullptr;
    SortDescription keys;
    bool isFiltered = false;
};

ScanOrder traceToScan(PlanStep& step, ScanOrder order) {
    if (auto* read = step.as<ReadStep>()) {
        order.read = read;
        order.isFiltered = order.isFiltered || !read->request.filters.empty();
        for (SortKey& key : order.keys) key.column = read->request.columns[positionOf(read->header(), key.column.id)];
        return order;
    }
    if (!isRowByRow(step)) return {};
    if (const auto* expression = step.as<ExpressionStep>()) {
        const Substitutions definitions = expression->definitions();
        for (SortKey& key : order.keys) {
            const ExprPtr& source = definitions.at(key.column.id);
            if (!source->isColumn()) return {};
            key.column.id = source->column;
        }
    } else {
        order.isFiltered = true;
    }
    return traceToScan(*step.inputs.front(), std::move(order));
}

/// Whether the keys are the start of the table's sort key, or of its exact reverse.
bool followsSortKey(const SortDescription& keys, const Table& table) {
    const std::vector<std::string> stored = table.sortColumns();
    if (keys.size() > stored.size()) return false;
    return std::ranges::equal(keys, std::span(stored).first(keys.size()), [&](const SortKey& key, const auto& name) {
        const DataType& type = key.column.type;
        const bool placesNulls = type.isNullable() || type.isFloat() || !type.children().empty();
        return key.column.name == name && key.collation.empty() && key.descending == keys.front().descending &&
               (!placesNulls || key.nullsFirst == key.descending);
    });
}

void readInOrderOf(SortingStep& sorting, PlanPtr& place) {
    ScanOrder order = traceToScan(*sorting.inputs.front(), {.keys = sorting.keys});
    if (order.keys.empty() || order.read->request.final || !followsSortKey(order.keys, *order.read->table)) return;
    // A top-N is shown the most promising blocks first, and soon rules out the others without opening every part. It
    // does so by its first key alone, though, so it cannot skip rows that only later keys tell apart.
    if (sorting.limit && (sorting.keys.size() == 1 || order.isFiltered)) return;
    order.read->request.order = std::move(order.keys);
    order.read->request.limit = sorting.limit;
    place = std::move(sorting.inputs.front());
}

}  // namespace

void readInOrder(PlanPtr& plan, const FunctionContext& context) {
    if (context.settings.flag("optimize_read_in_order")) forEachStep<SortingStep>(plan, readInOrderOf);
}

}  // namespace millrace
