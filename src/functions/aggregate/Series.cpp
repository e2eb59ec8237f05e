// Functions of values along an axis, such as time: changes, trends and intervals.

#include <hwy/contrib/sort/vqsort.h>

#include "base/Vectorize.h"
#include "columns/StateAccumulator.h"
#include "functions/SortRecords.h"
#include "functions/aggregate/DerivedArguments.h"
#include "functions/aggregate/ListAccumulator.h"

namespace millrace {
namespace {

/// Binds `bindAs<T>(arguments)` for the T that holds the numbers that store the call's arguments exactly.
template <class Bind>
BoundAggregate withStoredNumbers(const AggregateBinding& call, Bind bindAs) {
    const DataTypes types = call.types();
    for (size_t index = 0; index < call.size(); ++index) {
        call.require(index, types[index].isInteger() || types[index].isFloat() || types[index].isTemporal(),
                     "a number, a date or a time");
    }
    const bool floats = std::ranges::any_of(types, &DataType::isFloat);
    Exprs numbers;
    for (const ExprPtr& argument : call.arguments())
        numbers.push_back(storedNumber(argument, floats ? TypeId::Float64 : TypeId::Int128, call.context()));
    return floats ? bindAs.template operator()<Float64>(numbers) : bindAs.template operator()<Int128>(numbers);
}

template <class T>
struct Rises {
    struct State {
        T sum = 0;
        T first = 0;
        T last = 0;
        /// As wide as the rest, so that the state has no padding to store.
        T seen = 0;
    };

    static void add(State& state, T value) { merge(state, {.first = value, .last = value, .seen = 1}); }
    static void merge(State& state, const State& later) {
        if (later.seen == 0) return;
        if (state.seen == 0) state = {.first = later.first, .last = later.first, .seen = 1};
        state.sum += later.sum + (later.first > state.last ? later.first - state.last : 0);
        state.last = later.last;
    }
    static void result(State& state, ColumnBuilder& out) { out.appendValue(state.sum); }
};

BoundAggregate bindDeltaSum(AggregateBinding& call) {
    return withStoredNumbers(call, [&]<class T>(const Exprs& numbers) {
        return call.returns(aggregateOf<Rises<T>>(call.type(0)), numbers);
    });
}

template <class T>
struct Pair {
    T first;
    T second;
};

/// Sorts by the first number, and then the second. NaN goes to an end.
template <class T>
void sortPairs(std::span<Pair<T>> pairs) {
    sortRecords(pairs, [](const Pair<T>& pair) { return pair.first; });
    for (size_t begin = 0, end = 1; begin < pairs.size(); begin = end++) {
        while (end < pairs.size() && pairs[end].first == pairs[begin].first) ++end;
        sortRecords(pairs.subspan(begin, end - begin), [](const Pair<T>& pair) { return pair.second; });
    }
}

/// A list of readings, each of which is a time as a word and then an integer in its own width. They are given as
/// unsigned numbers in the same order.
class Readings {
public:
    Readings(std::span<const char> list, WordKind time, const StoredField& value)
        : list_(list.data()),
          stride_(sizeof(UInt64) + value.width),
          size_(list.size() / stride_),
          valueMask_(~UInt64{0} >> (8 * (sizeof(UInt64) - value.width))),
          signs_{rankOf(0, time), value.isSigned ? valueMask_ ^ (valueMask_ >> 1) : 0} {}

    size_t size() const { return size_; }
    Pair<UInt64> operator[](size_t index) const {
        Pair<UInt64> words;
        std::memcpy(&words, list_ + (index * stride_), sizeof(words));
        return {words.first ^ signs_.first, (words.second & valueMask_) ^ signs_.second};
    }

private:
    const char* list_;
    size_t stride_;
    size_t size_;
    UInt64 valueMask_;
    Pair<UInt64> signs_;
};

/// Side by side in one key, the distances of a time and a value above the least of their kind sort as readings do.
class ReadingKeys {
public:
    explicit ReadingKeys(Readings readings) : readings_(readings) {
        Bounds times;
        Bounds values;
#pragma clang loop vectorize(disable)
        for (size_t i = 0; i < readings.size(); ++i) {
            times.include(readings[i].first);
            values.include(readings[i].second);
        }
        least_ = {times.least, values.least};
        bits_ = {times.bits(), values.bits()};
    }

    UInt64 sumOfRises() const {
        const int bits = bits_.first + bits_.second;
        if (bits < 32) return sumOfRises<UInt32, UInt32>();
        return bits < 64 ? sumOfRises<UInt64, UInt64>() : sumOfRises<UInt128, hwy::uint128_t>();
    }

private:
    struct Bounds {
        UInt64 least = ~UInt64{0};
        UInt64 greatest = 0;

        void include(UInt64 number) {
            least = std::min(least, number);
            greatest = std::max(greatest, number);
        }
        int bits() const { return std::bit_width(greatest - least); }
    };

