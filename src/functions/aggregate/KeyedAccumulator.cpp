#include "functions/aggregate/KeyedAccumulator.h"

#include "columns/BinaryForm.h"
#include "columns/ColumnOperations.h"
#include "columns/hash/KeyTable.h"

namespace millrace {
namespace {

/// An entry is a pair of a group and a key. One table numbers them all, and those numbers are the groups of the inner
/// accumulators. Each group's entries are chained from its newest.
class KeyedAccumulator final : public Accumulator {
public:
    explicit KeyedAccumulator(KeyedLogic logic) : logic_(std::move(logic)), entries_({TypeId::UInt32, logic_.keyType}) {
        for (const AggregateFunctionPtr& function : logic_.values) values_.push_back(function->makeAccumulator());
    }

    void resize(size_t groups) override { newest_.resize(std::max(groups, newest_.size()), kNoRow); }

    void reset() override {
        entries_.clear();
        newest_.clear();
        previous_.clear();
        for (const AccumulatorPtr& value : values_) value->reset();
    }

    void add(const Columns& arguments, size_t firstRow, Rows groups) override {
        if (arguments[0]->isNullable()) return addNonNull(arguments, firstRow, groups);
        const Rows entries = insert(groups, slice(arguments[0], firstRow, groups.size()));
        auto next = arguments.begin() + 1;
        for (size_t index = 0; index < values_.size(); ++index) {
            const auto first = std::exchange(next, next + std::ssize(logic_.values[index]->argumentTypes));
            values_[index]->add(Columns(first, next), firstRow, entries);
        }
    }

    void merge(const Accumulator& source, Rows from, Rows into) override {
        const auto& other = static_cast<const KeyedAccumulator&>(source);
        PodVector<UInt32> theirs;
        PodVector<UInt32> groups;
        for (size_t i = 0; i < from.size(); ++i) {
            other.listEntries(from[i], theirs);
            groups.resize(theirs.size(), into[i]);
        }
        const Rows ours = insert(groups, other.keysOf(theirs));
        for (size_t index = 0; index < values_.size(); ++index)
            values_[index]->merge(*other.values_[index], theirs, ours);
    }

    ColumnPtr results(Rows groups) override {
        PodVector<UInt32> entries;
        PodVector<UInt64> offsets(1, 0);
        for (const UInt32 group : groups) {
            listEntries(group, entries);
            offsets.push_back(entries.size());
        }
        if (logic_.sorted) entries = sortedWithinGroups(entries, offsets);
        KeyedEntries found{.offsets = std::move(offsets), .keys = keysOf(entries)};
        for (const AccumulatorPtr& value : values_) found.values.push_back(value->results(entries));
        return logic_.finish(found);
    }

    void serialize(UInt32 group, ByteWriter& out) const override {
        PodVector<UInt32> entries;
        listEntries(group, entries);
        const ColumnPtr keys = keysOf(entries);
        out.writeVarint(entries.size());
        for (size_t row = 0; row < entries.size(); ++row) out.writeValue(*keys, row);
        for (const AccumulatorPtr& value : values_) {
            for (const UInt32 entry : entries) value->serialize(entry, out);
        }
    }

    void mergeSerialized(UInt32 group, ByteReader& in) override {
        const size_t count = in.readCount();
        ColumnBuilder keys(logic_.keyType);
        for (size_t row = 0; row < count; ++row) in.readValue(keys);
        const Rows entries = insert(PodVector<UInt32>(count, group), keys.finish());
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

    Rows insert(Rows groups, const ColumnPtr& keys) {
        if (groups.empty()) return {};
        const Rows entries = entries_.insert({Column::fixed(PodVector<UInt32>(groups)), keys}, groups.size());
        for (const UInt32 row : entries_.newRows())
            previous_.push_back(std::exchange(newest_[groups[row]], entries[row]));
        for (const AccumulatorPtr& value : values_) value->resize(entries_.size());
        return entries;
    }

    /// Appends a group's entries, oldest first.
    void listEntries(UInt32 group, PodVector<UInt32>& out) const {
        const size_t start = out.size();
        for (UInt32 entry = newest_[group]; entry != kNoRow; entry = previous_[entry]) out.push_back(entry);
        std::reverse(out.begin() + start, out.end());
    }

    ColumnPtr keysOf(Rows entries) const {
        return entries.empty() ? ColumnBuilder(logic_.keyType).finish() : entries_.keys(entries)[1];
    }

    PodVector<UInt32> sortedWithinGroups(Rows entries, std::span<const UInt64> offsets) const {
        const ColumnPtr keys = keysOf(entries);
        PodVector<UInt32> order = consecutive(entries.size());
        for (size_t group = 0; group + 1 < offsets.size(); ++group) {
            std::sort(
                order.begin() + offsets[group], order.begin() + offsets[group + 1],
                [&](UInt32 left, UInt32 right) { return compareCells(*keys, left, *keys, right, logic_.keyType) < 0; });
        }
        for (UInt32& row : order) row = entries[row];
        return order;
    }

    KeyedLogic logic_;
    KeyTable entries_;
    PodVector<UInt32> newest_;
    PodVector<UInt32> previous_;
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
