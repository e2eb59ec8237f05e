// Functions that make a date or time from numbers.

#include "columns/text/DateText.h"
#include "expression/RowKernel.h"
#include "functions/scalar/Conversion.h"
#include "functions/scalar/date/Temporal.h"
#include "functions/scalar/numbers/Reciprocal.h"
#include "types/Decimal.h"

namespace millrace {
namespace {

constexpr Int32 kModifiedJulianEpoch = daysFromCivil({.year = 1858, .month = 11, .day = 17});

/// A column each for the year, month, day, hour, minute and second, and for the ticks that follow them.
using Parts = std::array<PodVector<Int32>, 7>;

Parts zeroParts(size_t rows) {
    Parts parts;
    for (PodVector<Int32>& part : parts) part.resize(rows, 0);
    return parts;
}

/// Numbers too large for any part stay so.
PodVector<Int32> partFrom(const Column& numbers) {
    return mapValues<Int32>(numbers.values<Int64>(),
                            [](Int64 number) { return std::clamp<Int64>(number, INT32_MIN, INT32_MAX); });
}

/// Makes a column of any date or time type.
ColumnPtr assemble(const Parts& parts, const DataType& type, const TimeZone& zone) {
    const size_t rows = parts[0].size();
    Temporal::Local local{.days = PodVector<Int32>(rows), .secondsOfDay = PodVector<UInt32>(rows)};
    std::array<const Int32*, 7> in{};
    std::ranges::transform(parts, in.begin(), [](const PodVector<Int32>& part) { return part.data(); });
    const auto isWrong = [in, perSecond = powerOfTen<UInt32>(type.scale())](size_t row) {
        const auto beyond = [&](size_t part, Int32 least, UInt32 count) {
            return UInt32{static_cast<UInt32>(in[part][row] - least) >= count};
        };
        // A second of 60 is a leap second.
        return beyond(0, 0, 10000) | beyond(1, 1, 12) | beyond(2, 1, daysInMonth(in[0][row], in[1][row])) |
               beyond(3, 0, 24) | beyond(4, 0, 60) | beyond(5, 0, 61) | beyond(6, 0, perSecond);
    };
    const UInt32 anyWrong = vectorized([=, days = local.days.data(), seconds = local.secondsOfDay.data()] {
        UInt32 wrong = 0;
#pragma clang loop unroll(disable) interleave(disable)
        for (size_t row = 0; row < rows; ++row) {
            wrong |= isWrong(row);
            days[row] = daysFromCivil({.year = in[0][row], .month = in[1][row], .day = in[2][row]});
            seconds[row] = (((in[3][row] * 60) + in[4][row]) * 60) + in[5][row];
        }
        return wrong;
    });
    for (size_t row = 0; anyWrong != 0 && row < rows; ++row) {
        if (isWrong(row) == 0) continue;
        fail(ErrorCode::ARGUMENT_OUT_OF_BOUND, "There is no such time as {:04}-{:02}-{:02} {:02}:{:02}:{:02}",
             in[0][row], in[1][row], in[2][row], in[3][row], in[4][row], in[5][row]);
    }
    if (type.isAnyDate()) return packDays(std::move(local.days), type);
    const auto nanoseconds =
        mapValues<UInt32>(parts[6], [tick = powerOfTen<Int32>(9 - type.scale())](Int32 ticks) { return ticks * tick; });
    return packSeconds(Temporal(type, zone).instants(local), nanoseconds, type);
}

/// The type of `id` with the precision and zone that a call gives from argument `index` on.
DataType resultType(const Call& call, TypeId id, size_t index) {
    if (id == TypeId::DateTime) return DataType::dateTime(zoneNameArgument(call, index));
    if (id != TypeId::DateTime64) return id;
    return DataType::dateTime64(precisionArgument(call, index), zoneNameArgument(call, index + 1));
}

const TimeZone* zoneOf(const Call& call, const DataType& type) {
    return &TimeZone::of(type, TimeZone::session(call.settings()));
}

void castNumber(Call& call, size_t index, const DataType& type = TypeId::Int64) {
    call.require(index, call.type(index).isNumber(), "a number");
    call.cast(index, type);
}

/// Turns a day of the year, in the place of the month, into a month and a day. One past the year stays wrong.
void splitDaysOfYear(Parts& parts) {
    vectorized([years = std::span(parts[0]), months = parts[1].data(), days = parts[2].data()] {
#pragma clang loop unroll(disable) interleave(disable)
        for (size_t row = 0; row < years.size(); ++row) {
            const CivilDate date = civilFromDays(startOfYear(years[row]) + std::clamp(months[row], 0, 367) - 1);
            days[row] = date.year == years[row] ? date.day : months[row];
            months[row] = date.year == years[row] ? date.month : 1;
        }
    });
}

ExprPtr bindMake(Call& call, TypeId id) {
    const size_t numbers = std::min<size_t>(call.size(), id == TypeId::DateTime64 ? 7 : 6);
    for (size_t i = 0; i < numbers; ++i) castNumber(call, i);
    const DataType type = resultType(call, id, id == TypeId::DateTime64 ? 7 : 6);
    return call.returns(type, [=, zone = zoneOf(call, type)](const KernelInput& input) {
        Parts parts = zeroParts(input.rows);
        for (size_t i = 0; i < numbers; ++i) parts[i] = partFrom(*input.flat(i));
        if (numbers == 2) splitDaysOfYear(parts);
        return assemble(parts, type, *zone);
    });
}

ExprPtr bindFromDigits(Call& call, TypeId id) {
    const DataType type = resultType(call, id, 1);
    castNumber(call, 0, DataType::decimal(38, type.scale()));
    return call.returns(type, [=, zone = zoneOf(call, type)](const KernelInput& input) {
        const ColumnPtr numbers = input.flat(0);
        const Int128 perSecond = powerOfTen(type.scale());
        Parts parts = zeroParts(input.rows);
        PodVector<Int64> digits(input.rows);
        for (size_t row = 0; Int128 number : numbers->values<Int128>()) {
            if (perSecond != 1) {
                parts[6][row] = static_cast<Int32>(number % perSecond);
                number /= perSecond;
            }
            digits[row++] = static_cast<Int64>(std::clamp<Int128>(number, -1, INT64_MAX));
        }
        for (size_t part = type.isAnyDate() ? 2 : 5; part > 0; --part) {
            for (Int32* out = parts[part].data(); Int64& rest : digits)
                *out++ = static_cast<Int32>(std::exchange(rest, rest / 100) % 100);
        }
        parts[0] = partFrom(*Column::fixed(std::move(digits)));
        return assemble(parts, type, *zone);
    });
}

ExprPtr bindChange(Call& call, size_t part) {
    call.require(0, call.type(0).isTemporal(), "a date or a time");
    if (part >= 3 && call.type(0).isAnyDate()) {
        call.cast(0, call.type(0).is(TypeId::Date) ? TypeId::DateTime : DataType::dateTime64(3));
    }
    castNumber(call, 1);
    const Temporal source = Temporal::ofArgument(call, 0, 2);
    return call.returns(source.type(), [=](const KernelInput& input) {
        const ColumnPtr times = input.flat(0);
        const Temporal::Local local = source.local(*times);
        const FloorDivider tick(powerOfTen<Int64>(9 - source.type().scale()));
        Parts parts = zeroParts(input.rows);
        for (size_t row = 0; const UInt32 nanoseconds : source.nanoseconds(*times)) {
            const CivilDate date = civilFromDays(local.days[row]);
            const auto second = static_cast<Int32>(local.secondsOfDay[row]);
            const std::array own{date.year,
                                 date.month,
                                 date.day,
                                 second / 3600,
                                 second / 60 % 60,
                                 second % 60,
                                 static_cast<Int32>(tick.quotient(nanoseconds))};
            for (size_t i = 0; i < own.size(); ++i) parts[i][row] = own[i];
            ++row;
        }
        parts[part] = partFrom(*input.flat(1));
        return assemble(parts, source.type(), source.zone());
    });
}

ExprPtr bindFromDayNumber(Call& call, const DataType& type) {
    castNumber(call, 0);
    return call.returns(type, [type](const KernelInput& input) {
        return packDays(mapValues<Int32>(input.flat(0)->values<Int64>(),
                                         [](Int64 day) { return std::clamp<Int64>(day, 0, INT32_MAX) + kFirstDay; }),
                        type);
    });
}

std::optional<Int32> modifiedJulianDay(std::string_view text) {
    return parseDate(text).transform([](Int32 day) { return day - kModifiedJulianEpoch; });
}

std::optional<std::string> modifiedJulianDate(Int64 number) {
    if (number < kFirstDay - kModifiedJulianEpoch || number > kLastDay - kModifiedJulianEpoch) return std::nullopt;
    Text text;
    writeDate(static_cast<Int32>(number + kModifiedJulianEpoch), text);
    return std::string(text.data(), text.size());
}

ExprPtr bindFromTicks(Call& call, unsigned scale) {
    call.require(0, call.type(0).isInteger(), "an integer");
    const DataType type = DataType::dateTime64(scale, zoneNameArgument(call, 1));
    call.replace(0, castChecked(call[0], DataType(TypeId::Int64).nullable(call[0]->type.isNullable()), call.context()));
    return call.returns(
        type,
        [type](const KernelInput& input) { return packTicks(PodVector<Int64>(input.flat(0)->values<Int64>()), type); },
        {.increasing = true});
}

ExprPtr bindToTicks(Call& call, unsigned scale) {
    call.require(0, call.type(0).isAnyDateTime(), "a DateTime64");
    const DataType result = DataType(TypeId::Int64).nullable(call[0]->type.isNullable());
    if (call.type(0).is(TypeId::DateTime64) && call.type(0).scale() == scale) return relabel(call[0], result);
    // Through a decimal, so that dropped digits round towards zero.
    call.cast(0, DataType::decimal(38, scale));
    return castChecked(relabel(call[0], DataType(TypeId::Int128).nullable(result.isNullable())), result,
                       call.context());
}

ExprPtr bindTimestamp(Call& call) {
    call.require(0, call.type(0).isText(), "a string");
    call.cast(0, DataType::dateTime64(6));
    if (call.size() == 1) return call[0];
    const ExprPtr time =
        call.apply("toDateTime64", {call.apply("concat", {makeConstant(TypeId::String, "1970-01-01 "), call[1]}),
                                    makeConstant(TypeId::UInt8, 6), makeConstant(TypeId::String, "UTC")});
    return call.apply("addMicroseconds", {call[0], call.apply("toUnixTimestamp64Micro", {time})});
}

void defineFromParts(FunctionRegistry& registry) {
    const auto to = [](auto bind, TypeId id) { return std::function([=](Call& call) { return bind(call, id); }); };
    registry.add({"makeDate*",
                  "year, month, day | year, dayOfYear",
                  "A Date from its parts.",
                  "makeDate(2024, 2, 29) => 2024-02-29",
                  {2, 3},
                  to(bindMake, TypeId::Date)});
    registry.add({"makeDate32*",
                  "year, month, day | year, dayOfYear",
                  "A Date32 from its parts.",
                  "makeDate32(1950, 32) => 1950-02-01",
                  {2, 3},
                  to(bindMake, TypeId::Date32)});
    registry.add({"makeDateTime*",
                  "year, month, day, hour, minute, second[, zone]",
                  "A DateTime from its parts.",
                  "makeDateTime(2024, 2, 29, 10, 30, 0) => 2024-02-29 10:30:00",
                  {6, 7},
                  to(bindMake, TypeId::DateTime)});
    registry.add({"makeDateTime64*",
                  "year, month, day, hour, minute, second[, fraction[, precision[, zone]]]",
                  "A DateTime64 from its parts.",
                  "makeDateTime64(2024, 2, 29, 10, 30, 0, 5) => 2024-02-29 10:30:00.005",
                  {6, 9},
                  to(bindMake, TypeId::DateTime64)});
    registry.add({"YYYYMMDDToDate*",
                  "number",
                  "The Date that a number's digits spell.",
                  "YYYYMMDDToDate(20240229) => 2024-02-29",
                  {1},
                  to(bindFromDigits, TypeId::Date)});
    registry.add({"YYYYMMDDToDate32*",
                  "number",
                  "The Date32 that a number's digits spell.",
                  "YYYYMMDDToDate32(19500228) => 1950-02-28",
                  {1},
                  to(bindFromDigits, TypeId::Date32)});
    registry.add({"YYYYMMDDhhmmssToDateTime*",
                  "number[, zone]",
                  "The DateTime that a number's digits spell.",
                  "YYYYMMDDhhmmssToDateTime(20240229103000) => 2024-02-29 10:30:00",
                  {1, 2},
                  to(bindFromDigits, TypeId::DateTime)});
    registry.add({"YYYYMMDDhhmmssToDateTime64",
                  "number[, precision[, zone]]",
                  "The DateTime64 that a number's digits spell.",
                  "YYYYMMDDhhmmssToDateTime64(20240229103000.25) => 2024-02-29 10:30:00.250",
                  {1, 3},
                  to(bindFromDigits, TypeId::DateTime64)});

    const auto units = std::to_array<std::string_view>({"Year", "Month", "Day", "Hour", "Minute", "Second"});
    for (size_t part = 0; part < units.size(); ++part) {
        const std::string_view name = registry.keep(fmt::format("change{}", units[part]));
        registry.add({name,
                      "time, value",
                      "The same date or time with this part replaced.",
                      registry.keep(fmt::format("{0}({1}(toDateTime('2024-05-16'), {2})) => {2}", units[part], name,
                                                part == 0 ? 2030 : 7)),
                      {2},
                      [part](Call& call) { return bindChange(call, part); }});
    }
}

void defineFromCounts(FunctionRegistry& registry) {
    unsigned scale = 0;
    for (const std::string_view unit : {"Second", "Milli", "Micro", "Nano"}) {
        const std::string_view example =
            registry.keep(fmt::format("toUnixTimestamp64{0}(fromUnixTimestamp64{0}(1500)) => 1500", unit));
        registry.add({registry.keep(fmt::format("fromUnixTimestamp64{}", unit)),
                      "count[, zone]",
                      "The DateTime64 so many of this unit after 1970.",
                      example,
                      {1, 2},
                      [scale](Call& call) { return bindFromTicks(call, scale); }});
        registry.add({registry.keep(fmt::format("toUnixTimestamp64{}", unit)),
                      "time",
                      "How many of this unit have passed since 1970.",
                      example,
                      {1},
                      [scale](Call& call) { return bindToTicks(call, scale); }});
        scale += 3;
    }
    registry.add({"fromDaysSinceYearZero FROM_DAYS*",
                  "days",
                  "The Date so many days after 1 January of the year 0.",
                  "fromDaysSinceYearZero(739310) => 2024-02-29",
                  {1},
                  [](Call& call) { return bindFromDayNumber(call, TypeId::Date); }});
    registry.add({"fromDaysSinceYearZero32",
                  "days",
                  "The Date32 so many days after 1 January of the year 0.",
                  "fromDaysSinceYearZero32(700000) => 1916-07-15",
                  {1},
                  [](Call& call) { return bindFromDayNumber(call, TypeId::Date32); }});
    registry.add({"toModifiedJulianDay",
                  "text",
                  "Days from 17 November 1858 to a date.",
                  "toModifiedJulianDay('1858-11-18') => 1",
                  {1},
                  perRow([](std::string_view text) {
                      if (const auto number = modifiedJulianDay(text)) return *number;
                      fail(ErrorCode::CANNOT_PARSE_DATE, "Cannot parse '{:.100}' as a date", text);
                  })});
    registry.add({"toModifiedJulianDayOrNull",
                  "text",
                  "toModifiedJulianDay, or NULL for what is not a date.",
                  "toModifiedJulianDayOrNull('soon') => \\N",
                  {1},
                  perRow([](std::string_view text) { return modifiedJulianDay(text); })});
    registry.add({"fromModifiedJulianDay",
                  "days",
                  "The date so many days after 17 November 1858, as text.",
                  "fromModifiedJulianDay(1) => 1858-11-18",
                  {1},
                  perRow([](Int64 number) {
                      if (auto date = modifiedJulianDate(number)) return *std::move(date);
                      fail(ErrorCode::ARGUMENT_OUT_OF_BOUND, "Day {} is not in the years 0 to 9999", number);
                  })});
    registry.add({"fromModifiedJulianDayOrNull",
                  "days",
                  "fromModifiedJulianDay, or NULL outside the years 0 to 9999.",
                  "fromModifiedJulianDayOrNull(9999999) => \\N",
                  {1},
                  perRow([](Int64 number) { return modifiedJulianDate(number); })});
}

void define(FunctionRegistry& registry) {
    defineFromParts(registry);
    defineFromCounts(registry);
    registry.add({"timestamp*",
                  "text[, time]",
                  "Text as a DateTime64(6), with a time of day added.",
                  "timestamp('2024-02-29', '10:30:00') => 2024-02-29 10:30:00.000000",
                  {1, 2},
                  bindTimestamp});
}

const FunctionFamily kFamily("Dates and times", define);

}  // namespace
}  // namespace millrace
