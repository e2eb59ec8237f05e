// A row is the binary form of each of its values, one after another.

#include "formats/UnknownColumns.h"
#include "formats/binary/BinaryInput.h"
#include "formats/binary/rows/RowInput.h"
#include "formats/binary/rows/RowOutput.h"
#include "formats/text/Dialect.h"
#include "types/Dispatch.h"
#include "types/TypeNames.h"

namespace millrace {
namespace {

using Kind = Shape::Kind;

/// A Union is a flag, and then its first member unless the flag is set.
struct BinaryShape : Shape {
    /// The bytes of each value, or 0 if they vary.
    size_t width = 0;
    /// Of an integer: the bits of an Int64 that it does not fill.
    UInt8 unusedBits = 0;
    bool isSigned = false;
    /// Of a Union: the flag asks for the column's default, and is not a NULL.
    bool flagsDefault = false;
};

const BinaryShape& binary(const Shape::Member& member) { return static_cast<const BinaryShape&>(*member.shape); }

BinaryShape& addFlagged(Schema& schema, const Shape& value) {
    auto& flagged = schema.add<BinaryShape>(Kind::Union);
    flagged.members = {{.shape = &value}};
    return flagged;
}

const Shape& addShape(Schema& schema, const DataType& type) {
    if (type.isNullable()) return addFlagged(schema, addShape(schema, type.nullable(false)));
    auto& shape = schema.add<BinaryShape>(type.width() == 0 ? Kind::Text : Kind::Binary, type.plain());
    shape.width = type.width();
    if (type.physical() >= Physical::Array) {
        shape.kind = type.isTuple() ? Kind::Record : Kind::List;
        for (const DataType& child : type.children()) {
            const auto& names = type.elementNames();
            shape.members.push_back(
                {.name = names.empty() ? "" : names[shape.members.size()], .shape = &addShape(schema, child)});
        }
    } else if (type.isNothing()) {
        shape.kind = Kind::Null;
    } else if (isNumber(type.physical()) && shape.width <= sizeof(Int64)) {
        shape.kind = type.isFloat() ? Kind::Float : Kind::Integer;
        shape.unusedBits = 64 - (shape.width * 8);
        shape.isSigned = isSignedInteger(type.physical());
        if (type.isEnum()) shape.setSymbols({type.enumValues().begin(), type.enumValues().end()});
    }
    return shape;
}

Schema schemaOf(const Header& stored, bool withDefaults) {
    Schema schema;
    schema.conventions = {.integersAreTicks = false, .littleEndianUuids = true};
    auto& row = schema.add<BinaryShape>(Kind::Record);
    for (const Field& field : stored) {
        Shape::Member& column = row.members.emplace_back(field.name, &addShape(schema, field.type));
        if (!withDefaults) continue;
        BinaryShape& flagged = addFlagged(schema, *column.shape);
        flagged.flagsDefault = true;
        column.shape = &flagged;
    }
    schema.row = &row;
    return schema;
}

void skipNested(ByteReader& in, const BinaryShape& shape);

[[gnu::always_inline]] inline void skipValue(ByteReader& in, const BinaryShape& shape) {
    if (shape.width != 0) {
        in.readBytes(shape.width);
    } else if (shape.kind == Kind::Text) {
        in.readBytes(checkedLength(in.readVarint()));
    } else {
        skipNested(in, shape);
    }
}

void skipNested(ByteReader& in, const BinaryShape& shape) {
    if (shape.kind == Kind::Record) {
        for (const Shape::Member& member : shape.members) skipValue(in, binary(member));
        return;
    }
    const BinaryShape& element = binary(shape.members[0]);
    const size_t count = shape.kind == Kind::Union ? (in.read<UInt8>() == 0 ? 1 : 0) : checkedLength(in.readVarint());
    if (element.width != 0) {
        in.readBytes(count * element.width);
        return;
    }
    // Even elements that take no bytes may not outnumber those that remain.
    if (shape.kind == Kind::List) ByteReader(in).readBytes(count);
    for (size_t left = count; left != 0; --left) skipValue(in, element);
}

void readNested(ByteReader& in, const Binding& to, RowBuilder& out);

[[gnu::always_inline]] inline void readValue(ByteReader& in, const Binding& to, RowBuilder& out) {
    if (to.form != Binding::Form::Scalar) return readNested(in, to, out);
    const auto& shape = to.as<BinaryShape>();
    if (to.kind == Kind::Text) return out.putText(to, in.readString());
    if (to.kind == Kind::Binary) return out.putBytes(to, in.readBytes(shape.width));
    if (to.kind == Kind::Float)
        return shape.width == sizeof(Float32) ? out.putFloat(to, in.read<Float32>())
                                              : out.putFloat(to, in.read<Float64>());
    UInt64 bits = 0;
    std::memcpy(&bits, in.readBytes(shape.width).data(), sizeof(bits));
    bits <<= shape.unusedBits;
    shape.isSigned ? out.putInteger(to, static_cast<Int64>(bits) >> shape.unusedBits)
                   : out.putUnsigned(to, bits >> shape.unusedBits);
}

void readNested(ByteReader& in, const Binding& to, RowBuilder& out) {
    if (to.isSkipped()) return skipValue(in, to.as<BinaryShape>());
    switch (to.kind) {
        case Kind::Record:
            if (to.members.empty()) out.countEmptyValue();
            for (const Binding& member : to.members) readValue(in, member, out);
            return out.endRecord(to);
        case Kind::List:
            for (UInt64 left = in.readVarint(); left != 0; --left) readValue(in, to.members[0], out);
            return out.endList(to);
        case Kind::Union:
            if (in.read<UInt8>() == 0) return readValue(in, to.members[0], out);
            if (!to.as<BinaryShape>().flagsDefault) return out.putNull(to);
            for (const Place place : to.places) out.putDefault(place);
            return;
        default: in.read<UInt8>(); return out.putNull(to);
    }
}

class Decoder final : public RowDecoder {
public:
    explicit Decoder(const BinaryShape& row) : row_(row) {}

