#include "AvroSchema.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>

#include "base/Error.h"
#include "base/JsonText.h"
#include "base/Quoting.h"
#include "base/Re2.h"
#include "columns/text/Escaping.h"

namespace millrace::avro {
namespace {

using Kind = Shape::Kind;

/// The logical type of a long that is a UInt64. Other readers pass over it, as they must over any that is unknown.
constexpr std::string_view kUnsignedLong = "uint64";

struct Primitive {
    std::string_view name;
    Kind kind;
    Encoding encoding;
    TypeId type;
};

constexpr std::array<Primitive, 8> kPrimitives{{
    {"null", Kind::Null, Encoding::Null, TypeId::Nothing},
    {"boolean", Kind::Integer, Encoding::Boolean, TypeId::Bool},
    {"int", Kind::Integer, Encoding::Varint, TypeId::Int32},
    {"long", Kind::Integer, Encoding::Varint, TypeId::Int64},
    {"float", Kind::Float, Encoding::Float, TypeId::Float32},
    {"double", Kind::Float, Encoding::Double, TypeId::Float64},
    {"bytes", Kind::Binary, Encoding::Bytes, TypeId::String},
    {"string", Kind::Text, Encoding::Bytes, TypeId::String},
}};

/// By scale, in steps of three.
constexpr std::array<std::string_view, 3> kTimestamps{"timestamp-millis", "timestamp-micros", "timestamp-nanos"};

std::string unquote(std::string_view json) {
    if (!json.starts_with('"')) fail(ErrorCode::INCORRECT_DATA, "A string is expected, and not {:.40}", json);
    PodVector<char> scratch;
    return std::string(jsonStringText(json, scratch));
}

std::vector<std::string_view> items(std::string_view json) {
    std::vector<std::string_view> all;
    JsonCursor cursor(json);
    cursor.forEach('[', [&] { all.push_back(cursor.value()); });
    return all;
}

/// The members of a JSON object, as their text.
class Attributes {
public:
    explicit Attributes(std::string_view json) {
        JsonCursor cursor(json);
        PodVector<char> scratch;
        cursor.forEach('{', [&] {
            const std::string key(cursor.key(scratch));
            if (const std::string_view value = cursor.value(); value != "null") values_[key] = value;
        });
    }

    bool has(const std::string& key) const { return values_.contains(key); }
    std::string_view operator[](const std::string& key) const {
        if (!has(key)) fail(ErrorCode::INCORRECT_DATA, "The attribute \"{}\" is missing", key);
        return values_.at(key);
    }
    std::string text(const std::string& key) const { return has(key) ? unquote((*this)[key]) : ""; }
    UInt32 number(const std::string& key) const {
        UInt32 number = 0;
        if (!absl::SimpleAtoi((*this)[key], &number)) fail(ErrorCode::INCORRECT_DATA, "\"{}\" is not a count", key);
        return number;
    }

private:
    std::map<std::string, std::string_view> values_;
};

class SchemaParser {
public:
    explicit SchemaParser(Schema& schema) : schema_(schema) {}

    /// `space` is the namespace of the nearest named type around it.
    const Shape& parse(std::string_view json, const std::string& space, size_t depth) {
        if (depth > kMaxNesting) fail(ErrorCode::TOO_DEEP_RECURSION, "Types nest over {} deep", kMaxNesting);
        if (json.starts_with('"')) return named(unquote(json), space);
        if (json.starts_with('[')) {
            AvroShape& choice = add(Kind::Union, Encoding::Union);
            for (const std::string_view branch : items(json))
                choice.members.push_back({.shape = &parse(branch, space, depth + 1)});
            return choice;
        }
        const Attributes attributes(json);
        if (!attributes["type"].starts_with('"')) return parse(attributes["type"], space, depth + 1);
        const std::string type = attributes.text("type");
        if (AvroShape* shape = primitive(type)) return withLogicalType(*shape, attributes);
        if (type == "array") return list(Kind::List, parse(attributes["items"], space, depth + 1));
        if (type == "map") {
            AvroShape& entry = add(Kind::Record, Encoding::Record);
            entry.members = {{.name = "key", .shape = primitive("string")},
                             {.name = "value", .shape = &parse(attributes["values"], space, depth + 1)}};
            return list(Kind::Map, entry);
        }
        if (type == "record" || type == "error" || type == "enum" || type == "fixed")
            return define(type, attributes, space, depth);
        return named(type, space);
    }

    /// The full name of the first type that was defined.
    const std::string& firstName() const { return firstName_; }

private:
    AvroShape& add(Kind kind, Encoding encoding, const DataType& type = {}) {
        auto& shape = schema_.add<AvroShape>(kind, type);
        shape.encoding = encoding;
        return shape;
    }

