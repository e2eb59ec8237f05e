#include "columns/text/DateText.h"
#include "expression/RowKernel.h"
#include "functions/scalar/Bytes.h"
#include "functions/scalar/cast/NumberKernels.h"
#include "functions/scalar/date/DatePattern.h"
#include "functions/scalar/date/Temporal.h"
#include "types/Decimal.h"

namespace millrace {
namespace {

using enum DateField;

/// A piece of a pattern, with what can be settled before any text is read.
struct Expected {
    DateField field;
    size_t mostDigits;
    std::string literal;
};

std::vector<Expected> expectationsOf(const DatePattern& pattern) {
    std::vector<Expected> expectations;
    for (const DatePiece& piece : pattern) {
        const DateField field = piece.field == IsoYear && piece.width == 2 ? ShortIsoYear : piece.field;
        const bool digitsFollow = &piece != &pattern.back() && std::next(&piece)->isNumber();
        UInt32 usual = field == Year || field == IsoYear ? 4 : 2;
        if (field == DayOfYear) usual = 3;
        const bool isExact = field == Fraction || (digitsFollow && piece.width > 1);
        const size_t most = isExact ? piece.width : std::max(usual, piece.width);
        expectations.push_back({field, field == Fraction ? most : std::min<size_t>(most, 9), piece.literal});
    }
    return expectations;
}

/// Reads one text by a pattern.
class PatternParser {
public:
    PatternParser(std::string_view text, const TimeZone& zone) : in_(text), zone_(&zone) {}

    std::optional<Instant> parse(const std::vector<Expected>& pattern) {
        for (const Expected& piece : pattern) {
            if (!read(piece)) return std::nullopt;
        }
        if (!in_.atEnd() || !resolveDate() || !resolveTime()) return std::nullopt;
        return clock_.toInstant(*zone_);
    }

private:
    static constexpr UInt32 bitOf(DateField field) { return 1U << std::to_underlying(field); }
    /// Whether any of the fields has been read.
    bool has(auto... fields) const { return (given_ & (bitOf(fields) | ...)) != 0; }
    Int32 value(DateField field, Int32 otherwise = 0) const {
        return has(field) ? values_[std::to_underlying(field)] : otherwise;
    }
    Int32& give(DateField field) {
        given_ |= bitOf(field);
        return values_[std::to_underlying(field)];
    }

    bool read(const Expected& piece) {
        if (piece.field == Literal) {
            const std::string_view rest = in_.rest();
            if (std::ranges::mismatch(piece.literal, rest).in1 != piece.literal.end()) return false;
            in_.advance(piece.literal.size());
            return true;
        }
        if (piece.field >= Fraction) return readOther(piece);
        while (piece.field == Day && in_.peek() == ' ') in_.advance(1);
        if (in_.peek() == '+' && piece.field >= Year && piece.field <= ShortIsoYear) in_.advance(1);
        return in_.number(give(piece.field), 1, piece.mostDigits);
    }

    [[gnu::noinline]] bool readOther(const Expected& piece) {
        switch (piece.field) {
            case Fraction: return readFraction(piece.mostDigits);
            case MonthName: return readName(Month, kMonthNames);
            case WeekdayName: return readName(Weekday, kWeekdayNames);
            case Meridiem: return readName(Meridiem, std::to_array<std::string_view>({"AM", "PM"}));
            case Era: return in_.skipWord("AD") || in_.skipWord("Anno Domini");
            case Offset: return (clock_.offset = in_.offset()).has_value();
            default: return readZone();
        }
    }

    bool readFraction(size_t mostDigits) {
        constexpr size_t kKept = 9;
        const size_t before = in_.rest().size();
        Int32 number = 0;
        if (!in_.number(number, 1, std::min(mostDigits, kKept))) return false;
        const size_t digits = before - in_.rest().size();
        clock_.nanoseconds = number * powerOfTen<Int32>(kKept - digits);
        if (mostDigits > kKept) in_.advance(std::min(in_.digitsAhead(), mostDigits - kKept));
        return true;
    }

