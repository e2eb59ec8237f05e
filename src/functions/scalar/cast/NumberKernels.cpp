#include "functions/scalar/cast/NumberKernels.h"

#include <cmath>

#include "base/Vectorize.h"
#include "expression/BlockKernel.h"
#include "functions/scalar/numbers/Reciprocal.h"
#include "types/Decimal.h"
#include "types/Dispatch.h"

namespace millrace {
namespace {

template <class To, class From>
To castNumber(From number) {
    if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
        if constexpr (sizeof(To) == 16) {
            if (number >= 0 && Float64{number} < 0x1p128) return static_cast<UInt128>(number);
            return static_cast<To>(number < 0 && number >= -0x1p127 ? static_cast<Int128>(number) : 0);
        } else {
            if (std::abs(number) < 0x1p63) return static_cast<To>(static_cast<Int64>(number));
            return static_cast<To>(number > 0 && number < 0x1p64 ? static_cast<UInt64>(number) : UInt64{1} << 63);
        }
    } else {
        return static_cast<To>(number);
    }
}

template <class To, class From>
void castAll(const void* source, const void* /*second*/, void* target, size_t rows) {
    const auto loop = [in = static_cast<const From*>(source), out = static_cast<To*>(target), rows] {
#pragma clang loop unroll(disable) interleave(disable)
        for (size_t i = 0; i < rows; ++i) out[i] = castNumber<To>(in[i]);
    };
    if constexpr (std::max(sizeof(From), sizeof(To)) <= 8 && (std::is_integral_v<From> || !std::is_integral_v<To>)) {
        vectorized(loop);
    } else {
        loop();
    }
}

size_t widthOf(Physical number) {
    return dispatchNumber(number, []<class T>() { return sizeof(T); });
}

/// Null if the bits stay as they are.
decltype(&castAll<UInt8, UInt8>) castLoop(Physical from, Physical to) {
    if (from == to || (isInteger(from) && isInteger(to) && widthOf(from) == widthOf(to))) return nullptr;
    return dispatchNumber(from, [&]<class From>() {
        if (to == Physical::Float32) return &castAll<Float32, From>;
        if (to == Physical::Float64) return &castAll<Float64, From>;
        return dispatchWidth(widthOf(to), []<class To>() { return &castAll<To, From>; });
    });
}

template <class T>
ColumnPtr shift(const Column& column, int exponent) {
    const auto factor = powerOfTen<T>(std::abs(exponent));
    PodVector<T> values(column.values<T>());
    if (exponent > 0) {
        for (T& value : values) value *= factor;
    } else if constexpr (std::is_integral_v<T> && sizeof(T) <= sizeof(Int64)) {
        const Reciprocal<UInt64> reciprocal(factor);
        for (T& value : values) {
            const auto sign = static_cast<UInt64>(Int64{value} >> 63);
            value =
                static_cast<T>((reciprocal.divide((static_cast<UInt64>(Int64{value}) ^ sign) - sign) ^ sign) - sign);
        }
    } else {
        for (T& value : values) value /= factor;
    }
    return Column::fixed(std::move(values));
}

}  // namespace

IntegerRange IntegerRange::of(Physical integer) {
    return dispatchInteger(integer, []<class T>() {
        return IntegerRange{.least = std::numeric_limits<T>::min(), .most = std::numeric_limits<T>::max()};
    });
}

ColumnPtr castNumbers(const ColumnPtr& column, Physical from, Physical to) {
    const size_t width = widthOf(to);
    const auto loop = castLoop(from, to);
    if (loop == nullptr) return column;
    PodVector<char> bytes(column->size() * width);
    loop(column->chars(), nullptr, bytes.data(), column->size());
    return Column::fixed(std::move(bytes), width);
}

Kernel castKernel(Physical from, Physical to) {
    const auto loop = castLoop(from, to);
    return loop != nullptr ? blockKernel(loop, widthOf(to), {0}) : BlockKernel();
}

PodVector<UInt8> flagOutside(const Column& column, Physical physical, IntegerRange range) {
    if (isInteger(physical) && range.contains(IntegerRange::of(physical))) return {};
    PodVector<UInt8> flags(column.size());
    dispatchNumber(physical, [&]<class T>() {
        if constexpr (std::is_integral_v<T>) {
            const auto least = static_cast<T>(std::max<Int128>(range.least, std::numeric_limits<T>::min()));
            const auto most = static_cast<T>(std::min<UInt128>(range.most, std::numeric_limits<T>::max()));
            using Bits = std::make_unsigned_t<T>;
            std::ranges::transform(column.values<T>(), flags.begin(), [=](T value) {
                return static_cast<Bits>(value - least) > static_cast<Bits>(most - least);
            });
        } else {
            const auto least = static_cast<Float64>(range.least);
            const Float64 limit = static_cast<Float64>(range.most) + 1;
            std::ranges::transform(column.values<T>(), flags.begin(),
                                   [=](Float64 value) { return !(std::ceil(value) >= least && value < limit); });
        }
    });
    if (flags.empty() || std::memchr(flags.data(), 1, flags.size()) == nullptr) flags.clear();
    return flags;
}

ColumnPtr shiftDecimalPoint(const ColumnPtr& column, Physical physical, int exponent) {
    if (exponent == 0) return column;
    switch (physical) {
        case Physical::Int32: return shift<Int32>(*column, exponent);
        case Physical::Int64: return shift<Int64>(*column, exponent);
        case Physical::Int128: return shift<Int128>(*column, exponent);
        default: return shift<Float64>(*column, exponent);
    }
}

}  // namespace millrace
