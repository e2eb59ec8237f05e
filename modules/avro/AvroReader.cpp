#include "AvroCodec.h"
#include "AvroSchema.h"
#include "formats/UnknownColumns.h"
#include "formats/binary/BigEndian.h"
#include "formats/binary/BinaryInput.h"
#include "formats/binary/rows/RowInput.h"

namespace millrace::avro {
namespace {

constexpr size_t kMaxMetadataBytes = size_t{16} << 20;
constexpr size_t kMaxBlockRows = size_t{1} << 32;
/// Keeps a run small when its blocks compress very well.
constexpr size_t kRunRows = 4 * kChunkRows;

struct FileHeader {
    std::string schema;
    const Codec* codec = &Codec::named("null");
    std::string sync;
};

FileHeader readFileHeader(ByteSource& source) {
    if (source.peek(kMagic.size()) != kMagic) fail(ErrorCode::INCORRECT_DATA, "{} is not an Avro file", source.name());
    source.skip(kMagic.size());
    BinaryInput in(source);
    const auto readText = [&] {
        const auto length = static_cast<UInt64>(fromZigzag(in.varint()));
        if (length > kMaxMetadataBytes) fail(ErrorCode::INCORRECT_DATA, "A value is said to be over 16 MiB long");
        return std::string(in.bytes(length));
    };
    FileHeader header;
    try {
        while (const Int64 count = fromZigzag(in.varint())) {
            if (count < 0) in.varint();
            for (UInt64 left = count < 0 ? -count : count; left != 0; --left) {
                const std::string key = readText();
                std::string value = readText();
                if (key == "avro.codec") header.codec = &Codec::named(value);
                if (key == "avro.schema") header.schema = std::move(value);
            }
        }
        header.sync = in.bytes(kSyncBytes);
        if (header.schema.empty()) fail(ErrorCode::INCORRECT_DATA, "There is no schema");
    } catch (Error& error) {
        error.addContext(fmt::format("in the header of {}", source.name()));
        throw;
    }
    return header;
}

Int64 readLong(ByteReader& in) { return fromZigzag(in.readVarint()); }

std::string_view readBytes(ByteReader& in, const AvroShape& shape, RowBuilder& out) {
    if (shape.length == 0) out.countEmptyValue();
    return in.readBytes(shape.length ? *shape.length : readLong(in));
}

size_t readBranch(ByteReader& in, const Shape& choice) {
    const Int64 branch = readLong(in);
    if (static_cast<UInt64>(branch) >= choice.members.size())
        fail(ErrorCode::INCORRECT_DATA, "A union has no branch {}", branch);
    return branch;
}

/// The items in the next block of an array or a map. A negative count comes with the block's length.
UInt64 readItemCount(ByteReader& in) {
    const Int64 count = readLong(in);
    if (count < 0) in.readVarint();
    return count < 0 ? -count : count;
}

void skipValue(ByteReader& in, const Shape& value, RowBuilder& out, size_t depth) {
    if (depth > kMaxNesting) fail(ErrorCode::TOO_DEEP_RECURSION, "Values nest over {} deep", kMaxNesting);
    const auto& shape = static_cast<const AvroShape&>(value);
    switch (shape.encoding) {
        case Encoding::Null: return out.countEmptyValue();
        case Encoding::Boolean:
        case Encoding::Varint:
        case Encoding::Unsigned: in.readVarint(); return;
        case Encoding::Float: in.read<Float32>(); return;
        case Encoding::Double: in.read<Float64>(); return;
        case Encoding::Bytes:
        case Encoding::Decimal: readBytes(in, shape, out); return;
        case Encoding::Union: return skipValue(in, *shape.members[readBranch(in, shape)].shape, out, depth + 1);
        case Encoding::Blocks:
            while (UInt64 left = readItemCount(in)) {
                for (; left != 0; --left) skipValue(in, *shape.members[0].shape, out, depth + 1);
            }
            return;
        case Encoding::Record:
            if (shape.members.empty()) out.countEmptyValue();
            for (const Shape::Member& member : shape.members) skipValue(in, *member.shape, out, depth + 1);
    }
}

void readNested(ByteReader& in, const Binding& to, RowBuilder& out);

[[gnu::always_inline]] inline void readValue(ByteReader& in, const Binding& to, RowBuilder& out) {
    if (to.form != Binding::Form::Scalar) return readNested(in, to, out);
    const auto& shape = to.as<AvroShape>();
    switch (shape.encoding) {
        case Encoding::Boolean: return out.putInteger(to, in.read<UInt8>() != 0 ? 1 : 0);
        case Encoding::Varint: return out.putInteger(to, readLong(in));
        case Encoding::Unsigned: return out.putUnsigned(to, readLong(in));
        case Encoding::Float: return out.putFloat(to, in.read<Float32>());
        case Encoding::Double: return out.putFloat(to, in.read<Float64>());
        case Encoding::Bytes: return out.putBytes(to, readBytes(in, shape, out));
        default: {
            const std::optional<Int128> number = fromBigEndian(readBytes(in, shape, out));
            if (!number) {
                fail(ErrorCode::DECIMAL_OVERFLOW, "A decimal has over 38 digits, in column {}",
                     out.mapping().columnName(to.place));
            }
            const auto narrow = static_cast<Int64>(*number);
            return narrow == *number ? out.putInteger(to, narrow) : out.putWide(to, *number);
        }
    }
}

void readNested(ByteReader& in, const Binding& to, RowBuilder& out) {
    if (to.isSkipped()) return skipValue(in, *to.shape, out, 0);
    switch (to.kind) {
        case Shape::Kind::Union: return readValue(in, to.members[readBranch(in, *to.shape)], out);
        case Shape::Kind::Record:
            if (to.members.empty()) out.countEmptyValue();
            for (const Binding& member : to.members) readValue(in, member, out);
            return out.endRecord(to);
        case Shape::Kind::Null: out.countEmptyValue(); return out.putNull(to);
        default:
            while (UInt64 left = readItemCount(in)) {
                for (; left != 0; --left) readValue(in, to.members[0], out);
            }
            return out.endList(to);
    }
}

/// A run is some blocks as they are stored, each after its length.
class Decoder final : public RowDecoder {
public:
    explicit Decoder(FileHeader header) : header_(std::move(header)) {}

