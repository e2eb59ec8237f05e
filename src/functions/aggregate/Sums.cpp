// count, sum, avg and sumCount.

#include "base/Vectorize.h"
#include "columns/StoredStates.h"
#include "expression/AggregateRegistry.h"
#include "types/Decimal.h"
#include "types/Dispatch.h"

namespace millrace {
namespace {

/// An accumulator whose states start as zero bytes, and merge by addition.
template <class State>
class AdditiveAccumulator : public Accumulator {
public:
    void resize(size_t groups) final {
        if (groups <= states_.size()) return;
        const size_t added = groups - states_.size();
        std::memset(static_cast<void*>(states_.extend(added)), 0, added * sizeof(State));
    }
    void reset() final { states_.clear(); }

    void merge(const Accumulator& source, Rows from, Rows into) final {
        const State* others = static_cast<const AdditiveAccumulator&>(source).states_.data();
        State* own = states();
        for (size_t i = 0; i < from.size(); ++i) own[into[i]] += others[from[i]];
    }
    void serialize(UInt32 group, ByteWriter& out) const override { out.write(states_[group]); }
    void mergeSerialized(UInt32 group, ByteReader& in) override { states_[group] += in.read<State>(); }
    void mergeStored(const Column& stored, size_t firstRow, Rows groups) override {
        forEachStoredState(stored, firstRow, groups,
                           [all = states()](UInt32 group, ByteReader& in) { all[group] += in.read<State>(); });
    }

protected:
    State* states() { return states_.data(); }
    const State* states() const { return states_.data(); }

    template <class Convert>
    ColumnPtr convertStates(Rows groups, Convert convert) {
        PodVector<decltype(convert(State{}))> values(groups.size());
        std::ranges::transform(groups, values.begin(), [=, all = states()](UInt32 id) { return convert(all[id]); });
        return Column::fixed(std::move(values));
    }

private:
    PodVector<State> states_;
};

class CountAccumulator final : public AdditiveAccumulator<UInt64> {
public:
    void add(const Columns& /*arguments*/, size_t /*firstRow*/, Rows groups) override {
        UInt64* counts = states();
        for (const UInt32 group : groups) ++counts[group];
    }
    void addToGroup(const Columns& /*arguments*/, size_t /*firstRow*/, size_t rows, UInt32 group) override {
        states()[group] += rows;
    }
    ColumnPtr results(Rows groups) override {
        return convertStates(groups, [](UInt64 count) { return count; });
    }
};

/// The sum of at most kRowsPerSum values, in the narrowest lanes that cannot overflow.
constexpr size_t kRowsPerSum = 1 << 15;

template <class Total, class T>
Total sumOf(std::span<const T> values) {
    return vectorizedWidely([values] {
        if constexpr (std::is_floating_point_v<T>) {
            std::array<Float64, 16> lanes{};
            size_t row = 0;
            for (; row + lanes.size() <= values.size(); row += lanes.size()) {
                for (size_t lane = 0; lane < lanes.size(); ++lane) lanes[lane] += values[row + lane];
            }
            return std::accumulate(values.begin() + row, values.end(),
                                   std::accumulate(lanes.begin(), lanes.end(), 0.0));
        } else if constexpr (sizeof(T) == 8 && sizeof(Total) == 16) {
            // Offset to be unsigned, the values add up in halves.
            constexpr UInt64 kOffset = std::is_signed_v<T> ? UInt64{1} << 63 : 0;
            UInt64 wrapped = 0;
            UInt64 high = 0;
            for (const T value : values) {
                wrapped += static_cast<UInt64>(value) ^ kOffset;
                high += (static_cast<UInt64>(value) ^ kOffset) >> 32;
            }
            const UInt64 low = wrapped - (high << 32);
            return (Total{high} << 32) + low - (Total{kOffset} * values.size());
        } else {
            using Lane = std::conditional_t<sizeof(T) <= 2, Int32, std::conditional_t<sizeof(T) == 4, Int64, Total>>;
            Lane sum = 0;
            for (const T value : values) sum += static_cast<Lane>(value);
            return static_cast<Total>(sum);
        }
    });
}

template <class Total>
struct [[gnu::packed]] Mean {
    Total sum;
    UInt64 count;

    Mean& operator+=(const Mean& other) {
        sum += other.sum;
        count += other.count;
        return *this;
    }
};

/// Adds up numbers as a Total, which is UInt64, UInt128 or Float64: signed sums have the same bits as unsigned ones.
template <class Total, class State>
class SummingAccumulator : public AdditiveAccumulator<State> {
public:
    SummingAccumulator(DataType argument, DataType result)
        : argument_(std::move(argument)), result_(std::move(result)) {}

