// Variance, correlation and the other functions of a few running sums.

#include "base/Vectorize.h"
#include "columns/StateAccumulator.h"
#include "functions/SortRecords.h"
#include "functions/aggregate/DerivedArguments.h"
#include "functions/aggregate/ListAccumulator.h"

namespace millrace {
namespace {

constexpr Float64 kNan = std::numeric_limits<Float64>::quiet_NaN();

constexpr size_t kLanes = 8;
using Lanes = Float64 __attribute__((vector_size(kLanes * sizeof(Float64))));

/// Float64s or integers, read as Float64s. A loop that converts as it adds keeps memory busy all the while.
struct Numbers {
    const void* values;
    Physical physical;

    /// In an array, since the way to return a bare vector depends on the instruction set.
    template <class Out>
    [[gnu::always_inline]] std::array<Out, 1> at(size_t row) const {
        switch (physical) {
            case Physical::UInt8: return converted<UInt8, Out>(row);
            case Physical::UInt16: return converted<UInt16, Out>(row);
            case Physical::UInt32: return converted<UInt32, Out>(row);
            case Physical::UInt64: return converted<UInt64, Out>(row);
            case Physical::Int8: return converted<Int8, Out>(row);
            case Physical::Int16: return converted<Int16, Out>(row);
            case Physical::Int32: return converted<Int32, Out>(row);
            case Physical::Int64: return converted<Int64, Out>(row);
            default: return converted<Float64, Out>(row);
        }
    }

    template <class T, class Out>
    [[gnu::always_inline]] std::array<Out, 1> converted(size_t row) const {
        const T* first = static_cast<const T*>(values) + row;
        if constexpr (std::is_same_v<Out, Lanes>) {
            using Stored = T __attribute__((vector_size(kLanes * sizeof(T))));
            Stored some;
            std::memcpy(&some, first, sizeof(some));
            return {__builtin_convertvector(some, Lanes)};
        } else {
            return {static_cast<Out>(*first)};
        }
    }
};

Float64 totalOf(const Lanes& x) { return ((x[0] + x[4]) + (x[2] + x[6])) + ((x[1] + x[5]) + (x[3] + x[7])); }

/// A state of running sums. `Terms` has a function `of(arguments...)` that gives what a row, or Lanes of rows, add to
/// each.
template <class Terms, class... Arguments>
struct Sums {
    using State = decltype(Terms::of(Arguments{}...));

    std::function<Value(const State&)> compute;
    /// How addAll() finds its arguments.
    std::array<Physical, sizeof...(Arguments)> stored{};

    static void add(State& state, Arguments... arguments) { merge(state, Terms::of(arguments...)); }
    /// Many rows are summed in lanes, as sum() does.
    void addAll(State& state, const Columns& arguments, size_t firstRow, size_t rows) const {
        constexpr size_t kTerms = std::tuple_size_v<State>;
        const size_t inLanes = rows < 8 * kLanes ? 0 : rows - (rows % kLanes);
        std::array<Numbers, sizeof...(Arguments)> values;
        for (size_t i = 0; i < values.size(); ++i) values[i] = {arguments[i]->bytesAt(firstRow).data(), stored[i]};
        if (inLanes != 0) {
            vectorizedWidely([=, &state] {
                std::array<Lanes, kTerms> sums{};
                for (size_t row = 0; row < inLanes; row += kLanes) {
                    const auto terms = termsAt<Lanes>(values, row);
#pragma unroll
                    for (size_t term = 0; term < kTerms; ++term) sums[term] += terms[term];
                }
#pragma unroll
                for (size_t term = 0; term < kTerms; ++term) state[term] += totalOf(sums[term]);
            });
        }
        for (size_t row = inLanes; row < rows; ++row) merge(state, termsAt<Float64>(values, row));
    }

    template <class Out>
    [[gnu::always_inline]] static auto termsAt(const std::array<Numbers, sizeof...(Arguments)>& values, size_t row) {
        if constexpr (sizeof...(Arguments) == 1) {
            return Terms::of(values[0].template at<Out>(row)[0]);
        } else {
            return Terms::of(values[0].template at<Out>(row)[0], values[1].template at<Out>(row)[0]);
        }
    }

