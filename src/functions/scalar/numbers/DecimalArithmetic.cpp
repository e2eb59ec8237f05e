#include "expression/RowKernel.h"
#include "functions/scalar/Pairwise.h"
#include "functions/scalar/numbers/Operators.h"
#include "types/Decimal.h"

namespace millrace {
namespace {

[[noreturn]] void failOverflow() { fail(ErrorCode::DECIMAL_OVERFLOW, "Decimal math overflow"); }

template <class T, bool Subtract>
void addChecked(const void* left, const void* right, void* out, size_t count) {
    const T signs = vectorizedFor<T>([=] {
        T overflowed = 0;
        for (size_t i = 0; i < count; ++i) {
            const T a = static_cast<const T*>(left)[i];
            const T b = static_cast<const T*>(right)[i];
            const T result = Subtract ? a - b : a + b;
            overflowed |= (a ^ result) & (Subtract ? a ^ b : b ^ result);
            static_cast<T*>(out)[i] = result;
        }
        return overflowed;
    });
    if (signs < 0) failOverflow();
}

template <class T>
void multiplyChecked(const void* left, const void* right, void* out, size_t count) {
    const auto* a = static_cast<const T*>(left);
    const auto* b = static_cast<const T*>(right);
    auto* products = static_cast<T*>(out);
    if constexpr (std::is_same_v<T, Int64>) {
        // Most amounts fit 32 bits, whose products cannot overflow and have a vector instruction.
        const bool narrow = vectorized([=] {
            UInt64 biased = 0;
            for (size_t i = 0; i < count; ++i) {
                biased |= (a[i] - std::numeric_limits<Int32>::min()) | (b[i] - std::numeric_limits<Int32>::min());
                products[i] = Int64{static_cast<Int32>(a[i])} * static_cast<Int32>(b[i]);
            }
            return biased >> 32 == 0;
        });
        if (narrow) return;
    }
    for (size_t i = 0; i < count; ++i) {
        if (__builtin_mul_overflow(a[i], b[i], products + i)) failOverflow();
    }
}

template <class T>
PairLoop checkedLoop(Operator operation) {
    if (operation == Operator::Multiply) return multiplyChecked<T>;
    return operation == Operator::Plus ? addChecked<T, false> : addChecked<T, true>;
}

DataType widestDecimal(size_t width, unsigned scale) {
    if (scale > decimalDigitsOfWidth(width)) {
        fail(ErrorCode::ARGUMENT_OUT_OF_BOUND, "A result with {} decimal places does not fit a Decimal of {} digits",
             scale, decimalDigitsOfWidth(width));
    }
    return DataType::decimal(decimalDigitsOfWidth(width), scale);
}

void castOperand(Call& call, size_t index, size_t width, unsigned scale) {
    const DataType type = call.type(index);
    if (type.isDecimal() && type.width() == width && type.scale() == scale) return;
    call.cast(index, widestDecimal(width, scale));
}

/// `number * 10^exponent / divisor`, by long division where the product would overflow.
Int128 divideScaled(Int128 number, unsigned exponent, Int128 divisor) {
    if (divisor == 0) failDivisionByZero();
    Int128 scaled = 0;
    if (exponent <= DataType::kMaxDecimalDigits && !__builtin_mul_overflow(number, powerOfTen(exponent), &scaled)) {
        return divisor == -1 ? -scaled : scaled / divisor;
    }
    const UInt128 size = magnitude(divisor);
    auto quotient = static_cast<Int128>(magnitude(number) / size);
    UInt128 rest = magnitude(number) % size;
    for (; exponent > 0; --exponent) {
        if (__builtin_mul_overflow(quotient, 10, &quotient)) failOverflow();
        const UInt128 step = std::exchange(rest, 0);
        for (int i = 0; i < 10; ++i) {
            rest += step;
            if (rest < size) continue;
            rest -= size;
            if (__builtin_add_overflow(quotient, 1, &quotient)) failOverflow();
        }
    }
    return (number < 0) != (divisor < 0) ? -quotient : quotient;
}

/// The quotient, cut to `scale` places.
ExprPtr bindQuotient(Call& call, unsigned scale) {
    const unsigned leftScale = call.type(0).scale();
    const unsigned rightScale = call.type(1).scale();
    castOperand(call, 0, sizeof(Int128), leftScale);
    castOperand(call, 1, sizeof(Int128), rightScale);
    const unsigned places = std::max(scale + rightScale, leftScale);
    const Int128 excess = powerOfTen(places - scale - rightScale);
    const auto quotient = [=](Int128 a, Int128 b) {
        return divideScaled(excess == 1 ? a : a / excess, places - leftScale, b);
    };
    return call.returns(widestDecimal(sizeof(Int128), scale), rowKernel(quotient));
}

ExprPtr bindRemainder(Call& call, unsigned scale) {
    castOperand(call, 0, sizeof(Int128), scale);
    castOperand(call, 1, sizeof(Int128), scale);
    const auto remainder = [](Int128 a, Int128 b) {
        if (b == 0) failDivisionByZero();
        return b == -1 ? 0 : a % b;
    };
    return call.returns(widestDecimal(sizeof(Int128), scale), rowKernel(remainder));
}

DataType resultType(const DataType& left, const DataType& right, Operator operation) {
    if (!right.isDecimal()) return left;
    if (!left.isDecimal()) return right;
    const size_t width = std::max(left.width(), right.width());
    if (operation == Operator::Multiply) return widestDecimal(width, left.scale() + right.scale());
    return widestDecimal(width, operation == Operator::Divide ? left.scale() : std::max(left.scale(), right.scale()));
}

/// The result has the widest Decimal type, and by default the larger scale of the two.
Binding withScale(Operator operation) {
    return [operation](Call& call) {
        for (size_t i = 0; i < 2; ++i) call.require(i, call.type(i).isDecimal(), "a decimal");
        const Int64 scale =
            call.size() > 2 ? call.constantInteger(2) : std::max(call.type(0).scale(), call.type(1).scale());
        const DataType result = widestDecimal(sizeof(Int128), std::min<UInt64>(scale, ~0U));
        if (operation == Operator::Divide) return bindQuotient(call, result.scale());
        castOperand(call, 0, sizeof(Int128), call.type(0).scale());
        return convertTo(call, call.apply("multiply", {call[0], call[1]}), result);
    };
}

void define(FunctionRegistry& registry) {
    registry.add({"multiplyDecimal",
                  "a, b[, scale]",
                  "The product of two decimals, cut to that many places.",
                  "multiplyDecimal(1.5::Decimal(9, 1), 1.5::Decimal(9, 1), 1) => 2.2",
                  {2, 3},
                  withScale(Operator::Multiply)});
    registry.add({"divideDecimal",
                  "a, b[, scale]",
                  "The quotient of two decimals, cut to that many places.",
                  "divideDecimal(2::Decimal(9, 0), 3::Decimal(9, 0), 3) => 0.666",
                  {2, 3},
                  withScale(Operator::Divide)});
}

const FunctionFamily kFamily("Arithmetic", define);

}  // namespace

ExprPtr bindDecimal(Call& call, Operator operation) {
    const DataType result = resultType(call.type(0), call.type(1), operation);
    const size_t width = result.width();
    switch (operation) {
        case Operator::Divide: return convertTo(call, bindQuotient(call, result.scale()), result);
        case Operator::IntDiv: return convertTo(call, bindQuotient(call, 0), DataType::integer(true, width));
        case Operator::Modulo: return convertTo(call, bindRemainder(call, result.scale()), result);
        default: break;
    }
    for (size_t i = 0; i < 2; ++i) {
        castOperand(call, i, width, operation == Operator::Multiply ? call.type(i).scale() : result.scale());
    }
    PairLoop loop = checkedLoop<Int128>(operation);
    if (width == sizeof(Int64)) loop = checkedLoop<Int64>(operation);
    if (width == sizeof(Int32)) loop = checkedLoop<Int32>(operation);
    return call.returns(result, pairKernel(loop, width));
}

}  // namespace millrace
