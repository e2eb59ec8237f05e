#pragma once

#include "base/Integers.h"

// The proleptic Gregorian calendar. Days count from 1970-01-01. The conversions have no branches and use 32 bits, so
// loops over them vectorise; they are right within 30,000 years of the present.

namespace millrace {

inline constexpr Int32 kSecondsPerDay = 86400;

struct CivilDate {
    Int32 year = 1970;
    Int32 month = 1;
    Int32 day = 1;
};

/// For a positive divisor: the quotient rounded down, and a remainder that is never negative.
template <class T>
constexpr T floorDivide(T amount, T divisor) {
    return (amount / divisor) - (amount % divisor < 0 ? 1 : 0);
}
template <class T>
constexpr T floorModulo(T amount, T divisor) {
    return amount - (floorDivide(amount, divisor) * divisor);
}

constexpr bool isLeapYear(Int32 year) { return (year & (year % 25 == 0 ? 15 : 3)) == 0; }

constexpr Int32 daysInMonth(Int32 year, Int32 month) {
    if (month == 2) return isLeapYear(year) ? 29 : 28;
    return 30 | (month ^ (month >> 3));
}

constexpr bool isValid(CivilDate date) {
    return date.month >= 1 && date.month <= 12 && date.day >= 1 && date.day <= daysInMonth(date.year, date.month);
}

namespace detail {
// Neri and Schneider's algorithms count from a 1 March, far enough back for every number to be positive.
inline constexpr UInt32 kYearShift = 400 * 82;
inline constexpr UInt32 kDayShift = 719468 + (146097 * 82);
}  // namespace detail

constexpr Int32 daysFromCivil(CivilDate date) {
    const UInt32 early = date.month <= 2 ? 1 : 0;
    const UInt32 year = static_cast<UInt32>(date.year) + detail::kYearShift - early;
    const UInt32 month = static_cast<UInt32>(date.month) + (12 * early);
    const UInt32 century = year / 100;
    const UInt32 beforeYear = (1461 * year / 4) - century + (century / 4);
    const UInt32 beforeMonth = ((979 * month) - 2919) / 32;
    return static_cast<Int32>(beforeYear + beforeMonth + static_cast<UInt32>(date.day) - 1 - detail::kDayShift);
}

constexpr CivilDate civilFromDays(Int32 days) {
    const UInt32 quarters = (4 * (static_cast<UInt32>(days) + detail::kDayShift)) + 3;
    const UInt32 ofCentury = (quarters % 146097) | 3;
    const UInt32 dayOfYear = ofCentury % 1461 / 4;
    const UInt32 monthAndDay = (2141 * dayOfYear) + 197913;
    const UInt32 early = dayOfYear >= 306 ? 1 : 0;
    return {.year = static_cast<Int32>((100 * (quarters / 146097)) + (ofCentury / 1461) + early - detail::kYearShift),
            .month = static_cast<Int32>((monthAndDay >> 16) - (12 * early)),
            .day = static_cast<Int32>(((monthAndDay & 0xFFFF) / 2141) + 1)};
}

/// Monday is 1 and Sunday is 7.
constexpr Int32 dayOfWeek(Int32 days) { return floorModulo(days + 3, 7) + 1; }
constexpr Int32 startOfYear(Int32 year) { return daysFromCivil({.year = year}); }

/// Months since January of the year 0, and back to the first day of one.
constexpr Int32 monthNumber(CivilDate date) { return (date.year * 12) + date.month - 1; }
constexpr CivilDate monthFromNumber(Int32 number) {
    return {.year = floorDivide(number, 12), .month = floorModulo(number, 12) + 1};
}

/// The days that a Date32 holds.
inline constexpr Int32 kFirstDate32 = startOfYear(1900);
inline constexpr Int32 kLastDate32 = startOfYear(2300) - 1;
/// The days that a DateTime64 holds where its ticks allow, which are also those that text can spell.
inline constexpr Int32 kFirstDay = startOfYear(0);
inline constexpr Int32 kLastDay = startOfYear(10000) - 1;

}  // namespace millrace
