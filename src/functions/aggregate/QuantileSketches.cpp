// Quantiles from a summary of bounded size: a sample, a t-digest or a histogram of timings.

#include <hwy/contrib/sort/vqsort.h>

#include "base/Sequence.h"
#include "columns/StateAccumulator.h"
#include "functions/SortRecords.h"
#include "functions/aggregate/DerivedArguments.h"
#include "functions/aggregate/Quantiles.h"
#include "functions/aggregate/Random.h"

namespace millrace {
namespace {

/// Gives each row a priority and keeps those with the lowest, which is a fair sample however states merge.
struct Reservoir {
    static constexpr size_t kSampleSize = 8192;

    struct Sample {
        UInt64 priority;
        Float64 value;
    };
    struct State {
        /// Only a row of a lower priority can be in the sample.
        UInt64 ceiling = ~UInt64{0};
        RandomWords random;
        PodVector<Sample> samples;
    };

    QuantileLevels levels;

    static void offer(State& state, Sample sample) {
        if (sample.priority < state.ceiling) keep(state, sample);
    }

    static void merge(State& state, const State& later) {
        for (const Sample sample : later.samples) offer(state, sample);
    }

    void result(State& state, ColumnBuilder& out) const {
        if (state.samples.empty()) return levels.appendNone(out);
        shrink(state);
        PodVector<Float64> values(state.samples.size());
        std::ranges::transform(state.samples, values.begin(), &Sample::value);
        const bool sortsAll = levels.levels.size() > 2;
        if (sortsAll) hwy::VQSort(values.data(), values.size(), hwy::SortAscending());
        levels.append(out, [&](Float64 level) {
            const Float64 position = level * static_cast<Float64>(values.size() - 1);
            const Float64 lower = std::floor(position);
            const auto index = static_cast<size_t>(lower);
            if (!sortsAll) hwy::VQSelect(values.data(), values.size(), index, hwy::SortAscending());
            if (position == lower) return values[index];
            const Float64 next = sortsAll ? values[index + 1] : std::ranges::min(std::span(values).subspan(index + 1));
            return (values[index] * (lower + 1 - position)) + (next * (position - lower));
        });
    }

    static void save(const State& state, ByteWriter& out) { writeVector(state.samples, out); }
    static void load(State& state, ByteReader& in) { readVector(state.samples, in); }

private:
    static void keep(State& state, Sample sample) {
        if (std::isnan(sample.value)) return;
        state.samples.push_back(sample);
        if (state.samples.size() == 2 * kSampleSize) shrink(state);
    }

    [[gnu::noinline]] static void shrink(State& state) {
        if (state.samples.size() <= kSampleSize) return;
        PodVector<UInt64> priorities(state.samples.size());
        std::ranges::transform(state.samples, priorities.data(), &Sample::priority);
        LeastRanks least(priorities, kSampleSize);
        state.ceiling = least.bound();
        Sample* end = state.samples.data();
        for (const Sample sample : state.samples) {
            *end = sample;
            end += least.admits(sample.priority) ? 1 : 0;
        }
        state.samples.resize(kSampleSize);
    }
};

struct RandomReservoir : Reservoir {
    static Sample drawn(RandomWords& random, Float64 value) {
        return {.priority = random.next(std::bit_cast<UInt64>(value)), .value = value};
    }

    static void add(State& state, Float64 value) { offer(state, drawn(state.random, value)); }

    static void addAll(State& state, const Columns& arguments, size_t firstRow, size_t rows) {
        RandomWords random = state.random;
        for (const Float64 value : arguments[0]->values<Float64>().subspan(firstRow, rows)) {
            offer(state, drawn(random, value));
        }
        state.random = random;
    }

    /// Small states with the same values have drawn the same priorities, and would be kept or dropped together.
    static void merge(State& state, const State& later) {
        if (later.samples.size() >= kSampleSize) return Reservoir::merge(state, later);
        for (const Sample sample : later.samples) add(state, sample.value);
    }
};

struct DeterministicReservoir : Reservoir {
    static void add(State& state, Float64 value, UInt64 determinator) {
        offer(state, {.priority = scramble(determinator), .value = value});
    }

    static void addAll(State& state, const Columns& arguments, size_t firstRow, size_t rows) {
        const auto determinators = arguments[1]->values<UInt64>().subspan(firstRow);
        for (size_t i = 0; const Float64 value : arguments[0]->values<Float64>().subspan(firstRow, rows)) {
            add(state, value, determinators[i++]);
        }
    }
};

/// Dunning's t-digest: centroids that are small near the ends of the distribution and large in its middle.
struct TDigest {
    static constexpr size_t kMostPending = 4096;
    static constexpr size_t kUsualCentroids = 512;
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

    /// Those that were folded last time are in order already.
    static void sortCentroids(PodVector<Centroid>& centroids) {
        const std::span added(std::ranges::is_sorted_until(centroids, {}, &Centroid::mean), centroids.end());
        if (added.empty()) return;
        const auto meanOf = [](const Centroid& centroid) { return centroid.mean; };
        if (centroids.size() < kMostPending) return sortRecords<Centroid>(centroids, meanOf);
        sortRecords(added, meanOf);
        PodVector<Centroid> merged(centroids.size());
        std::merge(centroids.data(), added.data(), added.data(), centroids.end(), merged.data(),
                   [](const Centroid& left, const Centroid& right) { return left.mean < right.mean; });
        centroids = std::move(merged);
    }

