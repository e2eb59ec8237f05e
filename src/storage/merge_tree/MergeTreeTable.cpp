#include "base/ThreadPool.h"
#include "expression/FunctionRegistry.h"
#include "pipeline/Pipe.h"
#include "sql/Statement.h"
#include "storage/PartInfo.h"
#include "storage/merge_tree/PartStatistics.h"
#include "storage/merge_tree/read/MergedScan.h"
#include "storage/merge_tree/read/OrderedScan.h"
#include "storage/merge_tree/read/PartScan.h"
#include "storage/merge_tree/read/RowFetching.h"
#include "storage/merge_tree/write/Altering.h"
#include "storage/merge_tree/write/Inserting.h"
#include "storage/merge_tree/write/Merging.h"
#include "storage/merge_tree/write/PartCopying.h"

namespace millrace {
namespace {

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
        const auto position = layout_->find(name);
        return position ? columnStatisticsOf(*layout_, *set_->snapshot(), *position) : ColumnStatistics();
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
