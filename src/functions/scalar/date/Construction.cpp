// Functions that make a date or time from numbers.

#include "columns/text/DateText.h"
#include "expression/RowKernel.h"
#include "functions/scalar/Composition.h"
#include "functions/scalar/cast/NumberKernels.h"
#include "functions/scalar/date/Fields.h"
#include "types/Decimal.h"

namespace millrace {
namespace {

constexpr Int32 kModifiedJulianEpoch = daysFromCivil({.year = 1858, .month = 11, .day = 17});

/// The parts of a time, in order. The last counts ticks.
enum Part : UInt8 { kYear, kMonth, kDay, kHour, kMinute, kSecond, kFraction };

/// A part as an Int32, which is refused unless it is from `least` to `most`.
Formula checkedPart(const Formula& number, std::string_view name, Int32 least, Int32 most) {
    const auto refuse = [=](const Value& value) {
        fail(ErrorCode::ARGUMENT_OUT_OF_BOUND, "There is no time whose {} is {}: it must be from {} to {}", name,
             value.as<Int64>(), least, most);
    };
    return requireWithin(number, {.least = least, .most = static_cast<UInt128>(most)}, refuse).as<Int32>();
}

Formula exceeds(const Formula& number, const Formula& most) {
    return inVectors([](Int32 a, Int32 b) { return a > b; }, number, most);
}

Formula daysFromParts(const Formula& year, const Formula& month, const Formula& day) {
    const Formula monthNumber = (checkedPart(year, "year", 0, 9999) * 12) + checkedPart(month, "month", 1, 12) - 1;
    const Formula ofMonth = checkedPart(day, "day", 1, 31);
    const auto refuse = [](const Value& value) {
        const CivilDate start = monthFromNumber(value.as<Int32>() / 100);
        fail(ErrorCode::ARGUMENT_OUT_OF_BOUND, "There is no such date as {:04}-{:02}-{:02}", start.year, start.month,
             value.as<Int32>() % 100);
    };
    return (firstDayOfMonth(monthNumber) + ofMonth - 1)
        .unless(exceeds(ofMonth, lengthOfMonth(monthNumber)), (monthNumber * 100) + ofMonth, refuse);
}

Formula daysFromDayOfYear(const Formula& anyYear, const Formula& dayOfYear) {
    const Formula year = checkedPart(anyYear, "year", 0, 9999);
    const Formula days = firstDayOfYear(year) + checkedPart(dayOfYear, "day of the year", 1, 366) - 1;
    const auto refuse = [](const Value& value) {
        fail(ErrorCode::ARGUMENT_OUT_OF_BOUND, "The year {} has no day 366", value.as<Int32>());
    };
    return days.unless(exceeds(yearOf(days), year), year, refuse);
}

/// The call as a date or time that is made of its parts, or of a year and a day of the year.
ExprPtr bindAssembled(const Call& call, const std::vector<Formula>& parts, const DataType& type) {
    const Formula days = parts.size() == 2 ? daysFromDayOfYear(parts[0], parts[1])
                                           : daysFromParts(parts[kYear], parts[kMonth], parts[kDay]);
    if (type.isAnyDate()) return fitted(days, type).bind(call, type);
    // A second of 60 is a leap second.
    const Formula secondOfDay = (checkedPart(parts[kHour], "hour", 0, 23) * 3600) +
                                (checkedPart(parts[kMinute], "minute", 0, 59) * 60) +
                                checkedPart(parts[kSecond], "second", 0, 60);
    const Formula instant = instantOf(days, secondOfDay, TimeZone::of(type, TimeZone::session(call.settings())));
    if (parts.size() <= kFraction) return ticksOf(instant, {}, type).bind(call, type);
    const Formula fraction = checkedPart(parts[kFraction], "fraction", 0, powerOfTen<Int32>(type.scale()) - 1);
    // With no ticks the fraction must be 0, and adding it has it checked.
    return ticksOf(type.scale() == 0 ? instant + fraction : instant, fraction, type).bind(call, type);
}

/// The type of `id` with the precision and zone that a call gives from argument `index` on.
DataType resultType(const Call& call, TypeId id, size_t index) {
    if (id == TypeId::DateTime) return DataType::dateTime(zoneNameArgument(call, index));
    if (id != TypeId::DateTime64) return id;
    return DataType::dateTime64(precisionArgument(call, index), zoneNameArgument(call, index + 1));
}

ExprPtr bindMake(Call& call, TypeId id) {
    const size_t mostParts = (id == TypeId::DateTime64 ? kFraction : kSecond) + 1;
    std::vector<Formula> parts;
    while (parts.size() < std::min(call.size(), mostParts)) parts.push_back(countArgument(call, parts.size()));
    return bindAssembled(call, parts, resultType(call, id, mostParts));
}

/// The last three pairs of digits of a number, of which the first takes any more.
std::array<Formula, 3> digitPairs(const Formula& number) {
    const Formula hundreds = floorQuotient(number, 100);
    const Formula first = floorQuotient(hundreds, 100);
    return {first, hundreds - (first * 100), number - (hundreds * 100)};
}

ExprPtr bindFromDigits(Call& call, TypeId id) {
    const DataType type = resultType(call, id, 1);
    call.require(0, call.type(0).isNumber(), "a number");
    const unsigned scale = call.type(0).isInteger() ? 0 : type.scale();
    if (!call.type(0).isInteger()) call.cast(0, DataType::decimal(DataType::kMaxDecimalDigits, scale));
    const Formula number = Formula::argument(call, 0);
    const auto refuse = [name = call.name()](const Value& /*digits*/) {
        fail(ErrorCode::ARGUMENT_OUT_OF_BOUND, "Function {} was given a number that is negative or too long", name);
    };
    const IntegerRange spellable{.least = 0, .most = powerOfTen<UInt128>(type.isAnyDate() ? 8 : 14)};
    const Formula digits =
        requireWithin(shiftDecimalPoint(number, -static_cast<int>(scale)), spellable, refuse).as<Int64>();

    const Formula date = floorQuotient(digits, type.isAnyDate() ? 1 : 1'000'000).as<Int32>();
    std::vector<Formula> parts(std::from_range, digitPairs(date));
    parts.append_range(digitPairs(digits.as<Int32>() - (date * 1'000'000)));
    if (scale > 0) parts.push_back(number.as<Int32>() - (digits.as<Int32>() * powerOfTen<Int64>(scale)));
    return bindAssembled(call, parts, type);
}

ExprPtr bindChange(Call& call, size_t part) {
    call.require(0, call.type(0).isTemporal(), "a date or a time");
    if (part >= kHour && call.type(0).isAnyDate()) {
        call.cast(0, call.type(0).is(TypeId::Date) ? TypeId::DateTime : DataType::dateTime64(3));
    }
    const Temporal time = Temporal::ofArgument(call, 0, 2);
    using enum DateField;
    std::vector<Formula> parts;
    for (const DateField field : {Year, Month, Day, Hour, Minute, Second}) parts.push_back(fieldOf(time, field));
    if (time.type.scale() > 0) parts.push_back(time.fraction);
    parts[part] = countArgument(call, 1);
    return bindAssembled(call, parts, time.type);
}

ExprPtr bindFromDayNumber(Call& call, const DataType& type) {
    const auto [first, last] = rangeOf(type);
    const IntegerRange numbers{.least = first - kFirstDay, .most = static_cast<UInt128>(last - kFirstDay)};
    return (requireWithin(countArgument(call, 0), numbers, outOfRange(type)).as<Int32>() + kFirstDay).bind(call, type);
}

std::optional<Int32> modifiedJulianDay(std::string_view text) {
    return parseDate(text).transform([](Int32 day) { return day - kModifiedJulianEpoch; });
}

bool isModifiedJulianDay(Int64 number) {
    return number >= kFirstDay - kModifiedJulianEpoch && number <= kLastDay - kModifiedJulianEpoch;
}

ExprPtr bindFromModifiedJulianDay(Call& call) {
    return bindRows(call, [](Text& out, Int64 number) {
        if (!isModifiedJulianDay(number)) {
            fail(ErrorCode::ARGUMENT_OUT_OF_BOUND, "Day {} is not in the years 0 to 9999", number);
        }
        writeDate(static_cast<Int32>(number + kModifiedJulianEpoch), out);
    });
}

ExprPtr bindFromModifiedJulianDayOrNull(Call& call) {
    const auto known = [](Int64 number) { return isModifiedJulianDay(number) ? std::optional(number) : std::nullopt; };
    return call.apply("fromModifiedJulianDay", {bindRows(call, known)});
}

ExprPtr bindFromTicks(Call& call, unsigned scale) {
    call.require(0, call.type(0).isInteger(), "an integer");
    const DataType type = DataType::dateTime64(scale, zoneNameArgument(call, 1));
    return fitted(Formula::argument(call, 0), type).bind(call, type, {.increasing = true});
}

ExprPtr bindToTicks(Call& call, unsigned scale) {
    call.require(0, call.type(0).isAnyDateTime(), "a DateTime64");
    const int exponent = static_cast<int>(scale) - static_cast<int>(call.type(0).scale());
    const auto refuse = [name = call.name()](const Value& /*ticks*/) {
        fail(ErrorCode::DECIMAL_OVERFLOW, "The result of function {} does not fit an Int64", name);
    };
    Formula ticks = Formula::argument(call, 0);
    if (exponent > 0) ticks = requireWithin(ticks, IntegerRange::around(INT64_MAX / powerOfTen(exponent)), refuse);
    return shiftDecimalPoint(ticks, exponent).bind(call, TypeId::Int64, {.increasing = true});
}

ExprPtr bindTimestamp(Call& call) {
    call.require(0, call.type(0).isText(), "a string");
    call.cast(0, DataType::dateTime64(6));
    if (call.size() == 1) return call[0];
    const ExprPtr time = call.apply("toDateTime64", {call.apply("concat", {stringLiteral("1970-01-01 "), call[1]}),
                                                     unsignedLiteral(6), stringLiteral("UTC")});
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
                                                part == kYear ? 2030 : 7)),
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
                  bindFromModifiedJulianDay});
    registry.add({"fromModifiedJulianDayOrNull",
                  "days",
                  "fromModifiedJulianDay, or NULL outside the years 0 to 9999.",
                  "fromModifiedJulianDayOrNull(9999999) => \\N",
                  {1},
                  bindFromModifiedJulianDayOrNull});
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
