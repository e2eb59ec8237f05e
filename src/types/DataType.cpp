#include "types/DataType.h"

#include <algorithm>
#include <array>
#include <bit>
#include <set>

#include <fmt/ranges.h>

#include "base/Error.h"
#include "base/Quoting.h"

namespace millrace {
namespace {

constexpr size_t kLongestFixedString = 0xFFFFFF;
constexpr unsigned kFinestTickScale = 9;
/// Each subquery can wrap or pair the types of the one below it, and much code recurses over a type.
constexpr size_t kDeepestType = 1000;
constexpr size_t kLargestType = 500'000;

struct Family {
    std::string_view name;
    Physical physical;
    UInt8 width;
};

/// In the order of TypeId.
constexpr auto kFamilies = std::to_array<Family>({
    {"Nothing", Physical::UInt8, 1},
    {"Bool", Physical::UInt8, 1},
    {"UInt8", Physical::UInt8, 1},
    {"UInt16", Physical::UInt16, 2},
    {"UInt32", Physical::UInt32, 4},
    {"UInt64", Physical::UInt64, 8},
    {"UInt128", Physical::UInt128, 16},
    {"Int8", Physical::Int8, 1},
    {"Int16", Physical::Int16, 2},
    {"Int32", Physical::Int32, 4},
    {"Int64", Physical::Int64, 8},
    {"Int128", Physical::Int128, 16},
    {"Float32", Physical::Float32, 4},
    {"Float64", Physical::Float64, 8},
    {"Decimal", Physical::Int128, 16},
    {"Date", Physical::UInt16, 2},
    {"Date32", Physical::Int32, 4},
    {"DateTime", Physical::UInt32, 4},
    {"DateTime64", Physical::Int64, 8},
    {"Interval", Physical::Int64, 8},
    {"Enum8", Physical::Int8, 1},
    {"Enum16", Physical::Int16, 2},
    {"UUID", Physical::UInt128, 16},
    {"IPv4", Physical::UInt32, 4},
    {"IPv6", Physical::Bytes, 16},
    {"String", Physical::String, 0},
    {"FixedString", Physical::Bytes, 0},
    {"Array", Physical::Array, 0},
    {"Tuple", Physical::Tuple, 0},
    {"Map", Physical::Array, 0},
    {"AggregateFunction", Physical::String, 0},
});
static_assert(kFamilies.size() == std::to_underlying(TypeId::AggregateFunction) + 1);

/// The family whose storage the type has. A Decimal is the narrowest integer that holds its digits.
const Family& storageOf(const DataType& type) {
    TypeId id = type.id();
    if (type.isDecimal() && type.precision() <= 18) id = type.precision() <= 9 ? TypeId::Int32 : TypeId::Int64;
    return kFamilies[std::to_underlying(id)];
}

}  // namespace

struct DataType::Details {
    DataTypes children;
    std::vector<std::string> elementNames;
    EnumValues enumValues;
    std::string zoneName;
    std::string aggregateName;

    // These follow from the above, and with() fills them in.
    size_t depth = 1;
    /// Types in the tree, counting a shared one each time.
    size_t treeSize = 1;
    /// Whether plain() would change it, apart from LowCardinality at its top.
    bool hasLabels = false;

