#include "functions/scalar/numbers/Elementary.h"

#include <cmath>
#include <numbers>

namespace millrace {
namespace {

using Limits = std::numeric_limits<Float64>;

constexpr unsigned kFractionBits = Limits::digits - 1;
constexpr Int32 kBias = Limits::max_exponent - 1;

UInt64 bitsOf(Float64 x) { return std::bit_cast<UInt64>(x); }
Float64 fromBits(UInt64 bits) { return std::bit_cast<Float64>(bits); }

/// Only the first `digits` bits, so that products of such numbers are exact.
Float64 leading(Float64 x, unsigned digits) { return fromBits(bitsOf(x) & (~UInt64{0} << (Limits::digits - digits))); }

[[gnu::always_inline]] inline Float64 cubeRootOf(Float64 x) {
    // Far from the ends of the range, no cube overflows or loses bits.
    const bool isSmall = std::abs(x) < 1;
    const Float64 size = std::abs(x) * (isSmall ? 0x1p120 : 0x1p-120);
    // A third of the exponent and the first bits of the fraction is within 4% of the root.
    constexpr UInt32 kGuessBias = 0x2A9F7893;
    Float64 root = fromBits(UInt64{(static_cast<UInt32>(bitsOf(size) >> 32) / 3) + kGuessBias} << 32);
    // Each step sums the series of (1 + excess)^(1/3).
    const auto correction = [size](Float64 guess) {
        const Float64 cube = guess * guess * guess;
        const Float64 excess = (size - cube) / cube;
        return guess * excess *
               ((1.0 / 3) - (excess * ((1.0 / 9) - (excess * ((5.0 / 81) - (excess * (10.0 / 243)))))));
    };
    root = leading(root + correction(root), Limits::digits / 3);
    root = (root + correction(root)) * (isSmall ? 0x1p-40 : 0x1p40);
    return x == 0 || !std::isfinite(x) ? x : std::copysign(root, x);
}

[[gnu::always_inline]] inline Float64 decimalLogarithmOf(Float64 x) {
    // x is `mantissa` times 2 to the `exponent`, with the mantissa between the square roots of 1/2 and 2.
    const bool isSmall = x < Limits::min();
    const UInt64 rootOfHalf = bitsOf(std::numbers::sqrt2 / 2);
    const UInt64 bits = bitsOf(isSmall ? x * 0x1p60 : x) + (bitsOf(1) - rootOfHalf);
    const Float64 mantissa = fromBits((bits & ((UInt64{1} << kFractionBits) - 1)) + rootOfHalf);
    const Float64 exponent = fromBits(bitsOf(0x1p52) | (bits >> kFractionBits)) - (0x1p52 + kBias) - (isSmall ? 60 : 0);

    // Its natural logarithm is 2 (s + s^3 / 3 + s^5 / 5 + ...), where s is `head + rest`.
    const Float64 excess = mantissa - 1;
    const Float64 inverse = 1 / (mantissa + 1);
    const Float64 head = leading(excess * inverse, 20);
    const Float64 excessHead = leading(excess, 20);
    const Float64 rest = (excess - (2 * head) - (head * excessHead) - (head * (excess - excessHead))) * inverse;
    const Float64 s = head + rest;
    Float64 series = 0;
#pragma clang loop unroll(full)
    for (int power = 23; power > 1; power -= 2) series = (series + (1.0 / power)) * (s * s);

    // 2 / ln 10 and the decimal logarithm of 2, each as a short head and a tail.
    constexpr Float64 kScaleHead = 0x1.bcb7b1600p-1;
    constexpr Float64 kScaleTail = -0x1.b235e39ab2a91p-30;
    constexpr Float64 kLogOfTwoHead = 0x1.3441350a0p-2;
    constexpr Float64 kLogOfTwoTail = -0x1.0c0219dc1da99p-39;
    const Float64 whole = exponent * kLogOfTwoHead;
    const Float64 sum = whole + (head * kScaleHead);
    const Float64 small =
        (exponent * kLogOfTwoTail) + (head * kScaleTail) + ((rest + (s * series)) * (kScaleHead + kScaleTail));
    const Float64 result = sum + (((whole - sum) + (head * kScaleHead)) + small);
    if (x > 0) return std::isinf(x) ? x : result;
    return x == 0 ? -Limits::infinity() : Limits::quiet_NaN();
}

}  // namespace

Formula cubeRoot(const Formula& number) {
    return inVectors([](Float64 x) { return cubeRootOf(x); }, number);
}

Formula decimalLogarithm(const Formula& number) {
    return inVectors([](Float64 x) { return decimalLogarithmOf(x); }, number);
}

Float64 tenToThe(Float64 exponent) {
    constexpr Int32 kMost = Limits::max_exponent10;
    static const auto kPowers = [] {
        std::array<Float64, (2 * kMost) + 1> powers{};
        for (Int32 power = -kMost; power <= kMost; ++power) {
            const std::string text = fmt::format("1e{}", power);
            std::from_chars(text.data(), text.data() + text.size(), powers[power + kMost]);
        }
        return powers;
    }();
    if (!(std::abs(exponent) < kMost + 1)) return std::pow(10.0, exponent);
    const auto whole = static_cast<Int32>(exponent);
    constexpr Float64 kBinaryLogOfTen = 3.321928094887362347870319429489;
    return std::exp2(kBinaryLogOfTen * (exponent - whole)) * kPowers[whole + kMost];
}

Float64 hyperbolicTangent(Float64 x) {
    // ClickHouse's formula, except near zero, where it would lose most of its digits.
    return std::abs(x) < 0x1p-10 ? std::tanh(x) : (2 / (1 + std::exp(-2 * x))) - 1;
}

}  // namespace millrace
