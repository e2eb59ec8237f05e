// Conversions among numbers, decimals, dates, intervals, enums and addresses.

#include <cmath>

#include "columns/ColumnOperations.h"
#include "functions/scalar/cast/Converter.h"
#include "functions/scalar/cast/NumberKernels.h"
#include "functions/scalar/date/Temporal.h"
#include "functions/scalar/numbers/Reciprocal.h"
#include "types/Decimal.h"
#include "types/Dispatch.h"

namespace millrace {
namespace {

Converted unchanged(const ColumnPtr& column) { return {.column = column}; }

Converter chain(Converter first, Converter second) {
    return [first = std::move(first), second = std::move(second)](const ColumnPtr& column) {
        const Converted middle = first(column);
        Converted result = second(middle.column);
        result.addFailures(middle.failed);
        return result;
    };
}

/// Maps each value to an optional one.
template <class From, class To, class Map>
Converter eachValue(const Map& map) {
    return [map](const ColumnPtr& column) {
        PodVector<To> values(column->size());
        PodVector<UInt8> failed(column->size());
        for (size_t row = 0; row < values.size(); ++row) {
            const std::optional<To> value = map(column->values<From>()[row]);
            values[row] = value.value_or(0);
            failed[row] = !value;
        }
        return Converted{.column = Column::fixed(std::move(values)), .failed = std::move(failed)};
    };
}

/// The stored values that a type may hold.
IntegerRange storedRange(const DataType& type, Strictness strictness) {
    if (type.isTemporal()) return {.least = rangeOf(type).first, .most = static_cast<UInt128>(rangeOf(type).last)};
    if (type.is(TypeId::Bool)) return {.least = 0, .most = 1};
    if (!type.isDecimal() || strictness == Strictness::Wrapping) return IntegerRange::of(type.physical());
    const Int128 most = powerOfTen(type.precision()) - 1;
    return {.least = -most, .most = static_cast<UInt128>(most)};
}

Converter cast(Physical from, Physical to, std::optional<IntegerRange> range) {
    return [=](const ColumnPtr& column) {
        return Converted{.column = castNumbers(column, from, to),
                         .failed = range ? flagOutside(*column, from, *range) : PodVector<UInt8>()};
    };
}

Converter shift(Physical physical, int exponent) {
    return [=](const ColumnPtr& column) { return unchanged(shiftDecimalPoint(column, physical, exponent)); };
}

/// Between integers that count units of different powers of ten.
Converter rescaled(const DataType& from, const DataType& to, IntegerRange range) {
    const int exponent = static_cast<int>(to.scale()) - static_cast<int>(from.scale());
    if (exponent <= 0) return chain(shift(from.physical(), exponent), cast(from.physical(), to.physical(), range));
    const Int128 factor = powerOfTen(exponent);
    const IntegerRange before{.least = range.least / factor, .most = range.most / factor};
    return chain(cast(from.physical(), to.physical(), before), shift(to.physical(), exponent));
}

Converter floatToScaled(const DataType& from, const DataType& to, IntegerRange range) {
    const unsigned scale = to.scale();
    const auto narrow = [=](Float32 number) { return decimalFromFloat(number, scale); };
    const auto wide = [=, factor = powerOfTen<Float64>(scale)](Float64 number) -> std::optional<Int128> {
        // Of the decimals with 15 digits or fewer, only one reads as any given double.
        const Float64 nearest = std::nearbyint(number * factor);
        if (scale <= 22 && std::abs(nearest) < 1e15 && nearest / factor == number) return static_cast<Int64>(nearest);
        return decimalFromFloat(number, scale);
    };
    return chain(from.is(TypeId::Float32) ? eachValue<Float32, Int128>(narrow) : eachValue<Float64, Int128>(wide),
                 cast(Physical::Int128, to.physical(), range));
}

Converter toFloat(const DataType& from, const DataType& to, Strictness strictness) {
    if (from.scale() > 0) {
        const Converter scaled = chain(cast(from.physical(), Physical::Float64, {}),
                                       shift(Physical::Float64, -static_cast<int>(from.scale())));
        return chain(scaled, cast(Physical::Float64, to.physical(), {}));
    }
    if (strictness == Strictness::Wrapping || !from.is(TypeId::Float64))
        return cast(from.physical(), to.physical(), {});
    return eachValue<Float64, Float32>([](Float64 number) {
        const auto narrow = static_cast<Float32>(number);
        return std::isinf(narrow) == std::isinf(number) ? std::optional(narrow) : std::nullopt;
    });
}

Converter toInteger(const DataType& from, const DataType& to, Strictness strictness) {
    if (strictness != Strictness::Wrapping || from.isDecimal()) {
        const IntegerRange range = storedRange(to, strictness);
        return from.isFloat() ? cast(from.physical(), to.physical(), range) : rescaled(from, to, range);
    }
    if (!from.isFloat()) {
        return chain(shift(from.physical(), -static_cast<int>(from.scale())), cast(from.physical(), to.physical(), {}));
    }
    return [source = from.physical(), target = to.physical()](const ColumnPtr& column) {
        const ColumnPtr wide = castNumbers(column, source, Physical::Float64);
        return Converted{
            .column = castNumbers(wide, Physical::Float64, target),
            .failed = mapValues<UInt8>(wide->values<Float64>(), [](Float64 x) { return !std::isfinite(x); })};
    };
}

/// A number too large to be a day is a timestamp.
Converter numberToDate(const DataType& from, const DataType& to, const TimeZone& zone) {
    const Converter whole = toInteger(from, TypeId::Int64, Strictness::Checked);
    const Converter days = eachValue<Int64, Int64>([last = rangeOf(to).last, &zone](Int64 number) {
        if (number <= last) return std::optional(number);
        return number < Int64{kLastDay} * kSecondsPerDay ? std::optional<Int64>(zone.dayOf(number)) : std::nullopt;
    });
    return chain(chain(whole, days), cast(Physical::Int64, to.physical(), storedRange(to, Strictness::Checked)));
}

Converter temporalToTemporal(const DataType& from, const DataType& to, const CastRules& rules) {
    const IntegerRange range = storedRange(to, rules.strictness);
    if (to.isAnyDate()) {
        const Temporal source(from, rules.text.zoneFor(from));
        return chain([source](const ColumnPtr& column) { return unchanged(Column::fixed(source.days(*column))); },
                     cast(Physical::Int32, to.physical(), range));
    }
    if (from.scale() > to.scale()) {
        const Converter coarser =
            [unit = FloorDivider(powerOfTen<Int64>(from.scale() - to.scale()))](const ColumnPtr& column) {
                PodVector<Int64> ticks(column->size());
                std::ranges::transform(column->values<Int64>(), ticks.data(),
                                       [unit](Int64 fine) { return unit.quotient(fine); });
                return unchanged(Column::fixed(std::move(ticks)));
            };
        return chain(coarser, cast(Physical::Int64, to.physical(), range));
    }
    if (from.isAnyDateTime()) return rescaled(from, to, range);
    const Temporal source(from, rules.text.zoneFor(to));
    return chain([source](const ColumnPtr& column) { return unchanged(Column::fixed(source.seconds(*column))); },
                 rescaled(TypeId::Int64, to, range));
}

Converter intervalToInterval(IntervalUnit from, IntervalUnit to) {
    if ((from >= IntervalUnit::Month) != (to >= IntervalUnit::Month)) return {};
    const auto length = [](IntervalUnit unit) {
        return unit >= IntervalUnit::Month ? monthsIn(unit) : nanosecondsIn(unit);
    };
    const Converter wide = eachValue<Int64, Int128>(
        [times = length(from), per = length(to)](Int128 count) { return count * times / per; });
    return chain(wide, cast(Physical::Int128, Physical::Int64, IntegerRange::of(Physical::Int64)));
}

Converter toEnum(const DataType& from, const DataType& to) {
    if (from.isEnum()) {
        const std::map<std::string, Int16> numbers(to.enumValues().begin(), to.enumValues().end());
        for (const auto& [name, number] : from.enumValues()) {
            if (const auto found = numbers.find(name); found != numbers.end() && found->second != number) {
                fail(ErrorCode::CANNOT_CONVERT_TYPE, "Enum conversion changes the value of '{}' from {} to {}", name,
                     number, found->second);
            }
        }
    }
    const Converter known = eachValue<Int16, Int16>([to](Int16 number) {
        const bool found = std::ranges::binary_search(to.enumValues(), number, {}, &EnumValues::value_type::second);
        return found ? std::optional(number) : std::nullopt;
    });
    return chain(chain(toInteger(from, TypeId::Int16, Strictness::Checked), known),
                 cast(Physical::Int16, to.physical(), {}));
}

Converter addressConverter(TypeId from, TypeId to) {
    const auto between = [&](TypeId one, TypeId other) { return std::minmax(from, to) == std::minmax(one, other); };
    constexpr UInt128 kMappedPrefix = 0xFFFF;
    if (between(TypeId::UUID, TypeId::UInt128)) {
        return eachValue<UInt128, UInt128>([](UInt128 bits) { return std::rotl(bits, 64); });
    }
    if (between(TypeId::IPv6, TypeId::UInt128)) {
        return eachValue<UInt128, UInt128>([](UInt128 bits) { return std::byteswap(bits); });
    }
    if (from == TypeId::IPv4 && to == TypeId::IPv6) {
        return eachValue<UInt32, UInt128>(
            [](UInt32 address) { return std::byteswap((kMappedPrefix << 32) | address); });
    }
    if (from == TypeId::IPv6 && to == TypeId::IPv4) {
        return eachValue<UInt128, UInt32>([](UInt128 address) {
            const UInt128 number = std::byteswap(address);
            return number >> 32 == kMappedPrefix || number == 0 ? std::optional<UInt32>(number) : std::nullopt;
        });
    }
    return {};
}

Converter valueConverter(const DataType& from, const DataType& to, const CastRules& rules) {
    const auto isWideAddress = [](const DataType& type) { return type.is(TypeId::UUID) || type.is(TypeId::IPv6); };
    if (isWideAddress(from) || isWideAddress(to)) return addressConverter(from.id(), to.id());
    if (!isNumber(from.physical()) || !isNumber(to.physical())) return {};
    if (from.isTemporal() && to.isTemporal()) return temporalToTemporal(from, to, rules);
    if (from.is(TypeId::Interval) && to.is(TypeId::Interval)) {
        return intervalToInterval(from.intervalUnit(), to.intervalUnit());
    }
    if (!from.isNumber() && !to.isNumber() && !from.isEnum()) return {};
    if (to.isEnum()) return toEnum(from, to);
    if (to.isFloat()) return toFloat(from, to, rules.strictness);
    if (to.isAnyDate()) return numberToDate(from, to, rules.text.zoneFor(to));
    if (to.isDecimal() || to.isAnyDateTime()) {
        const IntegerRange range = storedRange(to, rules.strictness);
        if (!from.isFloat()) return rescaled(from, to, range);
        if (to.isDecimal()) return floatToScaled(from, to, range);
        // The digits that a Float32 prints are too few for a timestamp.
        return chain(cast(from.physical(), Physical::Float64, {}), floatToScaled(TypeId::Float64, to, range));
    }
    if (to.is(TypeId::Bool)) {
        return [from](const ColumnPtr& column) { return unchanged(Column::fixed(truthFlags(column, from), 1)); };
    }
    return toInteger(from, to, rules.strictness);
}

}  // namespace

Converter makeScalarConverter(const DataType& from, const DataType& to, const CastRules& rules) {
    Converter forward = valueConverter(from, to, rules);
    const auto isPlainNumber = [](const DataType& type) { return type.isInteger() || type.isFloat(); };
    const bool keepsValue =
        rules.strictness == Strictness::Exact ||
        (rules.strictness == Strictness::Accurate && isPlainNumber(from) && isPlainNumber(to) && !to.is(TypeId::Bool));
    // Between integers, the check of the range is enough.
    const bool areIntegers = from.isInteger() && to.isInteger() && !to.is(TypeId::Bool);
    if (!forward || !keepsValue || areIntegers || isLossless(from, to)) return forward;
    Converter back = valueConverter(to, from, rules);
    if (!back) return forward;
    return [from, forward = std::move(forward), back = std::move(back)](const ColumnPtr& column) {
        Converted result = forward(column);
        const Converted returned = back(result.column);
        PodVector<UInt8> changed(column->size());
        for (size_t row = 0; row < changed.size(); ++row) {
            changed[row] = column->bytesAt(row) != returned.column->bytesAt(row) &&
                           compareCells(*column, row, *returned.column, row, from) != 0;
        }
        result.addFailures(changed);
        result.addFailures(returned.failed);
        return result;
    };
}

bool isLossless(const DataType& from, const DataType& to) {
    if (from.bare() == to.bare()) return true;
    if (to.isFloat()) return (from.isInteger() || from.isFloat()) && from.width() < to.width();
    if (from.is(TypeId::Date)) return to.is(TypeId::Date32);
    const auto isExactNumber = [](const DataType& type) { return type.isInteger() || type.isDecimal(); };
    const bool alike = (isExactNumber(from) && isExactNumber(to)) || (from.isAnyDateTime() && to.isAnyDateTime());
    if (!alike || from.scale() > to.scale()) return false;
    const Int128 factor = powerOfTen(to.scale() - from.scale());
    const IntegerRange range = storedRange(to, Strictness::Checked);
    return IntegerRange{.least = range.least / factor, .most = range.most / factor}.contains(
        storedRange(from, Strictness::Checked));
}

}  // namespace millrace