    AvroShape* primitive(std::string_view name) {
        const auto* found = std::ranges::find(kPrimitives, name, &Primitive::name);
        return found != kPrimitives.end() ? &add(found->kind, found->encoding, found->type) : nullptr;
    }

    const Shape& list(Kind kind, const Shape& element) {
        AvroShape& shape = add(kind, Encoding::Blocks);
        shape.members = {{.shape = &element}};
        return shape;
    }

    const Shape& named(const std::string& name, const std::string& space) {
        if (const Shape* shape = primitive(name)) return *shape;
        for (const std::string& fullName : {fmt::format("{}.{}", space, name), name}) {
            if (const auto found = defined_.find(fullName); found != defined_.end()) return *found->second;
        }
        fail(ErrorCode::INCORRECT_DATA, "The type {} is not defined", quote(name));
    }

    const Shape& define(const std::string& type, const Attributes& attributes, std::string space, size_t depth) {
        std::string name = unquote(attributes["name"]);
        if (attributes.has("namespace")) space = attributes.text("namespace");
        if (name.contains('.')) {
            space = name.substr(0, name.rfind('.'));
        } else if (!space.empty()) {
            name = fmt::format("{}.{}", space, name);
        }
        if (defined_.empty()) firstName_ = name;
        AvroShape& shape = add(Kind::Record, Encoding::Record);
        defined_[name] = &shape;
        if (type == "fixed") {
            shape.length = attributes.number("size");
            shape.kind = Kind::Binary;
            shape.encoding = Encoding::Bytes;
            shape.type = *shape.length != 0 ? DataType::fixedString(*shape.length) : TypeId::String;
            return withLogicalType(shape, attributes);
        }
        if (type == "enum") {
            Shape::Symbols symbols;
            for (const std::string_view symbol : items(attributes["symbols"]))
                symbols.emplace_back(unquote(symbol), symbols.size());
            shape.encoding = Encoding::Varint;
            shape.setSymbols(std::move(symbols));
            return shape;
        }
        for (const std::string_view json : items(attributes["fields"])) {
            const Attributes field(json);
            const Shape& value = parse(field["type"], space, depth + 1);
            shape.members.push_back({.name = unquote(field["name"]), .shape = &value});
        }
        return shape;
    }

    /// One that is unknown, or does not suit the type, leaves it as it is.
    static const Shape& withLogicalType(AvroShape& shape, const Attributes& attributes) {
        const std::string logical = attributes.text("logicalType");
        const auto* timestamp = std::ranges::find(kTimestamps, logical);
        if (logical == "date" && shape.type.is(TypeId::Int32)) {
            shape.type = TypeId::Date32;
        } else if (timestamp != kTimestamps.end() && shape.type.is(TypeId::Int64)) {
            shape.type = DataType::dateTime64(3 * (timestamp - kTimestamps.begin() + 1));
        } else if (logical == kUnsignedLong && shape.type.is(TypeId::Int64)) {
            shape.type = TypeId::UInt64;
            shape.encoding = Encoding::Unsigned;
        } else if (logical == "uuid" && (shape.kind == Kind::Text || shape.length == sizeof(UInt128))) {
            shape.type = TypeId::UUID;
        } else if (logical == "decimal" && shape.kind == Kind::Binary) {
            const unsigned precision = std::min(attributes.number("precision"), DataType::kMaxDecimalDigits);
            const unsigned scale = attributes.has("scale") ? attributes.number("scale") : 0;
            const bool isHeld = precision != 0 && scale <= precision;
            shape.kind = isHeld ? Kind::Integer : Kind::Opaque;
            shape.encoding = Encoding::Decimal;
            if (isHeld) shape.type = DataType::decimal(precision, scale);
        }
        return shape;
    }

    Schema& schema_;
    std::map<std::string, const Shape*> defined_;
    std::string firstName_;
};

std::string jsonString(std::string_view text) {
    PodVector<char> json;
    writeJsonString(text, json);
    return {json.begin(), json.end()};
}

bool isName(std::string_view text) {
    return !text.empty() && !absl::ascii_isdigit(text[0]) &&
           std::ranges::all_of(text, [](char letter) { return absl::ascii_isalnum(letter) || letter == '_'; });
}

class SchemaPrinter {
public:
    explicit SchemaPrinter(const Settings& settings) {
        const std::string pattern = settings.text("output_format_avro_string_column_pattern");
        if (!pattern.empty()) stringColumns_.emplace(pattern);
    }

