// Functions of how often each value comes: the most frequent ones, entropy, and the association of two columns.

#include "columns/ColumnOperations.h"
#include "columns/StateAccumulator.h"
#include "columns/hash/KeyTable.h"
#include "functions/aggregate/DerivedArguments.h"
#include "functions/aggregate/KeyedAccumulator.h"

namespace millrace {
namespace {

/// Metwally's Space-Saving, with evictions made in batches. A value that is not counted has come at most `floor` times,
/// so one that enters starts from there, and no count is too low.
struct FrequentValues {
    enum class Output : UInt8 { Values, Counts, First };

    struct Counter {
        UInt64 hash;
        UInt64 count;
        /// By how much the count may be too high.
        UInt64 error;
        /// Of the value's binary form in `bytes`.
        UInt64 offset;
        UInt64 length;
    };
    struct State {
        PodVector<Counter> counters;
        PodVector<char> bytes;
        /// An open table of positions in `counters`, plus 1.
        PodVector<UInt32> index;
        UInt64 floor = 0;

        std::string_view valueOf(const Counter& counter) const {
            return {bytes.data() + counter.offset, counter.length};
        }
    };

    size_t wanted;
    size_t capacity;
    Output output;

    void add(State& state, Column::Cell value, UInt64 hash, UInt64 weight) const {
        if (Counter* counter = find(state, hash)) {
            counter->count += weight;
            return;
        }
        const size_t offset = state.bytes.size();
        ByteWriter(state.bytes).writeValue(value.column, value.row);
        enter(state, {hash, state.floor + weight, state.floor, offset, state.bytes.size() - offset});
        if (state.counters.size() >= 2 * capacity) evict(state);
    }

    void merge(State& state, const State& later) const {
        // Every value may have come up to the other's floor there, unless the other has counted it.
        if (later.floor != 0) {
            for (Counter& counter : state.counters) {
                counter.count += later.floor;
                counter.error += later.floor;
            }
        }
        for (const Counter& other : later.counters) {
            if (Counter* counter = find(state, other.hash)) {
                counter->count += other.count - later.floor;
                counter->error += other.error - later.floor;
            } else {
                enter(state, {other.hash, other.count + state.floor, other.error + state.floor, state.bytes.size(),
                              other.length});
                state.bytes.append(later.valueOf(other));
            }
        }
        state.floor += later.floor;
        if (state.counters.size() >= 2 * capacity) evict(state);
    }

    void result(State& state, ColumnBuilder& out) const {
        const PodVector<Counter> ranked = mostFrequent(state, wanted);
        if (output == Output::First)
            return ranked.empty() ? out.appendDefaults() : ByteReader(state.valueOf(ranked[0])).readValue(out);
        for (const Counter& counter : ranked) {
            ColumnBuilder& item = out.child();
            ByteReader(state.valueOf(counter)).readValue(output == Output::Counts ? item.child(0) : item);
            if (output != Output::Counts) continue;
            item.child(1).push(counter.count);
            item.child(2).push(counter.error);
            item.endTuple();
        }
        out.endArray();
    }

    static void save(const State& state, ByteWriter& out) {
        out.writeVarint(state.floor);
        out.writeVarint(state.counters.size());
        for (const Counter& counter : state.counters) {
            out.write(counter.hash);
            out.writeVarint(counter.count);
            out.writeVarint(counter.error);
            out.writeString(state.valueOf(counter));
        }
    }

    static void load(State& state, ByteReader& in) {
        state.floor = in.readVarint();
        for (size_t left = in.readCount(sizeof(UInt64)); left != 0; --left) {
            Counter counter{.hash = in.read<UInt64>(),
                            .count = in.readVarint(),
                            .error = in.readVarint(),
                            .offset = state.bytes.size()};
            state.bytes.append(in.readString());
            counter.length = state.bytes.size() - counter.offset;
            state.counters.push_back(counter);
        }
    }

private:
    static UInt32& slotFor(State& state, UInt64 hash) {
        const size_t mask = state.index.size() - 1;
        size_t at = hash & mask;
        while (state.index[at] != 0 && state.counters[state.index[at] - 1].hash != hash) at = (at + 1) & mask;
        return state.index[at];
    }

