#include "CapnpSchema.h"

#include <filesystem>

#include <absl/strings/str_split.h>
#include <capnp/schema-parser.h>

#include "base/Error.h"

namespace millrace::capn {
namespace {

using Kind = Shape::Kind;
using Which = capnp::schema::Type::Which;

/// What schemas import to name their C++ namespace, which is of no account here.
constexpr std::string_view kAnnotationsPath = "/capnp/c++.capnp";
constexpr std::string_view kAnnotations =
    "@0xbdf87d7bb8304e81; annotation namespace(*) :Text; annotation name(*) :Text; "
    "annotation allowCancellation(*) :Void;";

/// The parser recurses as deep as brackets nest, or as a statement is long.
void checkNesting(std::string_view text, const std::string& path) {
    constexpr size_t kMaxBrackets = 2 * kMaxNesting;
    constexpr size_t kMaxJoints = 1000;
    size_t depth = 0;
    size_t joints = 0;
    for (size_t at = 0; at < text.size(); ++at) {
        const char letter = text[at];
        if (letter == '#') at = std::min(text.find('\n', at), text.size());
        if (letter == '"') {
            for (++at; at < text.size() && text[at] != '"' && text[at] != '\n'; ++at) at += text[at] == '\\' ? 1 : 0;
        }
        if (std::string_view("([{").contains(letter)) ++depth;
        if (std::string_view(")]}").contains(letter) && depth != 0) --depth;
        joints = letter == ';' || letter == ',' ? 0 : joints + (letter == '.' || letter == '(' ? 1 : 0);
        if (depth > kMaxBrackets || joints > kMaxJoints)
            fail(ErrorCode::TOO_DEEP_RECURSION, "The schema {} nests over {} deep", path, kMaxBrackets);
    }
}

class SourceFile final : public capnp::SchemaFile {
public:
    /// The first error of this file or its imports goes to `failure`.
    SourceFile(std::string path, std::string text, std::optional<Error>& failure)
        : path_(std::move(path)), text_(std::move(text)), failure_(failure) {
        checkNesting(text_, path_);
    }

    kj::StringPtr getDisplayName() const override { return path_.c_str(); }
    kj::Array<const char> readContent() const override { return kj::heapArray(text_.data(), text_.size()); }

    /// A name that starts with a slash is relative to the directory of schemas.
    kj::Maybe<kj::Own<SchemaFile>> import(kj::StringPtr name) const override {
        const std::filesystem::path folder = std::filesystem::path(path_).parent_path();
        const std::string path = name.startsWith("/") ? name.cStr() + 1 : (folder / name.cStr()).lexically_normal();
        try {
            std::optional<std::string> text =
                name.cStr() == kAnnotationsPath ? std::string(kAnnotations) : readSchemaFile(path);
            if (text) return kj::Own<SchemaFile>(kj::heap<SourceFile>(path, std::move(*text), failure_));
        } catch (const Error& error) {
            if (!failure_) failure_ = error;
        }
        return nullptr;
    }

    bool operator==(const SchemaFile& other) const override { return getDisplayName() == other.getDisplayName(); }
    bool operator!=(const SchemaFile& other) const override { return !(*this == other); }
    size_t hashCode() const override { return std::hash<std::string>()(path_); }

    void reportError(SourcePos start, SourcePos /*end*/, kj::StringPtr message) const override {
        if (failure_) return;
        failure_.emplace(ErrorCode::CANNOT_PARSE_CAPN_PROTO_SCHEMA,
                         fmt::format("Cannot parse {} at line {}: {}", path_, start.line + 1, message.cStr()));
    }

private:
    std::string path_;
    std::string text_;
    std::optional<Error>& failure_;
};

std::optional<TypeId> numberType(Which which) {
    switch (which) {
        case Which::INT8: return TypeId::Int8;
        case Which::INT16: return TypeId::Int16;
        case Which::INT32: return TypeId::Int32;
        case Which::INT64: return TypeId::Int64;
        case Which::BOOL:
        case Which::UINT8: return TypeId::UInt8;
        case Which::ENUM:
        case Which::UINT16: return TypeId::UInt16;
        case Which::UINT32: return TypeId::UInt32;
        case Which::UINT64: return TypeId::UInt64;
        case Which::FLOAT32: return TypeId::Float32;
        case Which::FLOAT64: return TypeId::Float64;
        default: return std::nullopt;
    }
}

UInt64 bitsOf(capnp::schema::Value::Reader value) {
    using Stored = capnp::schema::Value;
    switch (value.which()) {
        case Stored::BOOL: return value.getBool() ? 1 : 0;
        case Stored::INT8: return static_cast<UInt8>(value.getInt8());
        case Stored::INT16: return static_cast<UInt16>(value.getInt16());
        case Stored::INT32: return static_cast<UInt32>(value.getInt32());
        case Stored::INT64: return value.getInt64();
        case Stored::UINT8: return value.getUint8();
        case Stored::UINT16: return value.getUint16();
        case Stored::UINT32: return value.getUint32();
        case Stored::UINT64: return value.getUint64();
        case Stored::FLOAT32: return std::bit_cast<UInt32>(value.getFloat32());
        case Stored::FLOAT64: return std::bit_cast<UInt64>(value.getFloat64());
        case Stored::ENUM: return value.getEnum();
        default: return 0;
    }
}

bool isInUnion(const capnp::StructSchema::Field& field) {
    return field.getProto().getDiscriminantValue() != capnp::schema::Field::NO_DISCRIMINANT;
}

/// A union of a Void and one other field, and nothing else.
bool isOptional(const capnp::StructSchema& type) {
    const auto branches = type.getUnionFields();
    return type.getFields().size() == 2 && branches.size() == 2 &&
           branches[0].getType().isVoid() != branches[1].getType().isVoid();
}

class ShapeBuilder {
public:
    explicit ShapeBuilder(Schema& schema) : schema_(schema) {}

