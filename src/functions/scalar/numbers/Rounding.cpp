#include "expression/RowKernel.h"
#include "functions/scalar/numbers/Operators.h"
#include "types/CommonType.h"
#include "types/Decimal.h"

namespace millrace {
namespace {

enum class Rounding : UInt8 { Nearest, HalfToEven, Down, Up, TowardsZero };

template <class T>
T roundWhole(T x, Rounding mode) {
    switch (mode) {
        case Rounding::Down: return std::floor(x);
        case Rounding::Up: return std::ceil(x);
        case Rounding::TowardsZero: return std::trunc(x);
        default: return std::nearbyint(x);
    }
}

template <class T>
Kernel roundFloats(Rounding mode) {
    return rowKernel([mode](T x, Int64 places) {
        constexpr Int64 kMost = std::numeric_limits<T>::max_exponent10;
        const UInt64 exponent = magnitude(std::clamp(places, -kMost, kMost));
        const auto unit = static_cast<T>(exponent < 19 ? static_cast<Float64>(powerOfTen<Int64>(exponent))
                                                       : std::pow(10.0, exponent));
        if (places < 0) return roundWhole(x / unit, mode) * unit;
        return std::isfinite(x * unit) ? roundWhole(x * unit, mode) / unit : x;
    });
}

/// As roundFloats(), for a constant number of places from 0 to 18.
template <class T>
Kernel roundFloatsTo(Rounding mode, unsigned places) {
    // Each mode corrects the nearest whole number by one, or not at all.
    const auto whole = [mode](T x) {
        const T nearest = std::nearbyint(x);
        const bool falls = mode == Rounding::Down || (mode == Rounding::TowardsZero && x > 0);
        const bool rises = mode == Rounding::Up || (mode == Rounding::TowardsZero && x < 0);
        return std::copysign(nearest - (falls && nearest > x ? 1 : 0) + (rises && nearest < x ? 1 : 0), x);
    };
    if (places == 0) return vectorKernel([whole](T x) { return whole(x); });
    return vectorKernel([whole, unit = static_cast<T>(powerOfTen<Float64>(places))](T x) {
        const T rounded = whole(x * unit) / unit;
        return std::isfinite(x * unit) ? rounded : x;
    });
}

/// Of an integer, or a decimal's unscaled one.
template <class T>
Kernel roundIntegers(Rounding mode, const DataType& type) {
    const unsigned digits = type.isDecimal() ? decimalDigitsOfWidth(type.width()) : decimalDigitsOfInteger(type) - 1;
    return rowKernel([mode, digits, scale = Int64{type.scale()}](T x, Int64 places) -> T {
        if (places >= scale) return x;
        if (places < scale - digits) return 0;
        const T unit = powerOfTen<T>(scale - places);
        const T quotient = x / unit;
        const Unsigned<T> rest = magnitude<T>(x - (quotient * unit));
        // The least remainder that rounds away from zero.
        auto least = static_cast<Unsigned<T>>(mode == (x < 0 ? Rounding::Down : Rounding::Up) ? 1 : unit);
        if (mode == Rounding::Nearest) least = unit / 2;
        if (mode == Rounding::HalfToEven) least = (unit / 2) + 1 - (quotient & 1);
        return (quotient + (T{rest >= least} * (x < 0 ? -1 : 1))) * unit;
    });
}

Binding rounding(Rounding mode) {
    return [mode](Call& call) {
        const DataType type = call.type(0);
        call.require(0, type.isNumber(), "a number");
        if (call.size() == 1) call.append(unsignedLiteral(0));
        call.require(1, call.type(1).isInteger(), "an integer");
        call.cast(1, TypeId::Int64);
        if (type.isFloat() && call.isConstant(1) && !call[1]->value().isNull()) {
            if (const auto places = call[1]->value().as<Int64>(); places >= 0 && places <= 18) {
                return call.returns(
                    type, (type.is(TypeId::Float32) ? roundFloatsTo<Float32> : roundFloatsTo<Float64>)(mode, places));
            }
        }
        if (type.is(TypeId::Float32)) return call.returns(type, roundFloats<Float32>(mode));
        if (type.is(TypeId::Float64)) return call.returns(type, roundFloats<Float64>(mode));
        const size_t width = std::max(type.width(), sizeof(Int64));
        const DataType wide = type.isDecimal() ? DataType::decimal(decimalDigitsOfWidth(width), type.scale())
                                               : DataType::integer(hasSign(type), width);
        call.cast(0, wide);
        Kernel kernel = hasSign(type) ? roundIntegers<Int64>(mode, type) : roundIntegers<UInt64>(mode, type);
        if (width == sizeof(Int128))
            kernel = hasSign(type) ? roundIntegers<Int128>(mode, type) : roundIntegers<UInt128>(mode, type);
        return convertTo(call, call.returns(wide, kernel), type);
    };
}

ExprPtr bindRoundToExp2(Call& call) {
    const DataType type = call.type(0);
    call.require(0, type.isInteger() || type.isFloat(), "an integer or a float");
    if (type.isFloat()) {
        constexpr UInt64 kSignAndExponent = ~UInt64{0} << (std::numeric_limits<Float64>::digits - 1);
        const auto power = [](Float64 x) {
            return std::bit_cast<Float64>(std::bit_cast<UInt64>(x) & kSignAndExponent);
        };
        return convertTo(call, perVector(power)(call), type);
    }
    if (type.width() <= sizeof(UInt32)) {
        // A Float64 holds these exactly.
        return convertTo(call, call.apply("roundToExp2", {call.apply("max2", {call[0], unsignedLiteral(0)})}), type);
    }
    const auto power = [isSigned = hasSign(type)](UInt128 x) {
        return isSigned && static_cast<Int128>(x) < 0 ? 0 : std::bit_floor(x);
    };
    return convertTo(call, bindRows(call, power), type);
}

/// A binary search for the last of the ascending steps that `x` reaches, or else the first.
ExprPtr stepDown(const Call& call, const DataType& type, std::span<const Value> steps) {
    if (steps.size() == 1) return makeConstant(type, steps.front());
    const size_t half = steps.size() / 2;
    const ExprPtr reached = call.apply("greaterOrEquals", {call[0], makeConstant(type, steps[half])});
    return call.apply("if",
                      {reached, stepDown(call, type, steps.subspan(half)), stepDown(call, type, steps.first(half))});
}

ExprPtr bindRoundDown(Call& call) {
    call.require(1, call.type(1).isArray() && call.type(1).element().isNumber(), "an array of numbers");
    const DataType type = commonType(call.type(0), call.type(1).element().bare());
    call.cast(1, DataType::array(type));
    Value::List steps = call.constant(1).list();
    std::ranges::sort(steps, std::less<>());
    if (steps.empty()) fail(ErrorCode::ILLEGAL_COLUMN, "The array of function roundDown is empty");
    return nullWhereNull(call, call[0], stepDown(call, type, steps));
}

ExprPtr bindRoundDuration(Call& call) {
    const Value::List steps{0, 1, 10, 30, 60, 120, 180, 240, 300, 600, 1200, 1800, 3600, 7200, 18000, 36000};
    return nullWhereNull(call, call[0], stepDown(call, TypeId::UInt16, steps));
}

UInt8 roundAge(Float64 age) {
    for (const UInt8 step : {55, 45, 35, 25, 18}) {
        if (age >= step) return step;
    }
    return age < 1 ? 0 : 17;
}

void define(FunctionRegistry& registry) {
    constexpr std::string_view kPlaces = "x[, places]";
    registry.add({"round*",
                  kPlaces,
                  "The nearest number with that many decimal places. A tie goes to even for floats, and otherwise away "
                  "from zero.",
                  "round(1234.567, -2) => 1200",
                  {1, 2},
                  rounding(Rounding::Nearest)});
    registry.add({"roundBankers",
                  kPlaces,
                  "As round, but every tie goes to even.",
                  "roundBankers(25, -1) => 20",
                  {1, 2},
                  rounding(Rounding::HalfToEven)});
    registry.add({"floor*", kPlaces, "Rounds down.", "floor(-1.5) => -2", {1, 2}, rounding(Rounding::Down)});
    registry.add({"ceil* ceiling*", kPlaces, "Rounds up.", "ceil(1.21, 1) => 1.3", {1, 2}, rounding(Rounding::Up)});
    registry.add({"trunc* truncate*",
                  kPlaces,
                  "Rounds towards zero.",
                  "trunc(-1.5) => -1",
                  {1, 2},
                  rounding(Rounding::TowardsZero)});
    registry.add(
        {"roundToExp2", "x", "Rounds down to a power of two.", "roundToExp2(100) => 64", {1}, bindRoundToExp2});
    registry.add({"roundDown",
                  "x, steps",
                  "The greatest of the constant steps that `x` reaches, or else the least.",
                  "roundDown(7, [1, 5, 10]) => 5",
                  {2},
                  bindRoundDown});
    registry.add({"roundDuration",
                  "seconds",
                  "Rounds down to a common duration, from 1 second to 10 hours.",
                  "roundDuration(230) => 180",
                  {1},
                  bindRoundDuration});
    registry.add({"roundAge",
                  "years",
                  "The age group: 0, 17, 18, 25, 35, 45 or 55.",
                  "roundAge(30) => 25",
                  {1},
                  perRow([](Float64 age) { return roundAge(age); })});
}

const FunctionFamily kFamily("Rounding", define);

}  // namespace
}  // namespace millrace
