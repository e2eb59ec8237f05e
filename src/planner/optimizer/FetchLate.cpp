#include "planner/optimizer/Optimizer.h"
#include "planner/steps/ExpressionStep.h"
#include "planner/steps/FetchStep.h"
#include "planner/steps/FilterStep.h"
#include "planner/steps/ReadStep.h"
#include "planner/steps/SortingStep.h"
#include "storage/Table.h"

namespace millrace {
namespace {

/// Fetching a row costs about as much as scanning this many.
constexpr size_t kFetchCost = 1000;
/// A few narrow columns are as cheap to carry along as the address is.
constexpr size_t kFewestBytesSaved = 24;

/// The scan that the step's rows come from one for one, or null.
ReadStep* scanBeneath(PlanStep& step) {
    if (step.as<ExpressionStep>() || step.as<FilterStep>()) return scanBeneath(*step.inputs.front());
    return step.as<ReadStep>();
}

/// For each output that is just a column of the scan, that column. Those that a filter reads anyway are left out.
std::unordered_map<ColumnId, Field> untouchedColumns(const PlanStep& step) {
    std::unordered_map<ColumnId, Field> columns;
    ColumnSet filtered;
    if (const auto* read = step.as<ReadStep>()) {
        for (const Field& field : read->request.columns) {
            if (read->table->schema().find(field.name)) columns.emplace(field.id, field);
        }
        for (const ExprPtr& filter : read->request.filters) collectColumns(filter, filtered);
    } else if (const auto* filter = step.as<FilterStep>()) {
        columns = untouchedColumns(*step.inputs.front());
        collectColumns(filter->predicate, filtered);
    } else {
        const auto beneath = untouchedColumns(*step.inputs.front());
        for (const Projection& output : step.as<ExpressionStep>()->outputs) {
            const auto found = output.expr->isColumn() ? beneath.find(output.expr->column) : beneath.end();
            if (found != beneath.end()) columns.emplace(output.field.id, found->second);
        }
    }
    for (const ColumnId id : filtered) columns.erase(id);
    return columns;
}

void passUp(PlanStep& step, const Field& address) {
    if (auto* read = step.as<ReadStep>()) return read->request.columns.push_back(address);
    passUp(*step.inputs.front(), address);
    if (auto* expression = step.as<ExpressionStep>()) {
        expression->outputs.push_back({.field = address, .expr = makeColumn(address)});
    } else if (auto& kept = step.as<FilterStep>()->kept) {
        kept->insert(address.id);
    }
}

void fetchAfter(SortingStep& sorting, PlanPtr& place) {
    PlanStep& input = *sorting.inputs.front();
    ReadStep* read = sorting.limit ? scanBeneath(input) : nullptr;
    if (!read || read->request.final) return;
    if (*sorting.limit >= read->table->statistics().rows.value_or(0) / kFetchCost) return;

    auto untouched = untouchedColumns(input);
    for (const SortKey& key : sorting.keys) untouched.erase(key.column.id);
    std::vector<FetchStep::Fetched> fetched;
    size_t bytesSaved = 0;
    for (const Field& field : input.header()) {
        if (const auto found = untouched.extract(field.id)) {
            fetched.push_back({.output = field, .stored = found.mapped()});
            bytesSaved += field.type.width() != 0 ? field.type.width() : kFewestBytesSaved;
        }
    }
    if (bytesSaved < kFewestBytesSaved) return;
    const std::shared_ptr<AddressableTable> table = read->table->addressable();
    if (!table) return;

    auto fetch = std::make_unique<FetchStep>(std::move(place));
    fetch->table = table;
    fetch->address = {.name = std::string(AddressableTable::kAddress), .type = TypeId::UInt64};
    fetch->columns = std::move(fetched);
    read->table = table;
    passUp(input, fetch->address);
    place = std::move(fetch);
}

}  // namespace

void fetchLate(PlanPtr& plan, const FunctionContext& /*context*/) { forEachStep<SortingStep>(plan, fetchAfter); }

}  // namespace millrace
