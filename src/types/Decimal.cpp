#include "types/Decimal.h"

#include <charconv>
#include <cmath>

#include <absl/strings/ascii.h>

namespace millrace {
namespace {

constexpr Int64 kMaxDigits = DataType::kMaxDecimalDigits;

/// `digits` times ten to the `shift`, cut to a whole number.
std::optional<Int128> shifted(Int128 digits, Int64 shift, bool negative) {
    if (digits == 0 || shift < -kMaxDigits) return 0;
    if (shift < 0) {
        digits /= powerOfTen(-shift);
    } else if (shift <= kMaxDigits && fitsPrecision(digits, kMaxDigits - shift)) {
        digits *= powerOfTen(shift);
    } else {
        return std::nullopt;
    }
    return negative ? -digits : digits;
}

template <class Float>
ShortestDecimal shortest(Float number) {
    const auto decimal = fmt::detail::dragonbox::to_decimal(std::abs(number));
    return {.digits = decimal.significand, .exponent = decimal.exponent};
}

template <class Float>
std::optional<Int128> fromFloat(Float number, unsigned scale) {
    if (!std::isfinite(number)) return std::nullopt;
    const ShortestDecimal decimal = shortest(number);
    return shifted(decimal.digits, Int64{decimal.exponent} + scale, number < 0);
}

}  // namespace

ShortestDecimal shortestDecimal(Float64 number) { return shortest(number); }
ShortestDecimal shortestDecimal(Float32 number) { return shortest(number); }

std::optional<Int128> decimalFromFloat(Float64 number, unsigned scale) { return fromFloat(number, scale); }
std::optional<Int128> decimalFromFloat(Float32 number, unsigned scale) { return fromFloat(number, scale); }

std::optional<Int128> parseDecimal(std::string_view text, unsigned scale) {
    const char* at = text.data();
    const char* end = at + text.size();
    const bool negative = text.starts_with('-');
    if (negative || text.starts_with('+')) ++at;

    Int128 digits = 0;
    Int64 shift = scale;
    bool afterPoint = false;
    bool anyDigit = false;
    for (; at != end; ++at) {
        if (*at == '.' && !afterPoint) {
            afterPoint = true;
            continue;
        }
        if (!absl::ascii_isdigit(*at)) break;
        anyDigit = true;
        if (digits < powerOfTen(kMaxDigits - 1)) {
            digits = (digits * 10) + (*at - '0');
        } else {
            ++shift;
        }
        if (afterPoint) --shift;
    }
    if (!anyDigit) return std::nullopt;
    if (at != end) {
        if (absl::ascii_tolower(*at++) != 'e') return std::nullopt;
        if (at != end && *at == '+') ++at;
        Int32 exponent = 0;
        const auto [stop, error] = std::from_chars(at, end, exponent);
        if (error != std::errc() || stop != end) return std::nullopt;
        shift += exponent;
    }
    return shifted(digits, shift, negative);
}

unsigned decimalDigitsOfInteger(const DataType& integer) {
    switch (integer.width()) {
        case 1: return 3;
        case 2: return 5;
        case 4: return 10;
        case 8: return integer.isUnsigned() ? 20 : 19;
        default: return 39;
    }
}

}  // namespace millrace
