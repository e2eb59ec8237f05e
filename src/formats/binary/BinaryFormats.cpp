#include "base/Error.h"
#include "columns/ColumnOperations.h"
#include "formats/ModuleFormat.h"
#include "formats/binary/NativeBlock.h"
#include "formats/binary/rows/RowOutput.h"

namespace millrace {
namespace {

FormatDefinition native() {
    const auto inferSchema = [](const ByteSourcePtr& source, const Settings& /*settings*/) {
        return source->peek(1).empty() ? Header() : readNativeBlock(*lookAhead(source), 0).header;
    };
    const auto read = [](const ReadRequest& request, const Settings& settings) {
        return makeBlockReader(request, settings, cutNativeBlocks(request.source));
    };
    const auto write = [](ByteSinkPtr sink, const Header& header, const Settings& settings, bool /*appending*/) {
        const UInt64 revision = settings.number("output_format_native_revision");
        return makeEncodingWriter(std::move(sink), [header, revision](const Chunk& chunk, PodVector<char>& out) {
            writeNativeBlock(header, chunk, revision, out);
        });
    };
    return {.name = "Native",
            .extensions = {"native"},
            .appendable = true,
            .inferSchema = inferSchema,
            .read = read,
            .write = write};
}

void writeBareValues(const Chunk& chunk, PodVector<char>& out) {
    const Columns columns = flatten(chunk.columns());
    for (size_t row = 0; row < chunk.rows(); ++row) {
        for (const ColumnPtr& column : columns) {
            if (!column->isNullAt(row)) out.append((column->isNullable() ? column->inner() : column)->bytesAt(row));
        }
    }
}

/// The whole input is one String.
FormatDefinition rawBlob() {
    const auto read = [](const ReadRequest& request, const Settings& settings) {
        const Header header{{.name = request.schema.front().name, .type = TypeId::String}};
        return makeBlockReader(request, settings, [source = request.source, header]() -> std::optional<PendingBlock> {
            const std::string_view bytes = source->peek(std::string_view::npos);
            if (bytes.empty()) return std::nullopt;
            ColumnBuilder blob(TypeId::String);
            blob.pushString(bytes);
            source->skip(bytes.size());
            return PendingBlock{.rows = 1, .decode = [header, column = blob.finish()] {
                                    return Block{.header = header, .chunk = Chunk({column}, 1)};
                                }};
        });
    };
    const auto write = [](ByteSinkPtr sink, const Header& header, const Settings& /*settings*/, bool /*appending*/) {
        for (const Field& field : header) {
            if (field.type.physical() >= Physical::Array)
                fail(ErrorCode::NOT_IMPLEMENTED, "RawBLOB cannot hold {}", field.type);
        }
        return makeEncodingWriter(std::move(sink), writeBareValues);
    };
    return {.name = "RawBLOB",
            .appendable = true,
            .inferSchema = oneStringColumn("raw_blob"),
            .read = read,
            .write = write};
}

void define(std::vector<FormatDefinition>& formats) {
    formats.push_back(native());
    formats.push_back(rawBlob());
    formats.push_back(inModule("avro", {.name = "Avro", .extensions = {"avro"}}));
    formats.push_back(inModule("protobuf", {.name = "Protobuf", .extensions = {"pb", "protobuf"}, .appendable = true}));
    formats.push_back(inModule("protobuf", {.name = "ProtobufSingle"}));
    formats.push_back(inModule("protobuf", {.name = "ProtobufList"}));
    formats.push_back(
        inModule("capnp", {.name = "CapnProto", .extensions = {"capnp", "capnproto"}, .appendable = true}));
}

const FormatFamily kFamily(define);

}  // namespace
}  // namespace millrace
