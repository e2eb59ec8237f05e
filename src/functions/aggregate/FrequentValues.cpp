// The most frequent values, from a summary of bounded size.

#include "columns/Positions.h"
#include "columns/StateAccumulator.h"
#include "functions/SortRecords.h"
#include "functions/aggregate/DerivedArguments.h"
#include "functions/aggregate/Parameters.h"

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
        /// An open table of positions in `counters`, plus 1. The first two counters need none.
        PodVector<UInt32> index;
        /// In the order in which they entered.
        PodVector<Counter> counters;
        PodVector<char> bytes;
        UInt64 floor = 0;

        std::string_view valueOf(const Counter& counter) const {
            return {bytes.data() + counter.offset, counter.length};
        }
    };

    size_t wanted;
    size_t capacity;
    Output output;

    /// The arguments are the value, its hash, and perhaps its weight.
    void add(State& state, const Columns& arguments, size_t row) const { count(state, {arguments}, row, 1); }

    void addAll(State& state, const Columns& arguments, size_t firstRow, size_t rows) const {
        constexpr size_t kLongRun = 8;
        const Input input{arguments};
        PodVector<UInt32> lastOfRuns;
        if (rows > kLongRun) {
            lastOfRuns = positionsWhere(
                rows - 1, [hashes = input.hashes + firstRow](size_t i) { return hashes[i] != hashes[i + 1]; });
        }
        if (rows <= kLongRun * (lastOfRuns.size() + 1)) {
            for (size_t row = firstRow; row < firstRow + rows; ++row) count(state, input, row, 1);
            return;
        }
        lastOfRuns.push_back(rows - 1);
        for (size_t begin = 0; const size_t last : lastOfRuns) {
            count(state, input, firstRow + begin, last + 1 - begin);
            begin = last + 1;
        }
    }

    struct Input {
        const Columns& arguments;
        const UInt64* hashes = arguments[1]->values<UInt64>().data();
        const UInt64* weights = arguments.size() > 2 ? arguments[2]->values<UInt64>().data() : nullptr;
    };

    /// Consecutive rows that have one value.
    [[gnu::always_inline]] void count(State& state, const Input& input, size_t row, size_t rows) const {
        const UInt64 weight = input.weights ? std::reduce(input.weights + row, input.weights + row + rows) : rows;
        if (Counter* counter = find(state, input.hashes[row])) {
            counter->count += weight;
        } else {
            countNew(state, input.arguments[0]->cell(row), input.hashes[row], weight);
        }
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
    [[gnu::noinline]] void countNew(State& state, Column::Cell value, UInt64 hash, UInt64 weight) const {
        const size_t offset = state.bytes.size();
        if (value.column.layout() == Column::Layout::Fixed) {
            appendPadded(state.bytes, value.column.bytesAt(value.row));
        } else {
            ByteWriter(state.bytes).writeValue(value.column, value.row);
        }
        enter(state, {hash, state.floor + weight, state.floor, offset, state.bytes.size() - offset});
        if (state.counters.size() >= 2 * capacity) evict(state);
    }

    static UInt32& slotFor(State& state, UInt64 hash) {
        const size_t mask = state.index.size() - 1;
        size_t at = hash & mask;
        while (state.index[at] != 0 && state.counters[state.index[at] - 1].hash != hash) at = (at + 1) & mask;
        return state.index[at];
    }

    static Counter* find(State& state, UInt64 hash) {
        if (state.index.empty()) {
            if (state.counters.empty()) return nullptr;
            Counter* counter = __builtin_unpredictable(state.counters[0].hash == hash) ? state.counters.data()
                                                                                       : &state.counters.back();
            return counter->hash == hash ? counter : nullptr;
        }
        const UInt32 slot = slotFor(state, hash);
        return slot == 0 ? nullptr : &state.counters[slot - 1];
    }

    static void rebuildIndex(State& state, size_t slots) {
        state.index.clear();
        state.index.resize(slots, 0);
        for (size_t at = 0; at < state.counters.size(); ++at) slotFor(state, state.counters[at].hash) = at + 1;
    }

    /// The index is kept sparse, since a collision costs a mispredicted branch.
    [[gnu::always_inline]] static void enter(State& state, const Counter& counter) {
        state.counters.push_back(counter);
        const size_t count = state.counters.size();
        if (count <= 2 && state.index.empty()) return;
        if (4 * count > state.index.size()) return rebuildIndex(state, std::max<size_t>(16, 4 * state.index.size()));
        slotFor(state, counter.hash) = count;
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
        PodVector<UInt64> ranks(state.counters.size());
        std::ranges::transform(state.counters, ranks.data(), [](const Counter& counter) { return ~counter.count; });
        LeastRanks frequent(ranks, capacity);
        state.floor = ~std::ranges::min(std::span(ranks).subspan(capacity));

        Counter* end = state.counters.data();
        for (const Counter counter : state.counters) {
            *end = counter;
            end += frequent.admits(~counter.count) ? 1 : 0;
        }
        state.counters.resize(capacity);
        PodVector<char> bytes;
        bytes.reserve(state.bytes.size());
        for (Counter& counter : state.counters) {
            appendPadded(bytes, state.valueOf(counter));
            counter.offset = bytes.size() - counter.length;
        }
        state.bytes = std::move(bytes);
        rebuildIndex(state, state.index.size());
    }
};

class FrequentValuesAccumulator final : public StateAccumulator<FrequentValues> {
public:
    using StateAccumulator::StateAccumulator;

    void add(const Columns& arguments, size_t firstRow, Rows groups) override {
        const FrequentValues::Input input{arguments};
        State* all = states();
        for (size_t i = 0; i < groups.size(); ++i) logic().count(all[groups[i]], input, firstRow + i, 1);
    }
};

BoundAggregate bindFrequent(AggregateBinding& call, size_t wanted, size_t capacity, FrequentValues::Output output) {
    constexpr size_t kLeastCapacity = 512;
    constexpr size_t kMostCapacity = 0xFFFFFF;
    if (wanted == 0 || std::max(wanted, capacity) > kMostCapacity) {
        fail(ErrorCode::ARGUMENT_OUT_OF_BOUND, "Aggregate function {} keeps from 1 to {} values", call.name(),
             kMostCapacity);
    }
    Exprs arguments{call[0], hashed({call[0]})};
    if (call.size() > 1) {
        call.require(1, call.type(1).isInteger(), "an integer weight");
        call.cast(1, TypeId::UInt64);
        arguments.push_back(call[1]);
    }

    DataType result = call.type(0);
    if (output == FrequentValues::Output::Counts)
        result = DataType::tuple({result, TypeId::UInt64, TypeId::UInt64}, {"item", "count", "error"});
    if (output != FrequentValues::Output::First) result = DataType::array(result);
    const FrequentValues logic{
        .wanted = wanted, .capacity = std::max({wanted, capacity, kLeastCapacity}), .output = output};
    return call.returns(aggregateOf<FrequentValues, FrequentValuesAccumulator>(result, logic), arguments);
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
}

const AggregateFamily kFamily("Frequencies", define);

}  // namespace
}  // namespace millrace
