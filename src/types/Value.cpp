#include "types/Value.h"

#include <algorithm>
#include <cmath>

#include "base/Error.h"

namespace millrace {
namespace {

constexpr Float64 kPastIntegers = 0x1p128;
constexpr Float64 kLowestInteger = -0x1p127;

std::weak_ordering compareFloats(Float64 left, Float64 right) {
    if (left < right) return std::weak_ordering::less;
    if (left > right) return std::weak_ordering::greater;
    return static_cast<int>(std::isnan(left)) <=> static_cast<int>(std::isnan(right));
}

/// Exact, though neither type holds all of the other's values.
std::weak_ordering compareIntegerWithFloat(const Value& integer, Float64 number) {
    if (std::isnan(number) || number >= kPastIntegers) return std::weak_ordering::less;
    if (number < kLowestInteger) return std::weak_ordering::greater;
    const Value whole = number < 0 ? Value(static_cast<Int128>(number)) : Value(static_cast<UInt128>(number));
    const std::weak_ordering order = integer <=> whole;
    return order != 0 ? order : compareFloats(std::trunc(number), number);
}

}  // namespace

Value::Value(std::string text) : kind_(Kind::String), string_(std::move(text)) {}
Value::Value(std::string_view text) : Value(std::string(text)) {}
Value::Value(const char* text) : Value(std::string(text)) {}
Value::Value(List items) : kind_(Kind::List), list_(std::move(items)) {}
Value::Value(const Value& other) = default;
Value::Value(Value&& other) noexcept = default;
Value& Value::operator=(const Value& other) = default;
Value& Value::operator=(Value&& other) noexcept = default;
Value::~Value() = default;

const std::string& Value::string() const {
    if (kind_ != Kind::String) fail(ErrorCode::TYPE_MISMATCH, "Expected a string value");
    return string_;
}

const Value::List& Value::list() const {
    if (kind_ != Kind::List) fail(ErrorCode::TYPE_MISMATCH, "Expected an array, a tuple or a map");
    return list_;
}

Float64 Value::toFloat() const {
    if (kind_ == Kind::Float) return float_;
    return negative_ ? static_cast<Float64>(static_cast<Int128>(bits_)) : static_cast<Float64>(toBits());
}

UInt128 Value::toBits() const {
    if (kind_ == Kind::Integer) return bits_;
    if (kind_ != Kind::Float) fail(ErrorCode::TYPE_MISMATCH, "Expected a number");
    if (!(float_ >= kLowestInteger && float_ < kPastIntegers)) {
        fail(ErrorCode::CANNOT_CONVERT_TYPE, "Cannot convert {} to an integer", float_);
    }
    return float_ < 0 ? static_cast<UInt128>(static_cast<Int128>(float_)) : static_cast<UInt128>(float_);
}

std::weak_ordering Value::operator<=>(const Value& other) const {
    if (isNull() || other.isNull()) return static_cast<int>(isNull()) <=> static_cast<int>(other.isNull());
    if (kind_ == Kind::Integer && other.kind_ == Kind::Float) return compareIntegerWithFloat(*this, other.float_);
    if (kind_ == Kind::Float && other.kind_ == Kind::Integer) return 0 <=> compareIntegerWithFloat(other, float_);
    if (kind_ != other.kind_) return kind_ <=> other.kind_;
    switch (kind_) {
        case Kind::Float: return compareFloats(float_, other.float_);
        case Kind::String: return string_ <=> other.string_;
        case Kind::List:
            return std::lexicographical_compare_three_way(list_.begin(), list_.end(), other.list_.begin(),
                                                          other.list_.end());
        default:
            if (negative_ != other.negative_) return negative_ ? std::weak_ordering::less : std::weak_ordering::greater;
            return bits_ <=> other.bits_;
    }
}

}  // namespace millrace
