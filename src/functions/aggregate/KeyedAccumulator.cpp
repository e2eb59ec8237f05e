#include "functions/aggregate/KeyedAccumulator.h"

#include "columns/ColumnOperations.h"
#include "functions/SortRecords.h"
#include "functions/aggregate/GroupedKeys.h"

namespace millrace {
namespace {

/// The entries of the keys are the groups of the inner accumulators.
class KeyedAccumulator final : public Accumulator {
public:
    explicit KeyedAccumulator(KeyedLogic logic) : logic_(std::move(logic)), keys_({logic_.keyType}) {
        for (const AggregateFunctionPtr& function : logic_.values) values_.push_back(function->makeAccumulator());
    }

    void resize(size_t groups) override { keys_.resize(groups); }

    void reset() override {
        keys_.reset();
        for (const AccumulatorPtr& value : values_) value->reset();
    }

    void add(const Columns& arguments, size_t firstRow, Rows groups) override {
        if (arguments[0]->isNullable() && !logic_.keyType.isNullable()) return addNonNull(arguments, firstRow, groups);
        const Rows entries = keys_.insert({slice(arguments[0], firstRow, groups.size())}, groups);
        resizeValues();
        auto next = arguments.begin() + 1;
        for (size_t index = 0; index < values_.size(); ++index) {
            const auto first = std::exchange(next, next + std::ssize(logic_.values[index]->argumentTypes));
            values_[index]->add(Columns(first, next), firstRow, entries);
        }
    }

    void merge(const Accumulator& source, Rows from, Rows into) override {
        const auto& other = static_cast<const KeyedAccumulator&>(source);
        const PodVector<UInt32> theirs = other.keys_.entriesOf(from);
        const Rows ours = keys_.insert(other.keys_.keysOf(theirs), other.keys_.labelEntries(from, into));
        resizeValues();
        for (size_t index = 0; index < values_.size(); ++index) {
            values_[index]->merge(*other.values_[index], theirs, ours);
        }
    }

    ColumnPtr results(Rows groups) override {
        PodVector<UInt32> entries = keys_.entriesOf(groups);
        PodVector<UInt64> offsets(1, 0);
        for (const UInt32 group : groups) offsets.push_back(offsets.back() + keys_.entryCount(group));
        if (logic_.sorted) entries = sortedWithinGroups(entries, offsets);
        KeyedEntries found{.offsets = std::move(offsets), .keys = keys_.keysOf(entries).front()};
        for (const AccumulatorPtr& value : values_) found.values.push_back(value->results(entries));
        return logic_.finish(found);
    }

    void serialize(UInt32 group, ByteWriter& out) const override {
        const PodVector<UInt32> entries = keys_.entriesOf({&group, 1});
        keys_.write(entries, out);
        for (const AccumulatorPtr& value : values_) {
            for (const UInt32 entry : entries) value->serialize(entry, out);
        }
    }

    void mergeSerialized(UInt32 group, ByteReader& in) override {
        const Rows entries = keys_.read(group, in);
        resizeValues();
        for (const AccumulatorPtr& value : values_) {
            for (const UInt32 entry : entries) value->mergeSerialized(entry, in);
        }
    }

private:
    void addNonNull(const Columns& arguments, size_t firstRow, Rows groups) {
        const PodVector<UInt32> rows = positionsOf(arguments[0]->nulls().subspan(firstRow, groups.size()), false);
        PodVector<UInt32> keptGroups;
        for (const UInt32 row : rows) keptGroups.push_back(groups[row]);
        Columns kept = takeArguments(arguments, firstRow, rows);
        kept[0] = removeNullable(kept[0]);
        add(kept, 0, keptGroups);
    }

    void resizeValues() {
        for (const AccumulatorPtr& value : values_) value->resize(keys_.entryCount());
    }

    PodVector<UInt32> sortedWithinGroups(Rows entries, std::span<const UInt64> offsets) const {
        const ColumnPtr keys = keys_.keysOf(entries).front();
        const PodVector<UInt64> ranks = ranksOf(keys, logic_.keyType);
        PodVector<UInt32> order = consecutive(entries.size());
        for (size_t group = 0; group + 1 < offsets.size(); ++group) {
            const std::span own(order.data() + offsets[group], order.data() + offsets[group + 1]);
            if (!ranks.empty()) {
                sortRecords(own, [&](UInt32 row) { return ranks[row]; });
                continue;
            }
            std::sort(own.begin(), own.end(), [&](UInt32 left, UInt32 right) {
                if (keys->isNullAt(left) != keys->isNullAt(right)) return keys->isNullAt(left);
                return compareCells(*keys, left, *keys, right, logic_.keyType) < 0;
            });
        }
        for (UInt32& row : order) row = entries[row];
        return order;
    }

    KeyedLogic logic_;
    GroupedKeys keys_;
    std::vector<AccumulatorPtr> values_;
};

}  // namespace

KeyedEntries KeyedEntries::filtered(const std::function<bool(size_t first, size_t entry)>& keep) const {
    const auto bounds = offsets.as<UInt64>();
    PodVector<UInt32> kept;
    PodVector<UInt64> keptOffsets(1, 0);
    for (size_t group = 0; group < groups(); ++group) {
        for (size_t entry = bounds[group]; entry < bounds[group + 1]; ++entry) {
            if (keep(bounds[group], entry)) kept.push_back(entry);
        }
        keptOffsets.push_back(kept.size());
    }
    return {.offsets = std::move(keptOffsets), .keys = take(keys, kept), .values = take(values, kept)};
}

AggregateFunction keyedAggregate(const DataType& resultType, KeyedLogic logic) {
    return {.resultType = resultType,
            .makeAccumulator = [logic = std::move(logic)] { return AccumulatorPtr(new KeyedAccumulator(logic)); }};
}

}  // namespace millrace