    bool readName(DateField field, std::span<const std::string_view> names) {
        const std::optional<Int32> position = in_.name(names);
        if (position) give(field) = *position + 1;
        return position.has_value();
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

    /// A year that is given in full, or by its last two digits.
    Int32 yearIn(DateField whole, DateField cut, Int32 otherwise) const {
        if (has(whole) || !has(cut)) return value(whole, otherwise);
        return value(cut) + (value(cut) < 70 ? 2000 : 1900);
    }

    bool resolveDate() {
        const bool hasDate = has(Month, Day, DayOfYear);
        const Int32 unstated = hasDate ? 2000 : 1970;
        const Int32 century = has(Century) ? std::min(value(Century), 100) * 100 : unstated;
        const Int32 year = yearIn(Year, ShortYear, yearIn(IsoYear, ShortIsoYear, century));
        clock_.date = {.year = year, .month = value(Month, 1), .day = value(Day, 1)};
        const Int32 weekday = value(WeekdayFromSunday, 1) == 0 ? 7 : value(Weekday, value(WeekdayFromSunday, 1));
        if (year > 9999 || weekday < 1 || weekday > 7) return false;
        if (has(DayOfYear)) {
            if (value(DayOfYear) > 366) return false;
            clock_.date = civilFromDays(startOfYear(year) + value(DayOfYear) - 1);
            return clock_.date.year == year;
        }
        if (!hasDate && has(IsoWeek, IsoYear, ShortIsoYear)) {
            const Int32 weekYear = yearIn(IsoYear, ShortIsoYear, year);
            const Int32 week = value(IsoWeek, 1);
            if (weekYear > 9999 || week < 1 || week > 53) return false;
            // Week 1 holds 4 January.
            const Int32 fourth = startOfYear(weekYear) + 3;
            clock_.date = civilFromDays(fourth - dayOfWeek(fourth) + (7 * (week - 1)) + weekday);
        }
        return true;
    }

    bool resolveTime() {
        clock_.hour = value(Hour);
        clock_.minute = value(Minute);
        clock_.second = value(Second);
        if (!has(HourFromOne, HalfDayHour, HalfDayHourFromOne)) return clock_.second < 60;
        if (!has(Hour)) {
            const Int32 ofHalfDay =
                (value(HalfDayHour, value(HalfDayHourFromOne)) % 12) + (value(Meridiem) == 2 ? 12 : 0);
            clock_.hour = has(HalfDayHour, HalfDayHourFromOne) ? ofHalfDay : value(HourFromOne) % 24;
        }
        const auto isWithin = [&](DateField field, Int32 least, Int32 most) {
            return value(field, least) >= least && value(field, least) <= most;
        };
        return clock_.second < 60 && isWithin(HourFromOne, 1, 24) && isWithin(HalfDayHour, 0, 11) &&
               isWithin(HalfDayHourFromOne, 1, 12);
    }

    TextCursor in_;
    const TimeZone* zone_;
    /// A bit for each of values_ that has been set.
    UInt32 given_ = 0;
    std::array<Int32, std::to_underlying(Literal)> values_;
    ClockReading clock_;
};

enum class OnFailure : UInt8 { Throw, Null, Zero };

/// `parse(text, zone)` gives an optional Instant.
ExprPtr bindParse(const Call& call, const DataType& type, OnFailure onFailure, const auto& parse) {
    call.require(0, call.type(0).isText(), "a string");
    const TimeZone* zone = &TimeZone::of(type, TimeZone::session(call.settings()));
    return call.returns(type.nullable(onFailure == OnFailure::Null), [=](const KernelInput& input) {
        const TextRows texts(input[0]);
        PodVector<Int64> ticks(input.rows);
        PodVector<UInt8> failed(input.rows);
        for (size_t row = 0; row < input.rows; ++row) {
            const std::string_view text = withoutTrailingZeros(texts[row]);
            const std::optional<Instant> instant = parse(text, *zone);
            const std::optional<Int64> value = instant ? instant->toTicks(type) : std::nullopt;
            if (!value && onFailure == OnFailure::Throw) {
                fail(ErrorCode::CANNOT_PARSE_DATETIME, "Cannot parse '{:.100}' as {}{}", text, type,
                     instant ? ": it is outside the range of the type" : "");
            }
            ticks[row] = value.value_or(0);
            failed[row] = !value;
        }
        const ColumnPtr times = castNumbers(Column::fixed(std::move(ticks)), Physical::Int64, type.physical());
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
    const auto parse = [expected = expectationsOf(pattern)](std::string_view text, const TimeZone& in) {
        return PatternParser(text, in).parse(expected);
    };
    return bindParse(call, precise ? DataType::dateTime64(scale, zone) : DataType::dateTime(zone), onFailure, parse);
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
