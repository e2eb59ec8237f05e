#include "processors/aggregation/GroupBy.h"

#include <numeric>

#include "base/Cancellation.h"
#include "base/ThreadPool.h"
#include "columns/ColumnOperations.h"
#include "processors/ColumnPositions.h"

namespace millrace {
namespace {

std::vector<size_t> positionsFrom(size_t first, size_t count) {
    std::vector<size_t> positions(count);
    std::ranges::iota(positions, first);
    return positions;
}

/// Takes partitions while there are any, and shows `visit` their groups a chunk at a time.
void forEachChunk(Aggregation& aggregation, const std::function<void(const GroupTable&, Rows)>& visit) {
    GroupTable table = aggregation.makeTable();
    while (aggregation.takePartition(table)) {
        for (size_t first = 0; first < table.size(); first += kChunkRows) {
            checkCancelled();
            visit(table, consecutive(std::min(kChunkRows, table.size() - first), first));
        }
    }
}

}  // namespace

Header GroupByDescription::outputHeader() const {
    Header header = keys;
    if (groupingSetIndex) header.push_back(*groupingSetIndex);
    for (const AggregateCall& call : aggregates) header.push_back(call.result);
    return header;
}

GroupBy::GroupBy(const Header& input, GroupByDescription description, size_t threads, size_t chunkRows)
    : description_(std::move(description)),
      threads_(threads),
      chunkRows_(chunkRows),
      keyPositions_(columnPositions(input, description_.keys)) {
    const bool mergesGroups = description_.withTotals || !description_.groupingSets.empty();
    for (const AggregateCall& call : description_.aggregates) {
        const std::vector<size_t> arguments = columnPositions(input, call.arguments);
        const bool needsDistinctRows = call.function->overDistinctRows && !mergesGroups;
        functions_.push_back(needsDistinctRows ? call.function->overDistinctRows : call.function);
        if (needsDistinctRows) {
            feedThroughDistinctRows(input, functions_.size() - 1, arguments);
        } else {
            directFeeds_.push_back({.function = functions_.size() - 1, .columns = arguments});
        }
    }

    main_ = makeSet(positionsFrom(0, keyPositions_.size()), description_.emptyInputGivesRow);
    for (const std::vector<size_t>& keys : description_.groupingSets) {
        outputs_.push_back(makeSet(keys, description_.emptyInputGivesRow));
    }
    if (outputs_.empty()) outputs_.push_back(mergesGroups ? makeSet(main_.keys, false) : main_);
    if (description_.withTotals) totals_ = makeSet({}, true);
}

void GroupBy::feedThroughDistinctRows(const Header& input, size_t function, const std::vector<size_t>& arguments) {
    auto found = std::ranges::find(distinctRows_, arguments, &DistinctRows::arguments);
    if (found == distinctRows_.end()) {
        DataTypes types = typesOf(description_.keys);
        for (const size_t position : arguments) types.push_back(input[position].type);
        found = distinctRows_.insert(
            found, {.arguments = arguments,
                    .aggregation = std::make_unique<Aggregation>(types, AggregateFunctions(), threads_, false)});
    }
    // It takes all the arguments or, if it only counts rows, as many of the last as it has.
    const size_t count = functions_[function]->argumentTypes.size();
    found->feeds.push_back(
        {.function = function, .columns = positionsFrom(keyPositions_.size() + arguments.size() - count, count)});
}

GroupBy::GroupingSet GroupBy::makeSet(std::vector<size_t> keys, bool emptyInputGivesGroup) {
    DataTypes types;
    for (const size_t key : keys) types.push_back(description_.keys[key].type);
    aggregations_.push_back(std::make_unique<Aggregation>(types, functions_, threads_, emptyInputGivesGroup));
    return {.keys = std::move(keys), .aggregation = aggregations_.back().get()};
}

GroupBy::Intake::Intake(GroupBy& groupBy) : groupBy_(groupBy) {
    if (!groupBy.directFeeds_.empty() || groupBy.distinctRows_.empty()) {
        main_ = &groupBy.main_.aggregation->addCollector(groupBy.directFeeds_);
    }
    for (const DistinctRows& rows : groupBy.distinctRows_) distinct_.push_back(&rows.aggregation->addCollector({}));
}

void GroupBy::Intake::add(const Chunk& chunk) {
    const Columns keys = columnsAt(chunk.columns(), groupBy_.keyPositions_);
    if (main_) main_->add(keys, chunk.columns(), chunk.rows());
    for (size_t i = 0; i < distinct_.size(); ++i) {
        Columns rows = keys;
        rows.append_range(columnsAt(chunk.columns(), groupBy_.distinctRows_[i].arguments));
        distinct_[i]->add(rows, {}, chunk.rows());
    }
}

void GroupBy::seal() {
    for (DistinctRows& rows : distinctRows_) {
        rows.aggregation->seal();
        parallelFor(rows.aggregation->parallelism(), threads_, [&](size_t) { drainDistinctRows(rows); });
        rows.aggregation.reset();
    }
    main_.aggregation->seal();
    if (outputs_.front().aggregation == main_.aggregation) return;

    parallelFor(main_.aggregation->parallelism(), threads_, [this](size_t) { drainIntoSets(); });
    aggregations_.erase(aggregations_.begin());
    for (const auto& aggregation : aggregations_) aggregation->seal();
    hasTotals_ = true;
}

void GroupBy::drainDistinctRows(const DistinctRows& rows) {
    Collector& collector = main_.aggregation->addCollector(rows.feeds);
    const bool readsArguments = std::ranges::any_of(rows.feeds, [](const Feed& feed) { return !feed.columns.empty(); });
    const size_t width = main_.keys.size() + (readsArguments ? rows.arguments.size() : 0);
    forEachChunk(*rows.aggregation, [&](const GroupTable& table, Rows groups) {
        const Columns columns = rows.aggregation->layout().unpack(table.index.keys(), groups, width);
        collector.add(columnsAt(columns, main_.keys), columns, groups.size());
    });
}

void GroupBy::drainIntoSets() {
    std::vector<Collector*> collectors;
    for (const GroupingSet& set : outputs_) collectors.push_back(&set.aggregation->addCollectorOfGroups());
    Collector* totals = totals_ ? &totals_->aggregation->addCollectorOfGroups() : nullptr;
    std::optional<Evaluator> filter;
    if (description_.totalsFilter) filter.emplace(description_.outputHeader(), Exprs{description_.totalsFilter});

    forEachChunk(*main_.aggregation, [&](const GroupTable& table, Rows groups) {
        const Columns keys = main_.aggregation->layout().unpack(table.index.keys(), groups);
        for (size_t i = 0; i < outputs_.size(); ++i) {
            collectors[i]->addGroups(columnsAt(keys, outputs_[i].keys), table.states, groups);
        }
        if (!totals) return;
        if (!filter) return totals->addGroups({}, table.states, groups);
        const ColumnPtr passes = filter->evaluate(outputColumns(main_, 0, table, groups), groups.size()).front();
        PodVector<UInt32> counted = positionsOf(truthFlags(passes, description_.totalsFilter->type).as<UInt8>());
        for (UInt32& group : counted) group = groups[group];
        totals->addGroups({}, table.states, counted);
    });
}

Columns GroupBy::outputColumns(const GroupingSet& set, size_t setIndex, const GroupTable& table, Rows groups) const {
    Columns columns(description_.keys.size());
    Columns keys = set.aggregation->layout().unpack(table.index.keys(), groups);
    for (size_t i = 0; i < keys.size(); ++i) columns[set.keys[i]] = std::move(keys[i]);
    for (size_t i = 0; i < columns.size(); ++i) {
        if (!columns[i]) columns[i] = defaultColumn(description_.keys[i].type, groups.size());
    }
    if (description_.groupingSetIndex) columns.push_back(constantColumn(TypeId::UInt64, setIndex, groups.size()));
    for (const AccumulatorPtr& accumulator : table.states) columns.push_back(accumulator->results(groups));
    return columns;
}

std::optional<Chunk> GroupBy::totals() {
    const GroupingSet& set = totals_.value();
    GroupTable table = set.aggregation->makeTable();
    if (!hasTotals_ || !set.aggregation->takePartition(table)) return std::nullopt;
    return Chunk(outputColumns(set, 0, table, consecutive(1)), 1);
}

GroupBy::Outlet::Outlet(GroupBy& groupBy) : groupBy_(groupBy) {
    const std::vector<AggregateCall>& calls = groupBy.description_.aggregates;
    for (const DynamicFilterPtr& filter : groupBy.description_.resultFilters) {
        for (size_t i = 0; i < calls.size(); ++i) {
            if (calls[i].result.id == filter->column().id) filters_.push_back({.filter = filter, .function = i});
        }
    }
}

std::optional<Chunk> GroupBy::Outlet::next() {
    if (set_ == groupBy_.outputs_.size()) return std::nullopt;
    const GroupingSet& set = groupBy_.outputs_[set_];
    if (!table_) table_ = set.aggregation->makeTable();
    if (nextGroup_ == table_->size()) {
        nextGroup_ = 0;
        if (!set.aggregation->takePartition(*table_)) {
            table_.reset();
            ++set_;
            return Chunk();
        }
    }
    PodVector<UInt32> groups = consecutive(std::min(groupBy_.chunkRows_, table_->size() - nextGroup_), nextGroup_);
    nextGroup_ += groups.size();
    dropFiltered(groups);
    if (groups.empty()) return Chunk();
    return Chunk(groupBy_.outputColumns(set, set_, *table_, groups), groups.size());
}

void GroupBy::Outlet::dropFiltered(PodVector<UInt32>& groups) {
    for (ResultFilter& result : filters_) {
        if (const UInt64 version = result.filter->version(); version != result.version) {
            result.version = version;
            const ExprPtr predicate = result.filter->predicate();
            result.type = predicate->type;
            result.evaluator.emplace(Header{result.filter->column()}, Exprs{predicate});
        }
        if (!result.evaluator || groups.empty()) continue;
        const ColumnPtr values = table_.value().states[result.function]->results(groups);
        const ColumnPtr passes = result.evaluator->evaluate({values}, groups.size()).front();
        PodVector<UInt32> kept = positionsOf(truthFlags(passes, result.type).as<UInt8>());
        for (UInt32& group : kept) group = groups[group];
        groups = std::move(kept);
    }
}

}  // namespace millrace
