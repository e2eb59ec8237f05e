#include "base/ThreadPool.h"
#include "columns/ColumnOperations.h"
#include "expression/Evaluator.h"
#include "expression/FunctionRegistry.h"
#include "pipeline/Pipe.h"
#include "sql/Statement.h"
#include "storage/merge_tree/Inserting.h"
#include "storage/merge_tree/MergedScan.h"
#include "storage/merge_tree/Merging.h"
#include "storage/merge_tree/OrderedScan.h"
#include "storage/merge_tree/PartScan.h"
#include "storage/merge_tree/RowFetching.h"

namespace millrace {
namespace {

/// Widens `all` to cover a block's range too.
void include(ValueRange& all, ValueRange block) {
    all.mayBeNull |= block.mayBeNull;
    if (!block.mayHaveValue) return;
    const bool isFirst = !std::exchange(all.mayHaveValue, true);
    if (isFirst || !block.low || (all.low && *block.low < *all.low)) all.low = std::move(block.low);
    if (isFirst || !block.high || (all.high && *block.high > *all.high)) all.high = std::move(block.high);
}

TableStatistics statisticsOf(const Parts& parts) {
    UInt64 rows = 0;
    UInt64 bytes = 0;
    for (const PartPtr& part : parts) {
        rows += part->record().rows;
        bytes += part->record().bytes;
    }
    return {.rows = rows, .exact = true, .bytes = bytes};
}

/// The parts that a table had at one moment.
class MergeTreeSnapshot final : public AddressableTable {
public:
    MergeTreeSnapshot(const Table& table, const PartSet& set)
        : AddressableTable(table.schema()), engine_(table.engine()), layout_(set.layout()), parts_(set.snapshot()) {}

    std::string_view engine() const override { return engine_; }
    bool appliesFilters() const override { return true; }
    TableStatistics statistics() const override { return statisticsOf(*parts_); }
    Pipe read(const ScanRequest& request) override { return scanParts(layout_, *parts_, request); }

    Columns fetch(const Header& fields, std::span<const UInt64> addresses, size_t threads) const override {
        const FetchPlan plan(*parts_, addresses);
        Columns columns(fields.size());
        parallelFor(fields.size(), threads, [&](size_t i) {
            columns[i] = ColumnFetcher(*parts_, layout_->positionOf(fields[i].name), true).fetch(plan);
        });
        return columns;
    }

private:
    std::string engine_;
    TableLayoutPtr layout_;
    std::shared_ptr<const Parts> parts_;
};

class MergeTreeTable final : public Table {
public:
    MergeTreeTable(TableLayoutPtr layout, EngineArguments arguments)
        : Table(std::move(arguments.schema)),
          engine_(arguments.definition.storage.engine),
          layout_(std::move(layout)),
          set_(std::make_shared<PartSet>(layout_, std::move(arguments.directory), arguments.tableId)) {}

    std::string_view engine() const override { return engine_; }
    Header virtualColumns() const override { return partVirtualColumns(); }

    Pipe read(const ScanRequest& request) override {
        const auto parts = set_->snapshot();
        if (!request.order.empty()) return scanInOrder(layout_, *parts, request);
        return request.final ? scanFinal(layout_, *parts, request) : scanParts(layout_, *parts, request);
    }
    bool supportsFinal() const override { return layout_->rule != nullptr; }
    bool appliesFilters() const override { return true; }
    std::shared_ptr<AddressableTable> addressable() override {
        return std::make_shared<MergeTreeSnapshot>(*this, *set_);
    }

    TableStatistics statistics() const override { return statisticsOf(*set_->snapshot()); }

    ColumnStatistics columnStatistics(std::string_view name) const override {
        const auto position = findColumnNamed(layout_->columns, name);
        if (!position || layout_->columns[*position].type.physical() >= Physical::Array) return {};
        ValueRange range{.mayBeNull = false, .mayHaveValue = false};
        DistinctSketch sketch;
        const auto parts = set_->snapshot();
        for (const PartPtr& part : *parts) {
            const PartColumn& column = part->column(*position);
            sketch.merge(column.sketch());
            for (size_t block = 0; block < part->summary().blockCount(); ++block) include(range, column.range(block));
        }
        const DataType& type = layout_->columns[*position].type;
        const bool isExact = range.low && type.width() != 0 && !type.isFloat();
        return {.distinct = std::min(sketch.estimate(), static_cast<double>(statisticsOf(*parts).rows.value_or(0))),
                .range = std::move(range),
                .exactRange = isExact};
    }

