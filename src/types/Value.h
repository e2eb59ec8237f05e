#pragma once

#include <compare>
#include <concepts>
#include <string>
#include <string_view>
#include <vector>

#include "base/Integers.h"

namespace millrace {

/// One value in its physical form, for planning and other cold paths. Its meaning comes from a DataType held beside
/// it: a Date is its day number, a Decimal its unscaled integer, an Array or Tuple a list, a Map a list of pairs.
class Value {
public:
    using List = std::vector<Value>;
    enum class Kind : UInt8 { Null, Integer, Float, String, List };

    // NOLINTBEGIN(google-explicit-constructor)
    Value() = default;
    template <std::integral T>
    Value(T number) : kind_(Kind::Integer), negative_(number < T{}), bits_(static_cast<UInt128>(number)) {}
    Value(Float64 number) : kind_(Kind::Float), float_(number) {}
    Value(std::string text);
    Value(std::string_view text);
    Value(const char* text);
    Value(List items);
    // NOLINTEND(google-explicit-constructor)

    Value(const Value& other);
    Value(Value&& other) noexcept;
    Value& operator=(const Value& other);
    Value& operator=(Value&& other) noexcept;
    ~Value();

    Kind kind() const { return kind_; }
    bool isNull() const { return kind_ == Kind::Null; }
    bool isNegative() const { return negative_ || float_ < 0; }

    /// The number as a T, converted as static_cast would. A float becomes an integer only if it is within 128 bits.
    template <class T>
    T as() const {
        if constexpr (std::floating_point<T>) {
            return static_cast<T>(toFloat());
        } else {
            return static_cast<T>(toBits());
        }
    }
    const std::string& string() const;
    const List& list() const;

    /// A total order on values of one type, or on numbers of any: NaN follows all numbers, and NULL comes last.
    std::weak_ordering operator<=>(const Value& other) const;
    bool operator==(const Value& other) const { return (*this <=> other) == 0; }

private:
    Float64 toFloat() const;
    UInt128 toBits() const;

    Kind kind_ = Kind::Null;
    bool negative_ = false;
    Float64 float_ = 0;
    UInt128 bits_ = 0;
    std::string string_;
    List list_;
};

}  // namespace millrace