    [[gnu::noinline]] static void compress(State& state) {
        sortCentroids(state.centroids);
        hwy::VQSort(state.pending.data(), state.pending.size(), hwy::SortAscending());
        auto total = static_cast<Float64>(state.pending.size());
        for (const Centroid& centroid : state.centroids) total += centroid.weight;

        PodVector<Centroid> folded;
        folded.reserve(std::min(state.centroids.size() + state.pending.size(), kUsualCentroids));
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
    static constexpr size_t kMostValues = 5670;
    static constexpr UInt16 kLongest = 30000;
    static constexpr UInt16 kExactBelow = 1024;
    static constexpr UInt16 kStep = 16;
    static constexpr size_t kBuckets = kExactBelow + ((kLongest - kExactBelow) / kStep) + 1;

    struct State {
        PodVector<UInt16> values;
        PodVector<UInt64> histogram;
    };

    QuantileLevels levels;
    /// Past this many values the answer is the histogram's, whose ranks round another way, as in ClickHouse.
    size_t mostExact = kMostValues;

    static size_t bucketOf(size_t value) {
        return std::min(value, ((std::min<size_t>(value, kLongest) + (kExactBelow * (kStep - 1))) / kStep));
    }
    static size_t middleOf(size_t bucket) {
        if (bucket < kExactBelow) return bucket;
        return std::min<size_t>(kExactBelow + ((bucket - kExactBelow) * kStep) + (kStep / 2), kLongest);
    }

    static void startHistogram(State& state) {
        state.histogram.resize(kBuckets, 0);
        for (const UInt16 value : std::exchange(state.values, {})) ++state.histogram[bucketOf(value)];
    }

    static void add(State& state, Float64 milliseconds) {
        if (!(milliseconds >= 0)) return;
        if (!state.histogram.empty()) {
            ++state.histogram[bucketOf(clamped(milliseconds))];
        } else if (state.values.size() < kMostValues) {
            state.values.push_back(clamped(milliseconds));
        } else {
            addMany(state, clamped(milliseconds), 1);
        }
    }

    static UInt16 clamped(Float64 milliseconds) {
        return static_cast<UInt16>(std::min<Float64>(milliseconds, kLongest));
    }

    [[gnu::noinline]] static void addMany(State& state, UInt16 value, UInt64 count) {
        if (state.histogram.empty() && count <= kMostValues - state.values.size()) {
            if (count != 0) fillPadded(state.values.extend(count), count, value);
            return;
        }
        startHistogram(state);
        state.histogram[bucketOf(value)] += count;
    }

    static void merge(State& state, const State& later) {
        for (const UInt16 value : later.values) add(state, value);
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
            const Float64 rank = std::max(1.0, std::ceil(level * total));
            if (!state.histogram.empty()) return middleOf(bucketAtRank(state.histogram, rank));
            if (state.values.size() > mostExact) return middleOf(bucketOf(state.values[static_cast<size_t>(rank) - 1]));
            return state.values[static_cast<size_t>(std::min(level * total, total - 1))];
        });
    }

    static size_t bucketAtRank(std::span<const UInt64> histogram, Float64 rank) {
        size_t bucket = 0;
        UInt64 seen = histogram[0];
        while (static_cast<Float64>(seen) < rank && bucket + 1 < kBuckets) seen += histogram[++bucket];
        return bucket;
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

struct WeightedTimings : Timings {
    static void add(State& state, Float64 milliseconds, UInt64 weight) {
        if (!(milliseconds >= 0)) return;
        if (state.histogram.empty()) return addMany(state, clamped(milliseconds), weight);
        state.histogram[bucketOf(clamped(milliseconds))] += weight;
    }
};

/// `function` over the number that stores the first argument, as a float of `type`, and over any other argument as it
/// is.
BoundAggregate overStoredNumber(AggregateBinding& call, TypeId type, AggregateFunction function) {
    if (type == TypeId::Float64 && call.size() == 1 && call.type(0).isInteger())
        return overFloats(call, std::move(function));
    call.replace(0, storedNumber(call[0], type, call.context()));
    return call.returns(std::move(function));
}

/// A sketch of values of type `Float`, and of results of that type too unless they are decimals, dates or times.
template <class Logic, TypeId Float>
BoundAggregate bindSketch(AggregateBinding& call, const QuantileLevels& levels) {
    Logic logic;
    logic.levels = levels;
    return overStoredNumber(call, Float, aggregateOf(levels.resultType(interpolatedType(call.type(0), Float)), logic));
}

BoundAggregate bindTimings(AggregateBinding& call, const QuantileLevels& levels) {
    call.require(0, !call.type(0).isDecimal(), "a number of milliseconds");
    const DataType result = levels.resultType(TypeId::Float32);
    return overStoredNumber(call, TypeId::Float64,
                            call.size() == 1
                                ? aggregateOf(result, Timings{.levels = levels})
                                : aggregateOf(result, WeightedTimings{{.levels = levels, .mostExact = 31}}));
}

void define(AggregateRegistry& registry) {
    for (const QuantileMethod& method : std::initializer_list<QuantileMethod>{
             {"", "x", "Interpolates in a random sample of 8192 values. The level is 0.5 by default.", "1.2",
              bindSketch<RandomReservoir, TypeId::Float64>},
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
