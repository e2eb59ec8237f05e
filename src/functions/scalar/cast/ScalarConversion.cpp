#include "functions/scalar/cast/ScalarConversion.h"

#include <cmath>

#include "functions/scalar/cast/NumberKernels.h"
#include "functions/scalar/date/Temporal.h"
#include "types/Decimal.h"

namespace millrace {
namespace {

/// The stored values that a type may hold.
IntegerRange storedRange(const DataType& type, Strictness strictness) {
    if (type.isTemporal()) return {.least = rangeOf(type).first, .most = static_cast<UInt128>(rangeOf(type).last)};
    if (type.is(TypeId::Bool)) return {.least = 0, .most = 1};
    if (!type.isDecimal() || strictness == Strictness::Wrapping) return IntegerRange::of(type.physical());
    return IntegerRange::around(powerOfTen(type.precision()) - 1);
}

/// The numbers that are within a range once they are multiplied by a power of ten.
IntegerRange beforeScaling(IntegerRange range, unsigned exponent) {
    return {.least = range.least / powerOfTen(exponent), .most = range.most / powerOfTen(exponent)};
}

bool isWideAddress(const DataType& type) { return type.is(TypeId::UUID) || type.is(TypeId::IPv6); }

void checkSameNumbering(const DataType& from, const DataType& to) {
    const std::map<std::string, Int16> numbers(to.enumValues().begin(), to.enumValues().end());
    for (const auto& [name, number] : from.enumValues()) {
        if (const auto found = numbers.find(name); found != numbers.end() && found->second != number) {
            fail(ErrorCode::CANNOT_CONVERT_TYPE, "Enum conversion changes the value of '{}' from {} to {}", name,
                 number, found->second);
        }
    }
}

/// Takes a conversion forward one step at a time.
class Converting {
public:
    Converting(const Formula& source, const CastRules& rules) : value_(source), rules_(rules) {}

    ScalarConversion result() const { return {.value = value_, .failed = failed_}; }

    /// False if the types do not convert.
    bool convert(const DataType& from, const DataType& to) {
        if (isWideAddress(from) || isWideAddress(to)) return betweenAddresses(from.id(), to.id());
        if (from.isTemporal() && to.isTemporal()) {
            betweenTimes(from, to);
        } else if (from.is(TypeId::Interval) && to.is(TypeId::Interval)) {
            if (!betweenIntervals(from.intervalUnit(), to.intervalUnit())) return false;
        } else if (from.isNumber() || to.isNumber() || from.isEnum()) {
            betweenNumbers(from, to);
        } else {
            return false;
        }
        value_ = value_.as(to.physical());
        return true;
    }

    /// Fails the rows that do not come back as `source`.
    void requireRoundTrip(const Formula& source, const DataType& from, const DataType& to) {
        Converting back(value_, rules_);
        if (!back.convert(to, from)) return;
        failWhere(back.failed_);
        const auto differs = [](Float64 a, Float64 b) { return a != b && !(std::isnan(a) && std::isnan(b)); };
        failWhere(from.isFloat() ? rowByRow(differs, source, back.value_)
                                 : rowByRow([](UInt128 a, UInt128 b) { return a != b; }, source, back.value_));
    }

private:
    void failWhere(const std::optional<Formula>& flags) {
        if (!flags) return;
        failed_ = failed_ ? inVectors([](UInt8 a, UInt8 b) -> UInt8 { return a | b; }, *failed_, *flags) : *flags;
    }

    void require(IntegerRange range) { failWhere(isOutside(value_, range)); }
    void requireFit(const DataType& type) { require(storedRange(type, rules_.strictness)); }

    /// Between integers that count units of different powers of ten.
    void rescale(unsigned fromScale, const DataType& to, Strictness strictness) {
        const int exponent = static_cast<int>(to.scale()) - static_cast<int>(fromScale);
        const IntegerRange range = storedRange(to, strictness);
        if (exponent > 0) {
            require(beforeScaling(range, exponent));
            value_ = value_.as(to.width() == sizeof(Int128) ? Physical::Int128 : Physical::Int64);
        }
        value_ = shiftDecimalPoint(value_, exponent);
        if (exponent <= 0) require(range);
    }

