#include "ProtobufSchema.h"

#include <filesystem>

#include <google/protobuf/compiler/importer.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include "base/Error.h"

namespace millrace::proto {
namespace {

namespace pb = google::protobuf;
using Kind = Shape::Kind;
using ProtoField = pb::FieldDescriptor;

/// A schema and what it imports. The well-known types of google/protobuf/ need no file.
class SchemaFiles final : pb::compiler::SourceTree, pb::compiler::MultiFileErrorCollector {
public:
    explicit SchemaFiles(const SchemaText& source)
        : path_(source.path),
          texts_{{path_.filename(), source.text}},
          wellKnown_(*pb::DescriptorPool::generated_pool()),
          database_(this, &wellKnown_),
          pool_(&database_, database_.GetValidationErrorCollector()) {
        database_.RecordErrorsTo(this);
    }

    const pb::FileDescriptor& parse() {
        const pb::FileDescriptor* file = pool_.FindFileByName(path_.filename().string());
        if (failure_) throw Error(*failure_);
        if (file == nullptr) fail(ErrorCode::CANNOT_PARSE_PROTOBUF_SCHEMA, "Cannot parse {}", path_.string());
        return *file;
    }

private:
    pb::io::ZeroCopyInputStream* Open(absl::string_view filename) override {
        const std::string name(filename);
        try {
            if (!texts_.contains(name)) {
                std::optional<std::string> text = readSchemaFile(path_.parent_path() / name);
                if (!text) text = readSchemaFile(name);
                if (!text) return nullptr;
                texts_[name] = std::move(*text);
            }
            return new pb::io::ArrayInputStream(texts_[name].data(), static_cast<int>(texts_[name].size()));
        } catch (const Error& error) {
            if (!failure_) failure_ = error;
            return nullptr;
        }
    }

    void RecordError(absl::string_view filename, int line, int column, absl::string_view message) override {
        if (failure_) return;
        const std::string place = line < 0 ? "" : fmt::format(" at line {}, column {}", line + 1, column + 1);
        failure_.emplace(ErrorCode::CANNOT_PARSE_PROTOBUF_SCHEMA,
                         fmt::format("Cannot parse {}{}: {}", filename, place, message));
    }

    std::filesystem::path path_;
    std::map<std::string, std::string> texts_;
    std::optional<Error> failure_;
    pb::DescriptorPoolDatabase wellKnown_;
    pb::compiler::SourceTreeDescriptorDatabase database_;
    pb::DescriptorPool pool_;
};

struct ScalarType {
    ProtoField::Type declared;
    Kind kind;
    TypeId type;
    Encoding encoding;
    WireType wireType;
};

// ClickHouse puts the 16 bytes of an IPv6 even into a string, so that is Binary too.
constexpr std::array<ScalarType, 16> kScalarTypes{{
    {ProtoField::TYPE_BOOL, Kind::Integer, TypeId::UInt8, Encoding::Unsigned, WireType::Varint},
    {ProtoField::TYPE_INT32, Kind::Integer, TypeId::Int32, Encoding::Signed32, WireType::Varint},
    {ProtoField::TYPE_INT64, Kind::Integer, TypeId::Int64, Encoding::Signed, WireType::Varint},
    {ProtoField::TYPE_UINT32, Kind::Integer, TypeId::UInt32, Encoding::Unsigned, WireType::Varint},
    {ProtoField::TYPE_UINT64, Kind::Integer, TypeId::UInt64, Encoding::Unsigned, WireType::Varint},
    {ProtoField::TYPE_SINT32, Kind::Integer, TypeId::Int32, Encoding::Zigzag, WireType::Varint},
    {ProtoField::TYPE_SINT64, Kind::Integer, TypeId::Int64, Encoding::Zigzag, WireType::Varint},
    {ProtoField::TYPE_FIXED32, Kind::Integer, TypeId::UInt32, Encoding::Fixed32, WireType::Fixed32},
    {ProtoField::TYPE_FIXED64, Kind::Integer, TypeId::UInt64, Encoding::Fixed64, WireType::Fixed64},
    {ProtoField::TYPE_SFIXED32, Kind::Integer, TypeId::Int32, Encoding::Fixed32, WireType::Fixed32},
    {ProtoField::TYPE_SFIXED64, Kind::Integer, TypeId::Int64, Encoding::Fixed64, WireType::Fixed64},
    {ProtoField::TYPE_FLOAT, Kind::Float, TypeId::Float32, Encoding::Float, WireType::Fixed32},
    {ProtoField::TYPE_DOUBLE, Kind::Float, TypeId::Float64, Encoding::Double, WireType::Fixed64},
    {ProtoField::TYPE_STRING, Kind::Binary, TypeId::String, Encoding::Bytes, WireType::Sized},
    {ProtoField::TYPE_BYTES, Kind::Binary, TypeId::String, Encoding::Bytes, WireType::Sized},
    {ProtoField::TYPE_ENUM, Kind::Enum, TypeId::Int32, Encoding::Signed32, WireType::Varint},
}};

Value defaultOf(const ProtoField& field) {
    switch (field.cpp_type()) {
        case ProtoField::CPPTYPE_BOOL: return field.default_value_bool();
        case ProtoField::CPPTYPE_INT32: return field.default_value_int32();
        case ProtoField::CPPTYPE_INT64: return field.default_value_int64();
        case ProtoField::CPPTYPE_UINT32: return field.default_value_uint32();
        case ProtoField::CPPTYPE_UINT64: return field.default_value_uint64();
        case ProtoField::CPPTYPE_FLOAT: return Float64{field.default_value_float()};
        case ProtoField::CPPTYPE_DOUBLE: return field.default_value_double();
        case ProtoField::CPPTYPE_ENUM: return field.default_value_enum()->number();
        case ProtoField::CPPTYPE_STRING: return field.has_default_value() ? field.default_value_string() : Value();
        default: return {};
    }
}

class ShapeBuilder {
public:
    explicit ShapeBuilder(Schema& schema) : schema_(schema) {}

