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

/// A number with more digits than a float has: the sum of a head and a far smaller tail.
struct Split {
    Float64 head;
    Float64 tail;
};

/// The product of two such heads is exact.
constexpr unsigned kHalfDigits = Limits::digits / 2;
/// So is that of one of these and a sum of two of those.
constexpr unsigned kFewDigits = 20;

Split split(Float64 x, unsigned digits) { return {.head = leading(x, digits), .tail = x - leading(x, digits)}; }

/// Exact, if `larger` is so or is zero.
Split sumOf(Float64 larger, Float64 smaller) {
    const Float64 sum = larger + smaller;
    return {.head = sum, .tail = (larger - sum) + smaller};
}

/// The divisor's head has up to 33 digits, and the quotient's has kFewDigits.
[[gnu::always_inline]] inline Split quotientOf(Split dividend, Split divisor) {
    const Float64 inverse = 1 / (divisor.head + divisor.tail);
    const Float64 head = leading((dividend.head + dividend.tail) * inverse, kFewDigits);
    return {.head = head,
            .tail = ((dividend.head - (head * divisor.head)) + dividend.tail - (head * divisor.tail)) * inverse};
}

/// z / 3 + z^2 / 5 + z^3 / 7 + ..., as two chains that run side by side.
template <int Pairs>
[[gnu::always_inline]] inline Float64 oddSeries(Float64 z) {
    Float64 first = 0;
    Float64 second = 0;
#pragma clang loop unroll(full)
    for (int pair = Pairs; pair > 0; --pair) {
        first = (first * (z * z)) + (1.0 / ((4 * pair) - 1));
        second = (second * (z * z)) + (1.0 / ((4 * pair) + 1));
    }
    return (first + (second * z)) * z;
}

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

/// The logarithms of e^2 and of 2, with heads of up to 28 and 36 digits.
struct Base {
    Split ofESquared;
    Split ofTwo;
};
constexpr Base kNatural{.ofESquared = {2, 0}, .ofTwo = {0x1.62e42fefap-1, 0x1.cf79abc9e3b3ap-40}};
constexpr Base kDecimal{.ofESquared = {0x1.bcb7b16p-1, -0x1.b235e39ab2a91p-30},
                        .ofTwo = {0x1.3441350ap-2, -0x1.0c0219dc1da99p-39}};

/// The logarithm of `x`, plus a tiny `correction`.
[[gnu::always_inline]] inline Float64 logarithmOf(Float64 x, Base base, Float64 correction) {
    // x is `mantissa` times 2 to the `exponent`, with the mantissa between the square roots of 1/2 and 2.
    const bool isSmall = x < Limits::min();
    const UInt64 rootOfHalf = bitsOf(std::numbers::sqrt2 / 2);
    const UInt64 bits = bitsOf(x * (isSmall ? 0x1p60 : 1)) + (bitsOf(1) - rootOfHalf);
    const Float64 mantissa = fromBits((bits & ((UInt64{1} << kFractionBits) - 1)) + rootOfHalf);
    const Float64 exponent = fromBits(bitsOf(0x1p52) | (bits >> kFractionBits)) - (0x1p52 + kBias) - (isSmall ? 60 : 0);

    // The mantissa is e^2 to the power s + s^3 / 3 + s^5 / 5 + ...
    const Split near = split(mantissa, kHalfDigits);
    const auto [head, tail] = quotientOf({mantissa - 1, 0}, {near.head + 1, near.tail});
    const Float64 s = head + tail;
    const auto [scale, scaleTail] = base.ofESquared;
    const Split sum = sumOf(exponent * base.ofTwo.head, head * scale);
    const Float64 rest = (exponent * base.ofTwo.tail) + (head * scaleTail) + correction +
                         ((tail + (s * oddSeries<6>(s * s))) * (scale + scaleTail));
    const Float64 result = sum.head + (sum.tail + rest);
    if (x > 0) return std::isinf(x) ? x : result;
    return x == 0 ? -Limits::infinity() : Limits::quiet_NaN();
}

constexpr Split kArcTangentOfHalf{0x1.dac670561cp-2, -0x1.2c25d480ddd0ap-44};
constexpr Split kQuarterOfPi{0x1.921fb54442p-1, 0x1.a308d313198a3p-42};

