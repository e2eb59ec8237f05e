#include "types/TypeNames.h"

#include <charconv>

#include <absl/strings/match.h>

#include "base/Error.h"
#include "base/Quoting.h"
#include "base/Suggestions.h"
#include "sql/Parser.h"
#include "sql/Printer.h"
#include "types/TimeZone.h"

namespace millrace {
namespace {

using ast::TypeName;

[[noreturn]] void refuse(const TypeName& name, std::string_view cause, ErrorCode code = ErrorCode::BAD_ARGUMENTS) {
    fail(code, "Type {} is not valid: {}", ast::toSql(name), cause);
}

void requireArguments(const TypeName& name, size_t least, size_t most) {
    if (name.arguments.size() < least || name.arguments.size() > most) {
        refuse(name, "it has the wrong number of arguments", ErrorCode::NUMBER_OF_ARGUMENTS_DOESNT_MATCH);
    }
}

Int64 numberWithin(const TypeName& name, std::string_view text, Int64 least, Int64 most) {
    if (text.starts_with('+')) text.remove_prefix(1);
    Int64 number = 0;
    const auto [stop, error] = std::from_chars(text.begin(), text.end(), number);
    if (error != std::errc() || stop != text.end() || number < least || number > most) {
        refuse(name, fmt::format("{} is not a whole number from {} to {}", text, least, most),
               ErrorCode::ARGUMENT_OUT_OF_BOUND);
    }
    return number;
}

unsigned numberArgument(const TypeName& name, size_t index, unsigned least, unsigned most) {
    return numberWithin(name, name.arguments[index].text, least, most);
}

std::string zoneArgument(const TypeName& name, size_t index) {
    requireArguments(name, 0, index + 1);
    if (index >= name.arguments.size()) return {};
    const TypeName& zone = name.arguments[index];
    if (zone.kind != TypeName::Kind::String) {
        refuse(name, "a time zone is a string", ErrorCode::ILLEGAL_TYPE_OF_ARGUMENT);
    }
    return zone.text.empty() ? "" : TimeZone::named(zone.text).name();
}

DataType onlyArgument(const TypeName& name) {
    requireArguments(name, 1, 1);
    return resolveType(name.arguments[0]);
}

DataTypes typeArguments(const TypeName& name, size_t first) {
    DataTypes types;
    for (size_t i = first; i < name.arguments.size(); ++i) types.push_back(resolveType(name.arguments[i]));
    return types;
}

template <TypeId Id>
DataType simple(const TypeName& name) {
    // Other databases give numbers and strings a size, which means nothing here.
    const DataType type(Id);
    requireArguments(name, 0, type.isNumber() || type.isString() ? 2 : 0);
    return type;
}

template <IntervalUnit Unit>
DataType interval(const TypeName& name) {
    requireArguments(name, 0, 0);
    return DataType::interval(Unit);
}

DataType decimal(const TypeName& name) {
    requireArguments(name, 0, 2);
    const unsigned precision = name.arguments.empty() ? 10 : numberArgument(name, 0, 1, 76);
    if (precision > DataType::kMaxDecimalDigits) {
        refuse(name, "a Decimal has at most 38 digits", ErrorCode::NOT_IMPLEMENTED);
    }
    return DataType::decimal(precision, name.arguments.size() < 2 ? 0 : numberArgument(name, 1, 0, precision));
}

template <unsigned Precision>
DataType decimalOfWidth(const TypeName& name) {
    requireArguments(name, 1, 1);
    return DataType::decimal(Precision, numberArgument(name, 0, 0, Precision));
}

DataType dateTime32(const TypeName& name) { return DataType::dateTime(zoneArgument(name, 0)); }

DataType dateTime64(const TypeName& name) {
    return DataType::dateTime64(name.arguments.empty() ? 3 : numberArgument(name, 0, 0, 9), zoneArgument(name, 1));
}

DataType dateTime(const TypeName& name) {
    if (name.arguments.empty() || name.arguments[0].kind != TypeName::Kind::Number) return dateTime32(name);
    const DataType precise = dateTime64(name);
    return precise.scale() == 0 ? DataType::dateTime(precise.zoneName()) : precise;
}

DataType fixedString(const TypeName& name) {
    requireArguments(name, 1, 1);
    return DataType::fixedString(numberArgument(name, 0, 1, 0xFFFFFF));
}

/// Gives the narrowest Enum from `narrowest` to `widest` that holds the numbers.
DataType enumeration(const TypeName& name, TypeId narrowest, TypeId widest) {
    if (name.arguments.empty()) refuse(name, "it has no values");
    const Int64 most = widest == TypeId::Enum8 ? INT8_MAX : INT16_MAX;
    EnumValues values;
    bool narrow = true;
    Int64 number = 0;
    for (const TypeName& element : name.arguments) {
        if (element.kind != TypeName::Kind::String) refuse(name, "its values are written as 'name' = number");
        number = numberWithin(name, element.enumNumber.value_or(std::to_string(number + 1)), -most - 1, most);
        narrow = narrow && std::in_range<Int8>(number);
        values.emplace_back(element.text, number);
    }

    return DataType::enumeration(narrow ? narrowest : widest, std::move(values));
}

template <TypeId Narrowest, TypeId Widest = Narrowest>
DataType enumeration(const TypeName& name) {
    return enumeration(name, Narrowest, Widest);
}

DataType nullable(const TypeName& name) {
    const DataType inner = onlyArgument(name);
    if (!inner.nullable().isNullable() || inner.isNullable() || inner.isLowCardinality()) {
        refuse(name, fmt::format("{} cannot be inside Nullable", inner), ErrorCode::ILLEGAL_TYPE_OF_ARGUMENT);
    }
    return inner.nullable();
}

DataType lowCardinality(const TypeName& name) {
    const DataType inner = onlyArgument(name);
    if (!inner.canBeLowCardinality() || inner.isLowCardinality()) {
        refuse(name, fmt::format("{} cannot be inside LowCardinality", inner), ErrorCode::ILLEGAL_TYPE_OF_ARGUMENT);
    }
    return inner.lowCardinality();
}

DataType array(const TypeName& name) { return DataType::array(onlyArgument(name)); }

DataType tuple(const TypeName& name) {
    std::vector<std::string> names;
    for (const TypeName& element : name.arguments) {
        if (!element.elementName.empty()) names.push_back(element.elementName);
    }
    return DataType::tuple(typeArguments(name, 0), std::move(names));
}

DataType nested(const TypeName& name) {
    DataType element = tuple(name);
    if (element.elementNames().empty()) refuse(name, "it needs elements with names");
    return DataType::array(std::move(element));
}

DataType map(const TypeName& name) {
    requireArguments(name, 2, 2);
    const DataTypes types = typeArguments(name, 0);
    return DataType::map(types[0], types[1]);
}

DataType aggregateFunction(const TypeName& name) {
    // A number in front is the version of ClickHouse's own states.
    const size_t at = !name.arguments.empty() && name.arguments[0].kind == TypeName::Kind::Number ? 1 : 0;
    requireArguments(name, at + 1, SIZE_MAX);
    return DataType::aggregateState(ast::toSql(name.arguments[at]), typeArguments(name, at + 1));
}

DataType simpleAggregateFunction(const TypeName& name) {
    requireArguments(name, 2, 2);
    return resolveType(name.arguments[1]).simpleAggregate(ast::toSql(name.arguments[0]));
}

struct Family {
    std::string_view name;
    DataType (*make)(const TypeName&);
    bool caseInsensitive = false;
    /// Case-insensitive, with commas between.
    std::string_view aliases;
};

constexpr bool kAnyCase = true;

constexpr auto kFamilies = std::to_array<Family>({
    {"Nothing", simple<TypeId::Nothing>},
    {"Bool", simple<TypeId::Bool>, kAnyCase, "boolean"},
    {"UInt8", simple<TypeId::UInt8>, false, "INT1 UNSIGNED,TINYINT UNSIGNED"},
    {"UInt16", simple<TypeId::UInt16>, false, "SMALLINT UNSIGNED,YEAR"},
    {"UInt32", simple<TypeId::UInt32>, false, "INT UNSIGNED,INTEGER UNSIGNED,MEDIUMINT UNSIGNED"},
    {"UInt64", simple<TypeId::UInt64>, false, "BIGINT UNSIGNED,BIT,SET,UNSIGNED"},
    {"UInt128", simple<TypeId::UInt128>},
    {"Int8", simple<TypeId::Int8>, false, "BYTE,INT1,INT1 SIGNED,TINYINT,TINYINT SIGNED"},
    {"Int16", simple<TypeId::Int16>, false, "SMALLINT,SMALLINT SIGNED"},
    {"Int32", simple<TypeId::Int32>, false, "INT,INT SIGNED,INTEGER,INTEGER SIGNED,MEDIUMINT,MEDIUMINT SIGNED"},
    {"Int64", simple<TypeId::Int64>, false, "BIGINT,BIGINT SIGNED,SIGNED"},
    {"Int128", simple<TypeId::Int128>},
    {"Float32", simple<TypeId::Float32>, false, "FLOAT,REAL,SINGLE"},
    {"Float64", simple<TypeId::Float64>, false, "DOUBLE,DOUBLE PRECISION"},
    {"Decimal", decimal, kAnyCase, "DEC,FIXED,NUMERIC"},
    {"Decimal32", decimalOfWidth<9>, kAnyCase},
    {"Decimal64", decimalOfWidth<18>, kAnyCase},
    {"Decimal128", decimalOfWidth<38>, kAnyCase},
    {"Date", simple<TypeId::Date>, kAnyCase},
    {"Date32", simple<TypeId::Date32>, kAnyCase},
    {"DateTime", dateTime, kAnyCase, "TIMESTAMP"},
    {"DateTime32", dateTime32, kAnyCase},
    {"DateTime64", dateTime64, kAnyCase},
    {"IntervalNanosecond", interval<IntervalUnit::Nanosecond>},
    {"IntervalMicrosecond", interval<IntervalUnit::Microsecond>},
    {"IntervalMillisecond", interval<IntervalUnit::Millisecond>},
    {"IntervalSecond", interval<IntervalUnit::Second>},
    {"IntervalMinute", interval<IntervalUnit::Minute>},
    {"IntervalHour", interval<IntervalUnit::Hour>},
    {"IntervalDay", interval<IntervalUnit::Day>},
    {"IntervalWeek", interval<IntervalUnit::Week>},
    {"IntervalMonth", interval<IntervalUnit::Month>},
    {"IntervalQuarter", interval<IntervalUnit::Quarter>},
    {"IntervalYear", interval<IntervalUnit::Year>},
    {"Enum", enumeration<TypeId::Enum8, TypeId::Enum16>, kAnyCase},
    {"Enum8", enumeration<TypeId::Enum8>},
    {"Enum16", enumeration<TypeId::Enum16>},
    {"UUID", simple<TypeId::UUID>},
    {"IPv4", simple<TypeId::IPv4>, false, "INET4"},
    {"IPv6", simple<TypeId::IPv6>, false, "INET6"},
    {"String", simple<TypeId::String>, false,
     "BINARY LARGE OBJECT,BINARY VARYING,BLOB,BYTEA,CHAR,CHAR LARGE OBJECT,CHAR VARYING,CHARACTER,"
     "CHARACTER LARGE OBJECT,CHARACTER VARYING,CLOB,LONGBLOB,LONGTEXT,MEDIUMBLOB,MEDIUMTEXT,NATIONAL CHAR,"
     "NATIONAL CHAR VARYING,NATIONAL CHARACTER,NATIONAL CHARACTER LARGE OBJECT,NATIONAL CHARACTER VARYING,NCHAR,"
     "NCHAR LARGE OBJECT,NCHAR VARYING,NVARCHAR,TEXT,TINYBLOB,TINYTEXT,VARBINARY,VARCHAR,VARCHAR2"},
    {"FixedString", fixedString, false, "BINARY"},
    {"Nullable", nullable},
    {"LowCardinality", lowCardinality},
    {"Array", array},
    {"Tuple", tuple},
    {"Nested", nested},
    {"Map", map},
    {"AggregateFunction", aggregateFunction},
    {"SimpleAggregateFunction", simpleAggregateFunction},
});

constexpr auto kOnlyInClickHouse = std::to_array<std::string_view>(
    {"BFloat16", "Decimal256", "Dynamic", "Geometry", "Int256", "JSON", "LineString", "MultiLineString", "MultiPolygon",
     "Point", "Polygon", "QBit", "Ring", "Time", "Time64", "UInt256", "Variant"});

std::vector<std::string_view> aliasesOf(const Family& family) {
    std::vector<std::string_view> aliases;
    for (const auto alias : std::views::split(family.aliases, ',')) aliases.emplace_back(alias);
    return aliases;
}

}  // namespace

DataType resolveType(const TypeName& name) {
    if (name.kind != TypeName::Kind::Name) fail(ErrorCode::UNKNOWN_TYPE, "{} is not a type", ast::toSql(name));
    const auto matches = [&](std::string_view other) { return absl::EqualsIgnoreCase(name.text, other); };
    for (const Family& family : kFamilies) {
        if (family.caseInsensitive ? matches(family.name) : family.name == name.text) return family.make(name);
    }
    std::vector<std::string_view> known;
    for (const Family& family : kFamilies) {
        if (std::ranges::any_of(aliasesOf(family), matches)) return family.make(name);
        known.push_back(family.name);
    }
    if (std::ranges::any_of(kOnlyInClickHouse, matches)) {
        fail(ErrorCode::NOT_IMPLEMENTED, "Millrace does not have the type {}", name.text);
    }
    fail(ErrorCode::UNKNOWN_TYPE, "Unknown data type family: {}{}", name.text, didYouMean(name.text, known));
}

DataType parseType(std::string_view text) { return resolveType(parseDataType(text)); }

std::string multilineName(const DataType& type, size_t depth) {
    if (!type.aggregateName().empty()) return type.name();
    if (type.isArray()) return fmt::format("Array({})", multilineName(type.element(), depth));
    if (type.isMap()) {
        return fmt::format("Map({}, {})", multilineName(type.mapKey(), depth), multilineName(type.mapValue(), depth));
    }
    if (!type.isTuple() || type.isNullable()) return type.name();
    const auto& names = type.elementNames();
    std::vector<std::string> elements;
    for (const DataType& element : type.children()) {
        elements.push_back(names.empty()
                               ? multilineName(element, depth)
                               : fmt::format("\n{:{}}{} {}", "", 4 * (depth + 1), quoteIfNeeded(names[elements.size()]),
                                             multilineName(element, depth + 1)));
    }
    return fmt::format("Tuple({})", fmt::join(elements, names.empty() ? ", " : ","));
}

std::vector<TypeFamily> typeFamilies() {
    std::vector<TypeFamily> families;
    for (const Family& family : kFamilies) {
        families.push_back({.name = family.name, .caseInsensitive = family.caseInsensitive});
        for (const std::string_view alias : aliasesOf(family)) {
            families.push_back({.name = alias, .caseInsensitive = true, .aliasTo = family.name});
        }
    }
    return families;
}

}  // namespace millrace
