#include "functions/scalar/Formula.h"
#include "functions/scalar/cast/NumberKernels.h"
#include "functions/scalar/date/Intervals.h"
#include "functions/scalar/numbers/Operators.h"
#include "types/CommonType.h"

namespace millrace {

void requireNumbers(const Call& call) {
    for (size_t i = 0; i < call.size(); ++i) call.require(i, call.type(i).isNumber(), "a number");
}

DataType widenedInteger(const DataType& left, const DataType& right) {
    return DataType::integer(hasSign(left) || hasSign(right), nextWidth(std::max(left.width(), right.width())));
}

namespace {

/// Computes in a type twice as wide as its operands.
template <class Wide, class Operation>
struct Widening {
    Wide operator()(auto left, auto right) const {
        return Operation{}(static_cast<Wide>(left), static_cast<Wide>(right));
    }
};

/// Casts the operands, and gives the loop over them. Integers of up to 32 bits are widened to 64 in the loop itself,
/// which spares it two passes.
template <class Wide, class Operation>
PairLoop castForWideLoop(Call& call, const DataType& type) {
    const auto both = [&](auto holds) { return holds(call.type(0)) && holds(call.type(1)); };
    if (both([](const DataType& operand) { return operand.isInteger() && operand.width() <= sizeof(Int32); })) {
        if (both([](const DataType& operand) { return hasSign(operand) || operand.width() < sizeof(Int32); })) {
            call.castAll(TypeId::Int32);
            return pairLoop<Int32, Widening<Wide, Operation>, Wide>;
        }
        if (both([](const DataType& operand) { return !hasSign(operand); })) {
            call.castAll(TypeId::UInt32);
            return pairLoop<UInt32, Widening<Wide, Operation>, Wide>;
        }
    }
    call.castAll(type);
    return pairLoop<Wide, Operation>;
}

/// The same for any width. Wrapping integer arithmetic is the same with a sign as without.
template <class Operation>
PairLoop castForIntegerLoop(Call& call, const DataType& type) {
    if (type.width() == sizeof(Int64)) return castForWideLoop<Int64, Operation>(call, type);
    call.castAll(type);
    switch (type.width()) {
        case 2: return pairLoop<UInt16, Operation>;
        case 4: return pairLoop<UInt32, Operation>;
        default: return pairLoop<UInt128, Operation>;
    }
}

ExprPtr bindFloats(Call& call, Operator operation) {
    const DataType type = TypeId::Float64;
    const auto returns = [&](PairLoop loop) { return call.returns(type, pairKernel(loop, type.width())); };
    if (operation == Operator::Divide) return returns(castForWideLoop<Float64, std::divides<>>(call, type));
    call.castAll(type);
    if (operation == Operator::Plus) return returns(pairLoop<Float64, std::plus<>>);
    if (operation == Operator::Minus) return returns(pairLoop<Float64, std::minus<>>);
    return returns(pairLoop<Float64, std::multiplies<>>);
}

ExprPtr bindIntegers(Call& call, Operator operation) {
    DataType type = widenedInteger(call.type(0), call.type(1));
    if (operation == Operator::Minus) type = DataType::integer(true, type.width());
    const auto returns = [&](PairLoop loop, Role role) {
        return call.returns(type, pairKernel(loop, type.width()), {.role = role});
    };
    if (operation == Operator::Plus) return returns(castForIntegerLoop<std::plus<>>(call, type), Role::Plus);
    if (operation == Operator::Minus) return returns(castForIntegerLoop<std::minus<>>(call, type), Role::Minus);
    return returns(castForIntegerLoop<std::multiplies<>>(call, type), Role::Other);
}

Binding arithmetic(Operator operation) {
    return [operation](Call& call) {
        if (operation == Operator::Plus || operation == Operator::Minus) {
            if (ExprPtr moved = bindTemporalArithmetic(call, operation == Operator::Minus)) return moved;
        }
        if (ExprPtr mapped = bindElementwise(call, operation)) return mapped;
        for (size_t i = 0; i < 2; ++i) {
            if (call.type(i).is(TypeId::IPv4)) call.cast(i, TypeId::UInt32);
        }
        requireNumbers(call);
        const DataType left = call.type(0);
        const DataType right = call.type(1);
        if (left.isFloat() || right.isFloat()) return bindFloats(call, operation);
        if (left.isDecimal() || right.isDecimal()) return bindDecimal(call, operation);
        return operation == Operator::Divide ? bindFloats(call, operation) : bindIntegers(call, operation);
    };
}

/// Flips or clears the sign bit of a float.
Formula withSignBit(const Call& call, bool flips) {
    const auto change = [&]<class Bits>() {
        constexpr Bits kSign = Bits{1} << ((8 * sizeof(Bits)) - 1);
        return inVectors([flipped = flips ? kSign : 0](Bits x) { return (x & (~kSign | flipped)) ^ flipped; },
                         Formula::argument(0, numberType<Bits>()));
    };
    return call.type(0).is(TypeId::Float32) ? change.operator()<UInt32>() : change.operator()<UInt64>();
}

ExprPtr bindNegate(Call& call) {
    const DataType type = call.type(0);
    if (type.isTuple()) return call.apply("tupleNegate", call.arguments());
    call.require(0, type.isNumber() || type.is(TypeId::Interval), "a number or an interval");
    if (type.isFloat()) return call.returns(type, withSignBit(call, true).kernel());
    const DataType result = type.isUnsigned() ? DataType::integer(true, nextWidth(type.width())) : type;
    const Formula negated = dispatchWidth(result.width(), [&]<class T>() {
        return inVectors([](T x) -> T { return T{} - x; }, Formula::argument(call, 0));
    });
    return negated.bind(call, result);
}

ExprPtr bindAbs(Call& call) {
    requireNumbers(call);
    const DataType type = call.type(0);
    if (type.isFloat()) return call.returns(type, withSignBit(call, false).kernel());
    const DataType result = type.isDecimal() ? type : DataType::integer(false, type.width());
    if (type.isUnsigned()) return convertTo(call, call[0], result);
    const Formula size = dispatchLane(type.width(), [&]<class T>() {
        return inVectors([](std::make_signed_t<T> x) { return magnitude(x); }, Formula::argument(call, 0));
    });
    return size.bind(call, result);
}

/// Euclid's algorithm on numbers of up to 32 bits, which floats divide exactly, and in vectors.
void narrowCommonDivisors(const void* left, const void* right, void* out, size_t rows) {
    constexpr size_t kTogether = 32;
    vectorized([=] {
        for (size_t row = 0; row < rows; row += kTogether) {
            const size_t bytes = std::min(kTogether, rows - row) * sizeof(Float64);
            std::array<Float64, kTogether> a{};
            std::array<Float64, kTogether> b{};
            std::memcpy(a.data(), static_cast<const Float64*>(left) + row, bytes);
            std::memcpy(b.data(), static_cast<const Float64*>(right) + row, bytes);
            for (UInt64 unfinished = 1; unfinished != 0;) {
                unfinished = 0;
#pragma clang loop unroll(disable) interleave(disable)
                for (size_t i = 0; i < kTogether; ++i) {
                    const Float64 divisor = b[i] > 0 ? b[i] : std::max(a[i], 1.0);
                    b[i] = std::abs(a[i] - (std::nearbyint(a[i] / divisor) * divisor));
                    a[i] = divisor;
                    unfinished |= std::bit_cast<UInt64>(b[i]);
                }
            }
            std::memcpy(static_cast<Float64*>(out) + row, a.data(), bytes);
        }
    });
}

/// The greatest common divisor, or else the least common multiple.
ExprPtr bindDivisibility(Call& call, bool multiple) {
    for (size_t i = 0; i < 2; ++i) call.require(i, call.type(i).isInteger(), "an integer");
    const DataType result = widenedInteger(call.type(0), call.type(1));
    const size_t width = std::max(call.type(0).width(), call.type(1).width());
    const auto operand = [&](size_t index) {
        call.replace(index, call.apply("abs", {call[index]}));
        const IntegerRange positive{.least = 1, .most = ~UInt128{0}};
        return requireWithin(Formula::argument(call, index), positive, [](const Value&) { failDivisionByZero(); });
    };
    const Formula left = operand(0);
    const Formula right = operand(1);
    const auto inIntegers = [&]<class T>() {
        const auto compute = [multiple](T a, T b) {
            // One division evens out the sizes.
            const T divisor = std::gcd(std::min(a, b), std::max(a, b) % std::min(a, b));
            return multiple ? a / divisor * b : divisor;
        };
        return rowByRow(compute, left, right).bind(call, result);
    };
    if (width > sizeof(UInt64)) return inIntegers.operator()<UInt128>();
    if (width > sizeof(UInt32)) return inIntegers.operator()<UInt64>();
    const Formula first = left.as<Float64>();
    const Formula divisor(narrowCommonDivisors, Physical::Float64, {first, right.as<Float64>()});
    if (!multiple) return divisor.bind(call, result);
    const Formula share(pairLoop<Float64, std::divides<>>, Physical::Float64, {first, divisor});
    return Formula(pairLoop<UInt64, std::multiplies<>>, Physical::UInt64, {share.as<UInt64>(), right.as<UInt64>()})
        .bind(call, result);
}

/// The mean of the arguments that are not NULL, in their common type, rounded towards zero.
ExprPtr bindMidpoint(Call& call) {
    const DataType type = commonType(call.types());
    call.require(0, isNumber(type.physical()), "a number, a date or a time");
    call.castAll(type);
    DataType wide = DataType::integer(true, type.width() < sizeof(Int64) ? sizeof(Int64) : sizeof(Int128));
    if (type.isFloat()) wide = TypeId::Float64;
    const DataType stored =
        dispatchNumber(type.physical(), []<class T>() { return numberType<T>(); }).nullable(type.isNullable());
    Exprs terms;
    Exprs present;
    for (const ExprPtr& term : call.arguments()) {
        terms.push_back(call.apply("ifNull", {convertTo(call, relabel(term, stored), wide), unsignedLiteral(0)}));
        present.push_back(call.apply("isNotNull", {term}));
    }
    const std::string divide =
        fmt::format("{}{}", type.isFloat() ? "divide" : "intDiv", type.isNullable() ? "OrNull" : "");
    const ExprPtr count = convertTo(call, combineAll(call, "plus", present), wide);
    return relabel(convertTo(call, call.apply(divide, {combineAll(call, "plus", terms), count}), stored), type);
}

void define(FunctionRegistry& registry) {
    registry.add({"plus",
                  "a, b",
                  "The sum, also written `a + b`. Integers widen, up to 64 bits, and then wrap.",
                  "plus(200, 100) => 300",
                  {2},
                  arithmetic(Operator::Plus)});
    registry.add({"minus",
                  "a, b",
                  "The difference, also written `a - b`. It is always signed.",
                  "minus(1, 3) => -2",
                  {2},
                  arithmetic(Operator::Minus)});
    registry.add({"multiply",
                  "a, b",
                  "The product, also written `a * b`.",
                  "multiply(6, 7) => 42",
                  {2},
                  arithmetic(Operator::Multiply)});
    registry.add({"divide",
                  "a, b",
                  "The quotient, also written `a / b`: a Float64, or a Decimal for decimals.",
                  "divide(7, 2) => 3.5",
                  {2},
                  arithmetic(Operator::Divide)});
    registry.add({"negate", "x", "The opposite number, also written `-x`.", "negate(5) => -5", {1}, bindNegate});
    registry.add({"abs*", "x", "The absolute value.", "abs(-128) => 128", {1}, bindAbs});
    registry.add({"sqr*", "x", "The square.", "sqr(12) => 144", {1}, [](Call& call) {
                      return call.apply("multiply", {call[0], call[0]});
                  }});
    registry.add({"gcd",
                  "a, b",
                  "The greatest common divisor of two integers that are not zero.",
                  "gcd(12, 18) => 6",
                  {2},
                  [](Call& call) { return bindDivisibility(call, false); }});
    registry.add({"lcm",
                  "a, b",
                  "The least common multiple of two integers that are not zero.",
                  "lcm(4, 6) => 12",
                  {2},
                  [](Call& call) { return bindDivisibility(call, true); }});
    registry.add({"midpoint* avg2*",
                  "x, ...",
                  "The mean of the arguments that are not NULL, in their common type.",
                  "midpoint(1, 4) => 2",
                  {1, kAny},
                  bindMidpoint,
                  Nulls::Handle});
}

const FunctionFamily kFamily("Arithmetic", define);

}  // namespace
}  // namespace millrace
