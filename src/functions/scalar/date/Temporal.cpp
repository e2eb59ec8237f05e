#include "functions/scalar/date/Temporal.h"

#include <absl/strings/ascii.h>

#include "columns/text/ValueText.h"
#include "functions/scalar/cast/NumberKernels.h"
#include "types/Decimal.h"

namespace millrace {
namespace {

Formula daysOf(const Formula& local) {
    if (local.physical() == Physical::UInt32) {
        return inVectors([](UInt32 time) { return static_cast<Int32>(time / kSecondsPerDay); }, local);
    }
    // Counted from before the year 0 in units of 128 seconds, every time fits 32 bits, which vectors can divide.
    constexpr Int32 kEarlyDay = -1'000'000;
    constexpr UInt32 kUnit = 128;
    const auto units = [](UInt64 time) {
        return static_cast<UInt32>((time - (Int64{kEarlyDay} * kSecondsPerDay)) / kUnit);
    };
    return inVectors([](UInt32 count) { return static_cast<Int32>(count / (kSecondsPerDay / kUnit)) + kEarlyDay; },
                     inVectors(units, local));
}

Formula secondsAtStartOf(const Formula& days) {
    return inVectors([](Int32 day) { return Int64{day} * kSecondsPerDay; }, days);
}

}  // namespace

Temporal Temporal::of(const Formula& stored, const DataType& type, const TimeZone& zone) {
    const Formula zero = stored.as<Int32>() * 0;
    Temporal time{.type = type,
                  .zone = &zone,
                  .zoneName = type.zoneName(),
                  .stored = stored,
                  .instant = stored,
                  .fraction = zero,
                  .days = stored.as<Int32>(),
                  .secondOfDay = zero};
    if (type.isAnyDate()) {
        time.instant = startOfDay(time.days, zone);
        return time;
    }
    if (type.scale() > 0) {
        const auto perSecond = powerOfTen<Int64>(type.scale());
        time.instant = floorQuotient(stored, perSecond);
        time.fraction = stored.as<Int32>() - (time.instant.as<Int32>() * perSecond);
    }
    const Formula local = localTime(time.instant, zone);
    time.days = daysOf(local);
    time.secondOfDay = local.as<Int32>() - (time.days * kSecondsPerDay);
    return time;
}

Temporal Temporal::ofArgument(Call& call, size_t index, size_t zoneIndex) {
    const std::string named = zoneNameArgument(call, zoneIndex);
    if (call.type(index).isText()) call.cast(index, DataType::dateTime64(3, named));
    const DataType type = call.type(index);
    call.require(index, type.isTemporal(), "a date or a time");
    const TimeZone& zone =
        named.empty() ? TimeZone::of(type, TimeZone::session(call.settings())) : TimeZone::named(named);
    Temporal time = of(Formula::argument(call, index), type, zone);
    if (!named.empty()) time.zoneName = named;
    return time;
}

Formula Temporal::nanoseconds() const { return fraction * powerOfTen<Int64>(9 - type.scale()); }

Formula localTime(const Formula& instant, const TimeZone& zone) {
    if (!zone.isFixed()) return rowByRow([zone = &zone](Int64 time) { return zone->toLocal(time); }, instant);
    return zone.offsetAt(0) == 0 ? instant : instant.as<Int64>() + zone.offsetAt(0);
}

Formula instantOf(const Formula& local, const TimeZone& zone) {
    if (!zone.isFixed()) return rowByRow([zone = &zone](Int64 time) { return zone->toInstant(time); }, local);
    return zone.offsetAt(0) == 0 ? local : local.as<Int64>() - zone.offsetAt(0);
}

Formula instantOf(const Formula& days, const Formula& secondOfDay, const TimeZone& zone) {
    return instantOf(secondsAtStartOf(days) + secondOfDay, zone);
}

Formula startOfDay(const Formula& days, const TimeZone& zone) {
    if (zone.isFixed()) return instantOf(secondsAtStartOf(days), zone);
    return rowByRow([zone = &zone](Int32 day) { return zone->startOfDay(day); }, days);
}

std::string zoneNameArgument(const Call& call, size_t index) {
    const std::string name = index < call.size() ? call.constantString(index) : "";
    return name.empty() ? name : TimeZone::named(name).name();
}

unsigned precisionArgument(const Call& call, size_t index, unsigned otherwise) {
    const Int64 digits = index < call.size() ? call.constantInteger(index) : otherwise;
    if (digits < 0 || digits > 9) {
        fail(ErrorCode::ARGUMENT_OUT_OF_BOUND, "Function {} takes a precision from 0 to 9, not {}", call.name(),
             digits);
    }
    return digits;
}

TemporalRange rangeOf(const DataType& type) {
    switch (type.id()) {
        case TypeId::Date: return {.first = 0, .last = UINT16_MAX};
        case TypeId::Date32: return {.first = kFirstDate32, .last = kLastDate32};
        case TypeId::DateTime: return {.first = 0, .last = UINT32_MAX};
        default: {
            const Int128 perDay = powerOfTen(type.scale()) * kSecondsPerDay;
            return {.first = static_cast<Int64>(std::max<Int128>(perDay * kFirstDay, INT64_MIN)),
                    .last = static_cast<Int64>(std::min<Int128>((perDay * (kLastDay + 1)) - 1, INT64_MAX))};
        }
    }
}

Formula::Refusal outOfRange(const DataType& type) {
    return [type](const Value& /*culprit*/) {
        const TemporalRange range = rangeOf(type);
        fail(ErrorCode::VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE, "A result is outside the range of {}, which is {} to {}{}",
             type, valueText(range.first, type), valueText(range.last, type),
             type.is(TypeId::DateTime64) ? "" : ". Convert the argument to a wider type, such as DateTime64");
    };
}

Formula fitted(const Formula& stored, const DataType& type) {
    const TemporalRange range = rangeOf(type);
    return requireWithin(stored, {.least = range.first, .most = static_cast<UInt128>(range.last)}, outOfRange(type));
}

Formula checkedProduct(const Formula& number, Int64 factor, const DataType& type) {
    if (factor == 1) return number.as<Int64>();
    const IntegerRange safe = IntegerRange::around(INT64_MAX / std::abs(factor));
    return requireWithin(number, safe, outOfRange(type)).as<Int64>() * factor;
}

Formula checkedSum(const Formula& left, const Formula& right, const DataType& type) {
    const Formula first = left.as<Int64>();
    const Formula second = right.as<Int64>();
    const Formula wraps =
        inVectors([](Int64 a, Int64 b) { return ((a ^ (a + b)) & (b ^ (a + b))) < 0; }, first, second);
    return (first + second).unless(wraps, first, outOfRange(type));
}

Formula ticksOf(const Formula& instant, const std::optional<Formula>& fraction, const DataType& type) {
    if (type.scale() == 0) return fitted(instant, type);
    const Formula whole = checkedProduct(instant, powerOfTen<Int64>(type.scale()), type);
    return fitted(fraction ? checkedSum(whole, *fraction, type) : whole, type);
}

Formula countArgument(Call& call, size_t index) {
    const DataType type = call.type(index);
    call.require(index, type.isNumber() || type.is(TypeId::Interval), "a number");
    if (!type.isInteger() || type.width() > sizeof(UInt32)) call.cast(index, TypeId::Int64);
    return Formula::argument(call, index);
}

Int64 nanosecondsIn(IntervalUnit unit) {
    if (unit < IntervalUnit::Second) return powerOfTen<Int64>(9 - scaleOf(unit));
    constexpr std::array<Int64, 5> kSeconds = {1, 60, 3600, kSecondsPerDay, Int64{7} * kSecondsPerDay};
    return kSeconds.at(std::to_underlying(unit) - std::to_underlying(IntervalUnit::Second)) * kNanosecondsPerSecond;
}

Int32 monthsIn(IntervalUnit unit) {
    if (unit == IntervalUnit::Year) return 12;
    return unit == IntervalUnit::Quarter ? 3 : 1;
}

unsigned scaleOf(IntervalUnit unit) { return unit < IntervalUnit::Second ? 9 - (3 * std::to_underlying(unit)) : 0; }

IntervalUnit unitArgument(const Call& call, size_t index) {
    static constexpr auto kNames = std::to_array<std::array<std::string_view, 3>>({
        {"nanosecond", "ns", "ns"},
        {"microsecond", "us", "u"},
        {"millisecond", "ms", "ms"},
        {"second", "ss", "s"},
        {"minute", "mi", "n"},
        {"hour", "hh", "h"},
        {"day", "dd", "d"},
        {"week", "wk", "ww"},
        {"month", "mm", "m"},
        {"quarter", "qq", "q"},
        {"year", "yyyy", "yy"},
    });
    const std::string name = absl::AsciiStrToLower(call.constantString(index));
    for (size_t unit = 0; unit < kNames.size(); ++unit) {
        if (std::ranges::contains(kNames[unit], name) || name == std::string(kNames[unit][0]) + 's') {
            return static_cast<IntervalUnit>(unit);
        }
    }
    fail(ErrorCode::BAD_ARGUMENTS, "Function {} does not know the unit '{}'", call.name(), name);
}

}  // namespace millrace