    void betweenNumbers(const DataType& from, const DataType& to) {
        if (to.isEnum()) return toEnum(from, to);
        if (to.isFloat()) return toFloat(from);
        if (to.isAnyDate()) return toDate(from, to);
        if (to.is(TypeId::Bool)) {
            value_ = isNonZero(value_);
        } else if (!to.isDecimal() && !to.isAnyDateTime()) {
            toInteger(from, to, rules_.strictness);
        } else if (from.isFloat()) {
            floatToScaled(to);
        } else {
            rescale(from.scale(), to, rules_.strictness);
        }
    }

    void floatToScaled(const DataType& to) {
        constexpr Int128 kNoDecimal = std::numeric_limits<Int128>::min();
        const unsigned scale = to.scale();
        const auto narrow = [=](Float32 number) { return decimalFromFloat(number, scale).value_or(kNoDecimal); };
        const auto wide = [=, factor = powerOfTen<Float64>(scale)](Float64 number) -> Int128 {
            // Of the decimals with 15 digits or fewer, only one reads as any given double.
            const Float64 nearest = std::nearbyint(number * factor);
            const bool isExact = scale <= 22 && std::abs(nearest) < 1e15 && nearest / factor == number;
            return isExact ? static_cast<Int64>(nearest) : decimalFromFloat(number, scale).value_or(kNoDecimal);
        };
        // The digits that a Float32 prints are too few for a timestamp.
        const bool readsNarrow = value_.physical() == Physical::Float32 && to.isDecimal();
        value_ = readsNarrow ? rowByRow(narrow, value_) : rowByRow(wide, value_);
        const IntegerRange range = storedRange(to, rules_.strictness);
        require({.least = std::max(range.least, kNoDecimal + 1), .most = range.most});
    }

    void toFloat(const DataType& from) {
        if (from.scale() > 0) {
            value_ = inVectors([unit = powerOfTen<Float64>(from.scale())](Float64 x) { return x / unit; }, value_);
        } else if (from.is(TypeId::Float64) && rules_.strictness != Strictness::Wrapping) {
            failWhere(rowByRow([](Float64 x) { return std::isinf(static_cast<Float32>(x)) != std::isinf(x); }, value_));
        }
    }

    void toInteger(const DataType& from, const DataType& to, Strictness strictness) {
        if (strictness != Strictness::Wrapping || from.isDecimal()) return rescale(from.scale(), to, strictness);
        value_ = shiftDecimalPoint(value_, -static_cast<int>(from.scale()));
        if (from.isFloat()) failWhere(inVectors([](Float64 x) { return !std::isfinite(x); }, value_));
    }

    /// A number too large to be a day is a timestamp.
    void toDate(const DataType& from, const DataType& to) {
        toInteger(from, TypeId::Int64, Strictness::Checked);
        const auto day = [last = rangeOf(to).last, zone = &rules_.text.zoneFor(to)](Int64 number) -> Int64 {
            return number > last && number < Int64{kLastDay} * kSecondsPerDay ? zone->dayOf(number) : number;
        };
        value_ = rowByRow(day, value_);
        requireFit(to);
    }

    void toEnum(const DataType& from, const DataType& to) {
        if (from.isEnum()) checkSameNumbering(from, to);
        toInteger(from, TypeId::Int16, Strictness::Checked);
        const auto isUnknown = [to](Int16 number) {
            return !std::ranges::binary_search(to.enumValues(), number, {}, &EnumValues::value_type::second);
        };
        failWhere(rowByRow(isUnknown, value_));
    }

    void betweenTimes(const DataType& from, const DataType& to) {
        if (to.isAnyDate()) {
            value_ = Temporal::of(value_, from, rules_.text.zoneFor(from)).days;
            return requireFit(to);
        }
        if (from.scale() > to.scale()) {
            value_ = floorQuotient(value_, powerOfTen<Int64>(from.scale() - to.scale()));
            return requireFit(to);
        }
        if (from.isAnyDate()) value_ = startOfDay(value_, rules_.text.zoneFor(to));
        rescale(from.scale(), to, rules_.strictness);
    }

