#include "functions/scalar/cast/NumberKernels.h"

#include <cmath>

#include "functions/scalar/numbers/Reciprocal.h"
#include "types/Decimal.h"

namespace millrace {
namespace {

/// AVX2 cannot convert 64-bit integers. Each half is put in the fraction of a float, and the sum rounds just once.
template <class From>
Float64 floatFromHalves(From number) {
    constexpr UInt64 kSign = std::is_signed_v<From> ? UInt64{1} << 63 : 0;
    const UInt64 bits = static_cast<UInt64>(number) ^ kSign;
    const auto high = std::bit_cast<Float64>(std::bit_cast<UInt64>(0x1p84) | (bits >> 32));
    const auto low = std::bit_cast<Float64>(std::bit_cast<UInt64>(0x1p52) | (bits & UINT32_MAX));
    return (high - (0x1p84 + 0x1p52 + static_cast<Float64>(kSign))) + low;
}

template <class To, class From>
To castNumber(From number) {
    if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
        if constexpr (sizeof(To) == sizeof(UInt128)) {
            if (number >= 0 && number < 0x1p128) return static_cast<UInt128>(number);
            return static_cast<To>(number < 0 && number >= -0x1p127 ? static_cast<Int128>(number) : 0);
        } else {
            if (std::abs(number) < 0x1p63) return static_cast<To>(static_cast<Int64>(number));
            return static_cast<To>(number > 0 && number < 0x1p64 ? static_cast<UInt64>(number) : UInt64{1} << 63);
        }
    } else if constexpr (std::is_same_v<To, Float64> && std::is_integral_v<From> && sizeof(From) == sizeof(UInt64)) {
        return floatFromHalves(number);
    } else {
        return static_cast<To>(number);
    }
}

template <class To, class From>
void castAll(const void* source, const void* /*second*/, void* target, size_t rows) {
    [[maybe_unused]] const auto loop = [in = static_cast<const From*>(source), out = static_cast<To*>(target), rows] {
#pragma clang loop unroll(disable) interleave(disable)
        for (size_t i = 0; i < rows; ++i) out[i] = castNumber<To>(in[i]);
    };
    constexpr bool kTruncatesFloats = std::is_floating_point_v<From> && std::is_integral_v<To>;
    if constexpr (std::is_integral_v<From> && sizeof(From) < sizeof(To) && sizeof(To) <= sizeof(UInt64)) {
        // Most arithmetic begins by widening, so that is worth unrolling.
        vectorizedWidely([in = static_cast<const From*>(source), out = static_cast<To*>(target), rows] {
#pragma clang loop unroll(disable)
            for (size_t i = 0; i < rows; ++i) out[i] = static_cast<To>(in[i]);
        });
    } else if constexpr (std::max(sizeof(From), sizeof(To)) <= sizeof(UInt64) && !kTruncatesFloats) {
        vectorizedWidely(loop);
    } else {
        loop();
    }
}

template <class From, class To>
PairLoop loopToInteger() {
    if constexpr (std::is_same_v<From, Float64> || (std::is_integral_v<From> && sizeof(From) < sizeof(To))) {
        return castAll<To, From>;
    } else if constexpr (std::is_integral_v<From> && sizeof(From) > sizeof(To)) {
        return castAll<To, std::make_unsigned_t<From>>;
    } else {
        return nullptr;
    }
}

/// Flags what is not among the `count` integers from `first`. Most blocks have no such number, which is quicker to see.
template <class Bits>
BlockKernel::Loop outsideLoop(Bits first, Bits count) {
    return [=](const void* numbers, const void* /*second*/, void* flags, size_t rows) {
        const auto isBeyond = [=, in = static_cast<const Bits*>(numbers)](size_t row) {
            return static_cast<Bits>(in[row] - first) >= count;
        };
        const bool any = vectorizedFor<Bits>([=] {
            Bits found = 0;
#pragma clang loop unroll(disable) interleave(disable)
            for (size_t row = 0; row < rows; ++row) found |= isBeyond(row) ? static_cast<Bits>(-1) : Bits{0};
            return found != 0;
        });
        std::memset(flags, 0, rows);
#pragma clang loop unroll(disable) vectorize(disable)
        for (size_t row = 0; any && row < rows; ++row) static_cast<UInt8*>(flags)[row] = isBeyond(row);
    };
}

}  // namespace

