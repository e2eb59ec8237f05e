// A row is the values of its columns, one after another, with no names.

#define MSGPACK_NO_BOOST
#include <msgpack/pack.hpp>

#include "base/Error.h"
#include "base/Quoting.h"
#include "formats/binary/MsgPackInference.h"
#include "formats/binary/MsgPackToken.h"
#include "formats/binary/rows/RowInput.h"
#include "formats/binary/rows/RowOutput.h"
#include "types/Dispatch.h"

namespace millrace {
namespace {

using Kind = Shape::Kind;
using Token = MsgPackToken;

/// The shape in which ClickHouse writes a type.
const Shape& addShape(Schema& schema, const DataType& type, const Field& column, bool uuidsAsText) {
    if (type.isNothing()) return schema.add(Kind::Null);
    if (type.is(TypeId::Interval) || type.is(TypeId::AggregateFunction))
        fail(ErrorCode::ILLEGAL_COLUMN, "MsgPack cannot hold {}, in column {}", type, quoteIfNeeded(column.name));
    if (type.physical() >= Physical::Array) {
        Shape& shape = schema.add(type.isTuple() ? Kind::Record : (type.isMap() ? Kind::Map : Kind::List));
        for (const DataType& child : type.children())
            shape.members.push_back({.shape = &addShape(schema, child, column, uuidsAsText)});
        return shape;
    }
    if (type.is(TypeId::UUID)) return schema.add(uuidsAsText ? Kind::Text : Kind::Binary, TypeId::UUID);
    if (type.isFloat()) return schema.add(Kind::Float, type.bare());
    if (type.isText() || type.width() > sizeof(UInt64)) return schema.add(Kind::Binary, TypeId::String);
    return schema.add(Kind::Integer, isSignedInteger(type.physical()) ? TypeId::Int64 : TypeId::UInt64);
}

RowMapping mappingOf(const Header& header, const Settings& settings, bool uuidsAsText) {
    Schema schema;
    Shape& row = schema.add(Kind::Record);
    for (const Field& field : header)
        row.members.push_back({.name = field.name, .shape = &addShape(schema, field.type, field, uuidsAsText)});
    schema.row = &row;
    return {std::move(schema), header, settings};
}

[[noreturn]] void refuse(const Token& token, const Binding& to, const RowBuilder& out) {
    fail(ErrorCode::ILLEGAL_COLUMN, "{} does not fit {:.200}, in column {}", token.describe(),
         out.mapping().parts()[to.place].type, out.mapping().columnName(to.place));
}

void readNested(ByteReader& in, const Token& token, const Binding& to, RowBuilder& out);

[[gnu::always_inline]] inline void readValue(ByteReader& in, const Binding& to, RowBuilder& out) {
    const Token token = Token::read(in);
    if (to.form != Binding::Form::Scalar) return readNested(in, token, to, out);
    switch (token.kind) {
        case Token::Kind::Nil: return out.putNull(to);
        case Token::Kind::Boolean:
        case Token::Kind::Unsigned: return out.putUnsigned(to, token.number);
        case Token::Kind::Signed: return out.putInteger(to, static_cast<Int64>(token.number));
        case Token::Kind::Float32: return out.putFloat(to, std::bit_cast<Float32>(static_cast<UInt32>(token.number)));
        case Token::Kind::Float64: return out.putFloat(to, std::bit_cast<Float64>(token.number));
        case Token::Kind::Text: return out.putText(to, token.bytes);
        case Token::Kind::Binary: return out.putBytes(to, token.bytes);
        default:
            return token.isUuid() && to.shape->type.is(TypeId::UUID) ? out.putBytes(to, token.bytes)
                                                                     : refuse(token, to, out);
    }
}

void readNested(ByteReader& in, const Token& token, const Binding& to, RowBuilder& out) {
    if (to.isSkipped()) return Token::skip(in, token.valuesInside());
    if (token.kind == Token::Kind::Nil) return out.putNull(to);
    const auto readMembers = [&](const Binding& record) {
        for (const Binding& member : record.members) readValue(in, member, out);
        out.endRecord(record);
    };
    const bool isArray = token.kind == Token::Kind::Array;
    if (isArray && to.kind == Kind::Record && token.number == to.members.size()) return readMembers(to);
    if (isArray && to.kind == Kind::List) {
        for (UInt64 left = token.number; left != 0; --left) readValue(in, to.members[0], out);
    } else if (token.kind == Token::Kind::Map && to.kind == Kind::Map) {
        for (UInt64 left = token.number; left != 0; --left) readMembers(to.members[0]);
    } else {
        refuse(token, to, out);
    }
    out.endList(to);
}

class Decoder final : public RowDecoder {
public:
    explicit Decoder(size_t columns) : columns_(columns) {}

