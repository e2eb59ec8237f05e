#include "functions/scalar/date/Fields.h"

namespace millrace {
namespace {

Formula monthOf(const Formula& days) {
    return inVectors([](Int32 day) { return civilFromDays(day).month; }, days);
}

/// Days since the last Sunday or, with `firstWeekday` 1, Monday.
Formula daysIntoWeek(const Formula& days, Int32 firstWeekday) {
    // A multiple of 7 makes every day positive. 1970 began on a Thursday.
    const UInt32 shift = (7 * 1'000'000) + 4 - firstWeekday;
    return inVectors([shift](UInt32 day) { return static_cast<Int32>((day + shift) % 7); }, days);
}

Formula weekNumber(const Formula& decidingDay, const Formula& year) {
    return floorQuotient(decidingDay - firstDayOfYear(year) + 7, 7);
}

/// Counts units of `Unit` seconds, and starts again after `Count` of them.
template <UInt32 Unit, UInt32 Count>
Formula clockField(const Temporal& time) {
    const bool readsInstants = time.type.is(TypeId::DateTime) && time.zone->isAlignedTo(Int64{Unit} * Count);
    return inVectors([](UInt32 second) { return static_cast<Int32>(second / Unit % Count); },
                     readsInstants ? time.instant : time.secondOfDay);
}

}  // namespace

Formula yearOf(const Formula& days) {
    return inVectors([](Int32 day) { return civilFromDays(day).year; }, days);
}

Formula dayOfMonthOf(const Formula& days) {
    return inVectors([](Int32 day) { return civilFromDays(day).day; }, days);
}

Formula monthNumberOf(const Formula& days) {
    return inVectors([](Int32 day) { return monthNumber(civilFromDays(day)); }, days);
}

Formula dateDigitsOf(const Formula& days) {
    const auto digits = [](Int32 day) {
        const CivilDate date = civilFromDays(day);
        return (date.year * 10000) + (date.month * 100) + date.day;
    };
    return inVectors(digits, days);
}

Formula firstDayOfYear(const Formula& year) {
    return inVectors([](Int32 number) { return startOfYear(number); }, year);
}

Formula firstDayOfMonth(const Formula& monthNumber) {
    return inVectors([](Int32 number) { return daysFromCivil(monthFromNumber(number)); }, monthNumber);
}

Formula lengthOfMonth(const Formula& monthNumber) {
    const auto length = [](Int32 number) {
        const CivilDate month = monthFromNumber(number);
        return daysInMonth(month.year, month.month);
    };
    return inVectors(length, monthNumber);
}

Formula startOfMonth(const Formula& days) {
    return inVectors([](Int32 day) { return day + 1 - civilFromDays(day).day; }, days);
}

Formula fieldOf(const Temporal& time, DateField field) {
    using enum DateField;
    const Formula& days = time.days;
    switch (field) {
        case Century: return floorQuotient(yearOf(days), 100);
        case Year: return yearOf(days);
        case ShortYear: return floorRemainder(yearOf(days), 100);
        case IsoYear: return kIsoWeeks.year(days);
        case ShortIsoYear: return floorRemainder(kIsoWeeks.year(days), 100);
        case IsoWeek: return kIsoWeeks.week(days);
        case Quarter: return floorQuotient(monthOf(days) + 2, 3);
        case Month:
        case MonthName: return monthOf(days);
        case Day: return dayOfMonthOf(days);
        case DayOfYear: return days - firstDayOfYear(yearOf(days)) + 1;
        case Weekday:
        case WeekdayName: return daysIntoWeek(days, 1) + 1;
        case WeekdayFromSunday: return daysIntoWeek(days, 0);
        case Hour:
        case Meridiem: return clockField<3600, 24>(time);
        case HourFromOne: return floorRemainder(fieldOf(time, Hour) - 1, 24) + 1;
        case HalfDayHour: return floorRemainder(fieldOf(time, Hour), 12);
        case HalfDayHourFromOne: return floorRemainder(fieldOf(time, Hour) - 1, 12) + 1;
        case Minute: return clockField<60, 60>(time);
        case Second: return clockField<1, 60>(time);
        case Fraction: return time.nanoseconds();
        case Offset: return (localTime(time.instant, *time.zone) - time.instant).as<Int32>();
        default: fail(ErrorCode::LOGICAL_ERROR, "A field of a date format has no number");
    }
}

WeekMode WeekMode::ofArgument(const Call& call, size_t index) {
    return WeekMode(index < call.size() ? call.constantInteger(index) : 0);
}

Int32 WeekMode::anchor() const {
    if (mode_ >= 8) return 1;
    return mode_ == 1 || mode_ == 3 || mode_ == 4 || mode_ == 6 ? 4 : 7;
}

Formula WeekMode::startOfWeek(const Formula& days) const { return days - daysIntoWeek(days, mode_ & 1); }

Formula WeekMode::startOfFirstWeek(const Formula& year) const {
    return startOfWeek(firstDayOfYear(year) + (anchor() - 1));
}

Formula WeekMode::decidingDay(const Formula& days) const { return startOfWeek(days) + (7 - anchor()); }

Formula WeekMode::year(const Formula& days) const { return yearOf(decidingDay(days)); }

Formula WeekMode::weekOfThatYear(const Formula& days) const {
    const Formula deciding = decidingDay(days);
    return weekNumber(deciding, yearOf(deciding));
}

Formula WeekMode::week(const Formula& days) const {
    const bool hasWeekZero = mode_ < 8 && (mode_ & 2) == 0;
    return hasWeekZero ? weekNumber(decidingDay(days), yearOf(days)) : weekOfThatYear(days);
}

}  // namespace millrace