    RowRun cut(ByteSource& source) override {
        return cutRows(source, [this](ByteReader& in) { skipNested(in, row_); });
    }
    void decode(ByteReader& in, const Binding& row, RowBuilder& out) const override { readNested(in, row, out); }

private:
    const BinaryShape& row_;
};

/// The columns that the rows have. What the prefix leaves out comes from the schema.
Header readPrefix(ByteSource& source, HeaderLines lines, const Header& schema) {
    if (lines == HeaderLines::None || source.peek(1).empty()) return schema;
    BinaryInput in(source);
    Header header;
    for (size_t count = in.varint(); count != 0; --count) header.emplace_back(std::string(in.string()));
    if (header.empty()) fail(ErrorCode::INCORRECT_DATA, "The header of {} names no columns", source.name());
    for (Field& field : header) {
        if (lines == HeaderLines::NamesAndTypes) {
            field.type = parseType(in.string());
        } else if (const std::optional<size_t> position = findColumnNamed(schema, field.name)) {
            field.type = schema[*position].type;
        } else {
            fail(ErrorCode::INCORRECT_DATA, "The type of column {} in {} is not known", field.name, source.name());
        }
    }
    return header;
}

Buffer prefixOf(const Header& header, HeaderLines lines) {
    if (lines == HeaderLines::None) return {};
    PodVector<char> prefix;
    ByteWriter writer(prefix);
    writer.writeVarint(header.size());
    for (const Field& field : header) writer.writeString(field.name);
    if (lines == HeaderLines::Names) return prefix;
    for (const Field& field : header) writer.writeString(field.type.name());
    return prefix;
}

void encodeRows(const Chunk& chunk, PodVector<char>& out) {
    ByteWriter writer(out);
    for (size_t row = 0; row < chunk.rows(); ++row) writer.writeRow(chunk.columns(), row);
}

FormatDefinition input(std::string name, HeaderLines lines, bool withDefaults) {
    FormatDefinition format{.name = std::move(name)};
    if (lines == HeaderLines::NamesAndTypes) {
        format.inferSchema = [lines](const ByteSourcePtr& source, const Settings& /*settings*/) {
            return readPrefix(*lookAhead(source), lines, {});
        };
    }
    format.read = [=](const ReadRequest& request, const Settings& settings) {
        const Header stored = readPrefix(*request.source, lines, request.schema);
        requireKnownColumns(stored, request.schema, request, settings);
        RowMapping mapping(schemaOf(stored, withDefaults), request.schema, settings);
        mapping.requireAnyColumn(ErrorCode::THERE_IS_NO_COLUMN);
        auto decoder = std::make_unique<Decoder>(mapping.row().as<BinaryShape>());
        return makeRowReader(request, settings, std::move(mapping), std::move(decoder));
    };
    return format;
}

void define(std::vector<FormatDefinition>& formats) {
    for (const auto& [lines, suffix] : kHeaderVariants) {
        FormatDefinition& format = formats.emplace_back(input(std::string("RowBinary") + suffix, lines, false));
        format.appendable = true;
        format.write = [lines](ByteSinkPtr sink, const Header& header, const Settings& /*settings*/, bool appending) {
            return makeEncodingWriter(std::move(sink), encodeRows,
                                      prefixOf(header, appending ? HeaderLines::None : lines));
        };
    }
    formats.push_back(input("RowBinaryWithDefaults", HeaderLines::None, true));
    formats.push_back(input("RowBinaryWithNamesAndTypesAndDefaults", HeaderLines::NamesAndTypes, true));
}

const FormatFamily kFamily(define);

}  // namespace
}  // namespace millrace