    RowRun cut(ByteSource& source) override {
        return cutRows(source, [this](ByteReader& in) { Token::skip(in, columns_); });
    }

    void decode(ByteReader& in, const Binding& row, RowBuilder& out) const override {
        if (row.isSkipped()) Token::skip(in, columns_);
        for (const Binding& column : row.members) readValue(in, column, out);
    }

private:
    size_t columns_;
};

class Encoder {
public:
    Encoder(RowSource& source, PodVector<char>& out, bool uuidsAsExtensions)
        : source_(source), out_(out), uuidsAsExtensions_(uuidsAsExtensions) {}

    void writeMembers(const Binding& record, size_t row) {
        for (const Binding& member : record.members) writeValue(member, row);
    }

    /// What the packer writes through.
    void write(const char* bytes, size_t count) { out_.append({bytes, count}); }

private:
    void writeValue(const Binding& from, size_t row) {
        msgpack::packer packer(*this);
        if (from.kind == Kind::Null || source_.isNull(from, row)) {
            packer.pack_nil();
        } else if (from.kind == Kind::Integer) {
            const Int64 number = source_.integer(from, row);
            from.shape->type.is(TypeId::Int64) ? packer.pack_int64(number) : packer.pack_uint64(number);
        } else if (from.kind == Kind::Float) {
            writeFloat(from, source_.real(from, row));
        } else if (from.form == Binding::Form::Scalar) {
            writeBytes(from, source_.bytes(from, row));
        } else if (from.kind == Kind::Record) {
            packer.pack_array(from.members.size());
            writeMembers(from, row);
        } else if (from.kind == Kind::Map) {
            const auto entries = source_.elements(from, row);
            packer.pack_map(checkedLength(entries.size()));
            for (const size_t entry : entries) writeMembers(from.members[0], entry);
        } else {
            const auto elements = source_.elements(from, row);
            packer.pack_array(checkedLength(elements.size()));
            for (const size_t element : elements) writeValue(from.members[0], element);
        }
    }

    /// The packer would write a whole number as an integer, which ClickHouse does not read into a float.
    void writeFloat(const Binding& from, Float64 number) {
        ByteWriter out(out_);
        if (from.shape->type.is(TypeId::Float32)) {
            out.write(Token::kFloat32);
            out.write(std::byteswap(std::bit_cast<UInt32>(static_cast<Float32>(number))));
        } else {
            out.write(Token::kFloat64);
            out.write(std::byteswap(std::bit_cast<UInt64>(number)));
        }
    }

    void writeBytes(const Binding& from, std::string_view bytes) {
        msgpack::packer packer(*this);
        if (from.kind == Kind::Text) {
            packer.pack_str(bytes.size());
        } else if (uuidsAsExtensions_ && from.shape->type.is(TypeId::UUID)) {
            packer.pack_ext(bytes.size(), Token::kUuidExtension);
        } else {
            packer.pack_bin(checkedLength(bytes.size()));
        }
        out_.append(bytes);
    }

    RowSource& source_;
    PodVector<char>& out_;
    bool uuidsAsExtensions_;
};

std::unique_ptr<FormatReader> read(const ReadRequest& request, const Settings& settings) {
    return makeRowReader(request, settings, mappingOf(request.schema, settings, false),
                         std::make_unique<Decoder>(request.schema.size()));
}

std::unique_ptr<FormatWriter> write(ByteSinkPtr sink, const Header& header, const Settings& settings,
                                    bool /*appending*/) {
    const std::string uuids = settings.text("output_format_msgpack_uuid_representation");
    if (uuids != "ext" && uuids != "bin" && uuids != "str")
        fail(ErrorCode::BAD_ARGUMENTS, "output_format_msgpack_uuid_representation can be 'ext', 'bin' or 'str'");
    const auto encode = [asExtensions = uuids == "ext"](RowSource& source, PodVector<char>& out) {
        Encoder encoder(source, out, asExtensions);
        for (size_t row = 0; row < source.rows(); ++row) encoder.writeMembers(source.mapping().row(), row);
    };
    return makeEncodingWriter(std::move(sink), rowEncoder(mappingOf(header, settings, uuids == "str"), encode));
}

void define(std::vector<FormatDefinition>& formats) {
    formats.push_back({.name = "MsgPack",
                       .extensions = {"msgpack", "msgpk"},
                       .appendable = true,
                       .inferSchema = inferMsgPackColumns,
                       .read = read,
                       .write = write});
}

const FormatFamily kFamily(define);

}  // namespace
}  // namespace millrace
