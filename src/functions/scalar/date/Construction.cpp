// Functions that make a date or time from numbers.

#include "columns/text/DateText.h"
#include "expression/RowKernel.h"
#include "functions/scalar/Conversion.h"
#include "functions/scalar/date/Temporal.h"
#include "types/Decimal.h"

namespace millrace {
namespace {

constexpr Int32 kModifiedJulianEpoch = daysFromCivil({.year = 1858, .month = 11, .day = 17});

/// The year, month, day, hour, minute and second.
using Parts = std::array<Int64, 6>;

[[noreturn]] void refuseParts(const Parts& parts) {
    fail(ErrorCode::ARGUMENT_OUT_OF_BOUND, "There is no such time as {:04}-{:02}-{:02} {:02}:{:02}:{:02}", parts[0],
         parts[1], parts[2], parts[3], parts[4], parts[5]);
}

/// Makes a column of any date or time type from each row's parts, and `ticks` that follow them.
ColumnPtr assemble(size_t rows, const DataType& type, const TimeZone& zone,
                   const std::function<Parts(size_t row, Int64& ticks)>& partsOf) {
    PodVector<Int32> days;
    PodVector<Int64> seconds;
    PodVector<UInt32> nanoseconds;
    for (size_t row = 0; row < rows; ++row) {
        Int64 ticks = 0;
        const Parts parts = partsOf(row, ticks);
        if (std::ranges::any_of(parts, [](Int64 part) { return part < 0 || part > 9999; })) refuseParts(parts);
        const auto at = [&](size_t index) { return static_cast<Int32>(parts[index]); };
        const ClockReading clock{
            .date = {.year = at(0), .month = at(1), .day = at(2)}, .hour = at(3), .minute = at(4), .second = at(5)};
        const std::optional<Instant> instant = clock.toInstant(zone);
        if (!instant || ticks < 0 || ticks >= powerOfTen(type.scale())) refuseParts(parts);
        days.push_back(daysFromCivil(clock.date));
        seconds.push_back(instant->seconds);
        nanoseconds.push_back(ticks * powerOfTen<Int64>(9 - type.scale()));
    }
    return type.isAnyDate() ? packDays(std::move(days), type) : packSeconds(std::move(seconds), nanoseconds, type);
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

Int64 numberAt(const KernelInput& input, size_t index, size_t row) {
    const Column::Cell cell = input[index].cell(row);
    return cell.column.values<Int64>()[cell.row];
}

ExprPtr bindMake(Call& call, TypeId id) {
    const size_t numbers = std::min<size_t>(call.size(), id == TypeId::DateTime64 ? 7 : 6);
    for (size_t i = 0; i < numbers; ++i) castNumber(call, i);
    const DataType type = resultType(call, id, id == TypeId::DateTime64 ? 7 : 6);
    return call.returns(type, [=, zone = zoneOf(call, type)](const KernelInput& input) {
        return assemble(input.rows, type, *zone, [&](size_t row, Int64& ticks) {
            Parts parts{};
            for (size_t i = 0; i < numbers; ++i) (i < parts.size() ? parts[i] : ticks) = numberAt(input, i, row);
            if (numbers > 2) return parts;
            // A year, and a day of the year.
            const auto year = static_cast<Int32>(parts[0]);
            const CivilDate date =
                civilFromDays(startOfYear(year) + static_cast<Int32>(std::clamp<Int64>(parts[1], 0, 367)) - 1);
            return date.year == year ? Parts{parts[0], date.month, date.day} : Parts{parts[0], 1, parts[1]};
        });
    });
}

ExprPtr bindFromDigits(Call& call, TypeId id) {
    const DataType type = resultType(call, id, 1);
    castNumber(call, 0, DataType::decimal(38, type.scale()));
    return call.returns(type, [=, zone = zoneOf(call, type)](const KernelInput& input) {
        const ColumnPtr numbers = input.flat(0);
        return assemble(input.rows, type, *zone, [&](size_t row, Int64& ticks) {
            Int128 digits = numbers->values<Int128>()[row];
            ticks = static_cast<Int64>(digits % powerOfTen(type.scale()));
            digits /= powerOfTen(type.scale());
            Parts parts{};
            for (size_t i = type.isAnyDate() ? 2 : 5; i > 0; --i, digits /= 100)
                parts[i] = static_cast<Int64>(digits % 100);
            parts[0] = static_cast<Int64>(std::min<Int128>(digits, INT64_MAX));
            return parts;
        });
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
        const PodVector<UInt32> nanoseconds = source.nanoseconds(*times);
        return assemble(input.rows, source.type(), source.zone(), [&](size_t row, Int64& ticks) {
            const CivilDate date = civilFromDays(local.days[row]);
            const UInt32 second = local.secondsOfDay[row];
            Parts parts{date.year, date.month, date.day, second / 3600, second / 60 % 60, second % 60};
            parts[part] = numberAt(input, 1, row);
            ticks = nanoseconds[row] / powerOfTen<Int64>(9 - source.type().scale());
            return parts;
        });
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
    // Through a decimal, so that dropped digits round towards zero.
    call.cast(0, DataType::decimal(38, scale));
    const bool nullable = call[0]->type.isNullable();
    return castChecked(relabel(call[0], DataType(TypeId::Int128).nullable(nullable)),
                       DataType(TypeId::Int64).nullable(nullable), call.context());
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
