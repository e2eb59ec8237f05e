#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "base/Integers.h"

namespace millrace {

class TimeZone;

// clang-format off
enum class TypeId : UInt8 {
    Nothing,
    Bool, UInt8, UInt16, UInt32, UInt64, UInt128, Int8, Int16, Int32, Int64, Int128,
    Float32, Float64, Decimal,
    Date, Date32, DateTime, DateTime64, Interval,
    Enum8, Enum16, UUID, IPv4, IPv6,
    String, FixedString, Array, Tuple, Map, AggregateFunction,
};

/// How a type's values are stored, and so how they compare. Kernels dispatch on this, not on TypeId.
///
///     Nothing, Bool   UInt8               Date         UInt16 days      DateTime     UInt32 seconds
///     Decimal         Int32, 64 or 128    Date32       Int32 days       DateTime64   Int64 ticks
///     Enum8, Enum16   Int8, Int16         Interval     Int64            IPv4         UInt32
///     UUID            UInt128, its first eight bytes in the low half    IPv6         Bytes, in network order
///     FixedString     Bytes               Map          Array of Tuple(key, value)
///     AggregateFunction   String, the serialized state
enum class Physical : UInt8 {
    UInt8, UInt16, UInt32, UInt64, UInt128, Int8, Int16, Int32, Int64, Int128, Float32, Float64,
    Bytes, String, Array, Tuple,
};

enum class IntervalUnit : UInt8 {
    Nanosecond, Microsecond, Millisecond, Second, Minute, Hour, Day, Week, Month, Quarter, Year,
};
// clang-format on

std::string_view intervalUnitName(IntervalUnit unit);

using EnumValues = std::vector<std::pair<std::string, Int16>>;

/// A SQL type: a small immutable value that is cheap to copy.
///
/// Nullable, LowCardinality and SimpleAggregateFunction are labels, not wrappers: `id()` and every `isX()` see
/// through them, so Nullable(String) `isString()`. Only Nullable changes how a column is laid out.
class DataType {
public:
    static constexpr unsigned kMaxDecimalDigits = 38;

    /// A type that takes no parameters. A DateTime made so has no time zone of its own.
    DataType(TypeId id = TypeId::Nothing) : id_(id) {}  // NOLINT(google-explicit-constructor)

    /// `bytes` is 1, 2, 4, 8 or 16.
    static DataType integer(bool isSigned, size_t bytes);
    static DataType decimal(unsigned precision, unsigned scale);
    static DataType fixedString(size_t length);
    /// An empty zone name stands for the session's zone.
    static DataType dateTime(std::string zoneName);
    static DataType dateTime64(unsigned scale, std::string zoneName = {});
    static DataType interval(IntervalUnit unit);
    /// `id` is Enum8 or Enum16.
    static DataType enumeration(TypeId id, EnumValues values);
    static DataType array(DataType element);
    static DataType tuple(std::vector<DataType> elements, std::vector<std::string> names = {});
    static DataType map(DataType key, DataType value);
    /// `function` is as the type's name spells it, with any parameters: `quantiles(0.5, 0.9)`.
    static DataType aggregateState(std::string function, std::vector<DataType> arguments);
    /// Nullable(Nothing), the type of NULL.
    static DataType null() { return DataType().nullable(); }

    /// The same type with a label put on or taken off. One that cannot carry the label stays as it is.
    DataType nullable(bool on = true) const;
    DataType lowCardinality(bool on = true) const;
    DataType simpleAggregate(std::string function) const;
    /// Without LowCardinality and SimpleAggregateFunction, at any depth: the same layout and the same values.
    DataType plain() const;
    /// plain(), and not Nullable at the top.
    DataType bare() const { return plain().nullable(false); }

    TypeId id() const { return id_; }
    bool is(TypeId id) const { return id_ == id; }
    Physical physical() const;
    /// Bytes for each value, or 0 when the physical type is String, Array or Tuple.
    size_t width() const;
    std::string name() const;

    bool isNullable() const { return nullable_; }
    bool isLowCardinality() const { return lowCardinality_; }
    bool canBeNullable() const { return id_ <= TypeId::FixedString; }
    bool canBeLowCardinality() const;

    bool isNothing() const { return is(TypeId::Nothing); }
    bool isNull() const { return isNothing() && nullable_; }
    /// Bool counts as an unsigned integer.
    bool isUnsigned() const { return isBetween(TypeId::Bool, TypeId::UInt128); }
    bool isSignedInteger() const { return isBetween(TypeId::Int8, TypeId::Int128); }
    bool isInteger() const { return isBetween(TypeId::Bool, TypeId::Int128); }
    bool isFloat() const { return isBetween(TypeId::Float32, TypeId::Float64); }
    bool isDecimal() const { return is(TypeId::Decimal); }
    /// An integer, a float or a decimal.
    bool isNumber() const { return isBetween(TypeId::Bool, TypeId::Decimal); }
    bool isAnyDate() const { return isBetween(TypeId::Date, TypeId::Date32); }
    bool isAnyDateTime() const { return isBetween(TypeId::DateTime, TypeId::DateTime64); }
    bool isTemporal() const { return isBetween(TypeId::Date, TypeId::DateTime64); }
    bool isEnum() const { return isBetween(TypeId::Enum8, TypeId::Enum16); }
    bool isString() const { return is(TypeId::String); }
    /// String or FixedString.
    bool isText() const { return isBetween(TypeId::String, TypeId::FixedString); }
    bool isArray() const { return is(TypeId::Array); }
    bool isTuple() const { return is(TypeId::Tuple); }
    bool isMap() const { return is(TypeId::Map); }

    /// Of a Decimal.
    unsigned precision() const { return size_; }
    /// Of a Decimal or a DateTime64, and 0 for all other types.
    unsigned scale() const { return scale_; }
    IntervalUnit intervalUnit() const { return static_cast<IntervalUnit>(size_); }
    /// Of a DateTime or DateTime64 that names one, and otherwise empty.
    const std::string& zoneName() const;
    /// Sorted by number.
    const EnumValues& enumValues() const;
    /// An Array's element, or a Map's Tuple(keys, values).
    const DataType& element() const { return children().front(); }
    const DataType& mapKey() const { return element().children()[0]; }
    const DataType& mapValue() const { return element().children()[1]; }
    /// A Tuple's elements, an AggregateFunction's arguments, or just the element().
    const std::vector<DataType>& children() const;
    /// Of a Tuple's elements; empty when they have none.
    const std::vector<std::string>& elementNames() const;
    /// Of an AggregateFunction or a SimpleAggregateFunction, and otherwise empty.
    const std::string& aggregateName() const;

    /// Exact: labels, zones and element names count.
    bool operator==(const DataType& other) const;

private:
    struct Details;

    bool isBetween(TypeId first, TypeId last) const { return id_ >= first && id_ <= last; }
    const Details& details() const;
    DataType with(Details details) const;
    std::string unlabelledName() const;

    TypeId id_;
    bool nullable_ = false;
    bool lowCardinality_ = false;
    UInt8 scale_ = 0;
    UInt32 size_ = 0;  // A Decimal's precision, a FixedString's length or an Interval's unit.
    std::shared_ptr<const Details> details_;
};

using DataTypes = std::vector<DataType>;

/// Lets fmt, and so fail(), print a type.
inline std::string format_as(const DataType& type) { return type.name(); }  // NOLINT(readability-identifier-naming)

}  // namespace millrace