    static void merge(State& state, const State& later) {
        [&]<size_t... Index>(std::index_sequence<Index...>) {
            ((state[Index] += later[Index]), ...);
        }(std::make_index_sequence<std::tuple_size_v<State>>());
    }
    void result(State& state, ColumnBuilder& out) const { out.appendValue(compute(state)); }
};

struct Squares {
    template <class T>
    static std::array<T, 3> of(const T& x) {
        return {T{} + 1, x, x * x};
    }
};
struct Powers {
    template <class T>
    static std::array<T, 5> of(const T& x) {
        return {T{} + 1, x, x * x, x * x * x, x * x * x * x};
    }
};
struct Products {
    template <class T>
    static std::array<T, 6> of(const T& x, const T& y) {
        return {T{} + 1, x, y, x * y, x * x, y * y};
    }
};
struct Weights {
    template <class T>
    static std::array<T, 2> of(const T& x, const T& weight) {
        return {x * weight, weight};
    }
};

using SquareSums = Sums<Squares, Float64>;
using PowerSums = Sums<Powers, Float64>;
using ProductSums = Sums<Products, Float64, Float64>;

/// The sums of the products of deviations from the means, from which variance, covariance and correlation follow.
struct Deviations {
    Float64 count = 0;
    Float64 xx = 0;
    Float64 yy = 0;
    Float64 xy = 0;
};

Deviations deviationsOf(const SquareSums::State& sums) {
    const auto [count, x, xx] = sums;
    const Float64 deviation = xx - (x * x / count);
    const Float64 squared = deviation < 0 ? 0 : deviation;
    return {.count = count, .xx = squared, .yy = squared, .xy = squared};
}

Deviations deviationsOf(const ProductSums::State& sums) {
    const auto [count, x, y, xy, xx, yy] = sums;
    return {.count = count, .xx = xx - (x * x / count), .yy = yy - (y * y / count), .xy = xy - (x * y / count)};
}

using Measure = Float64 (*)(const Deviations&);

Float64 ofPopulation(const Deviations& sums) { return sums.count > 0 ? sums.xy / sums.count : kNan; }
Float64 ofSample(const Deviations& sums) { return sums.count > 1 ? sums.xy / (sums.count - 1) : kNan; }
Float64 spreadOfPopulation(const Deviations& sums) { return std::sqrt(ofPopulation(sums)); }
Float64 spreadOfSample(const Deviations& sums) { return std::sqrt(ofSample(sums)); }
Float64 correlation(const Deviations& sums) { return sums.xy / std::sqrt(sums.xx * sums.yy); }

/// Keeps the deviations themselves, by Chan's updates, so that a large mean costs no precision.
struct StableDeviations {
    struct State {
        Deviations sums;
        Float64 meanX = 0;
        Float64 meanY = 0;
    };

    Measure measure;

    static void add(State& state, Float64 x, Float64 y) {
        const auto [count, xx, yy, xy] = state.sums;
        const Float64 share = 1 / (count + 1);
        const Float64 weight = count * share;
        x -= state.meanX;
        y -= state.meanY;
        state = {.sums = {count + 1, xx + (x * x * weight), yy + (y * y * weight), xy + (x * y * weight)},
                 .meanX = state.meanX + (x * share),
                 .meanY = state.meanY + (y * share)};
    }

    static void merge(State& state, const State& later) {
        if (later.sums.count == 0) return;
        const Float64 share = later.sums.count / (state.sums.count + later.sums.count);
        const Float64 weight = state.sums.count * share;
        const Float64 x = later.meanX - state.meanX;
        const Float64 y = later.meanY - state.meanY;
        state.sums.count += later.sums.count;
        state.sums.xx += later.sums.xx + (x * x * weight);
        state.sums.yy += later.sums.yy + (y * y * weight);
        state.sums.xy += later.sums.xy + (x * y * weight);
        state.meanX += x * share;
        state.meanY += y * share;
    }

    void result(State& state, ColumnBuilder& out) const {
        const Float64 value = measure(state.sums);
        out.push(std::isnan(value) && state.sums.count < 2 ? Float64{INFINITY} : value);
    }
};

/// The deviations of a column from itself, of which only those of x are kept up.
struct StableVariance : StableDeviations {
    static void add(State& state, Float64 x) {
        const Float64 count = state.sums.count++;
        const Float64 share = 1 / (count + 1);
        x -= state.meanX;
        state.sums.xx += x * x * (count * share);
        state.meanX += x * share;
    }

    void result(State& state, ColumnBuilder& out) const {
        State whole = completed(state);
        StableDeviations::result(whole, out);
    }
    static void save(const State& state, ByteWriter& out) { out.write(completed(state)); }
    static void load(State& state, ByteReader& in) { state = in.read<State>(); }

