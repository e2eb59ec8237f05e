// Functions that count units between two times, or from a fixed one.

#include "functions/scalar/cast/NumberKernels.h"
#include "functions/scalar/date/Fields.h"

namespace millrace {
namespace {

/// Numbers the periods of a unit in order. Sub-second numbers may wrap, which leaves their differences right.
Formula periodNumber(const Temporal& time, IntervalUnit unit) {
    using enum IntervalUnit;
    switch (unit) {
        case Year: return yearOf(time.days);
        // ClickHouse numbers months from 1, and quarters from 0.
        case Quarter: return floorQuotient(monthNumberOf(time.days), monthsIn(unit));
        case Month: return monthNumberOf(time.days) + 1;
        case Week: return floorQuotient(time.days + 3, 7);
        case Day: return time.days;
        case Hour:
            if (time.zone->isAlignedTo(secondsIn(unit))) return floorQuotient(time.instant, secondsIn(unit));
            return floorQuotient(time.instant.as<Int64>() + (kSecondsPerDay - time.zone->offsetAt(0)), secondsIn(unit));
        case Minute:
        case Second: return floorQuotient(time.instant, secondsIn(unit));
        default:
            return (time.instant.as<Int64>() * (kNanosecondsPerSecond / nanosecondsIn(unit))) +
                   floorQuotient(time.nanoseconds(), nanosecondsIn(unit));
    }
}

Formula boundariesBetween(const Temporal& start, const Temporal& end, IntervalUnit unit) {
    const Formula first = periodNumber(start, unit);
    const Formula last = periodNumber(end, unit);
    if (first.physical() != Physical::UInt32 || last.physical() != Physical::UInt32) return last.as<Int64>() - first;
    // Two DateTimes are widened and subtracted in one pass.
    return inVectors([](UInt32 from, UInt32 to) { return Int64{to} - from; }, first, last);
}

/// What every month is given, so that all have one length.
constexpr Int64 kDaysOfAnyMonth = 32;

/// Seconds on a line where every period of the unit has one length.
Formula evenSeconds(const Temporal& time, IntervalUnit unit) {
    if (unit < IntervalUnit::Day) return time.instant.as<Int64>();
    const Formula days = unit >= IntervalUnit::Month
                             ? (monthNumberOf(time.days) * kDaysOfAnyMonth) + dayOfMonthOf(time.days)
                             : time.days;
    return instantOf(days, time.secondOfDay, TimeZone::utc());
}

Formula wholeUnitsBetween(const Temporal& start, const Temporal& end, IntervalUnit unit) {
    const Int64 length = unit >= IntervalUnit::Month
                             ? nanosecondsIn(IntervalUnit::Day) * kDaysOfAnyMonth * monthsIn(unit)
                             : nanosecondsIn(unit);
    const auto count = [length](Int64 seconds, Int32 nanoseconds) {
        return static_cast<Int64>(((Int128{seconds} * kNanosecondsPerSecond) + nanoseconds) / length);
    };
    return rowByRow(count, evenSeconds(end, unit) - evenSeconds(start, unit), end.nanoseconds() - start.nanoseconds());
}

ExprPtr bindDifference(Call& call, decltype(&boundariesBetween) count) {
    const IntervalUnit unit = unitArgument(call, 0);
    const Temporal start = Temporal::ofArgument(call, 1, 3);
    const Temporal end = Temporal::ofArgument(call, 2, 3);
    return count(start, end, unit).bind(call, TypeId::Int64);
}

ExprPtr bindRelativeNumber(Call& call, IntervalUnit unit) {
    const Temporal time = Temporal::ofArgument(call, 0, 1);
    // Times before 1970 have negative numbers.
    DataType type = time.isWide() ? TypeId::Int64 : TypeId::UInt32;
    if (unit == IntervalUnit::Year) type = TypeId::UInt16;
    const auto refuse = [type](const Value& /*number*/) {
        fail(ErrorCode::VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE, "A relative number does not fit {}", type);
    };
    return requireWithin(periodNumber(time, unit), IntegerRange::of(type.physical()), refuse)
        .bind(call, type, {.increasing = true});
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
