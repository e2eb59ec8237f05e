// Quantiles from a summary of bounded size: a sample, a t-digest or a histogram of timings.

#include <hwy/contrib/sort/vqsort.h>

#include "columns/StateAccumulator.h"
#include "functions/SortRecords.h"
#include "functions/aggregate/DerivedArguments.h"
#include "functions/aggregate/Quantiles.h"

namespace millrace {
namespace {

/// Gives each row a random priority and keeps those with the lowest, which is a fair sample however states merge.
struct Reservoir {
    static constexpr size_t kSampleSize = 8192;

    struct Sample {
        UInt64 priority;
        Float64 value;
    };
    struct State {
        PodVector<Sample> samples;
        /// No row of a priority above this one can be in the sample.
        UInt64 ceiling = ~UInt64{0};
        UInt64 random = 0;
    };

    QuantileLevels levels;

    static Sample drawn(UInt64& random, Float64 value) {
        random = (random + std::bit_cast<UInt64>(value) + 1) * 0x9E3779B97F4A7C15;
        return {.priority = scramble(random), .value = value};
    }

    static void add(State& state, Float64 value) { offer(state, drawn(state.random, value)); }

    static void addAll(State& state, const Columns& arguments, size_t firstRow, size_t rows) {
        UInt64 random = state.random;
        for (const Float64 value : arguments[0]->values<Float64>().subspan(firstRow, rows))
            offer(state, drawn(random, value));
        state.random = random;
    }

    static void offer(State& state, Sample sample) {
        if (sample.priority <= state.ceiling && !std::isnan(sample.value)) keep(state, sample);
    }

    [[gnu::noinline]] static void keep(State& state, Sample sample) {
        state.samples.push_back(sample);
        if (state.samples.size() == 2 * kSampleSize) shrink(state);
    }

    static void shrink(State& state) {
        if (state.samples.size() <= kSampleSize) return;
        std::ranges::nth_element(state.samples, state.samples.begin() + kSampleSize, {}, &Sample::priority);
        state.ceiling = state.samples[kSampleSize].priority;
        state.samples.resize(kSampleSize);
    }

    static void merge(State& state, const State& later) {
        for (const Sample sample : later.samples) offer(state, sample);
    }

    void result(State& state, ColumnBuilder& out) const {
        if (state.samples.empty()) return levels.appendNone(out);
        shrink(state);
        PodVector<Float64> values(state.samples.size());
        std::ranges::transform(state.samples, values.begin(), &Sample::value);
        hwy::VQSort(values.data(), values.size(), hwy::SortAscending());
        levels.append(out, [&](Float64 level) {
            const Float64 position = level * static_cast<Float64>(values.size() - 1);
            const Float64 lower = std::floor(position);
            const auto index = static_cast<size_t>(lower);
            if (position == lower) return values[index];
            return (values[index] * (lower + 1 - position)) + (values[index + 1] * (position - lower));
        });
    }

    static void save(const State& state, ByteWriter& out) { writeVector(state.samples, out); }
    static void load(State& state, ByteReader& in) { readVector(state.samples, in); }
};

struct DeterministicReservoir : Reservoir {
    static void add(State& state, Float64 value, UInt64 determinator) {
        offer(state, {.priority = scramble(determinator), .value = value});
    }

    static void addAll(State& state, const Columns& arguments, size_t firstRow, size_t rows) {
        const auto determinators = arguments[1]->values<UInt64>().subspan(firstRow);
        for (size_t i = 0; const Float64 value : arguments[0]->values<Float64>().subspan(firstRow, rows))
            add(state, value, determinators[i++]);
    }
};

/// Dunning's t-digest: centroids that are small near the ends of the distribution and large in its middle.
struct TDigest {
    static constexpr size_t kMostPending = 4096;
    static constexpr Float64 kError = 0.01;

    struct Centroid {
        Float64 mean;
        Float64 weight;
    };
    struct State {
        PodVector<Centroid> centroids;
        /// Values of weight 1, which wait to be sorted and folded in together.
        PodVector<Float32> pending;
    };

    QuantileLevels levels;

    static void add(State& state, Float32 value) {
        if (std::isnan(value)) return;
        state.pending.push_back(value);
        if (state.pending.size() == kMostPending) compress(state);
    }

    static void addCentroid(State& state, Centroid centroid) {
        if (std::isnan(centroid.mean) || !(centroid.weight > 0)) return;
        state.centroids.push_back(centroid);
        if (state.centroids.size() % kMostPending == 0) compress(state);
    }