    bool betweenIntervals(IntervalUnit from, IntervalUnit to) {
        if ((from >= IntervalUnit::Month) != (to >= IntervalUnit::Month)) return false;
        const auto length = [](IntervalUnit unit) {
            return unit >= IntervalUnit::Month ? monthsIn(unit) : nanosecondsIn(unit);
        };
        value_ = rowByRow([times = length(from), per = length(to)](Int128 n) { return n * times / per; }, value_);
        require(IntegerRange::of(Physical::Int64));
        return true;
    }

    bool betweenAddresses(TypeId from, TypeId to) {
        const auto between = [&](TypeId one, TypeId other) { return std::minmax(from, to) == std::minmax(one, other); };
        const auto swapped = [](UInt128 bits) { return std::byteswap(bits); };
        constexpr UInt128 kMappedPrefix = 0xFFFF;
        if (between(TypeId::UUID, TypeId::UInt128)) {
            value_ = rowByRow([](UInt128 bits) { return std::rotl(bits, 64); }, value_);
        } else if (between(TypeId::IPv6, TypeId::UInt128)) {
            value_ = rowByRow(swapped, value_);
        } else if (from == TypeId::IPv4 && to == TypeId::IPv6) {
            value_ = rowByRow([](UInt32 address) { return std::byteswap((kMappedPrefix << 32) | address); }, value_);
        } else if (from == TypeId::IPv6 && to == TypeId::IPv4) {
            const Formula number = rowByRow(swapped, value_);
            failWhere(rowByRow([](UInt128 x) { return x >> 32 != kMappedPrefix && x != 0; }, number));
            value_ = number.as<UInt32>();
        } else {
            return false;
        }
        return true;
    }

    Formula value_;
    std::optional<Formula> failed_;
    const CastRules& rules_;
};

bool isScalar(const DataType& type) { return (isNumber(type.physical()) && !type.isNothing()) || isWideAddress(type); }

/// Whether the rules refuse a value that is in range, but would change.
bool mustKeepValue(const DataType& from, const DataType& to, Strictness strictness) {
    if (isLossless(from, to)) return false;
    const bool toBool = to.is(TypeId::Bool);
    if (from.isInteger() && to.isInteger() && !toBool) return false;
    const auto isPlainNumber = [](const DataType& type) { return type.isInteger() || type.isFloat(); };
    return strictness == Strictness::Exact ||
           (strictness == Strictness::Accurate && isPlainNumber(from) && isPlainNumber(to) && !toBool);
}

}  // namespace

std::optional<ScalarConversion> scalarConversion(const DataType& from, const DataType& to, const CastRules& rules) {
    if (!isScalar(from) || !isScalar(to)) return std::nullopt;
    const Formula source = Formula::argument(0, from);
    Converting conversion(source, rules);
    if (!conversion.convert(from, to)) return std::nullopt;
    if (mustKeepValue(from, to, rules.strictness)) conversion.requireRoundTrip(source, from, to);
    return conversion.result();
}

bool isLossless(const DataType& from, const DataType& to) {
    if (from.bare() == to.bare()) return true;
    if (to.isFloat()) return (from.isInteger() || from.isFloat()) && from.width() < to.width();
    if (from.is(TypeId::Date)) return to.is(TypeId::Date32);
    const auto isExactNumber = [](const DataType& type) { return type.isInteger() || type.isDecimal(); };
    const bool alike = (isExactNumber(from) && isExactNumber(to)) || (from.isAnyDateTime() && to.isAnyDateTime());
    if (!alike || from.scale() > to.scale()) return false;
    return beforeScaling(storedRange(to, Strictness::Checked), to.scale() - from.scale())
        .contains(storedRange(from, Strictness::Checked));
}

}  // namespace millrace