    static State completed(const State& state) {
        const Float64 xx = state.sums.xx;
        return {.sums = {state.sums.count, xx, xx, xx}, .meanX = state.meanX, .meanY = state.meanX};
    }
};

template <class Logic>
BoundAggregate bindFloats(AggregateBinding& call, const DataType& result, Logic logic) {
    requireNumbers(call);
    constexpr bool kConvertsRuns = requires { logic.stored; };
    if constexpr (kConvertsRuns) {
        for (size_t i = 0; i < logic.stored.size(); ++i) {
            if (!call.type(i).isInteger() || call.type(i).width() > sizeof(UInt64)) call.cast(i, TypeId::Float64);
            logic.stored[i] = call.type(i).physical();
        }
    }
    AggregateFunction function = aggregateOf(result, logic);
    function.dependsOnOrder = false;
    return overFloats(call, std::move(function), kConvertsRuns);
}

/// Float32 if every argument is.
DataType floatResult(const AggregateBinding& call) {
    return std::ranges::all_of(call.types(), [](const DataType& type) { return type.is(TypeId::Float32); })
               ? TypeId::Float32
               : TypeId::Float64;
}

BoundAggregate bindMeasure(AggregateBinding& call, Measure measure) {
    const auto compute = [measure](const auto& sums) { return measure(deviationsOf(sums)); };
    if (call.size() == 1) return bindFloats(call, floatResult(call), SquareSums{compute});
    return bindFloats(call, floatResult(call), ProductSums{compute});
}

BoundAggregate bindStable(AggregateBinding& call, Measure measure) {
    if (call.size() == 1) return bindFloats(call, TypeId::Float64, StableVariance{{measure}});
    return bindFloats(call, TypeId::Float64, StableDeviations{measure});
}

/// The third or fourth central moment, in standard deviations.
auto shape(int power, Measure variance) {
    const auto compute = [=](const PowerSums::State& sums) {
        const auto [count, x, x2, x3, x4] = sums;
        const Float64 spread = variance(deviationsOf(SquareSums::State{count, x, x2}));
        const Float64 moment = power == 3
                                   ? x3 - (((3 * x2) - (2 * x * x / count)) * x / count)
                                   : x4 - (((4 * x3) - (((6 * x2) - (3 * x * x / count)) * x / count)) * x / count);
        return spread > 0 ? moment / count / std::pow(spread, power / 2.0) : kNan;
    };
    return [compute](AggregateBinding& call) { return bindFloats(call, floatResult(call), PowerSums{compute}); };
}

BoundAggregate bindRegression(AggregateBinding& call) {
    const auto compute = [](const ProductSums::State& sums) {
        const auto [count, x, y, xy, xx, yy] = sums;
        const Float64 divisor = (xx * count) - (x * x);
        const Float64 slope = divisor == 0 ? kNan : ((xy * count) - (x * y)) / divisor;
        return Value::List{slope, (y - (slope * x)) / count};
    };
    return bindFloats(call, DataType::tuple({TypeId::Float64, TypeId::Float64}, {"k", "b"}), ProductSums{compute});
}

BoundAggregate bindWeightedAverage(AggregateBinding& call) {
    return bindFloats(call, TypeId::Float64,
                      Sums<Weights, Float64, Float64>{[](const auto& sums) { return sums[0] / sums[1]; }});
}

/// Kahan's sum, with Knuth's exact error of each addition.
struct CompensatedSum {
    struct State {
        Float64 sum = 0;
        Float64 lost = 0;
    };

    /// `Number` is a Float64, or a vector of them.
    template <class Number>
    static void accumulate(Number& sum, Number& lost, const Number& x) {
        const Number next = sum + x;
        const Number added = next - sum;
        lost += (sum - (next - added)) + (x - added);
        sum = next;
    }

