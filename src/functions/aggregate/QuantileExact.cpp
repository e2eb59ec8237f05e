// Quantiles of all of a group's values.

#include <hwy/contrib/sort/vqsort.h>

#include "columns/ColumnOperations.h"
#include "functions/SortRecords.h"
#include "functions/aggregate/DerivedArguments.h"
#include "functions/aggregate/ListAccumulator.h"
#include "functions/aggregate/Quantiles.h"
#include "types/Dispatch.h"

namespace millrace {
namespace {

/// The values of a list by rank, counted from 0. It orders the list only as far as the ranks asked for need.
class RankedValues {
public:
    RankedValues(std::span<char> list, const DataType& type) : list_(list), physical_(type.physical()) {
        visit([&]<class T>(std::span<T> values) {
            size_ = values.size();
            if constexpr (std::is_floating_point_v<T>) {
                size_ = std::partition(values.begin(), values.end(), [](T value) { return !std::isnan(value); }) -
                        values.begin();
            }
        });
    }

    size_t size() const { return size_; }

    Value operator[](size_t rank) {
        Value found;
        visit([&]<class T>(std::span<T> values) {
            const auto above = std::ranges::lower_bound(placed_, rank);
            if (above == placed_.end() || *above != rank) {
                const size_t begin = above == placed_.begin() ? 0 : above[-1] + 1;
                const size_t end = above == placed_.end() ? size_ : *above;
                select(values.subspan(begin, end - begin), rank - begin);
                placed_.insert(above, rank);
            }
            found = values[rank];
        });
        return found;
    }

private:
    template <class T>
    static void select(std::span<T> values, size_t rank) {
        if constexpr (sizeof(T) == 16) {
            std::nth_element(values.begin(), values.begin() + rank, values.end());
        } else if constexpr (sizeof(T) > 1) {
            hwy::VQSelect(values.data(), values.size(), rank, hwy::SortAscending());
        }
    }

    template <class Visit>
    void visit(Visit apply) {
        dispatchNumber(physical_, [&]<class T>() { apply(recordsOf<T>(list_)); });
    }

    std::span<char> list_;
    Physical physical_;
    size_t size_ = 0;
    /// The ranks whose values are in place, with all smaller values before them.
    std::vector<size_t> placed_;
};

using RankRule = Value (*)(RankedValues& values, Float64 level);

Value atLevel(RankedValues& values, Float64 level) {
    return values[std::min(static_cast<size_t>(level * static_cast<Float64>(values.size())), values.size() - 1)];
}

Value lowMedian(RankedValues& values, Float64 level) {
    return level == 0.5 ? values[(values.size() - 1) / 2] : atLevel(values, level);
}

/// `position` counts from 1.
Value interpolateAt(RankedValues& values, Float64 position) {
    const auto below = static_cast<size_t>(position);
    if (below < 1 || below >= values.size()) return values[below < 1 ? 0 : values.size() - 1];
    const auto low = values[below - 1].as<Float64>();
    return low + ((position - static_cast<Float64>(below)) * (values[below].as<Float64>() - low));
}

Value inclusive(RankedValues& values, Float64 level) {
    return interpolateAt(values, (level * static_cast<Float64>(values.size() - 1)) + 1);
}
Value exclusive(RankedValues& values, Float64 level) {
    return interpolateAt(values, level * static_cast<Float64>(values.size() + 1));
}

BoundAggregate bindRanked(const AggregateBinding& call, const QuantileLevels& levels, RankRule rule) {
    const DataType type = call.type(0);
    const bool interpolates = rule == inclusive || rule == exclusive;
    if (rule == exclusive && (std::ranges::contains(levels.levels, 0) || std::ranges::contains(levels.levels, 1))) {
        fail(ErrorCode::BAD_ARGUMENTS, "The levels of aggregate function {} lie strictly between 0 and 1", call.name());
    }
    // Vector selection has no keys of one byte.
    const ExprPtr argument = type.width() == 1 ? storedNumber(call[0], TypeId::Int16, call.context()) : call[0];
    const auto finish = [=, stored = argument->type](std::span<char> list, ColumnBuilder& out) {
        RankedValues values(list, stored);
        if (values.size() == 0 && levels.many && !interpolates)
            return levels.append(out, [](Float64 /*level*/) { return Value(); });
        if (values.size() == 0) return levels.appendNone(out);
        levels.append(out, [&](Float64 level) { return rule(values, level); });
    };
    const DataType result = levels.resultType(interpolates ? interpolatedType(type) : type);
    AggregateFunction function = listAggregate(result, {.width = argument->type.width(), .finish = finish});
    function.dependsOnOrder = false;
    return call.returns(std::move(function), {argument});
}

template <class T>
struct [[gnu::packed]] Weighted {
    T value;
    UInt64 weight;
};

/// Drops NaNs, and folds the records of one value into the first. Returns the distinct ones. The rest are left with no
/// weight, so the whole list still means the same.
template <class T>
std::span<Weighted<T>> fold(std::span<Weighted<T>> records) {
    if (records.size() >= kNoRow / 2) fail(ErrorCode::TOO_MANY_ROWS, "A quantile has too many distinct values");
    // An open table of positions among the distinct records.
    PodVector<UInt32> slots(std::bit_ceil(2 * records.size() + 2), kNoRow);
    const int shift = 64 - std::countr_zero(slots.size());
    UInt32 count = 0;
    for (Weighted<T>& record : records) {
        const Weighted<T> taken = record;
        record.weight = 0;
        if (taken.weight == 0 || taken.value != taken.value) continue;
        UInt64 word = 0;
        if constexpr (std::is_floating_point_v<T>) {
            word = rankOf(taken.value);
        } else {
            word = static_cast<UInt64>(taken.value ^ (taken.value >> 63));
        }
        size_t at = scramble(word) >> shift;
        while (slots[at] != kNoRow && records[slots[at]].value != taken.value) at = (at + 1) & (slots.size() - 1);
        if (slots[at] == kNoRow) {
            slots[at] = count;
            records[count++] = taken;
        } else {
            records[slots[at]].weight += taken.weight;
        }
    }
    return records.first(count);
}

/// Distinct values in order, with the total weight up to and including each.
struct Distribution {
    std::function<Value(size_t index)> valueAt;
    PodVector<Float64> cumulative;

