#include "base/ThreadPool.h"
#include "columns/ColumnOperations.h"
#include "columns/text/ValueText.h"
#include "expression/FunctionRegistry.h"
#include "pipeline/Pipe.h"
#include "sql/Statement.h"
#include "storage/merge_tree/read/MergedScan.h"
#include "storage/merge_tree/read/OrderedScan.h"
#include "storage/merge_tree/read/PartScan.h"
#include "storage/merge_tree/read/RowFetching.h"
#include "storage/merge_tree/write/Altering.h"
#include "storage/merge_tree/write/Inserting.h"
#include "storage/merge_tree/write/Merging.h"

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
        rows += part->record().rows - part->record().deletedRows;
        bytes += part->record().bytes();
    }
    return {.rows = rows, .exact = true, .bytes = bytes};
}

PartInfo::ColumnInfo columnInfoOf(const Part& part, std::string_view name) {
    const PartColumn& column = part.column(part.layout()->positionOf(name));
    PartInfo::ColumnInfo info{.bytes = column.storedBytes()};
    for (size_t block = 0; block < part.summary().blockCount(); ++block) {
        const ValueRange range = column.range(block);
        if (range.low) info.range.low = std::min(info.range.low.value_or(*range.low), *range.low);
        info.range.high = std::max(info.range.high, range.high);
    }
    return info;
}

PartInfo infoOf(const PartPtr& held, bool merging) {
    const Part& part = *held;
    const PartRecord& record = part.record();
    const Header& key = part.layout()->partitionKey.fields;
    std::vector<std::string> values;
    for (size_t i = 0; i < key.size(); ++i) {
        values.push_back(
            valueText(*part.partitionKey()[i], 0, key[i].type, key.size() == 1 ? TextStyle::Raw : TextStyle::Quoted));
    }
    return {.name = part.name(),
            .partitionId = record.partitionId,
            .partition = key.size() == 1 ? values.front()
                                         : fmt::format("{}({})", key.empty() ? "tuple" : "", fmt::join(values, ",")),
            .rows = record.rows,
            .deletedRows = record.deletedRows,
            .bytes = record.bytes(),
            .uncompressedBytes = part.summary().flatBytes,
            .firstInsert = record.firstInsert,
            .lastInsert = record.lastInsert,
            .level = record.level,
            .detached = record.detached,
            .merging = merging,
            .marks = divideRoundingUp(record.rows, part.summary().granuleRows()) + 1,
            .path = part.files().front()->path(),
            .writtenAt = part.files().front()->writtenAt(),
            .column = [held](std::string_view name) { return columnInfoOf(*held, name); }};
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
        const bool hasDeletions =
            std::ranges::any_of(*parts, [](const PartPtr& part) { return part->record().deletedRows != 0; });
        const bool isExact = !hasDeletions && range.low && type.width() != 0 && !type.isFloat();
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
        optimizeParts(set_, request, context.settings.number("max_threads"));
    }
    void allowMerges(bool allowed) override { set_->allowsMerges = allowed; }

    std::vector<PartInfo> parts() const override {
        const auto contents = set_->contents();
        const auto merging = set_->merging.load();
        std::vector<PartInfo> infos;
        for (const Parts* parts : {&contents->live, &contents->detached}) {
            for (const PartPtr& part : *parts)
                infos.push_back(infoOf(part, merging && std::ranges::contains(*merging, part)));
        }
        return infos;
    }

    std::vector<PartCheck> check() const override {
        const auto parts = set_->snapshot();
        std::vector<PartCheck> checks(parts->size());
        parallelFor(checks.size(), coreCount(), [&](size_t i) {
            checks[i].name = (*parts)[i]->name();
            try {
                (*parts)[i]->verify();
            } catch (const Error& error) {
                checkCancelled();
                checks[i].damage = error.message();
            }
        });
        return checks;
    }

    bool canCopyParts() const override { return true; }
    void copyParts(const Table& source, const PartSelector& selected, Transaction& transaction) override {
        const auto* from = dynamic_cast<const MergeTreeTable*>(&source);
        if (!from) fail(ErrorCode::NOT_IMPLEMENTED, "A table with the engine {} has no parts to copy", source.engine());
        transaction.add(copyPartsOf(*from->set_, selected, set_));
    }

    void alter(const std::vector<Alteration>& steps, Transaction& transaction,
               const FunctionContext& context) override {
        const auto setAfter = [](const Alteration& step, const PartSetPtr& before) {
            return step.successor ? dynamic_cast<MergeTreeTable&>(*step.successor).set_ : before;
        };
        PartSet::Rewriting right(*set_);
        Alterer alterer(set_, context.settings.number("max_threads"));
        PartSetPtr current = set_;
        for (const Alteration& step : steps) current = setAfter(step, current);
        if (current != set_) alterer.handOver(std::exchange(current, set_));
        for (const Alteration& step : steps) {
            current = setAfter(step, current);
            alterer.apply(step, current->layout());
        }
        const auto change = alterer.finish();
        change->hold(std::move(right));
        transaction.add(change);
    }

private:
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