    /// Works through a queue, since messages may refer to each other in chains of any length.
    const Shape& build(const pb::Descriptor& root) {
        const Shape& row = message(root);
        while (!unfilled_.empty()) {
            const pb::Descriptor& type = *unfilled_.back();
            unfilled_.pop_back();
            ProtobufShape& record = *messages_[&type];
            for (int i = 0; i < type.field_count(); ++i) {
                record.members.push_back(member(*type.field(i)));
                if (type.field(i)->is_required()) record.required.push_back(i);
            }
        }
        return row;
    }

private:
    ProtobufShape& message(const pb::Descriptor& type) {
        ProtobufShape*& shape = messages_[&type];
        if (shape == nullptr) {
            shape = &schema_.add<ProtobufShape>(Kind::Record);
            unfilled_.push_back(&type);
        }
        return *shape;
    }

    ProtobufShape& value(const ProtoField& field) {
        if (field.type() == ProtoField::TYPE_MESSAGE) return message(*field.message_type());
        const auto* scalar = std::ranges::find(kScalarTypes, field.type(), &ScalarType::declared);
        if (scalar == kScalarTypes.end()) return schema_.add<ProtobufShape>(Kind::Opaque);
        auto& shape = schema_.add<ProtobufShape>(scalar->kind, scalar->type);
        shape.encoding = scalar->encoding;
        shape.wireType = scalar->wireType;
        // A zero in one field of a oneof would displace the value in another.
        shape.omitsZero = field.real_containing_oneof() != nullptr
                              ? !field.has_default_value()
                              : !field.has_presence() && field.containing_type()->map_key() == nullptr;
        if (const pb::EnumDescriptor* type = field.enum_type()) {
            Shape::Symbols symbols;
            for (int i = 0; i < type->value_count(); ++i)
                symbols.emplace_back(type->value(i)->name(), type->value(i)->number());
            shape.setSymbols(std::move(symbols));
        }
        return shape;
    }

    Shape::Member member(const ProtoField& field) {
        const ProtobufShape& single = value(field);
        Shape::Member member{
            .name = std::string(field.name()), .shape = &single, .tag = static_cast<UInt32>(field.number())};
        if (!field.is_repeated()) {
            member.fallback = defaultOf(field);
            return member;
        }
        auto& list = schema_.add<ProtobufShape>(field.is_map() ? Kind::Map : Kind::List);
        list.members = {{.shape = &single, .tag = member.tag}};
        list.encoding = single.encoding;
        list.wireType = single.wireType;
        list.isPacked = field.is_packed();
        member.shape = &list;
        return member;
    }

    Schema& schema_;
    std::map<const pb::Descriptor*, ProtobufShape*> messages_;
    std::vector<const pb::Descriptor*> unfilled_;
};

/// The rows of a list may be declared inside a message named Envelope.
const pb::Descriptor* findMessage(const pb::FileDescriptor& file, const std::string& name, bool inEnvelope) {
    if (name.empty()) return file.message_type_count() != 0 ? file.message_type(0) : nullptr;
    const std::string package = file.package().empty() ? "" : fmt::format("{}.", file.package());
    for (const std::string& scope : {package + (inEnvelope ? "Envelope." : ""), package, std::string()}) {
        if (const pb::Descriptor* found = file.pool()->FindMessageTypeByName(scope + name)) return found;
    }
    return nullptr;
}

}  // namespace

Schema loadSchema(Framing framing, const Header& header, const Settings& settings) {
    const SchemaText source = findSchemaText(SchemaLanguage::Protobuf, header, settings);
    SchemaFiles files(source);
    const pb::Descriptor* message = findMessage(files.parse(), source.message, framing == Framing::List);
    if (message == nullptr)
        fail(ErrorCode::BAD_ARGUMENTS, "The schema {} has no message {}", source.path, source.message);
    Schema schema;
    schema.conventions = {.integersAreTicks = false,
                          .wideAsBinary = false,
                          .enumsByNumber = true,
                          .unwrapsRecords = true,
                          .refusesFractions = settings.text("format_schema").empty()};
    schema.row = &ShapeBuilder(schema).build(*message);
    return schema;
}

}  // namespace millrace::proto
