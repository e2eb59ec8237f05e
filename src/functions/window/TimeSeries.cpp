#include "columns/ColumnOperations.h"
#include "columns/StateAccumulator.h"
#include "expression/WindowRegistry.h"

namespace millrace {
namespace {

enum class Decayed : UInt8 { Sum, Count, Average, Max };

void castToFloats(Call& call, size_t count) {
    for (size_t i = 0; i < count; ++i) {
        const DataType type = call.type(i);
        if (type.isNullable() || !(type.isNumber() || type.isAnyDateTime())) {
            fail(ErrorCode::BAD_ARGUMENTS, "Argument {} of {} must be a number or a time, not {}", i + 1, call.name(),
                 type);
        }
        call.cast(i, TypeId::Float64);
    }
}

struct DecayedTotals {
    /// Weighted values of consecutive rows, as they stand at the time of the last.
    struct State {
        Float64 time = 0;
        Float64 sum = 0;
        Float64 count = 0;
        Float64 max = std::numeric_limits<Float64>::quiet_NaN();
    };

    Decayed kind;
    Float64 decay;

    void add(State& state, Float64 value, Float64 time) const {
        merge(state, {.time = time, .sum = value, .count = 1, .max = value});
    }

    void merge(State& state, const State& later) const {
        if (later.count == 0) return;
        const Float64 weight = state.count == 0 ? 0 : std::exp((state.time - later.time) / decay);
        state = {.time = later.time,
                 .sum = (state.sum * weight) + later.sum,
                 .count = (state.count * weight) + later.count,
                 .max = std::fmax(state.max * weight, later.max)};
    }

    void result(const State& state, ColumnBuilder& out) const {
        switch (kind) {
            case Decayed::Sum: return out.push(state.sum);
            case Decayed::Count: return out.push(state.count);
            case Decayed::Average: return out.push(state.sum / state.count);
            case Decayed::Max: return out.push(state.max);
        }
    }
};

auto decayed(Decayed kind) {
    return [kind](Call& call) {
        castToFloats(call, call.size());
        const DecayedTotals totals{.kind = kind, .decay = call.constant(0).as<Float64>()};
        return BoundWindow{.aggregate = std::make_shared<AggregateFunction>(aggregateOf(TypeId::Float64, totals)),
                           .arguments = {call[1], call.arguments().back()},
                           .resultType = TypeId::Float64};
    };
}

Float64 secondsOfInterval(const Call& call, size_t index) {
    constexpr std::array kUnitSeconds{1e-9, 1e-6, 1e-3, 1.0, 60.0, 3600.0, 86400.0, 604800.0};
    const DataType type = call.type(index);
    call.require(index, type.is(TypeId::Interval) && type.intervalUnit() <= IntervalUnit::Week,
                 "an interval of weeks or of a shorter unit");
    return call.constant(index).as<Float64>() * kUnitSeconds.at(static_cast<size_t>(type.intervalUnit()));
}

/// An argument's value in the row before each, or in the row itself if it starts a partition.
ColumnPtr ofPreviousRows(size_t argument, WindowRows& rows) {
    PodVector<UInt32> previous;
    for (const auto [begin, end] : std::views::pairwise(rows.partitions())) {
        for (const size_t position : rows.among(begin, end)) previous.push_back(position - (position != begin ? 1 : 0));
    }
    const ColumnPtr values = rows.reach(argument, previous);
    return take(values, previous);
}

BoundWindow bindDerivative(Call& call) {
    castToFloats(call, 1);
    const DataType time = call.type(1);
    if (!time.isAnyDateTime() || time.isNullable()) {
        fail(ErrorCode::BAD_ARGUMENTS, "Argument 2 of {} must be a DateTime or a DateTime64, not {}", call.name(),
             time);
    }
    // Times are subtracted as ticks, which a float would round.
    if (time.is(TypeId::DateTime)) call.cast(1, TypeId::Int64);
    const Float64 period = (call.size() == 3 ? secondsOfInterval(call, 2) : 1) * std::pow(10, time.scale());
    return windowReturning(call, TypeId::Float64, [period](const Columns& arguments, WindowRows& rows) {
        const std::span values = arguments[0]->values<Float64>();
        const std::span times = arguments[1]->values<Int64>();
        const ColumnPtr valuesBefore = ofPreviousRows(0, rows);
        const ColumnPtr timesBefore = ofPreviousRows(1, rows);
        PodVector<Float64> rates(rows.size(), 0);
        for (size_t row = 0; row < rates.size(); ++row) {
            const auto elapsed = static_cast<Float64>(times[row] - timesBefore->values<Int64>()[row]);
            const Float64 rise = values[row] - valuesBefore->values<Float64>()[row];
            if (elapsed > 0) rates[row] = std::max(0.0, rise / elapsed * period);
        }
        return Column::fixed(std::move(rates));
    });
}

void define(std::vector<WindowDefinition>& all) {
    all.push_back({"nonNegativeDerivative*",
                   "x, time[, interval]",
                   "How fast x has risen since the row before, for each second or interval, or 0 if it fell.",
                   "nonNegativeDerivative(number * number, toDateTime(2 * number)) OVER () => 0 0.5 1.5",
                   {2, 3},
                   bindDerivative});
    all.push_back({"exponentialTimeDecayedSum",
                   "decay)(x, time",
                   "The frame's sum, with each value divided by e for every `decay` of its age.",
                   "exponentialTimeDecayedSum(1)(number, 0) OVER (ORDER BY number) => 0 1 3",
                   {2},
                   decayed(Decayed::Sum),
                   1});
    all.push_back({"exponentialTimeDecayedCount",
                   "decay)(time",
                   "The frame's rows, counted with decaying weights.",
                   "exponentialTimeDecayedCount(1)(0) OVER (ORDER BY number) => 1 2 3",
                   {1},
                   decayed(Decayed::Count),
                   1});
    all.push_back({"exponentialTimeDecayedAvg",
                   "decay)(x, time",
                   "The frame's mean, with decaying weights.",
                   "exponentialTimeDecayedAvg(1)(number, 0) OVER (ORDER BY number) => 0 0.5 1",
                   {2},
                   decayed(Decayed::Average),
                   1});
    all.push_back({"exponentialTimeDecayedMax",
                   "decay)(x, time",
                   "The greatest of the frame's decayed values.",
                   "exponentialTimeDecayedMax(1)(number, 0) OVER (ORDER BY number) => 0 1 2",
                   {2},
                   decayed(Decayed::Max),
                   1});
}

const WindowFamily kFamily(define);

}  // namespace
}  // namespace millrace