    template <class Key, class SortedAs>
    UInt64 sumOfRises() const {
        PodVector<Key> keys(readings_.size());
        vectorized([readings = readings_, least = least_, shift = bits_.second, out = keys.data()] {
#pragma clang loop vectorize(disable)
            for (size_t i = 0; i < readings.size(); ++i) {
                out[i] = (static_cast<Key>(readings[i].first - least.first) << shift) |
                         static_cast<Key>(readings[i].second - least.second);
            }
        });
        if (!std::ranges::is_sorted(keys)) {
            if (areDense()) return sumOfDenseRises<Key>(keys);
            hwy::VQSort(reinterpret_cast<SortedAs*>(keys.data()), keys.size(), hwy::SortAscending());
        }
        return vectorized([sorted = std::span<const Key>(keys), mask = (Key{1} << bits_.second) - 1] {
            UInt64 sum = 0;
            for (size_t i = 1; i < sorted.size(); ++i) sum += rise<Key>(sorted[i - 1] & mask, sorted[i] & mask);
            return sum;
        });
    }

    template <class Key>
    static Key rise(Key from, Key to) {
        return std::max(from, to) - from;
    }

    bool areDense() const {
        constexpr size_t kMostKeysPerReading = 32;
        return std::cmp_less(bits_.first + bits_.second, std::bit_width(readings_.size() * kMostKeysPerReading));
    }

    /// A repeated reading adds no rise, so it is enough to mark each key in a set of bits, which are in order.
    template <class Key>
    UInt64 sumOfDenseRises(std::span<const Key> keys) const {
        PodVector<UInt64> marks(((size_t{1} << (bits_.first + bits_.second)) / 64) + 1, 0);
        for (UInt64* words = marks.data(); const size_t key : keys) words[key / 64] |= UInt64{1} << (key % 64);
        const UInt64 mask = (UInt64{1} << bits_.second) - 1;
        UInt64 sum = 0;
        UInt64 previous = mask;
        for (size_t word = 0; word < marks.size(); ++word) {
            for (UInt64 bits = marks[word]; bits != 0; bits &= bits - 1) {
                const UInt64 value = ((64 * word) + std::countr_zero(bits)) & mask;
                sum += rise(std::exchange(previous, value), value);
            }
        }
        return sum;
    }

    Readings readings_;
    Pair<UInt64> least_{};
    Pair<int> bits_{};
};

BoundAggregate bindDeltaSumOfWords(const AggregateBinding& call) {
    const WordKind time = wordKindOf(call.type(1));
    const StoredField value = StoredField::asInt128(call.type(0).width(), wordKindOf(call.type(0)));
    const auto finish = [=](std::span<char> list, ColumnBuilder& out) {
        out.appendValue(ReadingKeys(Readings(list, time, value)).sumOfRises());
    };
    const ListLogic logic{.width = sizeof(UInt64) + value.width,
                          .finish = finish,
                          .storedFields = {StoredField::asInt128(sizeof(UInt64), time), value}};
    return call.returns(listAggregate(call.type(0), logic), {storedWord(call[1], call.context()), call[0]});
}

BoundAggregate bindDeltaSumByTime(AggregateBinding& call) {
    const auto isWord = [](const DataType& type) { return (type.isInteger() || type.isTemporal()) && fitsWord(type); };
    if (std::ranges::all_of(call.types(), isWord)) return bindDeltaSumOfWords(call);
    return withStoredNumbers(call, [&]<class T>(const Exprs& numbers) {
        const auto finish = [](std::span<Pair<T>> readings, ColumnBuilder& out) {
            sortPairs(readings);
            typename Rises<T>::State state;
            for (const auto& [time, value] : readings) Rises<T>::add(state, value);
            Rises<T>::result(state, out);
        };
        return call.returns(recordAggregate<Pair<T>>(call.type(0), finish), {packed({numbers[1], numbers[0]})});
    });
}

BoundAggregate bindLengthOfUnion(AggregateBinding& call) {
    return withStoredNumbers(call, [&]<class T>(const Exprs& numbers) {
        const auto finish = [](std::span<Pair<T>> intervals, ColumnBuilder& out) {
            for (auto& [start, end] : intervals) {
                if (end < start) std::swap(start, end);
            }
            sortRecords(intervals, [](const Pair<T>& interval) { return interval.first; });
            T length = 0;
            T reached = intervals.empty() ? 0 : intervals[0].first;
            for (const auto& [start, end] : intervals) {
                if (end > reached) length += end - std::max(start, std::exchange(reached, end));
            }
            out.appendValue(length);
        };
        return call.returns(
            recordAggregate<Pair<T>>(std::is_same_v<T, Float64> ? TypeId::Float64 : TypeId::UInt64, finish),
            {packed(numbers)});
    });
}

BoundAggregate bindIntersections(const AggregateBinding& call, bool givesPosition) {
    return withStoredNumbers(call, [&]<class T>(const Exprs& numbers) {
        const auto finish = [givesPosition](std::span<Pair<T>> intervals, ColumnBuilder& out) {
            PodVector<Pair<T>> steps;
            for (const auto& [start, end] : intervals) {
                steps.push_back({start, 1});
                steps.push_back({end, -1});
            }
            sortPairs<T>(steps);
            T open = 0;
            Pair<T> peak{};
            for (const auto& [position, change] : steps) {
                open += change;
                if (open > peak.second) peak = {position, open};
            }
            out.appendValue(givesPosition ? peak.first : peak.second);
        };
        return call.returns(recordAggregate<Pair<T>>(givesPosition ? call.type(0) : TypeId::UInt64, finish),
                            {packed(numbers)});
    });
}

struct Slope {
    struct State {
        Pair<Float64> leftmost{INFINITY, 0};
        Pair<Float64> rightmost{-INFINITY, 0};
    };