    void add(const Columns& arguments, size_t firstRow, Rows groups) final {
        dispatch([&]<class T>() {
            const T* value = arguments[0]->values<T>().data() + firstRow;
            State* states = this->states();
            for (const UInt32 group : groups) states[group] += stateOf(static_cast<Total>(*value++), 1);
        });
    }

    void addToGroup(const Columns& arguments, size_t firstRow, size_t rows, UInt32 group) final {
        for (size_t done = 0; done < rows; done += kRowsPerSum) {
            const size_t count = std::min(kRowsPerSum, rows - done);
            dispatch([&]<class T>() {
                const auto values = arguments[0]->values<T>().subspan(firstRow + done, count);
                this->states()[group] += stateOf(sumOf<Total>(values), count);
            });
        }
    }

protected:
    const DataType& argumentType() const { return argument_; }
    const DataType& resultType() const { return result_; }

private:
    static State stateOf(Total sum, [[maybe_unused]] UInt64 count) {
        if constexpr (std::is_same_v<State, Total>) {
            return sum;
        } else {
            return {.sum = sum, .count = count};
        }
    }

    /// T is the argument's type, among those that add up as a Total.
    void dispatch(auto&& visit) const {
        dispatchNumber(argument_.physical(), [&]<class T>() {
            constexpr bool kWide = sizeof(T) >= 8 || std::is_same_v<T, Int32>;
            if constexpr (std::is_floating_point_v<T> == std::is_floating_point_v<Total> &&
                          (sizeof(Total) == 16 ? kWide : sizeof(T) <= 8)) {
                visit.template operator()<T>();
            }
        });
    }

    DataType argument_;
    DataType result_;
};

template <class Total>
class SumAccumulator final : public SummingAccumulator<Total, Total> {
public:
    using SummingAccumulator<Total, Total>::SummingAccumulator;

    ColumnPtr results(Rows groups) override {
        ColumnPtr sums = this->convertStates(groups, [](Total sum) { return sum; });
        const size_t width = this->resultType().width();
        if (width == sizeof(Total)) return sums;
        if constexpr (std::is_floating_point_v<Total>) {
            return this->convertStates(groups, [](Total sum) { return static_cast<Float32>(sum); });
        } else {
            ColumnBuilder lowBytes(this->resultType());
            for (size_t row = 0; row < groups.size(); ++row)
                lowBytes.bytes().append(sums->bytesAt(row).substr(0, width));
            return lowBytes.finish();
        }
    }
};

template <class Total>
class AverageAccumulator final : public SummingAccumulator<Total, Mean<Total>> {
public:
    using SummingAccumulator<Total, Mean<Total>>::SummingAccumulator;

    ColumnPtr results(Rows groups) override {
        const DataType& argument = this->argumentType();
        const bool isSigned = isSignedInteger(argument.physical());
        const auto unit = static_cast<Float64>(argument.isDecimal() ? powerOfTen(argument.scale()) : 1);
        ColumnPtr means = this->convertStates(groups, [=](Mean<Total> mean) {
            auto sum = static_cast<Float64>(mean.sum);
            if constexpr (!std::is_floating_point_v<Total>) {
                if (isSigned) sum = static_cast<Float64>(static_cast<std::make_signed_t<Total>>(mean.sum));
            }
            return sum / unit / static_cast<Float64>(mean.count);
        });
        if (!argument.isTemporal()) return means;

        ColumnBuilder moments(argument);
        for (const Float64 mean : means->values<Float64>()) moments.appendValue(std::isnan(mean) ? 0 : std::rint(mean));
        return moments.finish();
    }
};

template <class Total>
class SumAndCountAccumulator final : public SummingAccumulator<Total, Mean<Total>> {
public:
    using SummingAccumulator<Total, Mean<Total>>::SummingAccumulator;

    ColumnPtr results(Rows groups) override {
        return Column::tuple({this->convertStates(groups, [](Mean<Total> state) -> Total { return state.sum; }),
                              this->convertStates(groups, [](Mean<Total> state) -> UInt64 { return state.count; })},
                             groups.size());
    }

