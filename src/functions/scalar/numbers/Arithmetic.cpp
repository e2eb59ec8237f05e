#include "expression/RowKernel.h"
#include "functions/scalar/Pairwise.h"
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

/// Wrapping integer arithmetic is the same with a sign as without.
template <class Operation>
PairLoop loopFor(const DataType& type) {
    if (type.isFloat()) return pairLoop<Float64, Operation>;
    switch (type.width()) {
        case 2: return pairLoop<UInt16, Operation>;
        case 4: return pairLoop<UInt32, Operation>;
        case 8: return pairLoop<UInt64, Operation>;
        default: return pairLoop<UInt128, Operation>;
    }
}

ExprPtr bindFloats(Call& call, Operator operation) {
    const DataType type = TypeId::Float64;
    call.castAll(type);
    PairLoop loop = pairLoop<Float64, std::divides<>>;
    if (operation == Operator::Plus) loop = loopFor<std::plus<>>(type);
    if (operation == Operator::Minus) loop = loopFor<std::minus<>>(type);
    if (operation == Operator::Multiply) loop = loopFor<std::multiplies<>>(type);
    return call.returns(type, pairKernel(loop, type.width()));
}

ExprPtr bindIntegers(Call& call, Operator operation) {
    DataType type = widenedInteger(call.type(0), call.type(1));
    if (operation == Operator::Minus) type = DataType::integer(true, type.width());
    call.castAll(type);
    const auto returns = [&](PairLoop loop, Role role) {
        return call.returns(type, pairKernel(loop, type.width()), {.role = role});
    };
    if (operation == Operator::Plus) return returns(loopFor<std::plus<>>(type), Role::Plus);
    if (operation == Operator::Minus) return returns(loopFor<std::minus<>>(type), Role::Minus);
    return returns(loopFor<std::multiplies<>>(type), Role::Other);
}

Binding arithmetic(Operator operation) {
    return [operation](Call& call) {
        if (operation == Operator::Plus || operation == Operator::Minus) {
            if (ExprPtr moved = bindTemporal(call, operation)) return moved;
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

ExprPtr bindNegate(Call& call) {
    const DataType type = call.type(0);
    if (type.isTuple()) return call.apply("tupleNegate", call.arguments());
    call.require(0, type.isNumber() || type.is(TypeId::Interval), "a number or an interval");
    if (type.is(TypeId::Float32)) return bindRows(call, [](Float32 x) { return -x; });
    if (type.is(TypeId::Float64)) return perVector([](Float64 x) { return -x; })(call);
    const DataType result = type.isUnsigned() ? DataType::integer(true, nextWidth(type.width())) : type;
    call.cast(0, result);
    return call.returns(result, dispatchWidth(result.width(), []<class T>() {
                            return vectorKernel([](T x) { return static_cast<T>(T{} - x); });
                        }));
}

ExprPtr bindAbs(Call& call) {
    requireNumbers(call);
    const DataType type = call.type(0);
    if (type.is(TypeId::Float32)) return bindRows(call, [](Float32 x) { return std::abs(x); });
    if (type.is(TypeId::Float64)) return perVector([](Float64 x) { return std::abs(x); })(call);
    const DataType result = type.isDecimal() ? type : DataType::integer(false, type.width());
    if (type.isUnsigned()) return convertTo(call, call[0], result);
    return call.returns(result, dispatchWidth(type.width(), []<class T>() {
                            return rowKernel([](std::make_signed_t<T> x) { return magnitude(x); });
                        }));
}

/// One division evens out the sizes, and Stein's algorithm does the rest. Neither number is zero.
template <class T>
T greatestCommonDivisor(T a, T b) {
    const T less = std::min(a, b);
    a = std::max(a, b) % less;
    b = less;
    if (a == 0) return b;
    const int twos = std::countr_zero(a | b);
    a >>= std::countr_zero(a);
    for (b >>= std::countr_zero(b); a != b;) {
        const T gap = std::max(a, b) - std::min(a, b);
        a = std::min(a, b);
        b = gap >> std::countr_zero(gap);
    }
    return a << twos;
}

template <class Row>
Binding divisibility(Row compute) {
    return [compute](Call& call) {
        for (size_t i = 0; i < 2; ++i) call.require(i, call.type(i).isInteger(), "an integer");
        const DataType result = widenedInteger(call.type(0), call.type(1));
        for (size_t i = 0; i < 2; ++i) call.replace(i, call.apply("abs", {call[i]}));
        const auto bindAs = [&]<class T>() {
            return bindRows(call, [compute](T a, T b) {
                if (a == 0 || b == 0) failDivisionByZero();
                return compute(a, b);
            });
        };
        const bool isWide = result.width() > sizeof(UInt64);
        return convertTo(call, isWide ? bindAs.template operator()<UInt128>() : bindAs.template operator()<UInt64>(),
                         result);
    };
}

/// The mean of the arguments that are not NULL, in their common type, rounded towards zero.
ExprPtr bindMidpoint(Call& call) {
    const DataType type = commonType(call.types());
    call.require(0, isNumber(type.physical()), "a number, a date or a time");
    call.castAll(type);
    const DataType wide = type.isFloat() ? TypeId::Float64 : TypeId::Int128;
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
    const ExprPtr mean = call.apply(divide, {combineAll(call, "plus", terms), combineAll(call, "plus", present)});
    return relabel(convertTo(call, mean, stored), type);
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
                  divisibility([](auto a, auto b) { return greatestCommonDivisor(a, b); })});
    registry.add({"lcm",
                  "a, b",
                  "The least common multiple of two integers that are not zero.",
                  "lcm(4, 6) => 12",
                  {2},
                  divisibility([](auto a, auto b) { return a / greatestCommonDivisor(a, b) * b; })});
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