IntegerRange IntegerRange::of(Physical integer) {
    return dispatchInteger(integer, []<class T>() {
        return IntegerRange{.least = std::numeric_limits<T>::min(), .most = std::numeric_limits<T>::max()};
    });
}

size_t widthOf(Physical number) {
    return dispatchNumber(number, []<class T>() { return sizeof(T); });
}

PairLoop castLoop(Physical from, Physical to) {
    if (from == to) return nullptr;
    return dispatchNumber(from, [&]<class From>() -> PairLoop {
        if (to == Physical::Float32) return castAll<Float32, From>;
        if (to == Physical::Float64) return castAll<Float64, From>;
        return dispatchWidth(widthOf(to), []<class To>() { return loopToInteger<From, To>(); });
    });
}

Kernel castKernel(Physical from, Physical to) {
    return Formula::argument(0, dispatchNumber(from, []<class T>() { return numberType<T>(); })).as(to).kernel();
}

ColumnPtr castNumbers(const ColumnPtr& column, Physical from, Physical to) {
    if (from == Physical::Float32 && isInteger(to)) {
        return castNumbers(castNumbers(column, from, Physical::Float64), Physical::Float64, to);
    }
    const PairLoop loop = castLoop(from, to);
    if (loop == nullptr) return column;
    PodVector<char> bytes(column->size() * widthOf(to));
    loop(column->chars(), nullptr, bytes.data(), column->size());
    return Column::fixed(std::move(bytes), widthOf(to));
}

std::optional<Formula> isOutside(const Formula& number, IntegerRange range) {
    if (!isInteger(number.physical())) {
        const auto least = static_cast<Float64>(range.least);
        const Float64 limit = static_cast<Float64>(range.most) + 1;
        return inVectors([=](Float64 x) { return !(std::ceil(x) >= least && x < limit); }, number);
    }
    const IntegerRange held = IntegerRange::of(number.physical());
    if (range.contains(held)) return std::nullopt;
    const Int128 least = std::max(range.least, held.least);
    const UInt128 most = std::min(range.most, held.most);
    const UInt128 count = std::cmp_greater(least, most) ? 0 : most - least + 1;
    return Formula(dispatchWidth(number.width(), [&]<class Bits>() { return outsideLoop<Bits>(least, count); }),
                   Physical::UInt8, {number});
}

Formula requireWithin(const Formula& number, IntegerRange range, Formula::Refusal refuse) {
    const std::optional<Formula> outside = isOutside(number, range);
    return outside ? number.unless(*outside, number, std::move(refuse)) : number;
}

Formula shiftDecimalPoint(const Formula& number, int exponent) {
    if (exponent == 0) return number;
    const Int128 factor = powerOfTen(std::abs(exponent));
    if (number.width() == sizeof(Int128)) {
        if (exponent > 0) return rowByRow([factor](Int128 x) { return x * factor; }, number);
        return rowByRow([factor](Int128 x) { return x / factor; }, number);
    }
    if (exponent > 0) return number.as<Int64>() * static_cast<Int64>(factor);
    const auto quotient = [reciprocal = Reciprocal<UInt64>(factor)](Int64 x) -> Int64 {
        const auto sign = static_cast<UInt64>(x >> 63);
        return (reciprocal.divide((static_cast<UInt64>(x) ^ sign) - sign) ^ sign) - sign;
    };
    return rowByRow(quotient, number);
}

}  // namespace millrace
