#include "AvroCodec.h"
#include "AvroSchema.h"
#include "base/Error.h"
#include "formats/binary/rows/RowOutput.h"

namespace millrace::avro {
namespace {

/// A block ends with the row that brings it to this size, or else with its chunk.
constexpr size_t kBlockBytes = size_t{1} << 20;

void writeLong(ByteWriter& out, Int64 number) { out.writeVarint(toZigzag(number)); }

void writeSized(ByteWriter& out, std::string_view bytes) {
    writeLong(out, static_cast<Int64>(bytes.size()));
    out.writeBytes(bytes);
}

/// In the whole width of its type, which some versions of ClickHouse require.
void writeDecimal(ByteWriter& out, RowSource& source, const Binding& from, size_t row) {
    const size_t width = from.shape->type.width();
    const Int128 number = std::byteswap(width == sizeof(Int128) ? source.wide(from, row) : source.integer(from, row));
    writeSized(out, {reinterpret_cast<const char*>(&number) + sizeof(number) - width, width});
}

void writeNested(ByteWriter& out, RowSource& source, const Binding& from, size_t row);

[[gnu::always_inline]] inline void writeValue(ByteWriter& out, RowSource& source, const Binding& from, size_t row) {
    const auto& shape = from.as<AvroShape>();
    switch (shape.encoding) {
        case Encoding::Null: return;
        case Encoding::Boolean: return out.write(source.integer(from, row) != 0);
        case Encoding::Varint:
        case Encoding::Unsigned: return writeLong(out, source.integer(from, row));
        case Encoding::Float: return out.write(static_cast<Float32>(source.real(from, row)));
        case Encoding::Double: return out.write(source.real(from, row));
        case Encoding::Bytes:
            return shape.length ? out.writeBytes(source.bytes(from, row)) : writeSized(out, source.bytes(from, row));
        case Encoding::Decimal: return writeDecimal(out, source, from, row);
        default: return writeNested(out, source, from, row);
    }
}

void writeNested(ByteWriter& out, RowSource& source, const Binding& from, size_t row) {
    if (from.kind == Shape::Kind::Record) {
        for (const Binding& member : from.members) writeValue(out, source, member, row);
    } else if (from.kind == Shape::Kind::Union) {
        const Int64 branch = source.isNull(from, row) ? 0 : 1;
        writeLong(out, branch);
        writeValue(out, source, from.members[branch], row);
    } else {
        const auto elements = source.elements(from, row);
        if (!elements.empty()) writeLong(out, static_cast<Int64>(elements.size()));
        for (const size_t element : elements) writeValue(out, source, from.members[0], element);
        writeLong(out, 0);
    }
}

void writeBlocks(RowSource& source, const Codec& codec, std::string_view sync, PodVector<char>& bytes) {
    ByteWriter out(bytes);
    PodVector<char> plain;
    PodVector<char> packed;
    plain.reserve(kBlockBytes / 8 * 9);
    for (size_t row = 0; row < source.rows(); plain.clear(), packed.clear()) {
        const size_t first = row;
        for (ByteWriter block(plain); row < source.rows() && plain.size() < kBlockBytes; ++row)
            writeNested(block, source, source.mapping().row(), row);
        codec.compress(std::string_view(plain), packed);
        writeLong(out, static_cast<Int64>(row - first));
        writeSized(out, std::string_view(packed));
        out.writeBytes(sync);
    }
}

std::unique_ptr<FormatWriter> makeWriter(ByteSinkPtr sink, const Header& header, const Settings& settings,
                                         bool /*appending*/) {
    const std::string codecName = settings.text("output_format_avro_codec");
    const Codec& codec = Codec::named(codecName.empty() ? "snappy" : codecName);
    if (codec.compress == nullptr) fail(ErrorCode::BAD_ARGUMENTS, "Avro is not written with {}", codec.name);
    const std::string schema = schemaFor(header, settings);
    std::string sync(kSyncBytes, 0);
    std::ranges::generate(sync, [random = std::mt19937(std::random_device()())] mutable { return random(); });

    PodVector<char> prefix(kMagic);
    ByteWriter out(prefix);
    const std::array<std::string_view, 4> metadata{"avro.codec", codec.name, "avro.schema", schema};
    writeLong(out, metadata.size() / 2);
    for (const std::string_view text : metadata) writeSized(out, text);
    writeLong(out, 0);
    out.writeBytes(sync);

    const auto encode = [&codec, sync](RowSource& source, PodVector<char>& bytes) {
        writeBlocks(source, codec, sync, bytes);
    };
    return makeEncodingWriter(std::move(sink), rowEncoder(RowMapping(parseSchema(schema), header, settings), encode),
                              std::move(prefix));
}

}  // namespace

extern "C" const FormatDefinition kAvroOutput{.write = makeWriter};

}  // namespace millrace::avro
