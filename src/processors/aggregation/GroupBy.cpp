#include "processors/aggregation/GroupBy.h"

#include "base/Cancellation.h"
#include "base/ThreadPool.h"
#include "columns/ColumnOperations.h"
#include "processors/ColumnPositions.h"

namespace millrace {
namespace {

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

/// The groups at which a predicate's values, one for each, are true.
PodVector<UInt32> groupsPassing(Rows groups, const ColumnPtr& values, const DataType& type) {
    PodVector<UInt32> passing = positionsOf(truthFlags(values, type).as<UInt8>());
    for (UInt32& group : passing) group = groups[group];
    return passing;
}

/// Where the keys of an aggregation go, as rows: some are the keys of another, and some its arguments.
struct Destination {
    Aggregation* aggregation;
    std::vector<size_t> keys;
    std::vector<Feed> feeds;
};

/// Ends an aggregation that has no functions, and gives its groups to others as their input.
void pour(std::unique_ptr<Aggregation> source, const std::vector<Destination>& destinations) {
    size_t width = 0;
    for (const Destination& destination : destinations) {
        for (const size_t key : destination.keys) width = std::max(width, key + 1);
        for (const Feed& feed : destination.feeds) {
            for (const size_t column : feed.columns) width = std::max(width, column + 1);
        }
    }
    source->seal();
    parallelFor(source->parallelism(), source->parallelism(), [&](size_t) {
        std::vector<Collector*> collectors;
        for (const Destination& to : destinations) collectors.push_back(&to.aggregation->addCollector(to.feeds));
        forEachChunk(*source, [&](const GroupTable& table, Rows groups) {
            const Columns columns = source->layout().unpack(table.index.keys(), groups, width);
            for (size_t i = 0; i < collectors.size(); ++i) {
                collectors[i]->add(columnsAt(columns, destinations[i].keys), columns, groups.size());
            }
        });
    });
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
    for (const AggregateCall& call : description_.aggregates) {
        const std::vector<size_t> arguments = columnPositions(input, call.arguments);
        // Which rows count towards filtered totals is known only once their groups are whole.
        const bool needsDistinctRows = call.function->overDistinctRows && !description_.totalsFilter;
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
    if (outputs_.empty()) outputs_.push_back(description_.withTotals ? makeSet(main_.keys, false) : main_);
    if (description_.withTotals) totals_ = makeSet({}, true);
}

void GroupBy::feedThroughDistinctRows(const Header& input, size_t function, const std::vector<size_t>& arguments) {
    auto found = std::ranges::find(distinctRows_, arguments, &DistinctRows::arguments);
    if (found == distinctRows_.end()) {
        DistinctRows rows{.arguments = arguments};
        for (const size_t position : arguments) rows.types.push_back(input[position].type);
        rows.aggregation = makeDistinctRows(positionsFrom(0, keyPositions_.size()), rows.types);
        found = distinctRows_.insert(found, std::move(rows));
    }
    found->functions.push_back(function);
}

DataTypes GroupBy::typesOfKeys(const std::vector<size_t>& keys) const {
    DataTypes types;
    for (const size_t key : keys) types.push_back(description_.keys[key].type);
    return types;
}

std::unique_ptr<Aggregation> GroupBy::makeDistinctRows(const std::vector<size_t>& keys,
                                                       const DataTypes& arguments) const {
    DataTypes types = typesOfKeys(keys);
    types.append_range(arguments);
    return std::make_unique<Aggregation>(types, AggregateFunctions(), threads_, false);
}

std::vector<Feed> GroupBy::feedsOf(const DistinctRows& rows, size_t keyCount) const {
    std::vector<Feed> feeds;
    for (const size_t function : rows.functions) {
        // It takes all the arguments or, if it only counts rows, as many of the last as it has.
        const size_t count = functions_[function]->argumentTypes.size();
        feeds.push_back(
            {.function = function, .columns = positionsFrom(keyCount + rows.arguments.size() - count, count)});
    }
    return feeds;
}

GroupBy::GroupingSet GroupBy::makeSet(std::vector<size_t> keys, bool emptyInputGivesGroup) {
    aggregations_.push_back(
        std::make_unique<Aggregation>(typesOfKeys(keys), functions_, threads_, emptyInputGivesGroup));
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
    for (DistinctRows& rows : distinctRows_) drainDistinctRows(rows);
    main_.aggregation->seal();
    if (outputs_.front().aggregation == main_.aggregation) return;

    parallelFor(main_.aggregation->parallelism(), threads_, [this](size_t) { drainIntoSets(); });
    aggregations_.erase(aggregations_.begin());
    for (const auto& aggregation : aggregations_) aggregation->seal();
    hasTotals_ = true;
}

void GroupBy::drainDistinctRows(DistinctRows& rows) {
    std::vector<GroupingSet> sets = outputs_;
    if (totals_) sets.push_back(*totals_);
    // A set of fewer keys would see a row of arguments several times, so it has distinct rows of its own.
    std::vector<std::unique_ptr<Aggregation>> coarser(sets.size());
    std::vector<Destination> destinations;
    for (size_t i = 0; i < sets.size(); ++i) {
        std::vector<size_t> keys = sets[i].keys;
        if (std::ranges::is_permutation(keys, main_.keys)) {
            destinations.push_back(
                {.aggregation = sets[i].aggregation, .keys = keys, .feeds = feedsOf(rows, keys.size())});
            continue;
        }
        coarser[i] = makeDistinctRows(keys, rows.types);
        keys.append_range(positionsFrom(main_.keys.size(), rows.arguments.size()));
        destinations.push_back({.aggregation = coarser[i].get(), .keys = keys});
    }
    pour(std::move(rows.aggregation), destinations);
    for (size_t i = 0; i < sets.size(); ++i) {
        if (!coarser[i]) continue;
        const size_t count = sets[i].keys.size();
        pour(std::move(coarser[i]),
             {{.aggregation = sets[i].aggregation, .keys = positionsFrom(0, count), .feeds = feedsOf(rows, count)}});
    }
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
        totals->addGroups({}, table.states, groupsPassing(groups, passes, description_.totalsFilter->type));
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

void GroupBy::closeOutlet() {
    if (--openOutlets_ != 0) return;
    std::erase_if(aggregations_, [this](const auto& held) { return !totals_ || held.get() != totals_->aggregation; });
}

GroupBy::Outlet::Outlet(GroupBy& groupBy) : groupBy_(groupBy) {
    ++groupBy.openOutlets_;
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
            if (++set_ == groupBy_.outputs_.size()) groupBy_.closeOutlet();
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
        groups = groupsPassing(groups, passes, result.type);
    }
}

}  // namespace millrace