    RowRun cut(ByteSource& source) override {
        if (failure_) std::rethrow_exception(failure_);
        RowRun run;
        try {
            while (run.rows < kRunRows && run.bytes.size() < kRunBytes && !source.peek(1).empty())
                addBlock(source, run);
        } catch (const Error&) {
            if (run.rows == 0) throw;
            // It waits for the next run, which begins at the bad block, so that the number of its row is known.
            failure_ = std::current_exception();
        }
        return run;
    }

    PodVector<char> unpack(PodVector<char> bytes) const override {
        PodVector<char> rows;
        rows.reserve(bytes.size() * 2);
        for (ByteReader in{std::string_view(bytes)}; !in.atEnd();) header_.codec->decompress(in.readString(), rows);
        return rows;
    }

    void decode(ByteReader& in, const Binding& row, RowBuilder& out) const override { readNested(in, row, out); }

private:
    void addBlock(ByteSource& source, RowRun& run) const {
        BinaryInput in(source);
        const Int64 rows = fromZigzag(in.varint());
        if (static_cast<UInt64>(rows) > kMaxBlockRows)
            fail(ErrorCode::INCORRECT_DATA, "A block cannot have {} rows", rows);
        const size_t length = checkedLength(fromZigzag(in.varint()));
        const std::string_view block = in.bytes(length + kSyncBytes);
        if (!block.ends_with(header_.sync))
            fail(ErrorCode::INCORRECT_DATA, "A block does not end with the file's marker");
        if (rows != 0) ByteWriter(run.bytes).writeString(block.substr(0, length));
        run.rows += rows;
    }

    FileHeader header_;
    std::exception_ptr failure_;
};

Header inferSchema(const ByteSourcePtr& source, const Settings& /*settings*/) {
    return source->peek(1).empty() ? Header() : parseSchema(readFileHeader(*lookAhead(source)).schema).inferColumns();
}

std::unique_ptr<FormatReader> makeReader(const ReadRequest& request, const Settings& settings) {
    const bool isEmpty = request.source->peek(1).empty();
    FileHeader header = isEmpty ? FileHeader{.schema = R"({"type":"record","name":"empty","fields":[]})"}
                                : readFileHeader(*request.source);
    Schema schema = parseSchema(header.schema);
    if (!isEmpty && refusesUnknown(request, settings))
        requireKnownColumns(schema.inferColumns(), request.schema, request, settings);
    RowMapping mapping(std::move(schema), request.schema, settings);
    if (!isEmpty && !settings.flag("input_format_avro_allow_missing_fields")) {
        mapping.requireAllColumns(fmt::format(
            " in {}. To give it defaults, set input_format_avro_allow_missing_fields = 1", request.source->name()));
    }
    return makeRowReader(request, settings, std::move(mapping), std::make_unique<Decoder>(std::move(header)));
}

}  // namespace

extern "C" const FormatDefinition kAvroInput{.inferSchema = inferSchema, .read = makeReader};

}  // namespace millrace::avro
