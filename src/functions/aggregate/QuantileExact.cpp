// Quantiles of all of a group's values.

#include <hwy/contrib/sort/vqsort.h>

#include "columns/ColumnOperations.h"
#include "columns/WrappingAccumulator.h"
#include "columns/hash/KeyShape.h"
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
            if (size_ <= kFew) {
                found = amongFew<T>(values.first(size_), rank);
                return;
            }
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
    static constexpr size_t kFew = 16;

    /// The value with the most others below it, up to `rank` of them. No branch depends on the values.
    template <class T>
    static T amongFew(std::span<const T> values, size_t rank) {
        std::array<T, kFew> byRank;
        UInt32 ranks = 0;
        for (const T value : values) {
            size_t below = 0;
#pragma clang loop vectorize(disable) unroll(disable)
            for (const T other : values) below += other < value ? 1 : 0;
            byRank[below] = value;
            ranks |= 1U << below;
        }
        return byRank[std::bit_width(ranks & ((2U << rank) - 1)) - 1];
    }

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

/// T is a word, or an Int128.
template <class T>
struct [[gnu::packed]] Weighted {
    T value;
    UInt64 weight;
};

/// Folds the records of one value into the first, and returns the distinct ones. The rest are left with no weight, so
/// the whole list still means the same.
template <class T>
std::span<Weighted<T>> fold(std::span<Weighted<T>> records) {
    if (records.size() >= kNoRow / 2) fail(ErrorCode::TOO_MANY_ROWS, "A quantile has too many distinct values");
    // An open table of positions among the distinct records.
    PodVector<UInt32> table(std::bit_ceil((2 * records.size()) + 2), kNoRow);
    UInt32* slots = table.data();
    const size_t mask = table.size() - 1;
    UInt32 count = 0;
    for (Weighted<T>& record : records) {
        const Weighted<T> taken = record;
        record.weight = 0;
        if (taken.weight == 0) continue;
        size_t at = hashWord(taken.value, hashWord(static_cast<UInt128>(taken.value) >> 64)) & mask;
        while (slots[at] != kNoRow && records[slots[at]].value != taken.value) at = (at + 1) & mask;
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

/// `kind` is that of T, if it is a word.
template <class T>
AggregateFunction weightedAggregate(const DataType& result, const QuantileLevels& levels, WeightRule rule,
                                    WordKind kind) {
    constexpr bool kIsWord = std::is_same_v<T, UInt64>;
    const auto finish = [=](std::span<char> list, ColumnBuilder& out) {
        auto records = fold(recordsOf<Weighted<T>>(list));
        sortRecords(records, [kind](const Weighted<T>& record) -> T {
            return kIsWord ? rankOf(record.value, kind) : record.value;
        });
        while (kind == WordKind::Float && !records.empty() && rankOf(records.back().value, kind) == rankOf(NAN)) {
            records = records.first(records.size() - 1);
        }
        if (records.empty()) return levels.appendNone(out);
        const auto valueAt = [&records, kind](size_t index) {
            return kIsWord ? valueOf(records[index].value, kind) : Value(T{records[index].value});
        };
        Distribution values{.valueAt = valueAt, .cumulative = PodVector<Float64>(records.size())};
        Float64 total = 0;
        for (size_t i = 0; i < records.size(); ++i)
            values.cumulative[i] = total += static_cast<Float64>(records[i].weight);
        levels.append(out, [&](Float64 level) { return rule(values, level); });
    };
    const auto compact = [](std::span<char> list) { return fold(recordsOf<Weighted<T>>(list)).size_bytes(); };
    ListLogic logic{.width = sizeof(Weighted<T>), .finish = finish, .compact = compact};
    if (kIsWord && kind != WordKind::Float)
        logic.storedFields = {StoredField::asInt128(sizeof(T), kind), {sizeof(UInt64)}};
    return listAggregate(levels.resultType(result), std::move(logic));
}

ExprPtr weightOf(const AggregateBinding& call) {
    return call.size() > 1 ? call[1] : makeConstant(TypeId::UInt64, Value(1));
}

BoundAggregate bindWeighted(const AggregateBinding& call, const QuantileLevels& levels, const DataType& result,
                            WeightRule rule) {
    const DataType type = call.type(0);
    call.require(0, !type.is(TypeId::UInt128), "a number of at most 64 bits, or a signed one");
    if (fitsWord(type)) {
        return call.returns(weightedAggregate<UInt64>(result, levels, rule, wordKindOf(type)),
                            {storedWord(call[0], call.context()), weightOf(call)});
    }
    return call.returns(weightedAggregate<Int128>(result, levels, rule, WordKind::Signed),
                        {packed({storedNumber(call[0], TypeId::Int128, call.context()), weightOf(call)})});
}

/// Takes a Float32 and a weight, and shows the inner function the record of that value's top 16 bits.
class BFloat16Accumulator final : public WrappingAccumulator {
public:
    using WrappingAccumulator::WrappingAccumulator;

    void add(const Columns& arguments, size_t firstRow, Rows groups) override {
        const UInt32* values = arguments[0]->values<UInt32>().data() + firstRow;
        const UInt64* weights = arguments[1]->values<UInt64>().data() + firstRow;
        PodVector<Weighted<UInt64>> records(groups.size());
        for (size_t i = 0; i < groups.size(); ++i) records[i] = recordOf(values[i] >> kCutBits, weights[i]);
        inner().add({Column::fixed(std::move(records))}, 0, groups);
    }

    /// Many rows have few distinct values, which are first counted in an array.
    void addToGroup(const Columns& arguments, size_t firstRow, size_t rows, UInt32 group) override {
        constexpr size_t kManyRows = 2048;
        if (rows < kManyRows) return add(arguments, firstRow, PodVector<UInt32>(rows, group));
        const UInt32* values = arguments[0]->values<UInt32>().data() + firstRow;
        const UInt64* weights = arguments[1]->values<UInt64>().data() + firstRow;
        totals_.resize(size_t{1} << (32 - kCutBits), 0);
        UInt64* totals = totals_.data();
        PodVector<UInt16> seen(rows);
        UInt16* end = seen.data();
        for (size_t i = 0; i < rows; ++i) {
            const UInt16 bits = values[i] >> kCutBits;
            const UInt64 before = std::exchange(totals[bits], totals[bits] + weights[i]);
            *end = bits;
            end += before == 0 ? 1 : 0;
        }
        const size_t count = end - seen.data();
        PodVector<Weighted<UInt64>> records(count);
        for (size_t i = 0; i < count; ++i) records[i] = recordOf(seen[i], std::exchange(totals[seen[i]], 0));
        inner().addToGroup({Column::fixed(std::move(records))}, 0, count, group);
    }

private:
    static constexpr int kCutBits = 16;

    static Weighted<UInt64> recordOf(UInt32 topBits, UInt64 weight) {
        return {.value = std::bit_cast<UInt64>(Float64{std::bit_cast<Float32>(topBits << kCutBits)}), .weight = weight};
    }

    /// All zero between calls.
    PodVector<UInt64> totals_;
};

BoundAggregate bindBFloat16(AggregateBinding& call, const QuantileLevels& levels) {
    const AggregateFunction inner =
        weightedAggregate<UInt64>(interpolatedType(call.type(0)), levels, byWeight, WordKind::Float);
    const auto make = [inner] { return AccumulatorPtr(new BFloat16Accumulator(inner)); };
    return call.returns({.resultType = inner.resultType, .makeAccumulator = make},
                        {storedNumber(call[0], TypeId::Float32, call.context()), weightOf(call)});
}

/// DDSketch: each value stands for its bucket, whose bounds are powers of one ratio.
BoundAggregate bindLogarithmic(AggregateBinding& call, const QuantileLevels& levels) {
    const DataType result = interpolatedType(call.type(0));
    const Float64 accuracy = call.numberParameter(0);
    if (accuracy >= 1)
        fail(ErrorCode::BAD_ARGUMENTS, "The accuracy of aggregate function {} must be below 1", call.name());
    const auto toBuckets = [accuracy](const KernelInput& input) {
        const Float64 step = std::log((1 + accuracy) / (1 - accuracy));
        struct Bucket {
            Float64 power = NAN;
            Float64 value = 0;
        };
        std::array<Bucket, 512> known;
        PodVector<Float64> values(input.flat(0)->values<Float64>());
        for (Float64& value : values) {
            const Float64 power = std::trunc(std::log(std::abs(value)) / step);
            Bucket& bucket = known[std::abs(power) < 0x1p62 ? static_cast<Int64>(power) & (known.size() - 1) : 0];
            if (bucket.power != power) bucket = {.power = power, .value = std::exp(power * step) * (1 + accuracy)};
            value = std::copysign(bucket.value, value);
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