    Value atWeight(Float64 weight) const {
        return valueAt(std::lower_bound(cumulative.begin(), cumulative.end() - 1, weight) - cumulative.begin());
    }
    /// The share of the weight that lies below the middle of a value's own.
    Float64 midpoint(size_t index) const {
        const Float64 own = cumulative[index] - (index == 0 ? 0 : cumulative[index - 1]);
        return (cumulative[index] - (own / 2)) / cumulative.back();
    }
};

using WeightRule = Value (*)(const Distribution& values, Float64 level);

Value byWeight(const Distribution& values, Float64 level) {
    return values.atWeight(std::ceil(values.cumulative.back() * level));
}

Value betweenRanks(const Distribution& values, Float64 level) {
    const Float64 position = (values.cumulative.back() - 1) * level;
    const Float64 lower = std::floor(position);
    const Float64 higher = std::ceil(position);
    Value low = values.atWeight(lower + 1);
    const Value high = values.atWeight(higher + 1);
    if (low == high) return low;
    return ((higher - position) * low.as<Float64>()) + ((position - lower) * high.as<Float64>());
}

Value betweenMidpoints(const Distribution& values, Float64 level) {
    const size_t size = values.cumulative.size();
    const auto indices = std::views::iota(size_t{0}, size);
    const size_t above =
        *std::ranges::partition_point(indices, [&](size_t index) { return values.midpoint(index) <= level; });
    if (above == 0 || above == size) return values.valueAt(above == 0 ? 0 : size - 1);
    const auto low = values.valueAt(above - 1).as<Float64>();
    const Float64 slope =
        (values.valueAt(above).as<Float64>() - low) / (values.midpoint(above) - values.midpoint(above - 1));
    return low + (slope * (level - values.midpoint(above - 1)));
}

template <class T>
AggregateFunction weightedAggregate(const DataType& result, const QuantileLevels& levels, WeightRule rule) {
    const auto finish = [=](std::span<char> list, ColumnBuilder& out) {
        const auto records = fold(recordsOf<Weighted<T>>(list));
        if (records.empty()) return levels.appendNone(out);
        sortRecords(records, [](const Weighted<T>& record) -> T { return record.value; });
        Distribution values{.valueAt = [records](size_t index) { return Value(T{records[index].value}); }};
        Float64 total = 0;
        for (const Weighted<T>& record : records)
            values.cumulative.push_back(total += static_cast<Float64>(record.weight));
        levels.append(out, [&](Float64 level) { return rule(values, level); });
    };
    const auto compact = [](std::span<char> list) { return fold(recordsOf<Weighted<T>>(list)).size_bytes(); };
    return listAggregate(levels.resultType(result),
                         {.width = sizeof(Weighted<T>), .finish = finish, .compact = compact});
}

BoundAggregate bindWeighted(const AggregateBinding& call, const QuantileLevels& levels, const DataType& result,
                            WeightRule rule) {
    call.require(0, !call.type(0).is(TypeId::UInt128), "a number of at most 64 bits, or a signed one");
    const bool isFloat = call.type(0).isFloat();
    const ExprPtr value = storedNumber(call[0], isFloat ? TypeId::Float64 : TypeId::Int128, call.context());
    const ExprPtr weight = call.size() > 1 ? call[1] : makeConstant(TypeId::UInt64, Value(1));
    return call.returns((isFloat ? weightedAggregate<Float64> : weightedAggregate<Int128>)(result, levels, rule),
                        {packed({value, weight})});
}

BoundAggregate bindBFloat16(AggregateBinding& call, const QuantileLevels& levels) {
    const DataType result = interpolatedType(call.type(0));
    const auto keepTopBits = [](const KernelInput& input) {
        PodVector<UInt32> words(input.flat(0)->values<UInt32>());
        for (UInt32& word : words) word &= 0xFFFF0000;
        return Column::fixed(std::move(words));
    };
    call.replace(0, derive("toBFloat16", TypeId::Float32, keepTopBits,
                           {storedNumber(call[0], TypeId::Float32, call.context())}));
    return bindWeighted(call, levels, result, byWeight);
}

/// DDSketch: each value stands for its bucket, whose bounds are powers of one ratio.
BoundAggregate bindLogarithmic(AggregateBinding& call, const QuantileLevels& levels) {
    const DataType result = interpolatedType(call.type(0));
    const Float64 accuracy = call.numberParameter(0);
    if (accuracy >= 1)
        fail(ErrorCode::BAD_ARGUMENTS, "The accuracy of aggregate function {} must be below 1", call.name());
    const auto toBuckets = [accuracy](const KernelInput& input) {
        const Float64 step = std::log((1 + accuracy) / (1 - accuracy));
        PodVector<Float64> values(input.flat(0)->values<Float64>());
        for (Float64& value : values) {
            value =
                std::copysign(std::exp(std::trunc(std::log(std::abs(value)) / step) * step) * (1 + accuracy), value);
        }
        return Column::fixed(std::move(values));
    };
    call.replace(0, derive(fmt::format("toBucket[{}]", accuracy), TypeId::Float64, toBuckets,
                           {storedNumber(call[0], TypeId::Float64, call.context())}));
    return bindWeighted(call, levels, result, [](const Distribution& values, Float64 level) {
        return values.atWeight(std::floor(level * (values.cumulative.back() - 1)) + 1);
    });
}

void define(AggregateRegistry& registry) {
    const auto ranked = [](RankRule rule) {
        return [rule](AggregateBinding& call, const QuantileLevels& levels) { return bindRanked(call, levels, rule); };
    };
    const auto weighted = [](WeightRule rule, bool keepsType) {
        return [=](AggregateBinding& call, const QuantileLevels& levels) {
            return bindWeighted(call, levels, keepsType ? call.type(0) : interpolatedType(call.type(0)), rule);
        };
    };
    for (const QuantileMethod& method : std::initializer_list<QuantileMethod>{
             {"Exact", "x", "The value at a level of the sorted values.", "1", ranked(atLevel)},
             {"ExactLow", "x", "As quantileExact, but the median of an even count is the lower of the middle two.", "1",
              ranked(lowMedian)},
             {"ExactHigh", "x", "As quantileExact: the median of an even count is the higher of the middle two.", "1",
              ranked(atLevel)},
             {"ExactInclusive", "x", "Interpolates between values, as a spreadsheet's PERCENTILE.INC does.",
              "1.2000000000000002", ranked(inclusive)},
             {"ExactExclusive", "x", "Interpolates between values, as a spreadsheet's PERCENTILE.EXC does.",
              "0.7999999999999998", ranked(exclusive)},
             {"ExactWeighted", "x, weight", "The value at a level, where each counts `weight` times.", "1",
              weighted(byWeight, true)},
             {"ExactWeightedInterpolated", "x, weight",
              "Interpolates between values, where each counts `weight` times.", "1.2", weighted(betweenRanks, false)},
             {"InterpolatedWeighted", "x, weight", "Interpolates between the middles of the values' weights.", "1",
              weighted(betweenMidpoints, true)},
             {"BFloat16", "x", "The quantile of the values cut to 8 significant bits.", "1", bindBFloat16},
             {"BFloat16Weighted", "x, weight", "As quantileBFloat16, where each value counts `weight` times.", "1",
              bindBFloat16},
             {"GK", "x", "The value at a level. It is exact, whatever the accuracy.", "1", weighted(byWeight, true),
              "100"},
             {"DD", "x", "The value at a level, within a relative accuracy.", "1.01", bindLogarithmic, "0.01"},
         }) {
        defineQuantiles(registry, method);
    }
}

const AggregateFamily kFamily("Quantiles", define);

}  // namespace
}  // namespace millrace