    static void add(State& state, Float64 x, Float64 y) { merge(state, {.leftmost = {x, y}, .rightmost = {x, y}}); }
    static void merge(State& state, const State& later) {
        if (later.leftmost.first < state.leftmost.first) state.leftmost = later.leftmost;
        if (later.rightmost.first > state.rightmost.first) state.rightmost = later.rightmost;
    }
    static void result(State& state, ColumnBuilder& out) {
        const Float64 run = state.rightmost.first - state.leftmost.first;
        out.push<Float64>(run < 0 ? NAN : (state.rightmost.second - state.leftmost.second) / run);
    }
};

/// A sum in which each value counts half as much for each half-life of its age.
struct DecayingAverage {
    struct State {
        Float64 sum = 0;
        Float64 time = -INFINITY;
    };

    Float64 halfLife;

    void add(State& state, Float64 value, Float64 time) const { merge(state, {.sum = value, .time = time}); }
    void merge(State& state, const State& later) const {
        if (later.time > state.time) {
            state = {.sum = (state.sum * decay(later.time - state.time)) + later.sum, .time = later.time};
        } else {
            state.sum += later.time == state.time ? later.sum : later.sum * decay(state.time - later.time);
        }
    }
    Float64 decay(Float64 age) const {
        // The library is slow to find that a power is too small for a float.
        constexpr Float64 kVanishingPower = -1100;
        const Float64 power = -age / halfLife;
        return power < kVanishingPower ? 0 : std::exp2(power);
    }
    void result(State& state, ColumnBuilder& out) const { out.push(state.sum * (1 - std::exp2(-1 / halfLife))); }
};

template <class Logic>
BoundAggregate bindPoints(AggregateBinding& call, Logic logic) {
    for (size_t index = 0; index < call.size(); ++index) {
        call.require(index, call.type(index).isNumber() || call.type(index).isTemporal(), "a number, a date or a time");
    }
    return overFloats(call, aggregateOf(TypeId::Float64, logic));
}

void define(AggregateRegistry& registry) {
    registry.add({"deltaSum",
                  "x",
                  "The sum of the rises from each row to the next.",
                  "deltaSum(number % 3) => 3",
                  {1},
                  bindDeltaSum});
    registry.add({"deltaSumTimestamp",
                  "x, time",
                  "As deltaSum, in the order of the times.",
                  "deltaSumTimestamp(number % 3, -number) => 2",
                  {2},
                  bindDeltaSumByTime});
    registry.add({"intervalLengthSum",
                  "start, end",
                  "The length of the union of intervals.",
                  "intervalLengthSum(number, number + 2) => 6",
                  {2},
                  bindLengthOfUnion});
    registry.add({"maxIntersections",
                  "start, end",
                  "The most intervals that share a point.",
                  "maxIntersections(number, number + 2) => 2",
                  {2},
                  [](AggregateBinding& call) { return bindIntersections(call, false); }});
    registry.add({"maxIntersectionsPosition",
                  "start, end",
                  "The first point that the most intervals share.",
                  "maxIntersectionsPosition(number, number + 2) => 1",
                  {2},
                  [](AggregateBinding& call) { return bindIntersections(call, true); }});
    registry.add({"boundingRatio",
                  "x, y",
                  "The slope from the leftmost point to the rightmost.",
                  "boundingRatio(number, number * number) => 4",
                  {2},
                  [](AggregateBinding& call) { return bindPoints(call, Slope()); }});
    registry.add({"exponentialMovingAverage",
                  "halfLife)(x, time",
                  "The average of one value for each unit of time, in which older ones count less.",
                  "exponentialMovingAverage(1)(1, number) => 0.96875",
                  {2},
                  [](AggregateBinding& call) { return bindPoints(call, DecayingAverage{call.numberParameter(0)}); },
                  {1}});
}

const AggregateFamily kFamily("Series and intervals", define);

}  // namespace
}  // namespace millrace
