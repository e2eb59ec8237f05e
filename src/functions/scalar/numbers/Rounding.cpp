#include "functions/scalar/Formula.h"
#include "functions/scalar/numbers/Elementary.h"
#include "functions/scalar/numbers/Operators.h"
#include "functions/scalar/numbers/Reciprocal.h"
#include "types/CommonType.h"
#include "types/Decimal.h"

namespace millrace {
namespace {

enum class Rounding : UInt8 { HalfAwayFromZero, HalfToEven, Down, Up, TowardsZero };

/// Calls `visit` with a function that rounds a float to a whole one.
Formula withRounding(Rounding mode, const auto& visit) {
    switch (mode) {
        case Rounding::Down: return visit([](auto x) { return std::floor(x); });
        case Rounding::Up: return visit([](auto x) { return std::ceil(x); });
        case Rounding::TowardsZero: return visit([](auto x) { return std::trunc(x); });
        default: return visit([](auto x) { return std::nearbyint(x); });
    }
}

template <class T>
Formula roundWhole(const Formula& number, Rounding mode) {
    return withRounding(mode, [&](auto round) { return inVectors([round](T x) { return round(x); }, number); });
}

/// Ten to the power of each number's magnitude, up to `most`, with the number's sign.
Formula signedPowers(const Formula& exponent, Int64 most) {
    std::vector<Float64> powers;
    for (Int64 power = -most; power <= most; ++power) powers.push_back(std::copysign(tenToThe(std::abs(power)), power));
    const auto lookUp = [powers = std::move(powers), most](const void* exponents, const void* /*second*/, void* out,
                                                           size_t rows) {
        const auto* first = static_cast<const Int64*>(exponents);
        std::transform(first, first + rows, static_cast<Float64*>(out),
                       [most, middle = &powers[most]](Int64 power) { return middle[std::clamp(power, -most, most)]; });
    };
    return Formula(lookUp, Physical::Float64, {exponent});
}

/// A float that would overflow on the way has no fraction to round, and stays as it is. Ties go to even.
template <class T>
Formula roundFloats(const Call& call, Rounding mode) {
    using Limits = std::numeric_limits<T>;
    const Formula number = Formula::argument(call, 0);
    if (call.isConstant(1) && !call[1]->value().isNull()) {
        const auto places = call[1]->value().as<Int64>();
        if (places == 0) return roundWhole<T>(number, mode);
        const auto unit = static_cast<T>(tenToThe(std::min<UInt64>(magnitude(places), Limits::max_exponent10)));
        if (places < 0) {
            const Formula whole = roundWhole<T>(inVectors([unit](T x) { return x / unit; }, number), mode);
            return inVectors([unit](T x) { return x * unit; }, whole);
        }
        return withRounding(mode, [&](auto round) {
            const auto toPlaces = [round, unit](T x) {
                const T whole = round(x * unit);
                const T rounded = whole / unit;
                return std::isfinite(whole) ? rounded : x;
            };
            return inVectors(toPlaces, number);
        });
    }
    const Formula unit = signedPowers(Formula::argument(call, 1), Limits::max_exponent10).template as<T>();
    return withRounding(mode, [&](auto round) {
        const auto toPlaces = [round](T x, T by) {
            const T quotient = x / -by;
            const T whole = round(by < 0 ? quotient : x * by);
            const T unscaled = whole / by;
            const T rounded = by < 0 ? whole * -by : unscaled;
            return std::isfinite(whole) ? rounded : x;
        };
        return inVectors(toPlaces, number, unit);
    });
}

/// Rounds off `dropped` digits of integers of up to 32 bits, which floats divide exactly, and in vectors.
Formula roundNarrowIntegers(const Formula& number, const Formula& dropped, Rounding mode, unsigned digits) {
    const auto unitOf = [digits](Int32 count) {
        return std::cmp_greater(count, digits) ? 0 : static_cast<Float64>(powerOfTen<Int64>(count));
    };
    const Formula unit = rowByRow(unitOf, dropped);
    const Float64 half = mode == Rounding::HalfAwayFromZero ? 0.5 : 0;
    const auto scale = [half](Float64 x, Float64 by) { return (x / std::max(by, 1.0)) + std::copysign(half, x); };
    const Formula whole = roundWhole<Float64>(inVectors(scale, number, unit), half > 0 ? Rounding::TowardsZero : mode);
    // The sum has the product, wrapped, in its low bits.
    const auto unscale = [](Float64 x, Float64 by) {
        return static_cast<UInt32>(std::bit_cast<UInt64>((x * by) + 0x1.8p52));
    };
    return inVectors(unscale, whole, unit);
}

/// Rounds an integer, held in an unsigned T, to a multiple of `unit`. `divide` gives a quotient by that.
template <class T>
[[gnu::always_inline]] inline T roundToMultiple(T x, bool isSigned, T unit, Rounding mode, auto divide) {
    const T sign = isSigned ? static_cast<std::make_signed_t<T>>(x) >> ((8 * sizeof(T)) - 1) : 0;
    const T size = (x ^ sign) - sign;
    const T quotient = divide(size);
    // The least remainder that rounds away from zero. What depends on the mode alone stays out of a loop.
    const T toEven = mode == Rounding::HalfToEven ? 1 : 0;
    const T otherwise = toEven != 0 || mode == Rounding::HalfAwayFromZero ? (unit / 2) + toEven : unit;
    const T ifPositive = mode == Rounding::Up ? 1 : otherwise;
    const T ifNegative = mode == Rounding::Down ? 1 : otherwise;
    const T least = ifPositive + (sign & (ifNegative - ifPositive)) - (quotient & toEven);
    const T below = quotient * unit;
    return ((below + (size - below >= least ? unit : 0)) ^ sign) - sign;
}

/// Narrow integers take a single loop when the unit is known.
Formula roundNarrowIntegers(const Formula& number, UInt32 unit, Rounding mode) {
    const auto withSign = [&](auto isSigned) {
        const auto round = [=, reciprocal = Reciprocal<UInt32>(unit)](UInt32 x) {
            return roundToMultiple(x, isSigned, unit, mode, [&](UInt32 size) { return reciprocal.divide(size); });
        };
        return inVectors(round, number);
    };
    return isSignedInteger(number.physical()) ? withSign(std::true_type()) : withSign(std::false_type());
}

/// Rounds off `dropped` digits of wider integers, in an unsigned T.
template <class T>
Formula roundWideIntegers(const Formula& number, const Formula& dropped, Rounding mode, unsigned digits) {
    static const auto kReciprocals = [] {
        std::vector<Reciprocal<UInt64>> all;
        for (unsigned power = 1; power <= std::numeric_limits<UInt64>::digits10; ++power)
            all.emplace_back(powerOfTen<UInt64>(power));
        return all;
    }();
    const bool isSigned = isSignedInteger(number.physical());
    const auto round = [=, reciprocals = kReciprocals.data()](T x, UInt32 count) -> T {
        if (count == 0 || count > digits) return count == 0 ? x : 0;
        const T unit = powerOfTen<T>(count);
        return roundToMultiple(x, isSigned, unit, mode, [&](T size) -> T {
            return sizeof(T) == sizeof(UInt64) ? reciprocals[count - 1].divide(static_cast<UInt64>(size)) : size / unit;
        });
    };
    return rowByRow(round, number, dropped);
}

/// Of an integer, or a decimal's unscaled one. To drop more digits than the type has gives 0.
Formula roundIntegers(const Call& call, Rounding mode) {
    const DataType type = call.type(0);
    Formula number = Formula::argument(call, 0);
    const unsigned digits = type.isDecimal() ? decimalDigitsOfWidth(type.width()) : decimalDigitsOfInteger(type) - 1;
    const auto digitsDropped = [scale = Int64{type.scale()}](Int64 places) {
        return static_cast<Int32>(scale - std::clamp<Int64>(places, INT8_MIN, scale));
    };
    if (call.isConstant(1) && !call[1]->value().isNull()) {
        const unsigned count = digitsDropped(call[1]->value().as<Int64>());
        if (count == 0) return number;
        if (type.width() <= sizeof(UInt32) && count <= digits) {
            return roundNarrowIntegers(number, powerOfTen<UInt32>(count), mode);
        }
    }
    const Formula dropped = inVectors(digitsDropped, Formula::argument(call, 1));
    if (type.width() <= sizeof(UInt32)) return roundNarrowIntegers(number, dropped, mode, digits);
    return (type.width() == sizeof(UInt64) ? roundWideIntegers<UInt64> : roundWideIntegers<UInt128>)(number, dropped,
                                                                                                     mode, digits);
}

Binding rounding(Rounding mode) {
    return [mode](Call& call) {
        const DataType type = call.type(0);
        call.require(0, type.isNumber(), "a number");
        if (call.size() == 1) call.append(unsignedLiteral(0));
        call.require(1, call.type(1).isInteger(), "an integer");
        call.cast(1, TypeId::Int64);
        if (!type.isFloat()) return roundIntegers(call, mode).bind(call, type);
        return (type.is(TypeId::Float32) ? roundFloats<Float32> : roundFloats<Float64>)(call, mode).bind(call, type);
    };
}

ExprPtr bindRoundToExp2(Call& call) {
    const DataType type = call.type(0);
    call.require(0, type.isInteger() || type.isFloat(), "an integer or a float");
    const Formula number = Formula::argument(call, 0);
    if (type.isFloat()) {
        constexpr UInt64 kSignAndExponent = ~UInt64{0} << (std::numeric_limits<Float64>::digits - 1);
        const auto power = [](Float64 x) {
            return std::bit_cast<Float64>(std::bit_cast<UInt64>(x) & kSignAndExponent);
        };
        return inVectors(power, number).bind(call, type);
    }
    const auto highestBit = [&]<class T>() {
        const auto power = [greatest = hasSign(type) ? ~T{0} >> 1 : ~T{0}](T x) -> T {
            T smeared = x > greatest ? 0 : x;
#pragma clang loop unroll(full)
            for (unsigned by = 1; by < 8 * sizeof(T); by *= 2) smeared |= smeared >> by;
            return smeared - (smeared >> 1);
        };
        return inVectors(power, number);
    };
    return dispatchLane(type.width(), highestBit).bind(call, type);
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

/// Rounds down to the last of some small steps that the argument reaches, or else to 0.
template <Int32... Steps>
Formula fixedStep(Call& call) {
    requireNumbers(call);
    constexpr Int32 kLast = std::max({Steps...});
    const auto whole = [](Float64 x) { return static_cast<Int32>(x < kLast ? (x > 0 ? x : 0) : kLast); };
    const auto step = [](Int32 x) {
        Int32 reached = 0;
        ((reached = x >= Steps ? Steps : reached), ...);
        return reached;
    };
    if (call.type(0).isUnsigned() && call.type(0).width() <= sizeof(UInt32)) {
        return inVectors([step](UInt32 x) { return step(std::min<UInt32>(x, kLast)); }, Formula::argument(call, 0));
    }
    call.cast(0, TypeId::Float64);
    return inVectors(step, inVectors(whole, Formula::argument(call, 0)));
}

ExprPtr bindRoundDuration(Call& call) {
    return fixedStep<1, 10, 30, 60, 120, 180, 240, 300, 600, 1200, 1800, 3600, 7200, 18000, 36000>(call).bind(
        call, TypeId::UInt16);
}

ExprPtr bindRoundAge(Call& call) {
    // Every age from 1 up to 18 is in the group 17.
    const Formula step = fixedStep<1, 18, 25, 35, 45, 55>(call);
    return inVectors([](UInt8 age) -> UInt8 { return age == 1 ? 17 : age; }, step).bind(call, TypeId::UInt8);
}

void define(FunctionRegistry& registry) {
    constexpr std::string_view kPlaces = "x[, places]";
    registry.add({"round*",
                  kPlaces,
                  "The nearest number with that many decimal places. A tie goes to even for floats, and otherwise away "
                  "from zero.",
                  "round(1234.567, -2) => 1200",
                  {1, 2},
                  rounding(Rounding::HalfAwayFromZero)});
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
    registry.add(
        {"roundAge", "years", "The age group: 0, 17, 18, 25, 35, 45 or 55.", "roundAge(30) => 25", {1}, bindRoundAge});
}

const FunctionFamily kFamily("Rounding", define);

}  // namespace
}  // namespace millrace
