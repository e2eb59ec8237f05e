#pragma once

#include <string>
#include <vector>

#include "base/Integers.h"

namespace millrace {

class Settings;

// clang-format off
enum class DateField : UInt8 {
    // Numbers.
    Century, Year, ShortYear, IsoYear, ShortIsoYear, IsoWeek, Quarter, Month, Day, DayOfYear,
    Weekday, WeekdayFromSunday, Hour, HourFromOne, HalfDayHour, HalfDayHourFromOne, Minute, Second,
    // The rest.
    Fraction, MonthName, WeekdayName, Meridiem, Era, Offset, ZoneName, Literal,
};
// clang-format on

/// A name whose piece has this width is cut to it.
inline constexpr UInt32 kShortName = 3;

struct DatePiece {
    DateField field = DateField::Literal;
    /// The least digits that are written, and the most that are read where more digits follow.
    UInt32 width = 0;
    char padding = '0';
    std::string literal;

    bool isNumber() const { return field <= DateField::Fraction; }
};

/// A layout of a date and time, for writing and for reading.
using DatePattern = std::vector<DatePiece>;

enum class DateSyntax : UInt8 {
    MySql,  ///< `%Y-%m-%d`
    Joda,   ///< `yyyy-MM-dd`
};

/// `scale` is that of the times to be written.
DatePattern compileDatePattern(std::string_view text, DateSyntax syntax, const Settings& settings, unsigned scale = 6);

}  // namespace millrace
