#include "storage/encoding/EncodedFloats.h"

#include <array>
#include <bit>
#include <cmath>

#include "base/Vectorize.h"
#include "columns/BinaryForm.h"
#include "storage/encoding/EncodedIntegers.h"

namespace millrace {
namespace {

constexpr std::array<Float64, 11> kPowersOfTen{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10};
/// In place of the number of decimal places.
constexpr UInt8 kRawBits = 0xFF;

template <class Float>
using Digits = std::conditional_t<sizeof(Float) == 4, Int32, Int64>;

/// Within 2^51 of this, a float's bits count in units. That converts a vector of Int64 with no AVX-512.
constexpr Float64 kUnitFloat = 0x1.8p52;
template <class Float>
constexpr Float64 kMostDigits = sizeof(Float) == 4 ? 0x1p30 : 0x1p50;

template <class Float>
Float fromDigits(Digits<Float> digits, Float64 power) {
    return static_cast<Float>((std::bit_cast<Float64>(std::bit_cast<Int64>(kUnitFloat) + digits) - kUnitFloat) / power);
}

/// The digits of a value with so many decimal places, if they give back its very bits.
template <class Float>
std::optional<Digits<Float>> toDigits(Float value, size_t places) {
    const Float64 scaled = std::nearbyint(value * kPowersOfTen[places]);
    if (!(std::abs(scaled) < kMostDigits<Float>)) return std::nullopt;
    const auto digits = static_cast<Digits<Float>>(scaled);
    const auto back = fromDigits<Float>(digits, kPowersOfTen[places]);
    if (std::bit_cast<Digits<Float>>(back) != std::bit_cast<Digits<Float>>(value)) return std::nullopt;
    return digits;
}

/// The fewest decimal places that suit all the values, and their digits; or kRawBits and the column itself.
template <class Float>
std::pair<UInt8, ColumnPtr> asDecimals(const ColumnPtr& column) {
    PodVector<Digits<Float>> all;
    all.reserve(column->size());
    for (size_t places = 0; places < kPowersOfTen.size(); ++places) {
        all.clear();
        for (const Float value : column->values<Float>()) {
            const auto digits = toDigits(value, places);
            if (!digits) break;
            all.push_back(*digits);
        }
        if (all.size() == column->size()) return {places, Column::fixed(std::move(all))};
    }
    return {kRawBits, column};
}

template <class Float>
ColumnPtr fromDecimals(const Buffer& stored, size_t places) {
    const auto digits = stored.as<Digits<Float>>();
    PodVector<Float> values(digits.size());
    vectorized([=, out = values.data(), power = kPowersOfTen[places]] {
        for (size_t i = 0; i < digits.size(); ++i) out[i] = fromDigits<Float>(digits[i], power);
    });
    return Column::fixed(std::move(values));
}

ColumnPtr fromDecimals(const Buffer& stored, size_t width, size_t places) {
    return width == sizeof(Float32) ? fromDecimals<Float32>(stored, places) : fromDecimals<Float64>(stored, places);
}

class DecimalFloats final : public EncodedColumn {
public:
    DecimalFloats(EncodedIntegersPtr digits, size_t places) : digits_(std::move(digits)), places_(places) {}

    ColumnPtr decode(const RowSelection& rows) const override {
        return fromDecimals(digits_->values(rows), digits_->width(), places_);
    }
    size_t extraBytes() const override { return digits_->extraBytes(); }

private:
    EncodedIntegersPtr digits_;
    size_t places_;
};

}  // namespace

ColumnPtr encodeFloats(const ColumnPtr& column, PodVector<char>& head) {
    const size_t width = column->width();
    const auto [places, stored] = width == sizeof(Float32) ? asDecimals<Float32>(column) : asDecimals<Float64>(column);
    ByteWriter(head).write(places);
    ColumnPtr values = encodeIntegers(stored, true, head);
    if (places == kRawBits) return values;
    return fromDecimals(values->dataBuffer().slice(0, values->size() * width), width, places);
}

EncodedColumnPtr parseFloats(ByteReader& in, const Buffer& head, size_t width, size_t rows) {
    const auto places = in.read<UInt8>();
    EncodedIntegersPtr stored = EncodedIntegers::parse(in, head, width, rows);
    if (places == kRawBits) return stored;
    if (places >= kPowersOfTen.size()) failMalformed("floats have too many decimal places");
    return std::make_unique<DecimalFloats>(std::move(stored), places);
}

}  // namespace millrace
