#pragma once

#include "expression/FunctionRegistry.h"
#include "types/Calendar.h"

namespace millrace {

/// One of the ten ways to number weeks: MySQL's eight modes, and two in which week 1 holds 1 January.
struct WeekMode {
    explicit constexpr WeekMode(Int64 mode) : number(static_cast<Int32>(mode)) {}

    constexpr Int32 startOfWeek(Int32 day) const { return day - floorModulo(day + 4 - (number & 1), 7); }

    constexpr Int32 startOfFirstWeek(Int32 year) const {
        // The day of January that week 1 always holds.
        Int32 anchor = number == 1 || number == 3 || number == 4 || number == 6 ? 4 : 7;
        if (number >= 8) anchor = 1;
        return startOfWeek(startOfYear(year) + anchor - 1);
    }

    /// The year that a day's week belongs to.
    constexpr Int32 year(Int32 day) const {
        const Int32 civil = civilFromDays(day).year;
        if (day < startOfFirstWeek(civil)) return civil - 1;
        return day < startOfFirstWeek(civil + 1) ? civil : civil + 1;
    }

    constexpr Int32 weekOf(Int32 day, Int32 ofYear) const { return floorDivide(day - startOfFirstWeek(ofYear), 7) + 1; }

    /// In some modes days stay in their own year, which then has a week 0.
    constexpr Int32 week(Int32 day) const {
        return weekOf(day, number < 8 && (number & 2) == 0 ? civilFromDays(day).year : year(day));
    }

    Int32 number;
};

inline constexpr WeekMode kIsoWeeks(3);

/// Mode 0 if the call has no such argument.
inline WeekMode weekModeArgument(const Call& call, size_t index) {
    const Int64 mode = index < call.size() ? call.constantInteger(index) : 0;
    return WeekMode(mode == 8 || mode == 9 ? mode : mode & 7);
}

}  // namespace millrace