    std::vector<std::string> sortColumns() const override {
        std::vector<std::string> names;
        for (const auto& [part, order] : std::views::zip(layout_->sortKey.parts, layout_->sortKey.order)) {
            if (!part->isColumn() || order.descending) break;
            names.push_back(layout_->columns[positionOf(layout_->columns, part->column)].name);
        }
        return names;
    }

    SinkFactory write(QueryPipelineBuilder& rows, Transaction& transaction, const FunctionContext& context) override {
        return insertParts(set_, rows, transaction, context);
    }
    void truncate(Transaction& transaction) override {
        transaction.add(std::make_shared<PartChange>(set_, PartChange::Kind::Truncate));
    }
    void drop(Transaction& transaction) override {
        transaction.add(std::make_shared<PartChange>(set_, PartChange::Kind::Drop));
    }

    void optimize(const OptimizeRequest& request, const FunctionContext& context) override {
        const auto partition = request.partition ? idOfPartition(request.partition, context) : request.partitionId;
        mergePartitions(set_, partition, context.settings.number("max_threads"));
    }
    void allowMerges(bool allowed) override { set_->allowsMerges = allowed; }

private:
    std::string idOfPartition(const ExprPtr& value, const FunctionContext& context) const {
        const DataTypes types = typesOf(layout_->partitionKey.fields);
        const bool isList = value->type.isTuple() && (types.size() != 1 || !types.front().isTuple());
        if ((isList ? value->type.children().size() : 1) != types.size()) {
            fail(ErrorCode::INVALID_PARTITION_VALUE, "The partition key has {} parts, and the value {} does not",
                 types.size(), describe(*value));
        }
        const ColumnPtr key = evaluateConstant(castTo(value, isList ? DataType::tuple(types) : types.front(), context));
        return layout_->partitionId(isList ? key->children() : Columns{key});
    }

    std::string engine_;
    TableLayoutPtr layout_;
    PartSetPtr set_;
};

using RuleFactory = std::unique_ptr<FoldingRule> (*)(const EngineArguments&, TableLayout&);

template <RuleFactory kMakeRule>
TablePtr makeTable(EngineArguments arguments) {
    const auto layout = std::make_shared<TableLayout>(arguments);
    layout->rule = kMakeRule(arguments, *layout);
    return std::make_shared<MergeTreeTable>(layout, std::move(arguments));
}

std::unique_ptr<FoldingRule> noRule(const EngineArguments& arguments, TableLayout& /*layout*/) {
    engineArguments(arguments, 0, 0);
    return nullptr;
}

/// A log is a MergeTree with no keys, so its rows stay in the order of their inserts.
TablePtr makeLog(EngineArguments arguments) {
    const ast::Storage& storage = arguments.definition.storage;
    if (storage.orderBy || storage.primaryKey || storage.partitionBy || storage.sampleBy) {
        fail(ErrorCode::BAD_ARGUMENTS, "The engine {} has no keys. Use MergeTree for a table that has", storage.engine);
    }
    return makeTable<noRule>(std::move(arguments));
}

const std::array kEngines{
    TableEngine("MergeTree", makeTable<noRule>),
    TableEngine("ReplacingMergeTree", makeTable<makeReplacingRule>),
    TableEngine("SummingMergeTree", makeTable<makeSummingRule>),
    TableEngine("AggregatingMergeTree", makeTable<makeAggregatingRule>),
    TableEngine("CollapsingMergeTree", makeTable<makeCollapsingRule>),
    TableEngine("VersionedCollapsingMergeTree", makeTable<makeVersionedCollapsingRule>),
    TableEngine("Log", makeLog),
    TableEngine("TinyLog", makeLog),
    TableEngine("StripeLog", makeLog),
};

}  // namespace
}  // namespace millrace