    bool operator==(const Details&) const = default;
};

std::string_view intervalUnitName(IntervalUnit unit) {
    static constexpr auto kNames =
        std::to_array<std::string_view>({"Nanosecond", "Microsecond", "Millisecond", "Second", "Minute", "Hour", "Day",
                                         "Week", "Month", "Quarter", "Year"});
    return kNames[std::to_underlying(unit)];
}

DataType DataType::integer(bool isSigned, size_t bytes) {
    if (!std::has_single_bit(bytes) || bytes > sizeof(UInt128)) {
        fail(ErrorCode::NOT_IMPLEMENTED, "Integers of {} bits are not supported", bytes * 8);
    }
    return static_cast<TypeId>(std::to_underlying(isSigned ? TypeId::Int8 : TypeId::UInt8) + std::countr_zero(bytes));
}

DataType DataType::decimal(unsigned precision, unsigned scale) {
    if (precision < 1 || precision > kMaxDecimalDigits) {
        fail(ErrorCode::ARGUMENT_OUT_OF_BOUND, "A Decimal has 1 to {} digits, not {}", kMaxDecimalDigits, precision);
    }
    if (scale > precision) {
        fail(ErrorCode::ARGUMENT_OUT_OF_BOUND, "A Decimal of {} digits cannot have scale {}", precision, scale);
    }
    DataType type(TypeId::Decimal);
    type.size_ = precision;
    type.scale_ = scale;
    return type;
}

DataType DataType::fixedString(size_t length) {
    if (length < 1 || length > kLongestFixedString) {
        fail(ErrorCode::ARGUMENT_OUT_OF_BOUND, "A FixedString has 1 to {} bytes, not {}", kLongestFixedString, length);
    }
    DataType type(TypeId::FixedString);
    type.size_ = length;
    return type;
}

DataType DataType::dateTime(std::string zoneName) {
    return DataType(TypeId::DateTime).with({.zoneName = std::move(zoneName)});
}

DataType DataType::dateTime64(unsigned scale, std::string zoneName) {
    if (scale > kFinestTickScale) {
        fail(ErrorCode::ARGUMENT_OUT_OF_BOUND, "A DateTime64 has a scale of 0 to {}, not {}", kFinestTickScale, scale);
    }
    DataType type(TypeId::DateTime64);
    type.scale_ = scale;
    return type.with({.zoneName = std::move(zoneName)});
}

DataType DataType::interval(IntervalUnit unit) {
    DataType type(TypeId::Interval);
    type.size_ = std::to_underlying(unit);
    return type;
}

DataType DataType::enumeration(TypeId id, EnumValues values) {
    if (values.empty()) fail(ErrorCode::BAD_ARGUMENTS, "An Enum needs at least one value");
    std::ranges::sort(values, {}, &EnumValues::value_type::second);
    std::set<std::string_view> names;
    for (size_t i = 0; i < values.size(); ++i) {
        const auto& [name, number] = values[i];
        if (!names.insert(name).second || (i > 0 && values[i - 1].second == number)) {
            fail(ErrorCode::SYNTAX_ERROR, "{} = {} repeats a name or a number of its Enum", quote(name), number);
        }
        if (id == TypeId::Enum8 && !std::in_range<Int8>(number)) {
            fail(ErrorCode::ARGUMENT_OUT_OF_BOUND, "{} = {} does not fit in an Enum8", quote(name), number);
        }
    }
    return DataType(id).with({.enumValues = std::move(values)});
}

DataType DataType::array(DataType element) { return DataType(TypeId::Array).with({.children = {std::move(element)}}); }

DataType DataType::tuple(DataTypes elements, std::vector<std::string> names) {
    if (!names.empty() && names.size() != elements.size()) {
        fail(ErrorCode::BAD_ARGUMENTS, "Either all elements of a Tuple have names, or none has");
    }
    std::set<std::string_view> seen;
    for (const std::string& name : names) {
        if (!seen.insert(name).second) fail(ErrorCode::DUPLICATE_COLUMN, "A Tuple has two elements named {}", name);
    }
    return DataType(TypeId::Tuple).with({.children = std::move(elements), .elementNames = std::move(names)});
}

DataType DataType::map(DataType key, DataType value) {
    if (key.isNullable()) fail(ErrorCode::BAD_ARGUMENTS, "A Map cannot have keys of type {}", key);
    return DataType(TypeId::Map).with({.children = {tuple({std::move(key), std::move(value)}, {"keys", "values"})}});
}

DataType DataType::aggregateState(std::string function, DataTypes arguments) {
    return DataType(TypeId::AggregateFunction)
        .with({.children = std::move(arguments), .aggregateName = std::move(function)});
}

DataType DataType::nullable(bool on) const {
    DataType type = *this;
    type.nullable_ = on && (canBeNullable() || isTuple());
    return type;
}

DataType DataType::lowCardinality(bool on) const {
    DataType type = *this;
    type.lowCardinality_ = on && canBeLowCardinality();
    return type;
}

DataType DataType::simpleAggregate(std::string function) const {
    Details labelled = details();
    labelled.aggregateName = std::move(function);
    return with(std::move(labelled));
}

DataType DataType::plain() const {
    DataType type = lowCardinality(false);
    if (!details().hasLabels) return type;
    Details stripped = details();
    stripped.aggregateName.clear();
    for (DataType& child : stripped.children) child = child.plain();
    return type.with(std::move(stripped));
}

bool DataType::canBeLowCardinality() const {
    return canBeNullable() && !isNothing() && !isDecimal() && !isEnum() && !is(TypeId::DateTime64);
}

Physical DataType::physical() const { return storageOf(*this).physical; }
size_t DataType::width() const { return is(TypeId::FixedString) ? size_ : storageOf(*this).width; }

std::string DataType::name() const {
    std::string text = unlabelledName();
    if (nullable_) text = fmt::format("Nullable({})", text);
    if (lowCardinality_) text = fmt::format("LowCardinality({})", text);
    if (aggregateName().empty() || is(TypeId::AggregateFunction)) return text;
    return fmt::format("SimpleAggregateFunction({}, {})", aggregateName(), text);
}

std::string DataType::unlabelledName() const {
    std::string family(kFamilies[std::to_underlying(id_)].name);
    std::vector<std::string> arguments;
    switch (id_) {
        case TypeId::Interval: return family += intervalUnitName(intervalUnit());
        case TypeId::Decimal: arguments = {std::to_string(size_), std::to_string(scale_)}; break;
        case TypeId::FixedString: arguments = {std::to_string(size_)}; break;
        case TypeId::DateTime64: arguments = {std::to_string(scale_)}; break;
        case TypeId::AggregateFunction: arguments = {aggregateName()}; break;
        default: break;
    }
    if (!zoneName().empty()) arguments.push_back(quote(zoneName()));
    for (const auto& [name, number] : enumValues()) arguments.push_back(fmt::format("{} = {}", quote(name), number));
    const DataTypes& parts = isMap() ? element().children() : children();
    for (size_t i = 0; i < parts.size(); ++i) {
        arguments.push_back((elementNames().empty() ? "" : quoteIfNeeded(elementNames()[i]) + ' ') + parts[i].name());
    }
    return arguments.empty() && !isTuple() ? family : fmt::format("{}({})", family, fmt::join(arguments, ", "));
}

const std::string& DataType::zoneName() const { return details().zoneName; }
const EnumValues& DataType::enumValues() const { return details().enumValues; }
const DataTypes& DataType::children() const { return details().children; }
const std::vector<std::string>& DataType::elementNames() const { return details().elementNames; }
const std::string& DataType::aggregateName() const { return details().aggregateName; }

bool DataType::operator==(const DataType& other) const {
    return id_ == other.id_ && nullable_ == other.nullable_ && lowCardinality_ == other.lowCardinality_ &&
           scale_ == other.scale_ && size_ == other.size_ &&
           (details_ == other.details_ || details() == other.details());
}

const DataType::Details& DataType::details() const {
    static const Details none;
    return details_ ? *details_ : none;
}

DataType DataType::with(Details details) const {
    details.depth = details.treeSize = 1;
    details.hasLabels = !details.aggregateName.empty();
    for (const DataType& child : details.children) {
        details.depth = std::max(details.depth, child.details().depth + 1);
        details.treeSize += child.details().treeSize;
        details.hasLabels = details.hasLabels || child.isLowCardinality() || child.details().hasLabels;
    }
    if (is(TypeId::AggregateFunction)) details.hasLabels = false;
    if (details.depth > kDeepestType) fail(ErrorCode::TOO_DEEP_AST, "A type is more than {} levels deep", kDeepestType);
    if (details.treeSize > kLargestType) fail(ErrorCode::TOO_BIG_AST, "A type has more than {} parts", kLargestType);

    DataType type = *this;
    type.details_ = std::make_shared<const Details>(std::move(details));
    return type;
}

}  // namespace millrace
