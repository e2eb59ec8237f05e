#include "columns/ColumnOperations.h"
#include "expression/RowKernel.h"
#include "functions/scalar/Pairwise.h"
#include "functions/scalar/numbers/Operators.h"
#include "functions/scalar/numbers/Reciprocal.h"

namespace millrace {

void failDivisionByZero() { fail(ErrorCode::ILLEGAL_DIVISION, "Division by zero"); }

namespace {

/// Works on magnitudes of type Word. Returns the OR of them all, to show whether they fitted.
template <class Word, bool Remainder, class T>
Unsigned<T> divideByReciprocal(const T* in, T* out, size_t rows, T divisor, Reciprocal<Word> reciprocal) {
    const auto size = static_cast<Word>(magnitude(divisor));
    const auto loop = [=] {
        Unsigned<T> seen = 0;
#pragma clang loop unroll(disable) interleave(disable)
        for (size_t row = 0; row < rows; ++row) {
            const T dividend = in[row];
            seen |= magnitude(dividend);
            const Unsigned<T> quotient = reciprocal.divide(magnitude(dividend));
            const auto result = static_cast<T>(
                Remainder ? magnitude(dividend) - (Unsigned<T>{static_cast<Word>(quotient)} * size) : quotient);
            out[row] = (dividend < 0) != (!Remainder && divisor < 0) ? -result : result;
        }
        return seen;
    };
    if constexpr (sizeof(Word) == sizeof(UInt32)) {
        return vectorized(loop);
    } else {
        return loop();
    }
}

/// The divisor is neither 0, 1 nor -1.
template <class T, bool Remainder>
Kernel divideByConstant(T divisor) {
    // Vector units multiply only 32-bit words, and most numbers fit them.
    const auto fits = [](Unsigned<T> bits) { return bits == static_cast<UInt32>(bits); };
    const Reciprocal<UInt32> narrow(fits(magnitude(divisor)) ? magnitude(divisor) : 2);
    const Reciprocal<Unsigned<T>> wide(magnitude(divisor));
    const auto loop = [=](const void* dividends, const void* /*second*/, void* results, size_t rows) {
        const auto* in = static_cast<const T*>(dividends);
        auto* out = static_cast<T*>(results);
        const bool done = fits(magnitude(divisor) | magnitude(in[0]) | magnitude(in[rows - 1])) &&
                          fits(divideByReciprocal<UInt32, Remainder>(in, out, rows, divisor, narrow));
        if (!done) divideByReciprocal<Unsigned<T>, Remainder>(in, out, rows, divisor, wide);
    };
    return blockKernel(loop, sizeof(T), {0});
}

/// `least` is the least value of the dividend's own type.
template <class T>
void checkDivisions(const T* dividends, const T* divisors, size_t rows, T least) {
    constexpr T kZero = 1;
    constexpr T kOverflow = 2;
    const T faults = vectorizedFor<T>([=] {
        T seen = 0;
#pragma clang loop unroll(disable) interleave(disable)
        for (size_t row = 0; row < rows; ++row) {
            [[maybe_unused]] const bool isLeast = dividends[row] == least;
            seen |= divisors[row] == 0 ? kZero : 0;
            if constexpr (std::is_signed_v<T>) seen |= isLeast && divisors[row] == -1 ? kOverflow : 0;
        }
        return seen;
    });
    if ((faults & kZero) != 0) failDivisionByZero();
    if (faults != 0) fail(ErrorCode::ILLEGAL_DIVISION, "Division of the least signed number by minus one");
}

template <class T, bool Remainder>
Kernel divideIntegers(const Expr& divisor, Int128 leastDividend) {
    if constexpr (sizeof(T) <= sizeof(UInt64)) {
        if (divisor.isConstant() && !divisor.value().isNull() && magnitude(divisor.value().as<T>()) > 1) {
            return divideByConstant<T, Remainder>(divisor.value().as<T>());
        }
    }
    const auto loop = [least = static_cast<T>(leastDividend)](const void* dividends, const void* divisors,
                                                              void* results, size_t rows) {
        const auto* a = static_cast<const T*>(dividends);
        const auto* b = static_cast<const T*>(divisors);
        auto* out = static_cast<T*>(results);
        checkDivisions(a, b, rows, least);
        if constexpr (sizeof(T) == sizeof(UInt32)) {
            // Floats divide these exactly, and in vectors.
            vectorized([=] {
#pragma clang loop unroll(disable) interleave(disable)
                for (size_t row = 0; row < rows; ++row) {
                    const auto quotient = static_cast<T>(static_cast<Float64>(a[row]) / static_cast<Float64>(b[row]));
                    out[row] = Remainder ? a[row] - (quotient * b[row]) : quotient;
                }
            });
        } else {
            for (size_t row = 0; row < rows; ++row) out[row] = Remainder ? a[row] % b[row] : a[row] / b[row];
        }
    };
    return blockKernel(loop, sizeof(T), {0, 1});
}

Int128 leastOfWidth(size_t bytes) { return static_cast<Int128>(~UInt128{0} << ((8 * bytes) - 1)); }

template <bool Remainder>
ExprPtr bindIntegerDivision(Call& call, const DataType& working, const DataType& result) {
    const Int128 least = leastOfWidth((hasSign(call.type(0)) ? call.type(0) : working).width());
    call.castAll(working);
    const auto divide = dispatchInteger(
        working.physical(), []<class T>() { return divideIntegers<std::common_type_t<T, Int32>, Remainder>; });
    return convertTo(call, call.returns(working, divide(*call[1], least), {.cost = 1}), result);
}

ExprPtr bindFloatIntDiv(Call& call) {
    const DataType result = DataType::integer(true, call.type(0).width());
    const Float64 limit = std::ldexp(1.0, static_cast<int>(8 * result.width()) - 1);
    const ExprPtr quotient = bindRows(call, [limit](Float64 a, Float64 b) {
        if (b == 0) failDivisionByZero();
        const Float64 whole = std::trunc(a / b);
        if (whole >= -limit && whole < limit) return whole;
        fail(ErrorCode::ILLEGAL_DIVISION, "The quotient of {} and {} does not fit an integer", a, b);
    });
    return convertTo(call, quotient, result);
}

ExprPtr bindIntDiv(Call& call) {
    if (ExprPtr mapped = bindElementwise(call, Operator::IntDiv)) return mapped;
    if (call.type(0).is(TypeId::IPv4)) call.cast(0, TypeId::UInt32);
    requireNumbers(call);
    const DataType left = call.type(0);
    const DataType right = call.type(1);
    if (left.isFloat() || right.isFloat()) return bindFloatIntDiv(call);
    if (left.isDecimal() || right.isDecimal()) return bindDecimal(call, Operator::IntDiv);
    const bool isSigned = hasSign(left) || hasSign(right);
    const auto widthFor = [&](const DataType& type) {
        return isSigned && !hasSign(type) ? nextWidth(type.width()) : type.width();
    };
    const size_t width = std::max({widthFor(left), widthFor(right), sizeof(UInt32)});
    return bindIntegerDivision<false>(call, DataType::integer(isSigned, width),
                                      DataType::integer(isSigned, left.width()));
}

/// Dates, times and addresses count as their numbers in a remainder.
void bindModuloOperands(Call& call) {
    for (size_t i = 0; i < 2; ++i) {
        const DataType type = call.type(i);
        if (type.isAnyDate() || type.is(TypeId::DateTime) || type.is(TypeId::IPv4)) {
            call.cast(i, DataType::integer(isSignedInteger(type.physical()), type.width()));
        }
    }
    requireNumbers(call);
}

/// C's usual arithmetic conversions, which decide ClickHouse's remainders.
DataType promotedInteger(const DataType& left, const DataType& right) {
    const size_t width = std::max({left.width(), right.width(), sizeof(UInt32)});
    const auto staysUnsigned = [&](const DataType& type) { return !hasSign(type) && type.width() == width; };
    const bool anySigned = hasSign(left) || hasSign(right);
    const bool isSigned = anySigned && (width == sizeof(Int128) || !(staysUnsigned(left) || staysUnsigned(right)));
    return DataType::integer(isSigned, width);
}

ExprPtr bindModulo(Call& call) {
    if (ExprPtr mapped = bindElementwise(call, Operator::Modulo)) return mapped;
    bindModuloOperands(call);
    const DataType left = call.type(0);
    const DataType right = call.type(1);
    if (left.isFloat() || right.isFloat()) {
        return perVector([](Float64 a, Float64 b) { return a - (std::trunc(a / b) * b); })(call);
    }
    if (left.isDecimal() || right.isDecimal()) return bindDecimal(call, Operator::Modulo);
    const DataType result = DataType::integer(hasSign(left), hasSign(left) ? nextWidth(right.width()) : right.width());
    return bindIntegerDivision<true>(call, promotedInteger(left, right), result);
}

ExprPtr bindPositiveModulo(Call& call) {
    bindModuloOperands(call);
    const ExprPtr rest = call.apply("modulo", call.arguments());
    const DataType result = rest->type.isInteger() ? DataType::integer(false, call.type(1).width()) : rest->type.bare();
    if (rest->type.isUnsigned()) return convertTo(call, rest, result);
    const ExprPtr raised = call.apply("plus", {rest, call.apply("abs", {call[1]})});
    const ExprPtr negative = call.apply("less", {rest, unsignedLiteral(0)});
    return call.apply("if", {negative, convertTo(call, raised, result), convertTo(call, rest, result)});
}

enum class Fallback : UInt8 { Zero, Null };

/// Calls `function` for the rows that it can divide.
Binding guarded(std::string_view function, Fallback fallback) {
    return [=](Call& call) {
        if (ExprPtr mapped = bindElementwise(call, Operator::IntDiv)) return mapped;
        ExprPtr result = call.apply(function, call.arguments());
        const DataType type = result->type.bare();
        if (fallback == Fallback::Zero && type.isFloat()) return result;
        ExprPtr illegal = call.apply("equals", {call[1], unsignedLiteral(0)});
        if (const DataType left = call.type(0); left.isSignedInteger() && call.type(1).isSignedInteger()) {
            const ExprPtr least =
                call.apply("equals", {call[0], makeConstant(left, Value(leastOfWidth(left.width())))});
            const ExprPtr flips = call.apply("equals", {call[1], makeConstant(TypeId::Int8, Value(-1))});
            illegal = call.apply("or", {illegal, call.apply("and", {least, flips})});
        }
        if (call.type(1).isInteger() && !call.isConstant(1)) {
            // With a harmless divisor in those rows, the others need not be picked out.
            const ExprPtr divisor = call.apply("if", {illegal, makeConstant(call.type(1), Value(1)), call[1]});
            result = call.apply(function, {call[0], divisor});
        }
        const DataType otherwise = type.nullable(fallback == Fallback::Null);
        if (fallback == Fallback::Zero && call[0]->type.isNullable()) {
            illegal = call.apply("and", {illegal, call.apply("isNotNull", {call[0]})});
        }
        return call.apply("if", {illegal, makeConstant(otherwise, defaultValue(otherwise)), result});
    };
}

void define(FunctionRegistry& registry) {
    registry.add({"intDiv", "a, b", "The quotient, rounded towards zero.", "intDiv(-7, 2) => -3", {2}, bindIntDiv});
    registry.add({"modulo mod*",
                  "a, b",
                  "The remainder, with the sign of `a`, also written `a % b`.",
                  "modulo(-7, 3) => -1",
                  {2},
                  bindModulo});
    registry.add({"positiveModulo* positive_modulo* pmod*",
                  "a, b",
                  "The remainder that is never negative.",
                  "positiveModulo(-7, 3) => 2",
                  {2},
                  bindPositiveModulo});
    registry.add({"intDivOrZero",
                  "a, b",
                  "As intDiv, but 0 where that would fail.",
                  "intDivOrZero(1, 0) => 0",
                  {2},
                  guarded("intDiv", Fallback::Zero)});
    registry.add({"intDivOrNull",
                  "a, b",
                  "As intDiv, but NULL where that would fail.",
                  "intDivOrNull(1, 0) => \\N",
                  {2},
                  guarded("intDiv", Fallback::Null)});
    registry.add({"moduloOrZero",
                  "a, b",
                  "As modulo, but 0 where that would fail.",
                  "moduloOrZero(1, 0) => 0",
                  {2},
                  guarded("modulo", Fallback::Zero)});
    registry.add({"moduloOrNull modOrNull*",
                  "a, b",
                  "As modulo, but NULL when `b` is zero.",
                  "moduloOrNull(1, 0) => \\N",
                  {2},
                  guarded("modulo", Fallback::Null)});
    registry.add({"positiveModuloOrNull* positive_modulo_or_null* pmodOrNull*",
                  "a, b",
                  "As positiveModulo, but NULL when `b` is zero.",
                  "positiveModuloOrNull(1, 0) => \\N",
                  {2},
                  guarded("positiveModulo", Fallback::Null)});
    registry.add({"divideOrNull",
                  "a, b",
                  "As divide, but NULL when `b` is zero.",
                  "divideOrNull(1, 0) => \\N",
                  {2},
                  guarded("divide", Fallback::Null)});
}

const FunctionFamily kFamily("Arithmetic", define);

}  // namespace
}  // namespace millrace