    std::string row(const Header& header) {
        std::vector<std::string> fields;
        for (const Field& column : header) {
            column_ = column.name;
            fields.push_back(field(column.name, column.type));
        }
        return record("Row", fields);
    }

private:
    static std::string record(std::string_view name, const std::vector<std::string>& fields) {
        return fmt::format(R"({{"type":"record","name":"{}","fields":[{}]}})", name, fmt::join(fields, ","));
    }
    static std::string logical(std::string_view type, std::string_view name, std::string_view more = {}) {
        return fmt::format(R"({{"type":"{}","logicalType":"{}"{}}})", type, name, more);
    }
    static std::string decimal(unsigned precision, unsigned scale) {
        return logical("bytes", "decimal", fmt::format(R"(,"precision":{},"scale":{})", precision, scale));
    }

    std::string newName(std::string_view stem) { return fmt::format("{}_{}", stem, ++names_); }

    std::string field(std::string_view name, const DataType& type) {
        return fmt::format(R"({{"name":{},"type":{}}})", jsonString(name), value(type));
    }

    std::string tuple(const DataType& type) {
        std::vector<std::string> fields;
        for (const DataType& element : type.children()) {
            const size_t index = fields.size();
            const auto& names = type.elementNames();
            fields.push_back(field(names.empty() ? fmt::to_string(index + 1) : names[index], element));
        }
        return record(newName("record"), fields);
    }

    /// Names that cannot be symbols are written as strings.
    std::string enumeration(const DataType& type) {
        std::vector<std::string> symbols;
        for (const auto& [name, number] : type.enumValues()) {
            if (!isName(name)) return R"("string")";
            symbols.push_back(jsonString(name));
        }
        return fmt::format(R"({{"type":"enum","name":"{}","symbols":[{}]}})", newName("enum"), fmt::join(symbols, ","));
    }

    std::string value(const DataType& type) {
        if (type.isNothing()) return R"("null")";
        if (type.isNullable()) return fmt::format(R"(["null",{}])", value(type.nullable(false)));
        switch (type.id()) {
            case TypeId::Bool: return R"("boolean")";
            case TypeId::Int8:
            case TypeId::Int16:
            case TypeId::Int32:
            case TypeId::UInt8:
            case TypeId::UInt16: return R"("int")";
            case TypeId::Int64:
            case TypeId::UInt32:
            case TypeId::DateTime:
            case TypeId::IPv4: return R"("long")";
            case TypeId::UInt64: return logical("long", kUnsignedLong);
            case TypeId::Float32: return R"("float")";
            case TypeId::Float64: return R"("double")";
            case TypeId::Decimal: return decimal(type.precision(), type.scale());
            case TypeId::Date:
            case TypeId::Date32: return logical("int", "date");
            case TypeId::DateTime64:
                if (type.scale() == 0 || type.scale() % 3 != 0) return decimal(18, type.scale());
                return logical("long", kTimestamps[(type.scale() / 3) - 1]);
            case TypeId::Enum8:
            case TypeId::Enum16: return enumeration(type);
            case TypeId::UUID: return logical("string", "uuid");
            case TypeId::String:
                return !stringColumns_ || stringColumns_->occursIn(column_) ? R"("string")" : R"("bytes")";
            case TypeId::Int128:
            case TypeId::UInt128:
            case TypeId::IPv6:
            case TypeId::FixedString:
                return fmt::format(R"({{"type":"fixed","name":"{}","size":{}}})", newName("fixed"), type.width());
            case TypeId::Array: return fmt::format(R"({{"type":"array","items":{}}})", value(type.element()));
            case TypeId::Map:
                if (type.mapKey().physical() >= Physical::Array) break;
                return fmt::format(R"({{"type":"map","values":{}}})", value(type.mapValue()));
            case TypeId::Tuple: return tuple(type);
            default: break;
        }
        fail(ErrorCode::ILLEGAL_COLUMN, "Avro cannot hold {}, in column {}", type, quoteIfNeeded(column_));
    }

    std::optional<Re2> stringColumns_;
    std::string column_;
    size_t names_ = 0;
};

}  // namespace

Schema parseSchema(std::string_view json) {
    Schema schema;
    SchemaParser parser(schema);
    try {
        const PodVector<char> padded(json);
        schema.row = &parser.parse(JsonCursor(std::string_view(padded)).value(), "", 0);
        if (schema.row->kind != Kind::Record) fail(ErrorCode::TYPE_MISMATCH, "A row must be a record");
    } catch (Error& error) {
        error.addContext("in the Avro schema");
        throw;
    }
    // ClickHouse, which names its records so, writes a UInt32 as an int and a UInt64 as a long.
    schema.conventions.unsignedAsSigned = parser.firstName() == "row";
    return schema;
}

std::string schemaFor(const Header& header, const Settings& settings) { return SchemaPrinter(settings).row(header); }

}  // namespace millrace::avro
