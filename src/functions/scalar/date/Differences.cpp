// Functions that count units between two times, or from a fixed one.

#include "functions/scalar/cast/NumberKernels.h"
#include "functions/scalar/date/Temporal.h"

namespace millrace {
namespace {

/// Numbers the periods of a unit in order. Sub-second numbers may wrap, which leaves their differences right.
PodVector<Int64> periodNumbers(const Temporal& source, const Column& column, IntervalUnit unit) {
    if (unit >= IntervalUnit::Day) {
        const PodVector<Int32> days = source.days(column);
        if (unit == IntervalUnit::Day) return mapValues<Int64>(days, std::identity());
        if (unit == IntervalUnit::Week)
            return mapValues<Int64>(days, [](Int32 day) { return floorDivide(day + 3, 7); });
        // ClickHouse numbers months from 1, and quarters from 0.
        return mapValues<Int64>(days, [months = monthsIn(unit)](Int32 day) {
            const Int32 number = monthNumber(civilFromDays(day));
            return months == 1 ? number + 1 : number / months;
        });
    }
    PodVector<Int64> numbers = source.seconds(column);
    const Int64 length = nanosecondsIn(unit);
    if (unit < IntervalUnit::Second) {
        const PodVector<UInt32> nanoseconds = source.nanoseconds(column);
        for (size_t i = 0; i < numbers.size(); ++i) {
            numbers[i] = (numbers[i] * (kNanosecondsPerSecond / length)) + (nanoseconds[i] / length);
        }
    } else if (unit == IntervalUnit::Minute) {
        for (Int64& number : numbers) number = floorDivide<Int64>(number, 60);
    } else if (unit == IntervalUnit::Hour) {
        const Int64 shift = source.zone().isAlignedTo(3600) ? 0 : kSecondsPerDay - source.zone().offsetAt(0);
        for (Int64& number : numbers) number = floorDivide<Int64>(number + shift, 3600);
    }
    return numbers;
}

ColumnPtr boundariesBetween(const Temporal& first, const Column& start, const Temporal& second, const Column& end,
                            IntervalUnit unit) {
    PodVector<Int64> counts = periodNumbers(second, end, unit);
    std::ranges::transform(counts, periodNumbers(first, start, unit), counts.begin(), std::minus());
    return Column::fixed(std::move(counts));
}

/// Nanoseconds on a line where every period of the unit has one length: a month is given 32 days.
PodVector<Int128> positions(const Temporal& source, const Column& column, IntervalUnit unit) {
    PodVector<Int64> seconds;
    if (unit < IntervalUnit::Day) {
        seconds = source.seconds(column);
    } else {
        const Temporal::Local local = source.local(column);
        for (size_t i = 0; i < column.size(); ++i) {
            const CivilDate date = civilFromDays(local.days[i]);
            const Int64 day = unit >= IntervalUnit::Month ? (monthNumber(date) * 32) + date.day : local.days[i];
            seconds.push_back((day * kSecondsPerDay) + local.secondsOfDay[i]);
        }
    }
    PodVector<Int128> result(column.size());
    std::ranges::transform(seconds, source.nanoseconds(column), result.begin(),
                           [](Int128 whole, UInt32 fraction) { return (whole * kNanosecondsPerSecond) + fraction; });
    return result;
}

ColumnPtr wholeUnitsBetween(const Temporal& first, const Column& start, const Temporal& second, const Column& end,
                            IntervalUnit unit) {
    const Int64 length =
        unit >= IntervalUnit::Month ? nanosecondsIn(IntervalUnit::Day) * 32 * monthsIn(unit) : nanosecondsIn(unit);
    PodVector<Int64> counts(start.size());
    std::ranges::transform(positions(first, start, unit), positions(second, end, unit), counts.begin(),
                           [=](Int128 from, Int128 to) { return static_cast<Int64>((to - from) / length); });
    return Column::fixed(std::move(counts));
}

ExprPtr bindDifference(Call& call, decltype(&boundariesBetween) count) {
    const IntervalUnit unit = unitArgument(call, 0);
    const Temporal first = Temporal::ofArgument(call, 1, 3);
    const Temporal second = Temporal::ofArgument(call, 2, 3);
    return call.returns(TypeId::Int64, [=](const KernelInput& input) {
        return count(first, *input.flat(1), second, *input.flat(2), unit);
    });
}

ExprPtr bindRelativeNumber(Call& call, IntervalUnit unit) {
    const Temporal source = Temporal::ofArgument(call, 0, 1);
    // Times before 1970 have negative numbers.
    const bool wide = source.type().is(TypeId::Date32) || source.type().is(TypeId::DateTime64);
    DataType type = wide ? TypeId::Int64 : TypeId::UInt32;
    if (unit == IntervalUnit::Year) type = TypeId::UInt16;
    const auto kernel = [=](const KernelInput& input) {
        const ColumnPtr numbers = Column::fixed(periodNumbers(source, *input.flat(0), unit));
        if (!flagOutside(*numbers, Physical::Int64, IntegerRange::of(type.physical())).empty()) {
            fail(ErrorCode::VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE, "A relative number does not fit {}", type);
        }
        return castNumbers(numbers, Physical::Int64, type.physical());
    };
    return call.returns(type, kernel, {.increasing = true});
}

void define(FunctionRegistry& registry) {
    registry.add({"dateDiff* date_diff* timestampDiff timestamp_diff*",
                  "unit, start, end[, zone]",
                  "How many boundaries of the unit lie between two times.",
                  "dateDiff('year', toDate('2023-12-31'), toDate('2024-01-01')) => 1",
                  {3, 4},
                  [](Call& call) { return bindDifference(call, boundariesBetween); }});
    registry.add({"age*",
                  "unit, start, end[, zone]",
                  "How many whole units fit between two times.",
                  "age('year', toDate('2023-12-31'), toDate('2024-01-01')) => 0",
                  {3, 4},
                  [](Call& call) { return bindDifference(call, wholeUnitsBetween); }});
    registry.add({"timeDiff*",
                  "start, end",
                  "The seconds between two times.",
                  "timeDiff(toDateTime(10), toDateTime(70)) => 60",
                  {2},
                  [](Call& call) {
                      return call.apply("dateDiff", {makeConstant(TypeId::String, "second"), call[0], call[1]});
                  }});

    const auto results = std::to_array<Int64>({1715856465, 28597607, 476626, 19859, 2837, 24293, 8097, 2024});
    for (size_t i = 0; i < results.size(); ++i) {
        const auto unit = static_cast<IntervalUnit>(std::to_underlying(IntervalUnit::Second) + i);
        const std::string_view name = registry.keep(fmt::format("toRelative{}Num", intervalUnitName(unit)));
        registry.add(
            {name,
             "time[, zone]",
             "The number of this unit, counted from a fixed point in the past.",
             registry.keep(fmt::format("{}(toDateTime('2024-05-16 10:47:45', 'UTC')) => {}", name, results[i])),
             {1, 2},
             [unit](Call& call) { return bindRelativeNumber(call, unit); }});
    }
}

const FunctionFamily kFamily("Dates and times", define);

}  // namespace
}  // namespace millrace