    void serialize(UInt32 group, ByteWriter& out) const override {
        const Mean<Total> state = this->states()[group];
        out.write(Stored{state.sum});
        out.write(static_cast<Stored>(state.count));
    }
    void mergeSerialized(UInt32 group, ByteReader& in) override {
        const auto [sum, count] = in.read<std::array<Stored, 2>>();
        this->states()[group] += {.sum = static_cast<Total>(sum), .count = Value(count).template as<UInt64>()};
    }
    void mergeStored(const Column& stored, size_t firstRow, Rows groups) override {
        forEachStoredState(stored, firstRow, groups,
                           [this](UInt32 group, ByteReader& in) { mergeSerialized(group, in); });
    }

private:
    using Stored = std::conditional_t<std::is_floating_point_v<Total>, Float64, UInt128>;
};

/// `wide` asks for 128 bits, where the argument is not a float.
template <template <class> class Made>
BoundAggregate bindSumming(AggregateBinding& call, const DataType& result, bool wide, AggregateRole role) {
    const DataType argument = call.type(0);
    const auto make = [=] {
        if (argument.isFloat()) return AccumulatorPtr(new Made<Float64>(argument, result));
        return wide ? AccumulatorPtr(new Made<UInt128>(argument, result))
                    : AccumulatorPtr(new Made<UInt64>(argument, result));
    };
    return call.returns(
        {.resultType = result, .makeAccumulator = make, .role = role, .smallStates = true, .dependsOnOrder = false});
}

DataType sumType(const AggregateBinding& call) {
    const DataType type = call.type(0);
    call.require(0, type.isNumber() || type.isEnum(), "a number");
    if (type.isFloat()) return TypeId::Float64;
    if (type.isDecimal()) return DataType::decimal(DataType::kMaxDecimalDigits, type.scale());
    return DataType::integer(!type.isUnsigned(), std::max<size_t>(type.width(), 8));
}

BoundAggregate bindSum(AggregateBinding& call) {
    const DataType sum = sumType(call);
    return bindSumming<SumAccumulator>(call, sum, sum.width() == 16, AggregateRole::Sum);
}

BoundAggregate bindSumAndCount(AggregateBinding& call) {
    const DataType sum = sumType(call);
    return bindSumming<SumAndCountAccumulator>(call, DataType::tuple({sum, TypeId::UInt64}), sum.width() == 16,
                                               AggregateRole::Other);
}

BoundAggregate bindSumWithOverflow(AggregateBinding& call) {
    const DataType type = call.type(0);
    call.require(0, type.isNumber(), "a number");
    return bindSumming<SumAccumulator>(call, type.is(TypeId::Bool) ? TypeId::UInt8 : type, type.width() == 16,
                                       AggregateRole::Other);
}

BoundAggregate bindAverage(AggregateBinding& call) {
    const DataType type = call.type(0);
    call.require(0, type.isNumber() || type.isTemporal(), "a number, a date or a time");
    return bindSumming<AverageAccumulator>(call, type.isTemporal() ? type : TypeId::Float64, type.width() >= 8,
                                           AggregateRole::Average);
}

BoundAggregate bindCount(AggregateBinding& call) {
    Exprs arguments = call.arguments();
    std::erase_if(arguments, [](const ExprPtr& argument) { return !argument->type.isNullable(); });
    return call.returns({.resultType = TypeId::UInt64,
                         .makeAccumulator = [] { return AccumulatorPtr(new CountAccumulator()); },
                         .role = AggregateRole::Count,
                         .smallStates = true,
                         .dependsOnOrder = false},
                        std::move(arguments));
}

void define(AggregateRegistry& registry) {
    registry.add({.names = "count*",
                  .signature = "[x]",
                  .summary = "The number of rows, or of those in which x is not NULL.",
                  .example = "count() => 5",
                  .arity = {0, 1},
                  .bind = bindCount,
                  .nulls = AggregateNulls::SkipAndKeepType});
    registry.add({.names = "sum*",
                  .signature = "x",
                  .summary = "The sum, in the widest type of the argument's kind.",
                  .example = "sum(number) => 10",
                  .arity = {1},
                  .bind = bindSum});
    registry.add({.names = "sumWithOverflow",
                  .signature = "x",
                  .summary = "The sum in the argument's own type, wrapping if it does not fit.",
                  .example = "sumWithOverflow(toUInt8(100)) => 244",
                  .arity = {1},
                  .bind = bindSumWithOverflow});
    registry.add({"sumCount", "x", "The sum and the count.", "sumCount(number) => (10,5)", {1}, bindSumAndCount});
    registry.add({.names = "avg*",
                  .signature = "x",
                  .summary = "The mean, as a Float64 for numbers and in their own type for dates and times.",
                  .example = "avg(number) => 2",
                  .arity = {1},
                  .bind = bindAverage});
}

const AggregateFamily kFamily("Counts and sums", define);

}  // namespace
}  // namespace millrace
