// Functions that take a number out of a date or time.

#include "functions/scalar/Composition.h"
#include "functions/scalar/date/Fields.h"

namespace millrace {
namespace {

using enum DateField;

constexpr bool kIncreasing = true;

/// A number that follows from the date alone.
Binding ofDay(TypeId result, Formula (*part)(const Formula& days), bool increasing = false) {
    return [=](Call& call) {
        return part(Temporal::ofArgument(call, 0, 1).days).bind(call, result, {.increasing = increasing});
    };
}

/// A field, in whole `unit`s.
Binding ofField(TypeId result, DateField field, Int64 unit = 1) {
    return [=](Call& call) {
        call.require(0, field < Hour || !call.type(0).isAnyDate(), "a DateTime or DateTime64");
        const Formula number = floorQuotient(fieldOf(Temporal::ofArgument(call, 0, 1), field), unit);
        return number.bind(call, result, {.increasing = field == Year || field == IsoYear});
    };
}

ExprPtr bindAllDigits(Call& call) {
    const Temporal time = Temporal::ofArgument(call, 0, 1);
    const Formula clock = (fieldOf(time, Hour) * 10000) + (fieldOf(time, Minute) * 100) + fieldOf(time, Second);
    return ((dateDigitsOf(time.days).as<Int64>() * 1'000'000) + clock).bind(call, TypeId::UInt64);
}

ExprPtr bindDayOfWeek(Call& call) {
    const Int64 mode = call.size() > 1 ? call.constantInteger(1) & 3 : 0;
    const Temporal time = Temporal::ofArgument(call, 0, 2);
    const Formula weekday = fieldOf(time, mode < 2 ? Weekday : WeekdayFromSunday);
    return (weekday + std::array{0, -1, 0, 1}[mode]).bind(call, TypeId::UInt8);
}

ExprPtr bindWeek(Call& call) {
    return WeekMode::ofArgument(call, 1).week(Temporal::ofArgument(call, 0, 2).days).bind(call, TypeId::UInt8);
}

ExprPtr bindYearWeek(Call& call) {
    const WeekMode mode = WeekMode::ofArgument(call, 1);
    const Formula days = Temporal::ofArgument(call, 0, 2).days;
    return ((mode.year(days) * 100) + mode.weekOfThatYear(days)).bind(call, TypeId::UInt32, {.increasing = true});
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
    constexpr TypeId kByte = TypeId::UInt8;
    add("toYear YEAR*", "The year.", "2024", ofField(TypeId::UInt16, Year));
    add("toQuarter QUARTER*", "The quarter, from 1 to 4.", "1", ofField(kByte, Quarter));
    add("toMonth MONTH*", "The month, from 1 to 12.", "2", ofField(kByte, Month));
    add("toDayOfMonth DAY* DAYOFMONTH*", "The day of the month.", "29", ofField(kByte, Day));
    add("toDayOfYear DAYOFYEAR*", "The day of the year, from 1.", "60", ofField(TypeId::UInt16, DayOfYear));
    add("toDaysInMonth", "The length of the month.", "29",
        ofDay(kByte, [](const Formula& days) { return lengthOfMonth(monthNumberOf(days)); }));
    add("toISOYear", "The year that the ISO 8601 week belongs to.", "2024", ofField(TypeId::UInt16, IsoYear));
    add("toISOWeek", "The ISO 8601 week, from 1 to 53.", "9", ofField(kByte, IsoWeek));
    const auto monthDigits = [](const Formula& days) { return floorQuotient(dateDigitsOf(days), 100); };
    add("toYYYYMM", "The year and month as one number.", "202402", ofDay(TypeId::UInt32, monthDigits, kIncreasing));
    add("toYYYYMMDD", "The date as one number.", "20240229", ofDay(TypeId::UInt32, dateDigitsOf, kIncreasing));
    add("toYYYYMMDDhhmmss", "The date and time as one number.", "20240229103045", bindAllDigits);
    const auto sinceYearZero = [](const Formula& days) { return days - kFirstDay; };
    add("toDaysSinceYearZero TO_DAYS*", "Days since 1 January of the year 0.", "739310",
        ofDay(TypeId::UInt32, sinceYearZero, kIncreasing));
    add("toYearNumSinceEpoch", "Years since 1970.", "54",
        ofDay(TypeId::Int32, [](const Formula& days) { return yearOf(days) - 1970; }));
    add("toMonthNumSinceEpoch", "Months since January 1970.", "649",
        ofDay(TypeId::Int32, [](const Formula& days) { return monthNumberOf(days) - monthNumber({}); }));
    add("toHour HOUR*", "The hour, from 0 to 23.", "10", ofField(kByte, Hour));
    add("toMinute MINUTE*", "The minute, from 0 to 59.", "30", ofField(kByte, Minute));
    add("toSecond SECOND*", "The second, from 0 to 59.", "45", ofField(kByte, Second));
    add("toMillisecond MILLISECOND*", "Milliseconds into the second.", "123",
        ofField(TypeId::UInt16, Fraction, 1'000'000));
    add("toMicrosecond MICROSECOND*", "Microseconds into the second.", "123456",
        ofField(TypeId::UInt32, Fraction, 1000));
    add("toNanosecond NANOSECOND*", "Nanoseconds into the second.", "123456789", ofField(TypeId::UInt32, Fraction));
    add("timezoneOffset timeZoneOffset", "Seconds that the zone is ahead of UTC at that time.", "0",
        ofField(TypeId::Int32, Offset));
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
                  bindWeek});
    registry.add({"toYearWeek yearweek*",
                  "date[, mode[, zone]]",
                  "The year of the week and its number, as one number.",
                  "toYearWeek(toDate('2024-01-01')) => 202353",
                  {1, 3},
                  bindYearWeek});
}

const FunctionFamily kFamily("Dates and times", define);

}  // namespace
}  // namespace millrace