    const CapnpShape& structure(const capnp::StructSchema& type, size_t depth) {
        const auto known = std::ranges::find(structs_, type, &decltype(structs_)::value_type::first);
        if (known != structs_.end()) return *known->second;
        // A generic struct can hold ever new instances of itself.
        if (depth > kMaxNesting || structs_.size() > kMaxStructs) return schema_.add<CapnpShape>(Kind::Opaque);
        const auto layout = type.getProto().getStruct();
        auto& shape = schema_.add<CapnpShape>(isOptional(type) ? Kind::Union : Kind::Record);
        structs_.emplace_back(type, &shape);
        shape.slot = layout.getIsGroup() ? Slot::None : Slot::Pointer;
        shape.dataWords = layout.getDataWordCount();
        shape.pointers = layout.getPointerCount();
        shape.discriminantOffset = layout.getDiscriminantOffset();
        if (shape.kind == Kind::Union) {
            for (const auto field : type.getUnionFields()) shape.members.push_back(member(field, depth));
            return shape;
        }
        for (const auto field : type.getFields()) {
            shape.members.push_back(member(field, depth));
            if (isInUnion(field)) shape.members.back().shape = &schema_.add<CapnpShape>(Kind::Opaque);
        }
        return shape;
    }

private:
    static constexpr size_t kMaxStructs = 10'000;

    const CapnpShape& value(const capnp::Type& type, UInt64 mask, size_t depth) {
        if (type.isStruct()) return structure(type.asStruct(), depth + 1);
        auto& shape = schema_.add<CapnpShape>(type.isVoid() ? Kind::Null : Kind::Opaque);
        if (const std::optional<TypeId> number = numberType(type.which())) {
            shape.type = *number;
            shape.kind = shape.type.isFloat() ? Kind::Float : Kind::Integer;
            shape.slot = type.isBool() ? Slot::Bit : Slot::Data;
            shape.width = shape.type.width();
            shape.mask = mask;
        } else if (type.isText() || type.isData()) {
            shape.type = TypeId::String;
            shape.kind = type.isText() ? Kind::Text : Kind::Binary;
            shape.slot = Slot::Pointer;
        } else if (type.isList()) {
            shape.kind = Kind::List;
            shape.slot = Slot::Pointer;
            shape.members = {{.shape = &value(type.asList().getElementType(), 0, depth + 1)}};
        }
        if (type.isEnum()) {
            Shape::Symbols symbols;
            for (const auto symbol : type.asEnum().getEnumerants())
                symbols.emplace_back(symbol.getProto().getName().cStr(), symbol.getOrdinal());
            shape.setSymbols(std::move(symbols));
        }
        return shape;
    }

    Shape::Member member(const capnp::StructSchema::Field& field, size_t depth) {
        Shape::Member member{.name = field.getProto().getName().cStr()};
        if (field.getProto().isGroup()) {
            member.shape = &structure(field.getType().asStruct(), depth + 1);
            return member;
        }
        const auto slot = field.getProto().getSlot();
        const auto fallback = slot.getDefaultValue();
        const bool hasNestedDefault = slot.getHadExplicitDefault() && (fallback.isList() || fallback.isStruct());
        member.tag = slot.getOffset();
        member.shape = hasNestedDefault ? &schema_.add<CapnpShape>(Kind::Opaque)
                                        : &value(field.getType(), bitsOf(fallback), depth);
        if (slot.getHadExplicitDefault() && (fallback.isText() || fallback.isData())) {
            const auto bytes = fallback.isText() ? fallback.getText().asBytes() : fallback.getData();
            member.fallback = std::string(bytes.begin(), bytes.end());
        }
        return member;
    }

    Schema& schema_;
    std::vector<std::pair<capnp::StructSchema, const CapnpShape*>> structs_;
};

capnp::StructSchema findStruct(capnp::ParsedSchema scope, const SchemaText& source) {
    if (source.message.empty()) {
        for (const capnp::ParsedSchema nested : scope.getAllNested()) {
            if (nested.getProto().isStruct()) return nested.asStruct();
        }
    }
    for (const std::string_view name : absl::StrSplit(source.message, '.')) {
        const kj::Maybe<capnp::ParsedSchema> nested = scope.findNested(std::string(name).c_str());
        scope = nested.orDefault(scope);
        if (nested == nullptr || !scope.getProto().isStruct())
            fail(ErrorCode::BAD_ARGUMENTS, "The schema {} has no struct {}", source.path, source.message);
    }
    return scope.asStruct();
}

}  // namespace

Schema loadSchema(const Header& header, const Settings& settings) {
    const SchemaText source = findSchemaText(SchemaLanguage::CapnProto, header, settings);
    Schema schema;
    schema.conventions = {.littleEndianUuids = true,
                          .enumsByNumber = settings.text("format_capn_proto_enum_comparising_mode") == "by_values"};
    std::optional<Error> failure;
    try {
        const capnp::SchemaParser parser;
        const capnp::ParsedSchema file = parser.parseFile(kj::heap<SourceFile>(source.path, source.text, failure));
        if (!failure) schema.row = &ShapeBuilder(schema).structure(findStruct(file, source), 0);
    } catch (const kj::Exception& error) {
        if (!failure)
            fail(ErrorCode::CANNOT_PARSE_CAPN_PROTO_SCHEMA, "Cannot parse {}: {}", source.path, messageOf(error));
    }
    if (failure) throw Error(*failure);
    if (schema.row->kind != Kind::Record) fail(ErrorCode::CAPN_PROTO_BAD_TYPE, "A row cannot be a union");
    return schema;
}

}  // namespace millrace::capn
