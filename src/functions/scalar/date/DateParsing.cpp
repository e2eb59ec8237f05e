#include "columns/text/DateText.h"
#include "functions/scalar/date/DatePattern.h"
#include "functions/scalar/date/Temporal.h"
#include "functions/scalar/date/Weeks.h"

namespace millrace {
namespace {

using enum DateField;

/// Reads one text by a pattern.
class PatternParser {
public:
    PatternParser(std::string_view text, const TimeZone& zone) : in_(text), zone_(&zone) {}

    std::optional<Instant> parse(const DatePattern& pattern) {
        for (size_t i = 0; i < pattern.size(); ++i) {
            if (!read(pattern[i], i + 1 < pattern.size() && pattern[i + 1].isNumber())) return std::nullopt;
        }
        if (!in_.atEnd() || !resolveDate() || !resolveTime()) return std::nullopt;
        return clock_.toInstant(*zone_);
    }

private:
    std::optional<Int32>& value(DateField field) { return values_[std::to_underlying(field)]; }

    bool read(const DatePiece& piece, bool digitsFollow) {
        switch (piece.field) {
            case Literal: return in_.rest().starts_with(piece.literal) && in_.skipWord(piece.literal);
            case MonthName: return readName(Month, kMonthNames);
            case WeekdayName: return readName(Weekday, kWeekdayNames);
            case Meridiem: return readName(Meridiem, std::to_array<std::string_view>({"AM", "PM"}));
            case Era: return in_.skipWord("AD") || in_.skipWord("Anno Domini");
            case Offset: return (clock_.offset = in_.offset()).has_value();
            case ZoneName: return readZone();
            case Fraction: {
                const size_t digits = std::min<size_t>(in_.digitsAhead(), piece.width);
                clock_.nanoseconds = TextCursor(in_.rest().substr(0, digits)).fraction();
                in_.advance(digits);
                return digits > 0;
            }
            default: {
                while (piece.field == Day && in_.peek() == ' ') in_.advance(1);
                if (piece.field >= Year && piece.field <= ShortIsoYear) in_.skip("+");
                const DateField field = piece.field == IsoYear && piece.width == 2 ? ShortIsoYear : piece.field;
                const bool isYear = field == Year || field == IsoYear;
                const size_t usual = isYear ? 4 : 2 + (piece.field == DayOfYear ? 1 : 0);
                const size_t most =
                    digitsFollow && piece.width > 1 ? piece.width : std::max<size_t>(usual, piece.width);
                return in_.number(value(field).emplace(), 1, std::min<size_t>(most, 9));
            }
        }
    }

    bool readName(DateField field, std::span<const std::string_view> names) {
        value(field) = in_.name(names).transform([](Int32 position) { return position + 1; });
        return value(field).has_value();
    }

    bool readZone() {
        const std::string_view name = in_.rest().substr(0, in_.rest().find(' '));
        in_.advance(name.size());
        try {
            zone_ = &TimeZone::named(name);
        } catch (const Error&) {
            return false;
        }
        return true;
    }

    static Int32 fullYear(Int32 year) { return year + (year < 70 ? 2000 : 1900); }

    bool resolveDate() {
        const bool hasDate = value(Month) || value(Day) || value(DayOfYear);
        const Int32 century =
            value(Century).transform([](Int32 number) { return number * 100; }).value_or(hasDate ? 2000 : 1970);
        const auto yearOf = [&](DateField whole, DateField cut, Int32 otherwise) {
            return value(whole).value_or(value(cut).transform(fullYear).value_or(otherwise));
        };
        const Int32 year = yearOf(Year, ShortYear, yearOf(IsoYear, ShortIsoYear, century));
        clock_.date = {.year = year, .month = value(Month).value_or(1), .day = value(Day).value_or(1)};
        const Int32 weekday =
            value(WeekdayFromSunday) == 0 ? 7 : value(Weekday).value_or(value(WeekdayFromSunday).value_or(1));
        if (year > 9999 || weekday < 1 || weekday > 7) return false;
        if (const auto day = value(DayOfYear)) {
            if (*day > 366) return false;
            clock_.date = civilFromDays(startOfYear(year) + *day - 1);
            return clock_.date.year == year;
        }
        if (!hasDate && (value(IsoWeek) || value(IsoYear) || value(ShortIsoYear))) {
            const Int32 weekYear = yearOf(IsoYear, ShortIsoYear, year);
            const Int32 week = value(IsoWeek).value_or(1);
            if (weekYear > 9999 || week < 1 || week > 53) return false;
            clock_.date = civilFromDays(kIsoWeeks.startOfFirstWeek(weekYear) + (7 * (week - 1)) + weekday - 1);
        }
        return true;
    }