/// The angle of a point in the first quadrant. The heads have kHalfDigits.
[[gnu::always_inline]] inline Split angleOf(Split y, Split x) {
    const bool isSteep = y.head > x.head;
    const Split rise{isSteep ? x.head : y.head, isSteep ? x.tail : y.tail};
    const Split run{isSteep ? y.head : x.head, isSteep ? y.tail : x.tail};
    // Turned back by the angle whose tangent is 0, 1/2 or 1, the point has a tangent t of at most 1/4.
    const Float64 half = rise.head >= 0.25 * run.head && rise.head < 0.72 * run.head ? 1 : 0;
    const Float64 one = rise.head >= 0.72 * run.head ? 1 : 0;
    const Float64 turn = (half / 2) + one;
    const auto [head, tail] = quotientOf({rise.head - (turn * run.head), rise.tail - (turn * run.tail)},
                                         {run.head + (turn * rise.head), run.tail + (turn * rise.tail)});
    const Float64 t = head + tail;
    // A steep angle is a right one less that.
    const Float64 sign = isSteep ? -1 : 1;
    const Float64 quarters = (sign * one) + (isSteep ? 2 : 0);
    const Split sum = sumOf((quarters * kQuarterOfPi.head) + (sign * half * kArcTangentOfHalf.head), sign * head);
    const Float64 rest = (half * kArcTangentOfHalf.tail) + tail + (t * oddSeries<7>(-t * t));
    return {.head = sum.head, .tail = sum.tail + (quarters * kQuarterOfPi.tail) + (sign * rest)};
}

/// The square root of 1 - x^2. The heads have kHalfDigits.
[[gnu::always_inline]] inline Split otherLeg(Split x) {
    const Split rough = sumOf(1, -x.head * x.head);
    const Split square = sumOf(rough.head, -2 * x.head * x.tail);
    const Float64 rest = rough.tail + square.tail - (x.tail * x.tail);
    const Float64 root = std::sqrt(square.head + rest);
    const Float64 head = leading(root, kHalfDigits);
    return {.head = head, .tail = ((square.head - (head * head)) + rest) / (head + root + Limits::min())};
}

}  // namespace

Formula cubeRoot(const Formula& number) {
    return inVectors([](Float64 x) { return cubeRootOf(x); }, number);
}

Formula decimalLogarithm(const Formula& number) {
    return inVectors([](Float64 x) { return logarithmOf(x, kDecimal, 0); }, number);
}

Formula logarithmOfOnePlus(const Formula& number) {
    const auto logarithm = [](Float64 x) {
        const Float64 sum = 1 + x;
        const Float64 lost = (x - (sum - 1)) / sum;
        return std::copysign(logarithmOf(sum, kNatural, lost - (lost * lost / 2)), x);
    };
    return inVectors(logarithm, number);
}

Formula arcSine(const Formula& number) {
    const auto arc = [](Float64 x) {
        const Split sine = split(std::abs(x), kHalfDigits);
        const Split angle = angleOf(sine, otherLeg(sine));
        return std::copysign(angle.head + angle.tail, x);
    };
    return inVectors(arc, number);
}

Formula arcCosine(const Formula& number) {
    const auto arc = [](Float64 x) {
        const Split cosine = split(std::abs(x), kHalfDigits);
        const Split angle = angleOf(otherLeg(cosine), cosine);
        const Split obtuse = sumOf(4 * kQuarterOfPi.head, -angle.head);
        return x < 0 ? obtuse.head + (obtuse.tail + (4 * kQuarterOfPi.tail) - angle.tail) : angle.head + angle.tail;
    };
    return inVectors(arc, number);
}

Formula arcTangent(const Formula& number) {
    const auto arc = [](Float64 x) {
        const Split angle = angleOf(split(std::abs(x) > 0x1p100 ? 0x1p100 : std::abs(x), kHalfDigits), {1, 0});
        return std::copysign(angle.head + angle.tail, x);
    };
    return inVectors(arc, number);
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

Float64 tangent(Float64 x) {
    // The first two parts have 33 digits, so their products with a count of quarter turns are exact.
    constexpr std::array kQuarterTurn{0x1.921fb544p0, 0x1.0b4611a6p-34, 0x1.3198a2e037073p-69};
    constexpr Float64 kRounder = 0x1.8p52;
    if (!(std::abs(x) < 1e5) || x == 0) return std::tan(x);
    const Float64 shifted = (x * (2 / std::numbers::pi)) + kRounder;
    const Float64 turns = shifted - kRounder;
    const Split near = sumOf(x - (turns * kQuarterTurn[0]), -turns * kQuarterTurn[1]);
    const auto [angle, rest] = sumOf(near.head, near.tail - (turns * kQuarterTurn[2]));

    // What Lambert's continued fraction, to nine levels, adds to the angle.
    const Float64 z = angle * angle;
    const Float64 excess = angle * z * (11486475 + (z * (-810810 + (z * (12870 - (44 * z)))))) /
                           (34459425 + (z * (-16216200 + (z * (945945 + (z * (-13860 + (45 * z))))))));
    const Split value = sumOf(angle, excess + (rest * (1 + z)));
    if (bitsOf(shifted) % 2 == 0) return value.head;
    const Split divisor = split(value.head, kHalfDigits);
    const Split inverse =
        quotientOf({.head = -1, .tail = 0}, {.head = divisor.head, .tail = divisor.tail + value.tail});
    return inverse.head + inverse.tail;
}

Float64 hyperbolicTangent(Float64 x) {
    // ClickHouse's formula, except near zero, where it would lose most of its digits.
    return std::abs(x) < 0x1p-10 ? std::tanh(x) : (2 / (1 + std::exp(-2 * x))) - 1;
}

}  // namespace millrace