    static Counter* find(State& state, UInt64 hash) {
        const UInt32 slot = state.index.empty() ? 0 : slotFor(state, hash);
        return slot == 0 ? nullptr : &state.counters[slot - 1];
    }

    static void enter(State& state, const Counter& counter) {
        if (2 * state.counters.size() >= state.index.size()) {
            state.index = PodVector<UInt32>(std::max<size_t>(16, 4 * state.index.size()), 0);
            for (size_t at = 0; at < state.counters.size(); ++at) slotFor(state, state.counters[at].hash) = at + 1;
        }
        state.counters.push_back(counter);
        slotFor(state, counter.hash) = state.counters.size();
    }

    /// The most frequent first, and of equals the one that entered first.
    static bool comesBefore(const Counter& left, const Counter& right) {
        return std::tie(right.count, left.offset) < std::tie(left.count, right.offset);
    }

    static PodVector<Counter> mostFrequent(const State& state, size_t count) {
        PodVector<Counter> ranked(std::min(count, state.counters.size()));
        std::partial_sort_copy(state.counters.begin(), state.counters.end(), ranked.begin(), ranked.end(), comesBefore);
        return ranked;
    }

    void evict(State& state) const {
        std::nth_element(state.counters.begin(), state.counters.begin() + capacity, state.counters.end(), comesBefore);
        State kept{.index = PodVector<UInt32>(state.index.size(), 0), .floor = state.counters[capacity].count};
        for (Counter counter : std::span(state.counters).first(capacity)) {
            const size_t offset = kept.bytes.size();
            kept.bytes.append(state.valueOf(counter));
            counter.offset = offset;
            enter(kept, counter);
        }
        state = std::move(kept);
    }
};

BoundAggregate bindFrequent(AggregateBinding& call, size_t wanted, size_t capacity, FrequentValues::Output output) {
    constexpr size_t kLeastCapacity = 512;
    constexpr size_t kMostCapacity = 0xFFFFFF;
    if (wanted == 0 || std::max(wanted, capacity) > kMostCapacity) {
        fail(ErrorCode::ARGUMENT_OUT_OF_BOUND, "Aggregate function {} keeps from 1 to {} values", call.name(),
             kMostCapacity);
    }
    if (call.size() == 1) call.append(makeConstant(TypeId::UInt64, Value(1)));
    call.require(1, call.type(1).isInteger(), "an integer weight");
    call.cast(1, TypeId::UInt64);

    DataType result = call.type(0);
    if (output == FrequentValues::Output::Counts)
        result = DataType::tuple({result, TypeId::UInt64, TypeId::UInt64}, {"item", "count", "error"});
    if (output != FrequentValues::Output::First) result = DataType::array(result);
    const FrequentValues logic{
        .wanted = wanted, .capacity = std::max({wanted, capacity, kLeastCapacity}), .output = output};
    return call.returns(aggregateOf(result, logic), {call[0], hashed({call[0]}), call[1]});
}

UInt64 parameterOr(const AggregateBinding& call, size_t index, UInt64 otherwise) {
    return index < call.parameters().size() ? call.unsignedParameter(index) : otherwise;
}

BoundAggregate bindTopK(AggregateBinding& call) {
    const bool counts = call.parameters().size() == 3;
    if (counts && call.stringParameter(2) != "counts")
        fail(ErrorCode::BAD_ARGUMENTS, "The third parameter of {} can only be 'counts'", call.name());
    const UInt64 wanted = parameterOr(call, 0, 10);
    return bindFrequent(call, wanted, wanted * parameterOr(call, 1, 3),
                        counts ? FrequentValues::Output::Counts : FrequentValues::Output::Values);
}

BoundAggregate bindTopCounts(AggregateBinding& call) {
    const UInt64 wanted = parameterOr(call, 0, 10);
    return bindFrequent(call, wanted, parameterOr(call, 1, wanted * 3), FrequentValues::Output::Counts);
}

/// An aggregate over how many times each key came: `compute` is given a group's keys and their counts.
BoundAggregate bindCounted(
    const AggregateBinding& call, const ExprPtr& key,
    const std::function<Float64(const ColumnPtr& keys, std::span<const UInt64> counts)>& compute) {
    const auto finish = [compute](const KeyedEntries& entries) {
        const auto offsets = entries.offsets.as<UInt64>();
        PodVector<Float64> results;
        for (size_t group = 0; group < entries.groups(); ++group) {
            const size_t count = offsets[group + 1] - offsets[group];
            results.push_back(compute(slice(entries.keys, offsets[group], count),
                                      entries.values[0]->values<UInt64>().subspan(offsets[group], count)));
        }
        return Column::fixed(std::move(results));
    };
    const KeyedLogic logic{.keyType = key->type.bare(),
                           .values = {bindAggregateToTypes("count", {}, {}, call.context())},
                           .finish = finish};
    return call.returns(keyedAggregate(TypeId::Float64, logic), {key});
}

Float64 entropyOf(std::span<const UInt64> counts) {
    const auto total = static_cast<Float64>(std::reduce(counts.begin(), counts.end()));
    Float64 entropy = 0;
    for (const UInt64 count : counts) {
        const Float64 share = static_cast<Float64>(count) / total;
        entropy -= share * std::log2(share);
    }
    return entropy;
}

BoundAggregate bindEntropy(AggregateBinding& call) {
    return bindCounted(call, hashed(call.arguments()),
                       [](const ColumnPtr& /*keys*/, std::span<const UInt64> counts) { return entropyOf(counts); });
}

/// The counts of the pairs of two columns' values, and those of each column alone.
struct CrossTable {
    CrossTable(const ColumnPtr& pairs, std::span<const UInt64> pairCounts) : counts(pairCounts) {
        const auto hashes = pairs->values<std::array<UInt64, 2>>();
        std::array<PodVector<UInt32>, 2> ids;
        for (size_t side = 0; side < 2; ++side) {
            PodVector<UInt64> column;
            for (const auto& pair : hashes) column.push_back(pair[side]);
            KeyTable table({TypeId::UInt64});
            ids[side].append(table.insert({Column::fixed(std::move(column))}, counts.size()));
            margins[side].resize(table.size(), 0);
            for (size_t pair = 0; pair < counts.size(); ++pair) margins[side][ids[side][pair]] += counts[pair];
        }
        for (size_t pair = 0; pair < counts.size(); ++pair) {
            const auto count = static_cast<Float64>(counts[pair]);
            total += count;
            phiSquared += count / static_cast<Float64>(margins[0][ids[0][pair]]) * count /
                          static_cast<Float64>(margins[1][ids[1][pair]]);
        }
        phiSquared = std::max(0.0, phiSquared - 1);
    }

