// Functions that round a date or time down to the start of a period.

#include "functions/scalar/Composition.h"
#include "functions/scalar/date/Temporal.h"
#include "functions/scalar/date/Weeks.h"
#include "functions/scalar/numbers/Reciprocal.h"
#include "types/Decimal.h"

namespace millrace {
namespace {

using MapDays = std::function<PodVector<Int32>(const PodVector<Int32>&)>;

struct Period {
    IntervalUnit unit;
    Int64 count = 1;
};

template <class Map>
MapDays eachDay(Map map) {
    return [map](const PodVector<Int32>& days) { return mapValues<Int32>(days, map); };
}

template <class T>
constexpr T roundDown(T amount, T step) {
    return amount - floorModulo(amount, step);
}

bool isWide(const DataType& type) { return type.is(TypeId::Date32) || type.is(TypeId::DateTime64); }

DataType dateResult(const Temporal& source) { return isWide(source.type()) ? TypeId::Date32 : TypeId::Date; }

DataType timeResult(const Call& call, const Temporal& source) {
    if (!isWide(source.type()) || !call.settings().flag("enable_extended_results_for_datetime_functions")) {
        return source.dateTimeType();
    }
    return source.dateTime64Type(source.type().isAnyDate() ? 3 : source.type().scale());
}

ExprPtr bindDays(const Call& call, const Temporal& source, const DataType& result, const MapDays& map) {
    const auto kernel = [=](const KernelInput& input) {
        PodVector<Int32> days = map(source.days(*input.flat(0)));
        if (result.isAnyDate()) return packDays(std::move(days), result);
        const Temporal starts(TypeId::Date32, source.zone());
        return packSeconds(starts.seconds(*Column::fixed(std::move(days))), {}, result);
    };
    return call.returns(result, kernel, {.increasing = true});
}

/// Days count from 1970, weeks from its first Monday, months from 1900, and years from the year 0.
MapDays startOfDays(Period period) {
    const auto count = static_cast<Int32>(std::min<Int64>(period.count, 1'000'000));
    if (period.unit == IntervalUnit::Day) {
        return eachDay([=](Int32 day) { return count == 1 ? day : roundDown(day, count); });
    }
    if (period.unit == IntervalUnit::Week) return eachDay([=](Int32 day) { return roundDown(day - 4, 7 * count) + 4; });
    const Int32 months = count * monthsIn(period.unit);
    if (months == 1) return eachDay([](Int32 day) { return day + 1 - civilFromDays(day).day; });
    if (months == 12) return eachDay([](Int32 day) { return startOfYear(civilFromDays(day).year); });
    const Int32 origin = period.unit == IntervalUnit::Year ? 0 : monthNumber({.year = 1900});
    return eachDay([=](Int32 day) {
        return daysFromCivil(monthFromNumber(origin + roundDown(monthNumber(civilFromDays(day)) - origin, months)));
    });
}

/// The instant of a local time or, if the clocks skipped it, that at which they did.
Int64 firstInstantFrom(const TimeZone& zone, Int64 local) {
    const Int64 instant = zone.toInstant(local);
    return instant + (local - zone.toLocal(instant));
}

/// Seconds and minutes count from 1970, and hours from local midnight.
Kernel startOfSeconds(const Temporal& source, Period period, const DataType& result) {
    const Int64 step =
        std::min<Int64>(period.count, Int64{1} << 40) * (nanosecondsIn(period.unit) / kNanosecondsPerSecond);
    const bool hours = period.unit == IntervalUnit::Hour;
    const bool roundsInstants = hours ? kSecondsPerDay % step == 0 && source.zone().isAlignedTo(step)
                                      : source.zone().isAlignedTo(step % 60 == 0 ? 60 : 1);
    if (roundsInstants && source.type().is(TypeId::DateTime) && result.is(TypeId::DateTime)) {
        return [step = static_cast<Float64>(step)](const KernelInput& input) {
            // Doubles divide exactly here, and in vectors.
            return Column::fixed(mapValues<UInt32>(input.flat(0)->values<UInt32>(),
                                                   [=](Float64 instant) { return std::floor(instant / step) * step; }));
        };
    }
    return [=](const KernelInput& input) {
        const TimeZone& zone = source.zone();
        PodVector<Int64> instants = source.seconds(*input.flat(0));
        const FloorDivider steps(step);
        for (Int64& instant : instants) {
            if (roundsInstants && instant >= 0) {
                instant -= steps.remainder(instant);
                continue;
            }
            const Int64 local = zone.toLocal(instant);
            const Int64 excess = steps.remainder(floorModulo<Int64>(local, kSecondsPerDay));
            instant = hours && period.count > 1 ? firstInstantFrom(zone, local - excess) : instant - excess;
        }
        return packSeconds(std::move(instants), {}, result);
    };
}

Kernel startOfTicks(const Temporal& source, Period period, const DataType& result) {
    const Int128 step = Int128{period.count} * nanosecondsIn(period.unit);
    return [=, from = powerOfTen(9 - source.type().scale()),
            to = powerOfTen(9 - result.scale())](const KernelInput& input) {
        PodVector<Int64> ticks(input.flat(0)->values<Int64>());
        if (from == to && step % from == 0 && step / from <= kNanosecondsPerSecond) {
            // The usual case needs no wide arithmetic.
            const FloorDivider steps(static_cast<Int64>(step / from));
            for (Int64& tick : ticks) {
                if (__builtin_sub_overflow(tick, steps.remainder(tick), &tick)) failOutOfRange(result);
            }
            return packTicks(std::move(ticks), result);
        }
        for (Int64& tick : ticks) {
            const Int128 rounded = roundDown(tick * from, step) / to;
            tick = static_cast<Int64>(rounded);
            if (tick != rounded) failOutOfRange(result);
        }
        return packTicks(std::move(ticks), result);
    };
}

ExprPtr bindStart(const Call& call, size_t index, const Temporal& source, Period period, const DataType& result) {
    if (period.unit >= IntervalUnit::Day) return bindDays(call, source, result, startOfDays(period));
    call.require(index, source.type().isAnyDateTime(), "a DateTime or DateTime64");
    const bool fine = period.unit < IntervalUnit::Second;
    call.require(index, !fine || source.type().is(TypeId::DateTime64), "a DateTime64");
    return call.returns(result, fine ? startOfTicks(source, period, result) : startOfSeconds(source, period, result),
                        {.increasing = true});
}

Binding startOf(IntervalUnit unit, Int64 count = 1) {
    return [=](Call& call) {
        const Temporal source = Temporal::ofArgument(call, 0, 1);
        DataType result = unit > IntervalUnit::Day ? dateResult(source) : timeResult(call, source);
        if (unit <= IntervalUnit::Second)
            result = source.dateTime64Type(std::max(scaleOf(unit), source.type().scale()));
        return bindStart(call, 0, source, {.unit = unit, .count = count}, result);
    };
}

ExprPtr bindDateFunction(Call& call, size_t zoneIndex, const MapDays& map) {
    const Temporal source = Temporal::ofArgument(call, 0, zoneIndex);
    return bindDays(call, source, dateResult(source), map);
}

Binding dayOfTheWeek(Int32 position) {
    return [=](Call& call) {
        return bindDateFunction(call, 2, eachDay([=, mode = weekModeArgument(call, 1)](Int32 day) {
                                    return mode.startOfWeek(day) + position;
                                }));
    };
}

ExprPtr bindDateTrunc(Call& call) {
    const IntervalUnit unit = unitArgument(call, 0);
    const Temporal source = Temporal::ofArgument(call, 1, 2);
    DataType result = isWide(source.type()) ? source.dateTime64Type(scaleOf(unit)) : source.dateTimeType();
    if (unit > IntervalUnit::Day) result = dateResult(source);
    // Kernels take the time first.
    const ExprPtr time = call[1];
    call.replace(1, call[0]);
    call.replace(0, time);
    return bindStart(call, 0, source, {.unit = unit}, result);
}

/// The origin, and as many whole periods as fit between it and the time.
ExprPtr bindStartFromOrigin(Call& call, Period period) {
    call.require(2, call.type(2).id() == call.type(0).id(), "the type of the first argument");
    const std::string_view unit = intervalUnitName(period.unit);
    const ExprPtr count = makeConstant(TypeId::Int64, period.count);
    Exprs ageArguments{stringLiteral(unit), call[2], call[0]};
    ExprPtr origin = call[2];
    if (call.size() > 3) {
        ageArguments.push_back(call[3]);
        if (call.type(2).isAnyDateTime()) origin = call.apply("toTimezone", {origin, call[3]});
    }
    const ExprPtr elapsed = call.apply("age", std::move(ageArguments));
    const ExprPtr early = call.apply("less", {call[0], call[2]});
    const ExprPtr refusal = call.apply("throwIf", {early, stringLiteral("The origin must not come after the time")});
    const ExprPtr whole = call.apply("minus", {elapsed, call.apply("modulo", {elapsed, count})});
    return call.apply(fmt::format("add{}s", unit), {origin, call.apply("plus", {whole, refusal})});
}

ExprPtr bindStartOfInterval(Call& call) {
    // date_bin and time_bucket take the interval first.
    if (call.type(0).is(TypeId::Interval)) {
        const ExprPtr interval = call[0];
        call.replace(0, call[1]);
        call.replace(1, interval);
    }
    call.require(1, call.type(1).is(TypeId::Interval), "an interval");
    const Period period{.unit = call.type(1).intervalUnit(), .count = call.constant(1).as<Int64>()};
    if (period.count <= 0) fail(ErrorCode::ARGUMENT_OUT_OF_BOUND, "The interval of {} must be positive", call.name());
    if (call.size() > 2 && call.type(2).isTemporal()) return bindStartFromOrigin(call, period);
    const Temporal source = Temporal::ofArgument(call, 0, 2);
    DataType result = period.unit > IntervalUnit::Day ? dateResult(source) : timeResult(call, source);
    if (period.unit < IntervalUnit::Second) result = source.dateTime64Type(scaleOf(period.unit));
    return bindStart(call, 0, source, period, result);
}

void define(FunctionRegistry& registry) {
    const auto add = [&](std::string_view names, std::string_view summary, std::string_view result, Binding bind,
                         bool takesMode = false) {
        const std::string_view name = names.substr(0, names.find(' '));
        registry.add(
            {names,
             takesMode ? "time[, mode[, zone]]" : "time[, zone]",
             summary,
             registry.keep(fmt::format("{}(toDateTime64('2024-05-16 10:47:45.123456', 6)) => {}", name, result)),
             {1, takesMode ? 3U : 2U},
             std::move(bind)});
    };
    using enum IntervalUnit;
    add("toStartOfYear", "The first day of the year.", "2024-01-01", startOf(Year));
    add("toStartOfQuarter", "The first day of the quarter.", "2024-04-01", startOf(Quarter));
    add("toStartOfMonth", "The first day of the month.", "2024-05-01", startOf(Month));
    add("toMonday", "The Monday on or before the date.", "2024-05-13", startOf(Week));
    add("toStartOfDay", "The start of the day.", "2024-05-16 00:00:00", startOf(Day));
    add("toStartOfHour", "The start of the hour.", "2024-05-16 10:00:00", startOf(Hour));
    add("timeSlot", "The start of the half hour.", "2024-05-16 10:30:00", startOf(Minute, 30));
    add("toStartOfFifteenMinutes", "The start of the quarter hour.", "2024-05-16 10:45:00", startOf(Minute, 15));
    add("toStartOfTenMinutes", "Rounds down to ten minutes.", "2024-05-16 10:40:00", startOf(Minute, 10));
    add("toStartOfFiveMinutes toStartOfFiveMinute", "Rounds down to five minutes.", "2024-05-16 10:45:00",
        startOf(Minute, 5));
    add("toStartOfMinute", "The start of the minute.", "2024-05-16 10:47:00", startOf(Minute));
    add("toStartOfSecond", "The start of the second.", "2024-05-16 10:47:45.000000", startOf(Second));
    add("toStartOfMillisecond", "The start of the millisecond.", "2024-05-16 10:47:45.123000", startOf(Millisecond));
    add("toStartOfMicrosecond", "The start of the microsecond.", "2024-05-16 10:47:45.123456", startOf(Microsecond));
    add("toStartOfNanosecond", "The time with nine decimal places.", "2024-05-16 10:47:45.123456000",
        startOf(Nanosecond));
    add("toStartOfWeek", "The first day of the week: Sunday, or Monday in an odd mode.", "2024-05-12", dayOfTheWeek(0),
        true);
    add("toLastDayOfWeek", "The last day of the week: Saturday, or Sunday in an odd mode.", "2024-05-18",
        dayOfTheWeek(6), true);
    add("toStartOfISOYear", "The Monday of week 1 of the ISO 8601 year.", "2024-01-01", [](Call& call) {
        return bindDateFunction(call, 1, eachDay(+[](Int32 day) { return kIsoWeeks.startOfFirstWeek(isoYear(day)); }));
    });
    add("toLastDayOfMonth LAST_DAY*", "The last day of the month.", "2024-05-31", [](Call& call) {
        return bindDateFunction(call, 1, eachDay(+[](Int32 day) {
                                    const CivilDate date = civilFromDays(day);
                                    return day - date.day + daysInMonth(date.year, date.month);
                                }));
    });
    registry.add({"dateTrunc DATE_TRUNC*",
                  "unit, time[, zone]",
                  "Rounds down to the start of the unit that is named.",
                  "dateTrunc('month', toDate('2024-05-16')) => 2024-05-01",
                  {2, 3},
                  bindDateTrunc});
    registry.add({"toStartOfInterval date_bin* time_bucket*",
                  "time, interval[, origin][, zone]",
                  "Rounds down to a multiple of an interval.",
                  "toStartOfInterval(toDateTime('2024-05-16 10:47:45'), INTERVAL 4 HOUR) => 2024-05-16 08:00:00",
                  {2, 4},
                  bindStartOfInterval});
}

const FunctionFamily kFamily("Dates and times", define);

}  // namespace
}  // namespace millrace