    [[gnu::noinline]] static void compress(State& state) {
        sortRecords<Centroid>(state.centroids, [](const Centroid& centroid) { return centroid.mean; });
        hwy::VQSort(state.pending.data(), state.pending.size(), hwy::SortAscending());
        auto total = static_cast<Float64>(state.pending.size());
        for (const Centroid& centroid : state.centroids) total += centroid.weight;

        PodVector<Centroid> folded;
        folded.reserve(state.centroids.size() + 1);
        Float64 before = 0;
        Float64 weight = 0;
        Float64 sum = 0;
        Float64 limit = 0;
        const auto close = [&] {
            if (weight != 0) folded.push_back({.mean = sum / weight, .weight = weight});
            before += std::exchange(weight, 0);
            sum = 0;
            limit = 4 * kError * before * (total - before) / total;
        };
        const auto take = [&](Float64 mean, Float64 more) {
            // An infinity shares a centroid only with its like, or it would swallow the other values.
            if (weight + more > limit || (!std::isfinite(sum + mean) && sum != mean)) close();
            weight += more;
            sum += mean * more;
        };
        const Float32* next = state.pending.begin();
        const Float32* const end = state.pending.end();
        for (const Centroid& centroid : state.centroids) {
            for (; next != end && *next < centroid.mean; ++next) take(*next, 1);
            take(centroid.mean, centroid.weight);
        }
        for (; next != end; ++next) take(*next, 1);
        close();
        state.centroids = std::move(folded);
        state.pending.clear();
    }

    static void merge(State& state, const State& later) {
        for (const Centroid centroid : later.centroids) addCentroid(state, centroid);
        for (const Float32 value : later.pending) add(state, value);
    }

    /// Interpolates between the middles of two centroids. One of weight 1 is a value, and so covers all of its rank.
    static Float64 valueAtRank(std::span<const Centroid> centroids, Float64 rank) {
        Centroid previous = centroids.front();
        Float64 previousMiddle = 0;
        Float64 before = 0;
        for (const Centroid& centroid : centroids) {
            const Float64 middle = before + (centroid.weight / 2);
            if (middle >= rank) {
                const Float64 left = previousMiddle + (previous.weight == 1 ? 0.5 : 0);
                const Float64 right = middle - (centroid.weight == 1 ? 0.5 : 0);
                if (rank <= left) return previous.mean;
                if (rank >= right) return centroid.mean;
                if (std::isinf(previous.mean) || std::isinf(centroid.mean))
                    return rank <= before ? previous.mean : centroid.mean;
                return previous.mean + ((rank - left) / (right - left) * (centroid.mean - previous.mean));
            }
            before += centroid.weight;
            previousMiddle = middle;
            previous = centroid;
        }
        return previous.mean;
    }

    void result(State& state, ColumnBuilder& out) const {
        if (state.centroids.empty() && state.pending.empty()) return levels.appendNone(out);
        compress(state);
        Float64 total = 0;
        for (const Centroid& centroid : state.centroids) total += centroid.weight;
        levels.append(out, [&](Float64 level) { return valueAtRank(state.centroids, level * total); });
    }

    static void save(const State& state, ByteWriter& out) {
        writeVector(state.centroids, out);
        writeVector(state.pending, out);
    }
    static void load(State& state, ByteReader& in) {
        readVector(state.centroids, in);
        readVector(state.pending, in);
    }
};

struct WeightedTDigest : TDigest {
    static void add(State& state, Float32 value, UInt64 weight) {
        addCentroid(state, {.mean = value, .weight = static_cast<Float64>(weight)});
    }
};

/// Milliseconds up to 30000. Few are kept as they are. Many are counted in a histogram: each of the first 1024 on its
/// own, and longer ones in steps of 16.
struct Timings {
    static constexpr UInt16 kLongest = 30000;
    static constexpr UInt16 kExactBelow = 1024;
    static constexpr UInt16 kStep = 16;
    static constexpr size_t kBuckets = kExactBelow + ((kLongest - kExactBelow) / kStep) + 1;

    struct State {
        PodVector<UInt16> values;
        PodVector<UInt64> histogram;
    };

    QuantileLevels levels;
    size_t mostValues;

    static size_t bucketOf(UInt16 value) {
        return value < kExactBelow ? value : kExactBelow + ((std::min(value, kLongest) - kExactBelow) / kStep);
    }
    static size_t middleOf(size_t bucket) {
        if (bucket < kExactBelow) return bucket;
        return std::min<size_t>(kExactBelow + ((bucket - kExactBelow) * kStep) + (kStep / 2), kLongest);
    }

