// Functions that round a date or time down to the start of a period.

#include "functions/scalar/Composition.h"
#include "functions/scalar/date/Fields.h"
#include "types/Decimal.h"

namespace millrace {
namespace {

struct Period {
    IntervalUnit unit;
    Int64 count = 1;
};

DataType dateResult(const Temporal& time) { return time.isWide() ? TypeId::Date32 : TypeId::Date; }

DataType timeResult(const Call& call, const Temporal& time) {
    if (!time.isWide() || !call.settings().flag("enable_extended_results_for_datetime_functions")) {
        return time.dateTimeType();
    }
    return time.dateTime64Type(time.type.isAnyDate() ? 3 : time.type.scale());
}

/// The call as a date, or as the time at which it starts.
ExprPtr bindDay(const Call& call, const Temporal& time, const Formula& days, const DataType& result) {
    const Formula stored =
        result.isAnyDate() ? fitted(days, result) : ticksOf(startOfDay(days, *time.zone), {}, result);
    return stored.bind(call, result, {.increasing = true});
}

/// Days count from 1970, weeks from its first Monday, months from 1900, and years from the year 0.
Formula startOfDays(const Formula& days, Period period) {
    constexpr Int32 kFirstMonday = 4;
    const Int64 count = std::min<Int64>(period.count, 1'000'000);
    if (period.unit == IntervalUnit::Day) return floorMultiple(days, count);
    if (period.unit == IntervalUnit::Week) return floorMultiple(days - kFirstMonday, 7 * count) + kFirstMonday;
    if (period.unit == IntervalUnit::Year) return firstDayOfYear(floorMultiple(yearOf(days), count));
    const Int64 months = count * monthsIn(period.unit);
    if (months == 1) return startOfMonth(days);
    constexpr Int32 kOrigin = monthNumber({.year = 1900});
    return firstDayOfMonth(floorMultiple(monthNumberOf(days) - kOrigin, months) + kOrigin);
}

/// The instant of a local time or, if the clocks skipped it, that at which they did.
Int64 firstInstantFrom(const TimeZone& zone, Int64 local) {
    const Int64 instant = zone.toInstant(local);
    return instant + (local - zone.toLocal(instant));
}

/// Seconds and minutes count from 1970, and hours from local midnight. So does any unit before 1970.
Formula startOfSeconds(const Temporal& time, Period period) {
    const TimeZone* zone = time.zone;
    const Int64 step = std::min<Int64>(period.count, Int64{1} << 40) * secondsIn(period.unit);
    const bool hours = period.unit == IntervalUnit::Hour;
    const bool tilesDays = kSecondsPerDay % step == 0 && zone->isAlignedTo(step);
    const bool roundsInstants = hours ? tilesDays : zone->isAlignedTo(step % 60 == 0 ? 60 : 1);
    if (step == 1 || (roundsInstants && (!time.isWide() || (tilesDays && zone->isFixed())))) {
        if (!time.isWide()) return floorMultiple(time.instant, step);
        return floorQuotient(time.stored, step * powerOfTen<Int64>(time.type.scale())) * step;
    }
    const auto start = [=](Int64 instant) {
        if (roundsInstants && instant >= 0) return instant - (instant % step);
        const Int64 local = zone->toLocal(instant);
        const Int64 excess = floorModulo<Int64>(local, kSecondsPerDay) % step;
        return hours && period.count > 1 ? firstInstantFrom(*zone, local - excess) : instant - excess;
    };
    return rowByRow(start, time.instant);
}

/// For units under a second, of which the result's ticks are no longer than one.
Formula startOfTicks(const Temporal& time, Period period, const DataType& result) {
    const int exponent = static_cast<int>(result.scale()) - static_cast<int>(time.type.scale());
    const auto factor = powerOfTen<Int64>(std::abs(exponent));
    const Formula ticks =
        exponent < 0 ? floorQuotient(time.stored, factor) : checkedProduct(time.stored, factor, result);
    const Int64 step = period.count * powerOfTen<Int64>(result.scale() - scaleOf(period.unit));
    return fitted(checkedProduct(floorQuotient(ticks, step), step, result), result);
}

/// `time` is argument `index`.
ExprPtr bindStart(const Call& call, size_t index, const Temporal& time, Period period, const DataType& result) {
    if (period.unit >= IntervalUnit::Month && period.count == 1 && time.type.isAnyDate()) {
        // Both types of date begin with a year, so this is never out of range.
        return startOfDays(time.days, period).bind(call, result, {.increasing = true});
    }
    if (period.unit >= IntervalUnit::Day) return bindDay(call, time, startOfDays(time.days, period), result);
    call.require(index, time.type.isAnyDateTime(), "a DateTime or DateTime64");
    const bool fine = period.unit < IntervalUnit::Second;
    call.require(index, !fine || time.type.is(TypeId::DateTime64), "a DateTime64");
    const Formula stored =
        fine ? startOfTicks(time, period, result) : ticksOf(startOfSeconds(time, period), {}, result);
    return stored.bind(call, result, {.increasing = true});
}

Binding startOf(IntervalUnit unit, Int64 count = 1) {
    return [=](Call& call) {
        const Temporal time = Temporal::ofArgument(call, 0, 1);
        DataType result = unit > IntervalUnit::Day ? dateResult(time) : timeResult(call, time);
        if (unit <= IntervalUnit::Second) result = time.dateTime64Type(std::max(scaleOf(unit), time.type.scale()));
        return bindStart(call, 0, time, {.unit = unit, .count = count}, result);
    };
}

Binding dayOfTheWeek(Int32 position) {
    return [=](Call& call) {
        const Temporal time = Temporal::ofArgument(call, 0, 2);
        return bindDay(call, time, WeekMode::ofArgument(call, 1).startOfWeek(time.days) + position, dateResult(time));
    };
}

ExprPtr bindStartOfIsoYear(Call& call) {
    const Temporal time = Temporal::ofArgument(call, 0, 1);
    return bindDay(call, time, kIsoWeeks.startOfFirstWeek(kIsoWeeks.year(time.days)), dateResult(time));
}

ExprPtr bindLastDayOfMonth(Call& call) {
    const Temporal time = Temporal::ofArgument(call, 0, 1);
    return bindDay(call, time, firstDayOfMonth(monthNumberOf(time.days) + 1) - 1, dateResult(time));
}

ExprPtr bindDateTrunc(Call& call) {
    const IntervalUnit unit = unitArgument(call, 0);
    const Temporal time = Temporal::ofArgument(call, 1, 2);
    DataType result = time.isWide() ? time.dateTime64Type(scaleOf(unit)) : time.dateTimeType();
    if (unit > IntervalUnit::Day) result = dateResult(time);
    return bindStart(call, 1, time, {.unit = unit}, result);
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
    const Temporal time = Temporal::ofArgument(call, 0, 2);
    DataType result = period.unit > IntervalUnit::Day ? dateResult(time) : timeResult(call, time);
    if (period.unit < IntervalUnit::Second) result = time.dateTime64Type(scaleOf(period.unit));
    return bindStart(call, 0, time, period, result);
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
    add("toStartOfISOYear", "The Monday of week 1 of the ISO 8601 year.", "2024-01-01", bindStartOfIsoYear);
    add("toLastDayOfMonth LAST_DAY*", "The last day of the month.", "2024-05-31", bindLastDayOfMonth);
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
