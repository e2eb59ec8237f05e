#pragma once

#include "functions/scalar/date/DatePattern.h"
#include "functions/scalar/date/Temporal.h"

// The calendar of types/Calendar.h as formulas, from Int32s to Int32s.

namespace millrace {

Formula yearOf(const Formula& days);
Formula dayOfMonthOf(const Formula& days);
/// Months since January of the year 0.
Formula monthNumberOf(const Formula& days);
/// YYYYMMDD
Formula dateDigitsOf(const Formula& days);

Formula firstDayOfYear(const Formula& year);
Formula firstDayOfMonth(const Formula& monthNumber);
Formula lengthOfMonth(const Formula& monthNumber);
/// The first day of the month that a day is in.
Formula startOfMonth(const Formula& days);

/// The number that a field shows. That of a name is the number of its month, weekday or hour, that of the fraction is
/// nanoseconds, and that of the offset is seconds. It is not Era, ZoneName or Literal.
Formula fieldOf(const Temporal& time, DateField field);

/// One of the ten ways to number weeks: MySQL's eight modes, and two in which week 1 holds 1 January.
class WeekMode {
public:
    explicit constexpr WeekMode(Int64 mode) : mode_(mode == 8 || mode == 9 ? mode : mode & 7) {}
    /// Mode 0 if the call has no such argument.
    static WeekMode ofArgument(const Call& call, size_t index);

    Formula startOfWeek(const Formula& days) const;
    Formula startOfFirstWeek(const Formula& year) const;
    /// The year that a day's week belongs to, and the week's number in that year.
    Formula year(const Formula& days) const;
    Formula weekOfThatYear(const Formula& days) const;
    /// The same number, except that in some modes days stay in their own year, which then has a week 0.
    Formula week(const Formula& days) const;

private:
    /// The day of January that week 1 always holds.
    Int32 anchor() const;
    /// The day of the same week that decides its year.
    Formula decidingDay(const Formula& days) const;

    Int64 mode_;
};

inline constexpr WeekMode kIsoWeeks(3);

}  // namespace millrace