    static void add(State& state, Float64 x) { accumulate(state.sum, state.lost, x); }
    static void addAll(State& state, const Columns& arguments, size_t firstRow, size_t rows) {
        const Float64* values = arguments[0]->values<Float64>().data() + firstRow;
        const size_t inLanes = rows < 8 * kLanes ? 0 : rows - (rows % kLanes);
        if (inLanes != 0) {
            vectorized([=, &state] {
                Lanes sum{};
                Lanes lost{};
                for (size_t row = 0; row < inLanes; row += kLanes) {
                    Lanes some;
                    std::memcpy(&some, values + row, sizeof(some));
                    accumulate(sum, lost, some);
                }
                for (size_t lane = 0; lane < kLanes; ++lane) merge(state, {.sum = sum[lane], .lost = lost[lane]});
            });
        }
        for (size_t row = inLanes; row < rows; ++row) add(state, values[row]);
    }
    static void merge(State& state, const State& later) {
        add(state, later.sum);
        state.lost += later.lost;
    }
    static void result(State& state, ColumnBuilder& out) {
        out.push(std::isfinite(state.sum) ? state.sum + state.lost : state.sum);
    }
};

BoundAggregate bindKahan(AggregateBinding& call) {
    if (call.type(0).isFloat()) return bindFloats(call, TypeId::Float64, CompensatedSum());
    return call.returns(*bindAggregateToTypes("sum", {}, call.types(), call.context()));
}

struct Point {
    Float64 x;
    Float64 y;
};

/// Replaces one coordinate of each point with its rank. Equal values share the mean of their ranks.
void rankBy(std::span<Point> points, Float64 Point::* coordinate) {
    sortRecords(points, [&](const Point& point) { return point.*coordinate; });
    for (size_t begin = 0, end = 1; begin < points.size(); begin = end++) {
        while (end < points.size() && points[end].*coordinate == points[begin].*coordinate) ++end;
        for (size_t at = begin; at < end; ++at) points[at].*coordinate = static_cast<Float64>(begin + end + 1) / 2;
    }
}

BoundAggregate bindRankCorrelation(AggregateBinding& call) {
    requireNumbers(call);
    call.castAll(TypeId::Float64);
    const auto finish = [](std::span<const Point> points, ColumnBuilder& out) {
        if (std::ranges::any_of(points, [](Point point) { return std::isunordered(point.x, point.y); })) {
            return out.push(kNan);
        }
        PodVector<Point> ranks(points);
        rankBy(ranks, &Point::x);
        rankBy(ranks, &Point::y);
        Float64 squares = 0;
        for (const auto [x, y] : ranks) squares += (x - y) * (x - y);
        const auto count = static_cast<Float64>(ranks.size());
        out.push(1 - (6 * squares / (count * ((count * count) - 1))));
    };
    return call.returns(recordAggregate<Point>(TypeId::Float64, finish));
}

void defineMeasure(AggregateRegistry& registry, std::string_view names, size_t arguments, std::string_view summary,
                   Measure measure, std::string_view result) {
    const std::string_view name = names.substr(0, names.find(' '));
    const std::string_view signature = arguments == 1 ? "x" : "x, y";
    const auto example = [&](std::string_view suffix) {
        return registry.keep(
            fmt::format("round({}{}(number{}), 3) => {}", name, suffix, arguments == 1 ? "" : ", -number", result));
    };
    registry.add({names, signature, summary, example(""), {arguments}, [measure](AggregateBinding& call) {
                      return bindMeasure(call, measure);
                  }});
    registry.add({registry.keep(fmt::format("{}Stable", name)),
                  signature,
                  registry.keep(fmt::format("As {}, slower, and precise however large the mean.", name)),
                  example("Stable"),
                  {arguments},
                  [measure](AggregateBinding& call) { return bindStable(call, measure); }});
}

void define(AggregateRegistry& registry) {
    defineMeasure(registry, "varPop VAR_POP*", 1, "The variance of a population.", ofPopulation, "2");
    defineMeasure(registry, "varSamp VAR_SAMP*", 1, "The variance of a sample.", ofSample, "2.5");
    defineMeasure(registry, "stddevPop STDDEV_POP* STD*", 1, "The standard deviation of a population.",
                  spreadOfPopulation, "1.414");
    defineMeasure(registry, "stddevSamp STDDEV_SAMP* STDDEV*", 1, "The standard deviation of a sample.", spreadOfSample,
                  "1.581");
    defineMeasure(registry, "covarPop COVAR_POP*", 2, "The covariance of a population.", ofPopulation, "-2");
    defineMeasure(registry, "covarSamp COVAR_SAMP*", 2, "The covariance of a sample.", ofSample, "-2.5");
    defineMeasure(registry, "corr CORR*", 2, "Pearson's correlation.", correlation, "-1");
    registry.add(
        {"skewPop", "x", "The skewness of a population.", "skewPop(number) => 0", {1}, shape(3, ofPopulation)});
    registry.add({"skewSamp", "x", "The skewness of a sample.", "skewSamp(number) => 0", {1}, shape(3, ofSample)});
    registry.add(
        {"kurtPop", "x", "The kurtosis of a population.", "kurtPop(number) => 1.7", {1}, shape(4, ofPopulation)});
    registry.add(
        {"kurtSamp", "x", "The kurtosis of a sample.", "round(kurtSamp(number), 3) => 1.088", {1}, shape(4, ofSample)});
    registry.add({"rankCorr",
                  "x, y",
                  "Spearman's correlation of ranks.",
                  "rankCorr(number, number * number) => 1",
                  {2},
                  bindRankCorrelation});
    registry.add({"simpleLinearRegression",
                  "x, y",
                  "The slope and the intercept of the line of least squares.",
                  "simpleLinearRegression(number, 2 * number + 1) => (2,1)",
                  {2},
                  bindRegression});
    registry.add({"avgWeighted",
                  "x, weight",
                  "The weighted mean.",
                  "avgWeighted(number, number) => 3",
                  {2},
                  bindWeightedAverage});
    registry.add({"sumKahan",
                  "x",
                  "The sum, with the rounding errors of floats made up for.",
                  "sumKahan(0.1) => 0.5",
                  {1},
                  bindKahan});
}

const AggregateFamily kFamily("Statistics", define);

}  // namespace
}  // namespace millrace
