#include <absl/strings/ascii.h>

#include "columns/ColumnBuilder.h"
#include "columns/ColumnOperations.h"
#include "columns/text/DateText.h"
#include "columns/text/ScalarText.h"
#include "functions/scalar/date/DatePattern.h"
#include "functions/scalar/date/PerZone.h"
#include "functions/scalar/date/Temporal.h"

namespace millrace {
namespace {

using enum DateField;
using namespace std::string_view_literals;

struct Moment {
    Int32 day;
    CivilDate date;
    Int32 secondOfDay;
    UInt32 nanoseconds;
    Int64 instant;

    Int32 hour() const { return secondOfDay / 3600; }
};

Int32 numberOf(DateField field, const Moment& moment) {
    switch (field) {
        case Century: return moment.date.year / 100;
        case Year: return moment.date.year;
        case ShortYear: return moment.date.year % 100;
        case IsoYear: return isoYear(moment.day);
        case ShortIsoYear: return isoYear(moment.day) % 100;
        case IsoWeek: return isoWeek(moment.day);
        case Quarter: return (moment.date.month + 2) / 3;
        case Month: return moment.date.month;
        case Day: return moment.date.day;
        case DayOfYear: return dayOfYear(moment.day);
        case Weekday: return dayOfWeek(moment.day);
        case WeekdayFromSunday: return dayOfWeek(moment.day) % 7;
        case Hour: return moment.hour();
        case HourFromOne: return ((moment.hour() + 23) % 24) + 1;
        case HalfDayHour: return moment.hour() % 12;
        case HalfDayHourFromOne: return ((moment.hour() + 11) % 12) + 1;
        case Minute: return moment.secondOfDay / 60 % 60;
        default: return moment.secondOfDay % 60;
    }
}

void writePiece(const DatePiece& piece, const Moment& moment, const TimeZone& zone, PodVector<char>& out) {
    const size_t nameLength = piece.width == 3 ? 3 : std::string_view::npos;
    switch (piece.field) {
        case Literal: return piece.literal.size() == 1 ? out.push_back(piece.literal[0]) : out.append(piece.literal);
        case MonthName: return out.append(kMonthNames[moment.date.month - 1].substr(0, nameLength));
        case WeekdayName: return out.append(kWeekdayNames[dayOfWeek(moment.day) - 1].substr(0, nameLength));
        case Meridiem: return out.append(moment.hour() < 12 ? "AM"sv : "PM"sv);
        case Era: return out.append(piece.width == 3 ? "AD"sv : "Anno Domini"sv);
        case ZoneName: return out.append(zone.name());
        case Offset: {
            const Int32 minutes = zone.offsetAt(moment.instant) / 60;
            out.push_back(minutes < 0 ? '-' : '+');
            return writePadded((std::abs(minutes) / 60 * 100) + (std::abs(minutes) % 60), 4, out);
        }
        case Fraction: {
            const size_t end = out.size() + piece.width;
            writePadded(moment.nanoseconds, 9, out);
            return out.resize(end, '0');
        }
        default: {
            const UInt32 number = std::max(0, numberOf(piece.field, moment));
            if (piece.width != 2 || number > 99) return writePadded(number, piece.width, out);
            char* digits = out.extend(2);
            digits[0] = number < 10 ? piece.padding : static_cast<char>('0' + (number / 10));
            digits[1] = static_cast<char>('0' + (number % 10));
        }
    }
}

/// How many seconds of local time give the same text, or 0 if the text depends on more than that.
Int32 secondsPerText(const DatePattern& pattern) {
    Int32 seconds = kSecondsPerDay;
    for (const DatePiece& piece : pattern) {
        if (piece.field == Second || piece.field == Fraction || piece.field == Offset) return 0;
        if (piece.field == Minute) seconds = 60;
        if ((piece.field >= Hour && piece.field < Minute) || piece.field == Meridiem) seconds = std::min(seconds, 3600);
    }
    return seconds;
}

/// Gives rows in the same stretch of `seconds` one code, as far as a small table remembers them.
/// Returns the first row with each code.
PodVector<UInt32> shareCodes(const Temporal::Local& local, UInt32 seconds, PodVector<UInt32>& codes) {
    struct Slot {
        Int64 stretch = INT64_MIN;
        UInt32 code = 0;
    };
    std::array<Slot, 1024> slots;
    PodVector<UInt32> firstRows;
    const UInt32 perDay = kSecondsPerDay / seconds;
    for (UInt32 row = 0; row < codes.size(); ++row) {
        const Int64 stretch = (Int64{local.days[row]} * perDay) + (local.secondsOfDay[row] / seconds);
        Slot& slot = slots[static_cast<UInt64>(stretch) % slots.size()];
        if (slot.stretch != stretch) {
            slot = {.stretch = stretch, .code = static_cast<UInt32>(firstRows.size())};
            firstRows.push_back(row);
        }
        codes[row] = slot.code;
    }
    return firstRows;
}

ColumnPtr formatAll(const Temporal& source, const ColumnPtr& times, const DatePattern& pattern) {
    const Temporal::Local local = source.local(*times);
    const PodVector<Int64> instants = source.seconds(*times);
    const PodVector<UInt32> nanoseconds = source.nanoseconds(*times);
    ColumnBuilder out(TypeId::String);
    for (size_t row = 0; row < times->size(); ++row) {
        const Moment moment{.day = local.days[row],
                            .date = civilFromDays(std::clamp(local.days[row], kFirstDay, kLastDay)),
                            .secondOfDay = static_cast<Int32>(local.secondsOfDay[row]),
                            .nanoseconds = nanoseconds[row],
                            .instant = instants[row]};
        for (const DatePiece& piece : pattern) writePiece(piece, moment, source.zone(), out.bytes());
        out.endString();
    }
    return out.finish();
}

ExprPtr bindPattern(const Call& call, size_t index, const Temporal& source, DatePattern pattern) {
    return call.returns(TypeId::String, [=, pattern = std::move(pattern)](const KernelInput& input) {
        const ColumnPtr times = input.flat(index);
        const Int32 seconds = secondsPerText(pattern);
        if (seconds == 0) return formatAll(source, times, pattern);
        PodVector<UInt32> codes(input.rows);
        const PodVector<UInt32> firstRows = shareCodes(source.local(*times), seconds, codes);
        return Column::coded(std::move(codes), formatAll(source, take(times, firstRows), pattern));
    });
}

ExprPtr bindFormat(Call& call, DateSyntax syntax) {
    if (zoneVaries(call, 2)) return bindPerZone(call);
    if (call.type(0).isInteger()) call.cast(0, call.size() == 1 ? TypeId::DateTime : DataType::dateTime64(0));
    const Temporal source = Temporal::ofArgument(call, 0, 2);
    if (call.size() == 1) return call[0];
    return bindPattern(call, 0, source,
                       compileDatePattern(call.constantString(1), syntax, call.settings(), source.type().scale()));
}

ExprPtr bindDateName(Call& call) {
    static constexpr auto kParts = std::to_array<std::pair<std::string_view, DateField>>({{"year", Year},
                                                                                          {"quarter", Quarter},
                                                                                          {"month", MonthName},
                                                                                          {"week", IsoWeek},
                                                                                          {"dayofyear", DayOfYear},
                                                                                          {"day", Day},
                                                                                          {"weekday", WeekdayName},
                                                                                          {"hour", Hour},
                                                                                          {"minute", Minute},
                                                                                          {"second", Second}});
    const std::string name = absl::AsciiStrToLower(call.constantString(0));
    for (const auto& [part, field] : kParts) {
        if (part == name) return bindPattern(call, 1, Temporal::ofArgument(call, 1, 2), {{.field = field}});
    }
    fail(ErrorCode::BAD_ARGUMENTS, "Function dateName does not know the part '{}'", name);
}

void define(FunctionRegistry& registry) {
    const auto mySql = [](Call& call) { return bindFormat(call, DateSyntax::MySql); };
    const auto joda = [](Call& call) { return bindFormat(call, DateSyntax::Joda); };
    registry.add({"formatDateTime DATE_FORMAT*",
                  "time, format[, zone]",
                  "A date or time as text, in a format of MySQL's syntax.",
                  "formatDateTime(toDate('2024-02-29'), '%W %e %M %Y') => Thursday 29 February 2024",
                  {2, 3},
                  mySql});
    registry.add({"formatDateTimeInJodaSyntax",
                  "time, format[, zone]",
                  "A date or time as text, in a format of Joda's syntax.",
                  "formatDateTimeInJodaSyntax(toDate('2024-02-29'), 'd MMM yy') => 29 Feb 24",
                  {2, 3},
                  joda});
    registry.add({"fromUnixTimestamp FROM_UNIXTIME*",
                  "seconds[, format[, zone]]",
                  "A timestamp as a DateTime, or as formatDateTime gives it.",
                  "fromUnixTimestamp(86400, '%F', 'UTC') => 1970-01-02",
                  {1, 3},
                  mySql});
    registry.add({"fromUnixTimestampInJodaSyntax",
                  "seconds[, format[, zone]]",
                  "fromUnixTimestamp with a format of Joda's syntax.",
                  "fromUnixTimestampInJodaSyntax(86400, 'yyyy-MM-dd', 'UTC') => 1970-01-02",
                  {1, 3},
                  joda});
    registry.add({"dateName*",
                  "part, time[, zone]",
                  "One part of a date or time, as text.",
                  "dateName('weekday', toDate('2024-02-29')) => Thursday",
                  {2, 3},
                  bindDateName});
    registry.add(
        {"monthName*",
         "date",
         "The name of the month.",
         "monthName(toDate('2024-02-29')) => February",
         {1},
         [](Call& call) { return bindPattern(call, 0, Temporal::ofArgument(call, 0, 1), {{.field = MonthName}}); }});
}

const FunctionFamily kFamily("Dates and times", define);

}  // namespace
}  // namespace millrace