    static void startHistogram(State& state) {
        state.histogram.resize(kBuckets, 0);
        for (const UInt16 value : std::exchange(state.values, {})) ++state.histogram[bucketOf(value)];
    }

    void add(State& state, Float64 milliseconds, UInt64 weight) const {
        if (!(milliseconds >= 0)) return;
        const auto value = static_cast<UInt16>(std::min<Float64>(milliseconds, kLongest));
        if (state.histogram.empty()) {
            if (weight <= mostValues - state.values.size())
                return state.values.resize(state.values.size() + weight, value);
            startHistogram(state);
        }
        state.histogram[bucketOf(value)] += weight;
    }

    void merge(State& state, const State& later) const {
        for (const UInt16 value : later.values) add(state, value, 1);
        if (later.histogram.empty()) return;
        startHistogram(state);
        for (size_t bucket = 0; bucket < kBuckets; ++bucket) state.histogram[bucket] += later.histogram[bucket];
    }

    void result(State& state, ColumnBuilder& out) const {
        const auto total = static_cast<Float64>(
            std::reduce(state.histogram.begin(), state.histogram.end(), UInt64{state.values.size()}));
        if (total == 0) return levels.appendNone(out);
        if (!state.values.empty()) hwy::VQSort(state.values.data(), state.values.size(), hwy::SortAscending());
        levels.append(out, [&](Float64 level) -> Value {
            if (state.histogram.empty()) return state.values[static_cast<size_t>(std::min(level * total, total - 1))];
            const Float64 rank = std::max(1.0, std::ceil(level * total));
            size_t bucket = 0;
            for (UInt64 seen = state.histogram[0]; static_cast<Float64>(seen) < rank && bucket + 1 < kBuckets;)
                seen += state.histogram[++bucket];
            return middleOf(bucket);
        });
    }

    static void save(const State& state, ByteWriter& out) {
        writeVector(state.values, out);
        out.write<UInt8>(state.histogram.empty() ? 0 : 1);
        for (const UInt64 count : state.histogram) out.writeVarint(count);
    }
    static void load(State& state, ByteReader& in) {
        readVector(state.values, in);
        if (in.read<UInt8>() != 0) state.histogram.resize(kBuckets);
        for (UInt64& count : state.histogram) count = in.readVarint();
    }
};

/// A sketch of values of type `Float`, and of results of that type too unless they are decimals, dates or times.
template <class Logic, TypeId Float>
BoundAggregate bindSketch(AggregateBinding& call, const QuantileLevels& levels) {
    const DataType result = levels.resultType(interpolatedType(call.type(0), Float));
    call.replace(0, storedNumber(call[0], Float, call.context()));
    Logic logic;
    logic.levels = levels;
    return call.returns(aggregateOf(result, std::move(logic)));
}

BoundAggregate bindTimings(AggregateBinding& call, const QuantileLevels& levels) {
    // These are where ClickHouse turns to its histogram, whose ranks round another way.
    const Timings logic{.levels = levels, .mostValues = call.size() > 1 ? 31U : 5670U};
    call.require(0, !call.type(0).isDecimal(), "a number of milliseconds");
    const DataType result = levels.resultType(TypeId::Float32);
    const ExprPtr weight = call.size() > 1 ? call[1] : makeConstant(TypeId::UInt64, Value(1));
    return call.returns(aggregateOf(result, logic), {storedNumber(call[0], TypeId::Float64, call.context()), weight});
}

void define(AggregateRegistry& registry) {
    for (const QuantileMethod& method : std::initializer_list<QuantileMethod>{
             {"", "x", "Interpolates in a random sample of 8192 values. The level is 0.5 by default.", "1.2",
              bindSketch<Reservoir, TypeId::Float64>},
             {"Deterministic", "x, determinator", "As quantile, with a sample that the determinators choose.", "1.2",
              bindSketch<DeterministicReservoir, TypeId::Float64>},
             {"TDigest", "x", "The quantile of a t-digest, within about 1% of the rank.", "1",
              bindSketch<TDigest, TypeId::Float32>},
             {"TDigestWeighted", "x, weight", "As quantileTDigest, where each value counts `weight` times.", "1",
              bindSketch<WeightedTDigest, TypeId::Float32>},
             {"Timing", "x", "The quantile of milliseconds up to 30000: exact below 1024, and above that within 16.",
              "1", bindTimings},
             {"TimingWeighted", "x, weight", "As quantileTiming, where each value counts `weight` times.", "1",
              bindTimings},
         }) {
        defineQuantiles(registry, method);
    }
}

const AggregateFamily kFamily("Quantiles", define);

}  // namespace
}  // namespace millrace
