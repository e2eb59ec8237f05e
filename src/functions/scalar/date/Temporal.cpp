#include "functions/scalar/date/Temporal.h"

#include <absl/strings/ascii.h>

#include "columns/text/ValueText.h"
#include "functions/scalar/numbers/Reciprocal.h"
#include "types/Decimal.h"

namespace millrace {
namespace {

template <class T>
void requireInRange(const PodVector<T>& values, const DataType& type) {
    const TemporalRange range = rangeOf(type);
    const auto first = static_cast<T>(range.first);
    const auto last = static_cast<T>(range.last);
    using Bits = std::make_unsigned_t<T>;
    const bool fits = vectorized([first, span = static_cast<Bits>(last - first), all = std::span(values)] {
        Bits outside = 0;
        for (const T value : all) outside |= static_cast<Bits>(value - first) > span ? 1 : 0;
        return outside == 0;
    });
    if (!fits) failOutOfRange(type);
}

}  // namespace

Temporal Temporal::ofArgument(Call& call, size_t index, size_t zoneIndex) {
    std::string zoneName = zoneNameArgument(call, zoneIndex);
    if (call.type(index).isText()) call.cast(index, DataType::dateTime64(3, zoneName));
    const DataType type = call.type(index);
    call.require(index, type.isTemporal(), "a date or a time");
    Temporal temporal(
        type, zoneName.empty() ? TimeZone::of(type, TimeZone::session(call.settings())) : TimeZone::named(zoneName));
    temporal.namedZone_ = std::move(zoneName);
    return temporal;
}

Temporal::Local Temporal::local(const Column& column) const {
    const size_t rows = column.size();
    if (type_.isAnyDate()) return {.days = days(column), .secondsOfDay = PodVector<UInt32>(rows, 0)};
    Local result{.days = PodVector<Int32>(rows), .secondsOfDay = PodVector<UInt32>(rows)};
    Int32* outDays = result.days.data();
    UInt32* outSeconds = result.secondsOfDay.data();
    if (type_.is(TypeId::DateTime)) {
        const auto in = column.values<UInt32>();
        if (zone_->isFixed()) {
            std::fill_n(outDays, rows, zone_->offsetAt(0));
        } else {
            std::ranges::transform(in, outDays, [zone = zone_](UInt32 instant) { return zone->offsetAt(instant); });
        }
        // The days replace the offsets. With a day added to those, all of this is unsigned and within 32 bits.
        vectorized([=] {
            for (size_t i = 0; i < rows; ++i) {
                const UInt32 shifted = (in[i] % kSecondsPerDay) + outDays[i] + kSecondsPerDay;
                const UInt32 carry = (shifted >= kSecondsPerDay ? 1 : 0) + (shifted >= 2 * kSecondsPerDay ? 1 : 0);
                const UInt32 day = (in[i] / kSecondsPerDay) + carry - 1;
                outDays[i] = static_cast<Int32>(day);
                outSeconds[i] = shifted - (carry * kSecondsPerDay);
            }
        });
        return result;
    }
    const PodVector<Int64> instants = seconds(column);
    const TimeZone& zone = *zone_;
    const std::optional<Int32> fixedOffset = zone.isFixed() ? std::optional(zone.offsetAt(0)) : std::nullopt;
    const FloorDivider day(kSecondsPerDay);
    for (const Int64 instant : instants) {
        const Int64 time = instant + (fixedOffset ? *fixedOffset : zone.offsetAt(instant));
        *outDays++ = static_cast<Int32>(day.quotient(time));
        *outSeconds++ = static_cast<UInt32>(day.remainder(time));
    }
    return result;
}

PodVector<Int64> Temporal::instants(const Local& local) const {
    PodVector<Int64> result(local.days.size());
    const Int64 offset = zone_->isFixed() ? zone_->offsetAt(0) : 0;
    vectorized([offset, days = local.days.data(), seconds = local.secondsOfDay.data(), out = std::span(result)] {
        for (size_t i = 0; i < out.size(); ++i) out[i] = (Int64{days[i]} * kSecondsPerDay) + seconds[i] - offset;
    });
    if (!zone_->isFixed()) {
        for (Int64& time : result) time = zone_->toInstant(time);
    }
    return result;
}

PodVector<Int32> Temporal::days(const Column& column) const {
    if (type_.is(TypeId::Date)) return mapValues<Int32>(column.values<UInt16>(), std::identity());
    if (type_.is(TypeId::Date32)) return PodVector<Int32>(column.values<Int32>());
    return local(column).days;
}

PodVector<Int64> Temporal::seconds(const Column& column) const {
    if (type_.is(TypeId::DateTime)) return mapValues<Int64>(column.values<UInt32>(), std::identity());
    if (type_.isAnyDate() && zone_->isFixed()) return instants(local(column));
    PodVector<Int64> result(column.size());
    if (type_.isAnyDate()) {
        std::ranges::transform(days(column), result.begin(), [&](Int32 day) { return zone_->startOfDay(day); });
    } else {
        std::ranges::transform(
            column.values<Int64>(), result.begin(),
            [unit = FloorDivider(powerOfTen<Int64>(type_.scale()))](Int64 ticks) { return unit.quotient(ticks); });
    }
    return result;
}

PodVector<UInt32> Temporal::nanoseconds(const Column& column) const {
    PodVector<UInt32> result(column.size(), 0);
    if (type_.scale() == 0) return result;
    const auto perSecond = powerOfTen<Int64>(type_.scale());
    std::ranges::transform(column.values<Int64>(), result.begin(),
                           [second = FloorDivider(perSecond), tick = kNanosecondsPerSecond / perSecond](Int64 ticks) {
                               return second.remainder(ticks) * tick;
                           });
    return result;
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

void failOutOfRange(const DataType& type) {
    const TemporalRange range = rangeOf(type);
    fail(ErrorCode::VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE, "A result is outside the range of {}, which is {} to {}{}",
         type, valueText(range.first, type), valueText(range.last, type),
         type.is(TypeId::DateTime64) ? "" : ". Convert the argument to a wider type, such as DateTime64");
}

ColumnPtr packDays(PodVector<Int32> days, const DataType& type) {
    requireInRange(days, type);
    if (type.is(TypeId::Date32)) return Column::fixed(std::move(days));
    return Column::fixed(mapValues<UInt16>(days, std::identity()));
}

ColumnPtr packTicks(PodVector<Int64> ticks, const DataType& type) {
    requireInRange(ticks, type);
    if (type.is(TypeId::DateTime64)) return Column::fixed(std::move(ticks));
    return Column::fixed(mapValues<UInt32>(ticks, std::identity()));
}

ColumnPtr packSeconds(PodVector<Int64> seconds, std::span<const UInt32> nanoseconds, const DataType& type) {
    if (type.scale() > 0) {
        const auto perSecond = powerOfTen<Int64>(type.scale());
        const auto tick = static_cast<UInt32>(kNanosecondsPerSecond / perSecond);
        for (size_t i = 0; i < seconds.size(); ++i) {
            const Int128 ticks = (Int128{seconds[i]} * perSecond) + (nanoseconds.empty() ? 0 : nanoseconds[i] / tick);
            seconds[i] = static_cast<Int64>(ticks);
            if (seconds[i] != ticks) failOutOfRange(type);
        }
    }
    return packTicks(std::move(seconds), type);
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
    static constexpr std::array<std::array<std::string_view, 3>, 11> kNames = {{{"nanosecond", "ns", "ns"},
                                                                                {"microsecond", "us", "u"},
                                                                                {"millisecond", "ms", "ms"},
                                                                                {"second", "ss", "s"},
                                                                                {"minute", "mi", "n"},
                                                                                {"hour", "hh", "h"},
                                                                                {"day", "dd", "d"},
                                                                                {"week", "wk", "ww"},
                                                                                {"month", "mm", "m"},
                                                                                {"quarter", "qq", "q"},
                                                                                {"year", "yyyy", "yy"}}};
    const std::string name = absl::AsciiStrToLower(call.constantString(index));
    for (size_t unit = 0; unit < kNames.size(); ++unit) {
        if (std::ranges::contains(kNames[unit], name) || name == std::string(kNames[unit][0]) + 's') {
            return static_cast<IntervalUnit>(unit);
        }
    }
    fail(ErrorCode::BAD_ARGUMENTS, "Function {} does not know the unit '{}'", call.name(), name);
}

}  // namespace millrace