    bool resolveTime() {
        clock_.minute = value(Minute).value_or(0);
        clock_.second = value(Second).value_or(0);
        clock_.hour = value(Hour).value_or(value(HourFromOne).value_or(0) % 24);
        if (const auto hour = value(HalfDayHour) ? value(HalfDayHour) : value(HalfDayHourFromOne);
            hour && !value(Hour)) {
            clock_.hour = (*hour % 12) + (value(Meridiem) == 2 ? 12 : 0);
        }
        return clock_.second < 60 && value(HourFromOne) != 0 && value(HourFromOne) <= 24 && value(HalfDayHour) <= 11 &&
               value(HalfDayHourFromOne) != 0 && value(HalfDayHourFromOne) <= 12;
    }

    TextCursor in_;
    const TimeZone* zone_;
    std::array<std::optional<Int32>, std::to_underlying(Literal)> values_;
    ClockReading clock_;
};

enum class OnFailure : UInt8 { Throw, Null, Zero };
using Parse = std::function<std::optional<Instant>(std::string_view, const TimeZone&)>;

ExprPtr bindParse(const Call& call, const DataType& type, OnFailure onFailure, const Parse& parse) {
    call.require(0, call.type(0).isText(), "a string");
    const TimeZone* zone = &TimeZone::of(type, TimeZone::session(call.settings()));
    return call.returns(type.nullable(onFailure == OnFailure::Null), [=](const KernelInput& input) {
        const ColumnPtr texts = input.flat(0);
        PodVector<Int64> ticks(input.rows);
        PodVector<UInt8> failed(input.rows);
        for (size_t row = 0; row < input.rows; ++row) {
            const std::string_view text = texts->bytesAt(row).substr(0, texts->bytesAt(row).find_last_not_of('\0') + 1);
            const std::optional<Instant> instant = parse(text, *zone);
            const std::optional<Int64> value = instant ? instant->toTicks(type) : std::nullopt;
            if (!value && onFailure == OnFailure::Throw) {
                fail(ErrorCode::CANNOT_PARSE_DATETIME, "Cannot parse '{:.100}' as {}{}", text, type,
                     instant ? ": it is outside the range of the type" : "");
            }
            ticks[row] = value.value_or(0);
            failed[row] = !value;
        }
        const ColumnPtr times = packTicks(std::move(ticks), type);
        return onFailure == OnFailure::Null ? Column::nullable(times, std::move(failed)) : times;
    });
}

ExprPtr bindByPattern(Call& call, DateSyntax syntax, bool precise, OnFailure onFailure) {
    std::string format = syntax == DateSyntax::MySql ? "%Y-%m-%d %H:%i:%s" : "yyyy-MM-dd HH:mm:ss";
    if (precise && syntax == DateSyntax::MySql) format += ".%f";
    if (call.size() > 1) format = call.constantString(1);
    const DatePattern pattern = compileDatePattern(format, syntax, call.settings());
    const auto fraction = std::ranges::find(pattern, Fraction, &DatePiece::field);
    unsigned scale = syntax == DateSyntax::MySql ? 6 : 0;
    if (fraction != pattern.end()) scale = std::min(fraction->width, 9U);
    std::string zone = zoneNameArgument(call, 2);
    if (zone.empty()) zone = TimeZone::session(call.settings()).name();
    return bindParse(
        call, precise ? DataType::dateTime64(scale, zone) : DataType::dateTime(zone), onFailure,
        [pattern](std::string_view text, const TimeZone& in) { return PatternParser(text, in).parse(pattern); });
}

ExprPtr bindBestEffort(Call& call, bool monthFirst, bool precise, OnFailure onFailure) {
    const bool hasScale = call.size() > 1 && call.type(1).isInteger();
    const unsigned scale = hasScale ? precisionArgument(call, 1) : 3;
    const std::string zone = zoneNameArgument(call, hasScale ? 2 : 1);
    const bool hasFraction = precise || (hasScale && scale > 0);
    return bindParse(call, hasFraction ? DataType::dateTime64(scale, zone) : DataType::dateTime(zone), onFailure,
                     [=](std::string_view text, const TimeZone& in) { return parseBestEffort(text, in, monthFirst); });
}

struct ParseFunction {
    std::string_view name;
    std::string_view signature;
    std::string_view summary;
    /// The arguments of an example, and its result.
    std::string_view example;
    std::function<ExprPtr(Call&, OnFailure)> bind;
    std::string_view alias;
    std::string_view aliasOrNull;
};

void defineVariants(FunctionRegistry& registry, const ParseFunction& function) {
    const auto add = [&](OnFailure onFailure, const std::string& name, std::string_view alias, std::string_view summary,
                         const std::string& example) {
        registry.add({registry.keep(fmt::format("{}{}", name, alias)),
                      function.signature,
                      summary,
                      registry.keep(example),
                      {1, 3},
                      [onFailure, bind = function.bind](Call& call) { return bind(call, onFailure); }});
    };
    const std::string name(function.name);
    add(OnFailure::Throw, name, function.alias, function.summary, fmt::format("{}{}", name, function.example));
    add(OnFailure::Null, name + "OrNull", function.aliasOrNull, "The same, with NULL for text that does not parse.",
        name + "OrNull('soon') => \\N");
    add(OnFailure::Zero, name + "OrZero", "", "The same, with the start of 1970 for text that does not parse.",
        fmt::format("toUInt32({}OrZero('soon')) => 0", name));
}

void define(FunctionRegistry& registry) {
    const auto byPattern = [](DateSyntax syntax, bool precise) {
        return [=](Call& call, OnFailure onFailure) { return bindByPattern(call, syntax, precise, onFailure); };
    };
    const auto bestEffort = [](bool monthFirst, bool precise) {
        return [=](Call& call, OnFailure onFailure) { return bindBestEffort(call, monthFirst, precise, onFailure); };
    };
    constexpr std::string_view kFormatted = "text[, format[, zone]]";
    constexpr std::string_view kFree = "text[, precision][, zone]";
    const auto functions = std::to_array<ParseFunction>({
        {"parseDateTime", kFormatted, "Reads a DateTime in a format of MySQL's syntax.",
         "('29.02.24', '%d.%m.%y') => 2024-02-29 00:00:00", byPattern(DateSyntax::MySql, false), " TO_UNIXTIME*",
         " str_to_date*"},
        {"parseDateTime64", kFormatted, "Reads a DateTime64 in a format of MySQL's syntax.",
         "('2024 .25', '%Y .%f') => 2024-01-01 00:00:00.250000", byPattern(DateSyntax::MySql, true)},
        {"parseDateTimeInJodaSyntax", kFormatted, "Reads a DateTime in a format of Joda's syntax.",
         "('29 Feb 2024', 'd MMM yyyy') => 2024-02-29 00:00:00", byPattern(DateSyntax::Joda, false)},
        {"parseDateTime64InJodaSyntax", kFormatted, "Reads a DateTime64 in a format of Joda's syntax.",
         "('2024 .25', 'yyyy .SS') => 2024-01-01 00:00:00.25", byPattern(DateSyntax::Joda, true)},
        {"parseDateTimeBestEffort", kFree, "Reads a DateTime in any common spelling.",
         "('Thu, 29 Feb 2024 10:30 PM') => 2024-02-29 22:30:00", bestEffort(false, false)},
        {"parseDateTime32BestEffort", kFree, "Reads a DateTime in any common spelling.",
         "('01/02/2024') => 2024-02-01 00:00:00", bestEffort(false, false)},
        {"parseDateTime64BestEffort", kFree, "Reads a DateTime64 in any common spelling.",
         "('20240229T103000.25') => 2024-02-29 10:30:00.250", bestEffort(false, true)},
        {"parseDateTimeBestEffortUS", kFree, "Reads a DateTime in any common spelling, with the month before the day.",
         "('01/02/2024') => 2024-01-02 00:00:00", bestEffort(true, false)},
        {"parseDateTime64BestEffortUS", kFree,
         "Reads a DateTime64 in any common spelling, with the month before the day.",
         "('01/02/2024') => 2024-01-02 00:00:00.000", bestEffort(true, true)},
    });
    for (const ParseFunction& function : functions) defineVariants(registry, function);
}

const FunctionFamily kFamily("Dates and times", define);

}  // namespace
}  // namespace millrace
