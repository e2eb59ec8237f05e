#include <numbers>

#include "expression/RowKernel.h"
#include "functions/scalar/cast/NumberKernels.h"
#include "functions/scalar/numbers/Elementary.h"
#include "functions/scalar/numbers/Operators.h"
#include "types/Decimal.h"

namespace millrace {
namespace {

/// Rough nanoseconds for an elementary function.
constexpr float kElementaryCost = 10;

/// A function of one number, as a Float64.
Binding ofFloat(std::function<Formula(const Formula&)> compute) {
    return [compute = std::move(compute)](Call& call) {
        requireNumbers(call);
        call.castAll(TypeId::Float64);
        return compute(Formula::argument(call, 0)).bind(call, TypeId::Float64, {.cost = kElementaryCost});
    };
}

Binding unary(Float64 (*compute)(Float64)) {
    const auto eachRow = [compute](const Formula& number) {
        return rowByRow([compute](Float64 x) { return compute(x); }, number);
    };
    return ofFloat(eachRow);
}

Binding binary(Float64 (*compute)(Float64, Float64)) {
    return [compute](Call& call) {
        requireNumbers(call);
        call.castAll(TypeId::Float64);
        const auto eachRow = [compute](Float64 a, Float64 b) { return compute(a, b); };
        return rowByRow(eachRow, Formula::argument(call, 0), Formula::argument(call, 1))
            .bind(call, TypeId::Float64, {.cost = kElementaryCost});
    };
}

Binding scaledBy(Float64 factor) {
    return perVector([factor](Float64 x) { return x * factor; });
}

Binding constant(Float64 value) {
    return [value](Call& /*call*/) { return makeConstant(TypeId::Float64, Value(value)); };
}

/// A number as a whole one from 0 to `last`.
Formula heldTo(const Formula& number, size_t last) {
    const auto held = [most = static_cast<Float64>(last)](Float64 x) {
        return static_cast<Int32>(x > 0 ? std::min(x, most) : 0);
    };
    return inVectors(held, number);
}

/// The table has up to 256 entries.
Formula entryOf(std::vector<UInt64> table, const Formula& position) {
    const auto lookUp = [entries = std::move(table)](const void* positions, const void* /*second*/, void* out,
                                                     size_t rows) {
        const auto* first = static_cast<const UInt8*>(positions);
        std::transform(first, first + rows, static_cast<UInt64*>(out),
                       [at = entries.data()](UInt8 i) { return at[i]; });
    };
    return Formula(lookUp, Physical::UInt64, {position.as<UInt8>()});
}

/// A negative exponent gives 0, and a power that does not fit the greatest UInt64.
Binding integerPower(UInt64 base) {
    return [base](Call& call) {
        requireNumbers(call);
        call.castAll(TypeId::Float64);
        std::vector<UInt64> powers{0, 1};
        while (powers.back() <= UINT64_MAX / base) powers.push_back(powers.back() * base);
        powers.push_back(UINT64_MAX);
        const auto place = [](Float64 exponent) { return std::isnan(exponent) ? 1 : std::floor(exponent) + 1; };
        const Formula position = heldTo(inVectors(place, Formula::argument(call, 0)), powers.size() - 1);
        return entryOf(std::move(powers), position).bind(call, TypeId::UInt64);
    };
}

ExprPtr bindFactorial(Call& call) {
    constexpr size_t kMost = 20;
    call.require(0, call.type(0).isInteger(), "an integer");
    std::vector<UInt64> products{1};
    while (products.size() <= kMost) products.push_back(products.back() * products.size());
    const auto refuse = [](const Value& n) {
        fail(ErrorCode::BAD_ARGUMENTS, "The factorial of {} does not fit 64 bits", n.as<UInt64>());
    };
    const IntegerRange fitting{.least = std::numeric_limits<Int128>::min(), .most = kMost};
    const Formula n = requireWithin(Formula::argument(call, 0), fitting, refuse);
    return entryOf(std::move(products), hasSign(call.type(0)) ? heldTo(n, kMost) : n).bind(call, TypeId::UInt64);
}

/// Miller and Rabin's test, with bases that make it exact for 64 bits.
bool isPrime(UInt64 n) {
    constexpr std::array<UInt64, 12> kBases{2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37};
    if (n < 2) return false;
    const auto times = [n](UInt64 a, UInt64 b) { return static_cast<UInt64>(UInt128{a} * b % n); };
    const int twos = std::countr_zero(n - 1);
    for (UInt64 base : kBases) {
        if (n % base == 0) return n == base;
        UInt64 x = 1;
        for (UInt64 exponent = (n - 1) >> twos; exponent != 0; exponent >>= 1, base = times(base, base)) {
            if ((exponent & 1) != 0) x = times(x, base);
        }
        if (x == 1) continue;
        for (int i = 1; i < twos && x != n - 1; ++i) x = times(x, x);
        if (x != n - 1) return false;
    }
    return true;
}

/// Whether each number of up to 16 bits is prime.
std::vector<UInt8> sieve() {
    std::vector<UInt8> primes(size_t{UINT16_MAX} + 1, 1);
    primes[0] = primes[1] = 0;
    for (size_t n = 2; n * n < primes.size(); ++n) {
        for (size_t multiple = n * n; primes[n] != 0 && multiple < primes.size(); multiple += n) primes[multiple] = 0;
    }
    return primes;
}

ExprPtr bindIsPrime(Call& call) {
    call.require(0, call.type(0).isUnsigned() && call.type(0).width() <= sizeof(UInt64), "at most a UInt64");
    static const std::vector<UInt8> kSmall = sieve();
    const Formula number = Formula::argument(call, 0);
    const UInt8* small = kSmall.data();
    if (number.width() <= sizeof(UInt16))
        return rowByRow([small](UInt16 n) { return small[n]; }, number).bind(call, TypeId::UInt8);
    return rowByRow([small](UInt64 n) { return n <= UINT16_MAX ? small[n] != 0 : isPrime(n); }, number)
        .bind(call, TypeId::UInt8);
}

ExprPtr bindWidthBucket(Call& call) {
    call.require(3, call.type(3).isUnsigned(), "an unsigned integer");
    const DataType result = DataType::integer(false, nextWidth(call.type(3).width()));
    const ExprPtr bucket = bindRows(call, [](Float64 x, Float64 low, Float64 high, UInt64 count) -> UInt64 {
        if (count == 0 || std::isnan(x) || !std::isfinite(low) || !std::isfinite(high)) {
            fail(ErrorCode::BAD_ARGUMENTS, "widthBucket needs a number, finite bounds and at least one bucket");
        }
        if (x < low || low >= high) return 0;
        if (x >= high) return count + 1;
        return static_cast<UInt64>((static_cast<Float64>(count) * ((x - low) / (high - low))) + 1);
    });
    return convertTo(call, bucket, result);
}

/// Of an integer that fits the unsigned T.
template <class T>
Formula countDigits(const Formula& number) {
    const auto count = [isSigned = isSignedInteger(number.physical())](T bits) -> UInt8 {
        const T size = isSigned ? magnitude(static_cast<std::make_signed_t<T>>(bits)) : bits;
        if constexpr (sizeof(T) <= sizeof(UInt32)) {
            T digits = 1;
#pragma clang loop unroll(full)
            for (unsigned power = 1; power <= std::numeric_limits<T>::digits10; ++power)
                digits += size >= powerOfTen<T>(power) ? 1 : 0;
            return digits;
        } else {
            // 1233 / 4096 is just under the logarithm of 2.
            const unsigned fewer = std::bit_width(size | 1) * 1233 / 4096;
            return fewer + ((size | 1) >= powerOfTen<T>(fewer) ? 1 : 0);
        }
    };
    return inVectors(count, number);
}

ExprPtr bindCountDigits(Call& call) {
    const DataType type = call.type(0);
    call.require(0, type.isInteger() || type.isDecimal(), "an integer or a decimal");
    const Formula number = Formula::argument(call, 0);
    if (type.width() <= sizeof(UInt16)) return countDigits<UInt16>(number).bind(call, TypeId::UInt8);
    return dispatchLane(type.width(), [&]<class T>() { return countDigits<T>(number); }).bind(call, TypeId::UInt8);
}

void defineTrigonometry(FunctionRegistry& registry) {
    registry.add({"sin*", "x", "The sine of an angle in radians.", "sin(0) => 0", {1}, unary(std::sin)});
    registry.add({"cos*", "x", "The cosine of an angle in radians.", "cos(0) => 1", {1}, unary(std::cos)});
    registry.add({"tan*", "x", "The tangent of an angle in radians.", "tan(0) => 0", {1}, unary(tangent)});
    registry.add({"asin*", "x", "The arc sine.", "asin(0) => 0", {1}, ofFloat(arcSine)});
    registry.add({"acos*", "x", "The arc cosine.", "acos(1) => 0", {1}, ofFloat(arcCosine)});
    registry.add({"atan*", "x", "The arc tangent.", "atan(0) => 0", {1}, ofFloat(arcTangent)});
    registry.add({"atan2*", "y, x", "The angle of the point (x, y).", "atan2(0, 1) => 0", {2}, binary(std::atan2)});
    registry.add({"sinh", "x", "The hyperbolic sine.", "sinh(0) => 0", {1}, unary(std::sinh)});
    registry.add({"cosh", "x", "The hyperbolic cosine.", "cosh(0) => 1", {1}, unary(std::cosh)});
    registry.add({"tanh*", "x", "The hyperbolic tangent.", "tanh(0) => 0", {1}, unary(hyperbolicTangent)});
    registry.add({"asinh", "x", "The inverse hyperbolic sine.", "asinh(0) => 0", {1}, unary(std::asinh)});
    registry.add({"acosh", "x", "The inverse hyperbolic cosine.", "acosh(1) => 0", {1}, unary(std::acosh)});
    registry.add({"atanh", "x", "The inverse hyperbolic tangent.", "atanh(0) => 0", {1}, unary(std::atanh)});
    registry.add(
        {"hypot*", "a, b", "The hypotenuse of a right triangle.", "hypot(3, 4) => 5", {2}, binary(std::hypot)});
    registry.add({"degrees*",
                  "x",
                  "An angle in radians, as degrees.",
                  "degrees(pi()) => 180",
                  {1},
                  scaledBy(180 / std::numbers::pi)});
    registry.add({"radians*",
                  "x",
                  "An angle in degrees, as radians.",
                  "radians(180) = pi() => 1",
                  {1},
                  scaledBy(std::numbers::pi / 180)});
    registry.add({"pi*", "", "The number π.", "pi() => 3.141592653589793", {0}, constant(std::numbers::pi)});
}

void definePowers(FunctionRegistry& registry) {
    registry.add(
        {"e", "", "The base of natural logarithms.", "e() => 2.718281828459045", {0}, constant(std::numbers::e)});
    registry.add({"exp*", "x", "e to the power `x`.", "exp(0) => 1", {1}, unary(std::exp)});
    registry.add({"exp2", "x", "2 to the power `x`.", "exp2(10) => 1024", {1}, unary(std::exp2)});
    registry.add({"exp10", "x", "10 to the power `x`.", "exp10(3) => 1000", {1}, unary(tenToThe)});
    registry.add({"intExp2", "x", "2 to the power `x`, as a UInt64.", "intExp2(10) => 1024", {1}, integerPower(2)});
    registry.add({"intExp10", "x", "10 to the power `x`, as a UInt64.", "intExp10(3) => 1000", {1}, integerPower(10)});
    registry.add({"pow* power*", "x, y", "`x` to the power `y`.", "pow(2, 5) => 32", {2}, binary(std::pow)});
    registry.add({"log* ln*", "x", "The natural logarithm.", "log(1) => 0", {1}, unary(std::log)});
    registry.add({"log2*", "x", "The logarithm to base 2.", "log2(8) => 3", {1}, unary(std::log2)});
    registry.add({"log10*", "x", "The logarithm to base 10.", "log10(100) => 2", {1}, ofFloat(decimalLogarithm)});
    registry.add(
        {"log1p", "x", "log(1 + x), accurate for small `x`.", "log1p(0) => 0", {1}, ofFloat(logarithmOfOnePlus)});
    registry.add(
        {"sqrt*", "x", "The square root.", "sqrt(9) => 3", {1}, perVector([](Float64 x) { return std::sqrt(x); })});
    registry.add({"cbrt", "x", "The cube root.", "cbrt(8) => 2", {1}, ofFloat(cubeRoot)});
    registry.add({"erf", "x", "The error function.", "erf(0) => 0", {1}, unary(std::erf)});
    registry.add({"erfc", "x", "1 - erf(x), accurate for large `x`.", "erfc(0) => 1", {1}, unary(std::erfc)});
    registry.add({"tgamma", "x", "The gamma function.", "tgamma(5) => 24", {1}, unary(std::tgamma)});
    registry.add({"lgamma", "x", "The logarithm of the gamma function.", "lgamma(1) => 0", {1}, unary([](Float64 x) {
                      int sign = 0;
                      return lgamma_r(x, &sign);
                  })});
    registry.add({"sigmoid", "x", "1 / (1 + exp(-x)).", "sigmoid(0) => 0.5", {1}, unary([](Float64 x) {
                      return 1 / (1 + std::exp(-x));
                  })});
}

void define(FunctionRegistry& registry) {
    defineTrigonometry(registry);
    definePowers(registry);
    registry.add({"sign*", "x", "-1, 0 or 1.", "sign(-7) => -1", {1}, perVector([](Float64 x) -> Int8 {
                      if (x == 0) return 0;
                      return x < 0 ? -1 : 1;
                  })});
    registry.add({"min2*",
                  "a, b",
                  "The smaller number, as a Float64.",
                  "min2(1, 2) => 1",
                  {2},
                  perVector([](Float64 a, Float64 b) { return a < b ? a : b; })});
    registry.add({"max2*",
                  "a, b",
                  "The larger number, as a Float64.",
                  "max2(1, 2) => 2",
                  {2},
                  perVector([](Float64 a, Float64 b) { return a > b ? a : b; })});
    registry.add({"isNaN", "x", "Whether `x` is not a number.", "isNaN(0 / 0) => 1", {1}, perVector([](Float64 x) {
                      return std::isnan(x);
                  })});
    registry.add(
        {"isInfinite", "x", "Whether `x` is infinite.", "isInfinite(1 / 0) => 1", {1}, perVector([](Float64 x) {
             return std::isinf(x);
         })});
    registry.add(
        {"isFinite", "x", "Whether `x` is neither infinite nor NaN.", "isFinite(1) => 1", {1}, perVector([](Float64 x) {
             return std::isfinite(x);
         })});
    registry.add({"ifNotFinite",
                  "x, otherwise",
                  "`x` if it is finite, and else `otherwise`.",
                  "ifNotFinite(1 / 0, 7) => 7",
                  {2},
                  [](Call& call) { return call.apply("if", {call.apply("isFinite", {call[0]}), call[0], call[1]}); },
                  Nulls::Handle});
    registry.add({"factorial*",
                  "n",
                  "The product of 1 to `n`, which is at most 20.",
                  "factorial(5) => 120",
                  {1},
                  bindFactorial});
    registry.add({"isPrime",
                  "n",
                  "Whether an unsigned integer of up to 64 bits is prime.",
                  "isPrime(97) => 1",
                  {1},
                  bindIsPrime});
    registry.add({"widthBucket width_bucket*",
                  "x, low, high, count",
                  "Which of `count` equal ranges from `low` to `high` holds `x`: 0 below them, and `count + 1` above.",
                  "widthBucket(35, 0, 100, 10) => 4",
                  {4},
                  bindWidthBucket});
    registry.add({"countDigits",
                  "x",
                  "The digits in an integer, or in a decimal with all its places.",
                  "countDigits(-120) => 3",
                  {1},
                  bindCountDigits});
}

const FunctionFamily kFamily("Mathematics", define);

}  // namespace
}  // namespace millrace
