#include <absl/strings/ascii.h>

#include "columns/ColumnOperations.h"
#include "columns/text/DateText.h"
#include "columns/text/ScalarText.h"
#include "expression/RowKernel.h"
#include "functions/scalar/Composition.h"
#include "functions/scalar/date/Fields.h"
#include "functions/scalar/date/PerZone.h"

namespace millrace {
namespace {

using enum DateField;
using namespace std::string_view_literals;

bool varies(const DatePiece& piece) { return piece.field != Literal && piece.field != Era && piece.field != ZoneName; }

/// `number` is fieldOf() the time, for a piece that varies.
void writePiece(const DatePiece& piece, Int32 number, const TimeZone& zone, Text& out) {
    const size_t nameLength = piece.width == kShortName ? kShortName : std::string_view::npos;
    switch (piece.field) {
        case Literal: return piece.literal.size() == 1 ? out.push_back(piece.literal[0]) : out.append(piece.literal);
        case MonthName: return out.append(kMonthNames[number - 1].substr(0, nameLength));
        case WeekdayName: return out.append(kWeekdayNames[number - 1].substr(0, nameLength));
        case Meridiem: return out.append(number < 12 ? "AM"sv : "PM"sv);
        case Era: return out.append(piece.width == kShortName ? "AD"sv : "Anno Domini"sv);
        case ZoneName: return out.append(zone.name());
        case Offset: {
            const Int32 minutes = number / 60;
            out.push_back(minutes < 0 ? '-' : '+');
            return writePadded((std::abs(minutes) / 60 * 100) + (std::abs(minutes) % 60), 4, out);
        }
        case Fraction: {
            const size_t end = out.size() + piece.width;
            writePadded(number, 9, out);
            return out.resize(end, '0');
        }
        default: {
            const UInt32 shown = std::max(0, number);
            if (piece.width != 2 || shown > 99) return writePadded(shown, piece.width, out);
            char* digits = out.extend(2);
            digits[0] = shown < 10 ? piece.padding : static_cast<char>('0' + (shown / 10));
            digits[1] = static_cast<char>('0' + (shown % 10));
        }
    }
}

/// From a flat column of times to their texts.
std::function<ColumnPtr(const ColumnPtr&)> formatter(const Temporal& time, const DatePattern& pattern) {
    std::vector<Formula> fields;
    for (const DatePiece& piece : pattern) {
        if (varies(piece)) fields.push_back(fieldOf(time, piece.field));
    }
    return [pattern, zone = time.zone, fieldsOf = Formulas(fields)](const ColumnPtr& times) {
        const Columns columns = fieldsOf({times}, times->size());
        std::vector<const Int32*> numbers;
        for (size_t next = 0; const DatePiece& piece : pattern) {
            numbers.push_back(varies(piece) ? columns[next++]->values<Int32>().data() : nullptr);
        }
        TextWriter out(times->size());
        for (size_t row = 0; row < times->size(); out.endRow(row++)) {
            for (size_t i = 0; i < pattern.size(); ++i) {
                writePiece(pattern[i], numbers[i] != nullptr ? numbers[i][row] : 0, *zone, out.text());
            }
        }
        return out.finish();
    };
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

/// Gives rows in the same stretch of time one code, as far as a small table remembers them.
/// Returns the first row with each code.
PodVector<UInt32> shareCodes(std::span<const Int64> stretches, std::span<UInt32> codes) {
    struct Slot {
        Int64 stretch = INT64_MIN;
        UInt32 code = 0;
    };
    std::array<Slot, 1024> slots;
    PodVector<UInt32> firstRows;
    for (UInt32 row = 0; row < codes.size(); ++row) {
        Slot& slot = slots[static_cast<UInt64>(stretches[row]) % slots.size()];
        if (slot.stretch != stretches[row]) {
            slot = {.stretch = stretches[row], .code = static_cast<UInt32>(firstRows.size())};
            firstRows.push_back(row);
        }
        codes[row] = slot.code;
    }
    return firstRows;
}

/// Formats argument `index`.
ExprPtr bindPattern(Call& call, size_t index, size_t zoneIndex, const DatePattern& pattern) {
    const Temporal given = Temporal::ofArgument(call, index, zoneIndex);
    const Temporal time = Temporal::of(Formula::argument(0, given.type), given.type, *given.zone);
    const auto format = formatter(time, pattern);
    const Int32 seconds = secondsPerText(pattern);
    if (seconds == 0) {
        return call.returns(TypeId::String, [=](const KernelInput& input) { return format(input.flat(index)); });
    }
    Formula stretch = time.days.as<Int64>() * (kSecondsPerDay / seconds);
    if (seconds != kSecondsPerDay) stretch = stretch + floorQuotient(time.secondOfDay, seconds);
    return call.returns(TypeId::String, [=, stretchOf = stretch.kernel()](const KernelInput& input) {
        const ColumnPtr times = input.flat(index);
        PodVector<UInt32> codes(input.rows);
        const PodVector<UInt32> firstRows = shareCodes(stretchOf(inputOf({times}))->values<Int64>(), codes);
        return Column::coded(std::move(codes), format(take(times, firstRows)));
    });
}

ExprPtr bindFormat(Call& call, DateSyntax syntax) {
    if (zoneVaries(call, 2)) return bindPerZone(call);
    if (call.type(0).isInteger()) call.cast(0, call.size() == 1 ? TypeId::DateTime : DataType::dateTime64(0));
    const unsigned scale = Temporal::ofArgument(call, 0, 2).type.scale();
    if (call.size() == 1) return call[0];
    return bindPattern(call, 0, 2, compileDatePattern(call.constantString(1), syntax, call.settings(), scale));
}

ExprPtr bindDateName(Call& call) {
    static constexpr auto kParts = std::to_array<std::pair<std::string_view, DateField>>({
        {"year", Year},
        {"quarter", Quarter},
        {"month", MonthName},
        {"week", IsoWeek},
        {"dayofyear", DayOfYear},
        {"day", Day},
        {"weekday", WeekdayName},
        {"hour", Hour},
        {"minute", Minute},
        {"second", Second},
    });
    const std::string name = absl::AsciiStrToLower(call.constantString(0));
    for (const auto& [part, field] : kParts) {
        if (part == name) return bindPattern(call, 1, 2, {{.field = field}});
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
    registry.add({"monthName*",
                  "date",
                  "The name of the month.",
                  "monthName(toDate('2024-02-29')) => February",
                  {1},
                  [](Call& call) { return bindPattern(call, 0, 1, {{.field = MonthName}}); }});
}

const FunctionFamily kFamily("Dates and times", define);

}  // namespace
}  // namespace millrace