    Float64 fewerValues() const { return static_cast<Float64>(std::min(margins[0].size(), margins[1].size())); }

    std::span<const UInt64> counts;
    std::array<PodVector<UInt64>, 2> margins;
    Float64 total = 0;
    Float64 phiSquared = 0;
};

Float64 cramersV(const CrossTable& table) { return std::sqrt(table.phiSquared / (table.fewerValues() - 1)); }
Float64 contingency(const CrossTable& table) { return std::sqrt(table.phiSquared / (table.phiSquared + 1)); }

Float64 correctedCramersV(const CrossTable& table) {
    const auto first = static_cast<Float64>(table.margins[0].size() - 1);
    const auto second = static_cast<Float64>(table.margins[1].size() - 1);
    const auto corrected = [&](Float64 freedom) { return freedom - (freedom * freedom / (table.total - 1)); };
    return std::sqrt(std::max(0.0, table.phiSquared - (first * second / (table.total - 1))) /
                     std::min(corrected(first), corrected(second)));
}

Float64 theilsU(const CrossTable& table) {
    const Float64 first = entropyOf(table.margins[0]);
    return std::max(0.0, first + entropyOf(table.margins[1]) - entropyOf(table.counts)) / first;
}

auto association(Float64 (*measure)(const CrossTable&)) {
    return [measure](AggregateBinding& call) {
        return bindCounted(
            call, packed({hashed({call[0]}), hashed({call[1]})}),
            [measure](const ColumnPtr& pairs, std::span<const UInt64> counts) {
                return std::reduce(counts.begin(), counts.end()) < 2 ? NAN : measure(CrossTable(pairs, counts));
            });
    };
}

void define(AggregateRegistry& registry) {
    constexpr auto kKeep = AggregateNulls::SkipAndKeepType;
    registry.add({"topK",
                  "[count[, loadFactor[, 'counts']]])(x",
                  "About the most frequent values, by default 10.",
                  "topK(1)(number > 1) => [1]",
                  {1},
                  bindTopK,
                  {0, 3},
                  kKeep});
    registry.add({"topKWeighted",
                  "[count[, loadFactor[, 'counts']]])(x, weight",
                  "As topK, where each value counts `weight` times.",
                  "topKWeighted(2)(number, number) => [4,3]",
                  {2},
                  bindTopK,
                  {0, 3},
                  kKeep});
    registry.add({"approx_top_k* approx_top_count*",
                  "[count[, reserved]])(x",
                  "About the most frequent values, each with its count and the most by which that is too high.",
                  "approx_top_k(1)(number > 1) => [(1,3,0)]",
                  {1},
                  bindTopCounts,
                  {0, 2},
                  kKeep});
    registry.add({"approx_top_sum*",
                  "[count[, reserved]])(x, weight",
                  "As approx_top_k, where each value counts `weight` times.",
                  "approx_top_sum(1)(number % 2, number) => [(0,6,0)]",
                  {2},
                  bindTopCounts,
                  {0, 2},
                  kKeep});
    registry.add({"anyHeavy",
                  "x",
                  "A frequent value: the one that more than half of the rows have, if there is one.",
                  "anyHeavy(number > 1) => 1",
                  {1},
                  [](AggregateBinding& call) { return bindFrequent(call, 1, 1, FrequentValues::Output::First); }});
    registry.add({"entropy",
                  "x, ...",
                  "The Shannon entropy of the values, in bits.",
                  "round(entropy(number), 3) => 2.322",
                  {1, kAny},
                  bindEntropy});
    registry.add({"cramersV",
                  "x, y",
                  "Cramér's V, the association of two columns from 0 to 1.",
                  "round(cramersV(number % 2, number > 2), 3) => 0.167",
                  {2},
                  association(cramersV)});
    registry.add({"cramersVBiasCorrected",
                  "x, y",
                  "Cramér's V, corrected for a small sample.",
                  "cramersVBiasCorrected(number % 2, number > 2) => 0",
                  {2},
                  association(correctedCramersV)});
    registry.add({"contingency",
                  "x, y",
                  "Pearson's contingency coefficient.",
                  "round(contingency(number % 2, number > 2), 3) => 0.164",
                  {2},
                  association(contingency)});
    registry.add({"theilsU",
                  "x, y",
                  "Theil's U: the share of the entropy of x that y explains.",
                  "round(theilsU(number % 2, number > 2), 3) => 0.021",
                  {2},
                  association(theilsU)});
}

const AggregateFamily kFamily("Frequencies", define);

}  // namespace
}  // namespace millrace
