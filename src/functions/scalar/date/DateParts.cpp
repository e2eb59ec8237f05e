// Functions that take a number out of a date or time.

#include "functions/scalar/Composition.h"
#include "functions/scalar/date/Temporal.h"
#include "functions/scalar/date/Weeks.h"
#include "types/Dispatch.h"

namespace millrace {
namespace {

constexpr bool kIncreasing = true;
constexpr Int32 kDaysBeforeEpoch = -kFirstDay;

template <class Out, class Part>
ExprPtr bindDayPart(Call& call, size_t zoneIndex, Part part, bool increasing = false) {
    const Temporal source = Temporal::ofArgument(call, 0, zoneIndex);
    return call.returns(
        numberType<Out>(),
        [=](const KernelInput& input) { return Column::fixed(mapValues<Out>(source.days(*input.flat(0)), part)); },
        {.increasing = increasing});
}

template <class Out, class Part>
Binding ofDay(Part part, bool increasing = false) {
    return [=](Call& call) { return bindDayPart<Out>(call, 1, part, increasing); };
}

Temporal timeArgument(Call& call) {
    call.require(0, !call.type(0).isAnyDate(), "a DateTime or DateTime64");
    return Temporal::ofArgument(call, 0, 1);
}

/// Counts units of `Unit` seconds, and starts again after `Count` of them.
template <UInt32 Unit, UInt32 Count>
ExprPtr bindClockPart(Call& call) {
    const Temporal source = timeArgument(call);
    const bool readsInstants = source.type().is(TypeId::DateTime) && source.zone().isAlignedTo(Int64{Unit} * Count);
    return call.returns(TypeId::UInt8, [=](const KernelInput& input) {
        const ColumnPtr column = input.flat(0);
        const ColumnPtr seconds = readsInstants ? column : Column::fixed(source.local(*column).secondsOfDay);
        return Column::fixed(
            mapValues<UInt8>(seconds->values<UInt32>(), [](UInt32 second) { return second / Unit % Count; }));
    });
}

template <class Out, UInt32 Unit>
ExprPtr bindFraction(Call& call) {
    return call.returns(numberType<Out>(), [source = timeArgument(call)](const KernelInput& input) {
        return Column::fixed(
            mapValues<Out>(source.nanoseconds(*input.flat(0)), [](UInt32 count) { return count / Unit; }));
    });
}

constexpr UInt32 dateDigits(Int32 day) {
    const CivilDate date = civilFromDays(day);
    return (date.year * 10000) + (date.month * 100) + date.day;
}

ExprPtr bindAllDigits(Call& call) {
    return call.returns(TypeId::UInt64, [source = Temporal::ofArgument(call, 0, 1)](const KernelInput& input) {
        const Temporal::Local local = source.local(*input.flat(0));
        PodVector<UInt64> digits(input.rows);
        for (size_t row = 0; row < input.rows; ++row) {
            const UInt32 second = local.secondsOfDay[row];
            const UInt32 time = (second / 3600 * 10000) + (second / 60 % 60 * 100) + (second % 60);
            digits[row] = (dateDigits(local.days[row]) * UInt64{1'000'000}) + time;
        }
        return Column::fixed(std::move(digits));
    });
}

ExprPtr bindDayOfWeek(Call& call) {
    const Int64 mode = call.size() > 1 ? call.constantInteger(1) & 3 : 0;
    const Int32 shift = mode < 2 ? 3 : 4;
    const Int32 first = mode == 0 || mode == 3 ? 1 : 0;
    return bindDayPart<UInt8>(call, 2, [=](Int32 day) { return floorModulo(day + shift, 7) + first; });
}

ExprPtr bindZoneOffset(Call& call) {
    return call.returns(TypeId::Int32, [source = timeArgument(call)](const KernelInput& input) {
        PodVector<Int32> offsets;
        for (const Int64 instant : source.seconds(*input.flat(0))) offsets.push_back(source.zone().offsetAt(instant));
        return Column::fixed(std::move(offsets));
    });
}

void defineDayParts(FunctionRegistry& registry) {
    const auto add = [&](std::string_view names, std::string_view summary, std::string_view result, Binding bind) {
        const std::string_view name = names.substr(0, names.find(' '));
        registry.add({names,
                      "date[, zone]",
                      summary,
                      registry.keep(fmt::format("{}(toDateTime64('2024-02-29 10:30:45.123456789', 9, 'UTC')) => {}",
                                                name, result)),
                      {1, 2},
                      std::move(bind)});
    };
    add("toYear YEAR*", "The year.", "2024",
        ofDay<UInt16>([](Int32 day) { return civilFromDays(day).year; }, kIncreasing));
    add("toQuarter QUARTER*", "The quarter, from 1 to 4.", "1",
        ofDay<UInt8>([](Int32 day) { return (civilFromDays(day).month + 2) / 3; }));
    add("toMonth MONTH*", "The month, from 1 to 12.", "2",
        ofDay<UInt8>([](Int32 day) { return civilFromDays(day).month; }));
    add("toDayOfMonth DAY* DAYOFMONTH*", "The day of the month.", "29",
        ofDay<UInt8>([](Int32 day) { return civilFromDays(day).day; }));
    add("toDayOfYear DAYOFYEAR*", "The day of the year, from 1.", "60", ofDay<UInt16>(dayOfYear));
    add("toDaysInMonth", "The length of the month.", "29", ofDay<UInt8>(+[](Int32 day) {
            const CivilDate date = civilFromDays(day);
            return daysInMonth(date.year, date.month);
        }));
    add("toISOYear", "The year that the ISO 8601 week belongs to.", "2024", ofDay<UInt16>(isoYear, kIncreasing));
    add("toISOWeek", "The ISO 8601 week, from 1 to 53.", "9", ofDay<UInt8>(isoWeek));
    add("toYYYYMM", "The year and month as one number.", "202402",
        ofDay<UInt32>([](Int32 day) { return dateDigits(day) / 100; }, kIncreasing));
    add("toYYYYMMDD", "The date as one number.", "20240229",
        ofDay<UInt32>([](Int32 day) { return dateDigits(day); }, kIncreasing));
    add("toYYYYMMDDhhmmss", "The date and time as one number.", "20240229103045", bindAllDigits);
    add("toDaysSinceYearZero TO_DAYS*", "Days since 1 January of the year 0.", "739310",
        ofDay<UInt32>(+[](Int32 day) { return day + kDaysBeforeEpoch; }, kIncreasing));
    add("toYearNumSinceEpoch", "Years since 1970.", "54",
        ofDay<Int32>(+[](Int32 day) { return civilFromDays(day).year - 1970; }));
    add("toMonthNumSinceEpoch", "Months since January 1970.", "649",
        ofDay<Int32>(+[](Int32 day) { return monthNumber(civilFromDays(day)) - monthNumber({}); }));
    add("toHour HOUR*", "The hour, from 0 to 23.", "10", bindClockPart<3600, 24>);
    add("toMinute MINUTE*", "The minute, from 0 to 59.", "30", bindClockPart<60, 60>);
    add("toSecond SECOND*", "The second, from 0 to 59.", "45", bindClockPart<1, 60>);
    add("toMillisecond MILLISECOND*", "Milliseconds into the second.", "123", bindFraction<UInt16, 1'000'000>);
    add("toMicrosecond MICROSECOND*", "Microseconds into the second.", "123456", bindFraction<UInt32, 1000>);
    add("toNanosecond NANOSECOND*", "Nanoseconds into the second.", "123456789", bindFraction<UInt32, 1>);
    add("timezoneOffset timeZoneOffset", "Seconds that the zone is ahead of UTC at that time.", "0", bindZoneOffset);
}

void define(FunctionRegistry& registry) {
    defineDayParts(registry);
    registry.add({"toDayOfWeek DAYOFWEEK*",
                  "date[, mode[, zone]]",
                  "The day of the week. Modes 0 to 3 count from Monday as 1, Monday as 0, Sunday as 0 and Sunday as 1.",
                  "toDayOfWeek(toDate('2024-02-29')) => 4",
                  {1, 3},
                  bindDayOfWeek});
    registry.add({"toWeek week*",
                  "date[, mode[, zone]]",
                  "The number of the week, in one of MySQL's modes.",
                  "toWeek(toDate('2024-02-29')) => 8",
                  {1, 3},
                  [](Call& call) {
                      return bindDayPart<UInt8>(
                          call, 2, [mode = weekModeArgument(call, 1)](Int32 day) { return mode.week(day); });
                  }});
    registry.add({"toYearWeek yearweek*",
                  "date[, mode[, zone]]",
                  "The year of the week and its number, as one number.",
                  "toYearWeek(toDate('2024-01-01')) => 202353",
                  {1, 3},
                  [](Call& call) {
                      const auto part = [mode = weekModeArgument(call, 1)](Int32 day) {
                          const Int32 year = mode.year(day);
                          return (year * 100) + mode.weekOf(day, year);
                      };
                      return bindDayPart<UInt32>(call, 2, part, kIncreasing);
                  }});
}

const FunctionFamily kFamily("Dates and times", define);

}  // namespace
}  // namespace millrace
