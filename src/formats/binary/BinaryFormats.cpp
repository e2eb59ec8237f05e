#include "columns/BinaryForm.h"
#include "columns/ColumnOperations.h"
#include "formats/binary/BinaryInput.h"
#include "formats/binary/NativeBlock.h"
#include "formats/text/Dialect.h"
#include "types/TypeNames.h"

namespace millrace {
namespace {

/// Writes a prefix, and then what a function makes of each chunk.
class EncodingWriter final : public RenderingWriter {
public:
    using Encode = std::function<void(const Chunk&, PodVector<char>&)>;

    EncodingWriter(ByteSinkPtr sink, Encode encode, Buffer prefix = {})
        : sink_(std::move(sink)), encode_(std::move(encode)), prefix_(std::move(prefix)) {}

    Buffer render(const Chunk& chunk) const override {
        PodVector<char> out;
        encode_(chunk, out);
        return out;
    }

    void writeRendered(std::string_view bytes, size_t /*rows*/) override {
        if (prefix_.size() != 0) sink_->write(std::exchange(prefix_, {}).view());
        sink_->write(bytes);
    }

    void finish() override {
        writeRendered({}, 0);
        sink_->finish();
    }

private:
    ByteSinkPtr sink_;
    Encode encode_;
    Buffer prefix_;
};

FormatDefinition native() {
    const auto inferSchema = [](const ByteSourcePtr& source, const Settings& /*settings*/) {
        return source->peek(1).empty() ? Header() : readNativeBlock(*lookAhead(source), 0).header;
    };
    const auto read = [](const ReadRequest& request, const Settings& settings) {
        return makeBlockReader(request, settings, [source = request.source] {
            return source->peek(1).empty() ? std::nullopt : std::optional(readNativeBlock(*source, 0));
        });
    };
    const auto write = [](ByteSinkPtr sink, const Header& header, const Settings& /*settings*/, bool /*appending*/) {
        return std::make_unique<EncodingWriter>(std::move(sink), [header](const Chunk& chunk, PodVector<char>& out) {
            writeNativeBlock(header, chunk, 0, out);
        });
    };
    return {.name = "Native",
            .extensions = {"native"},
            .appendable = true,
            .inferSchema = inferSchema,
            .read = read,
            .write = write};
}

Buffer rowBinaryPrefix(const Header& header, HeaderLines lines) {
    if (lines == HeaderLines::None) return {};
    PodVector<char> prefix;
    ByteWriter writer(prefix);
    writer.writeVarint(header.size());
    for (const Field& field : header) writer.writeString(field.name);
    if (lines == HeaderLines::Names) return prefix;
    for (const Field& field : header) writer.writeString(field.type.name());
    return prefix;
}

void writeBinaryRows(const Chunk& chunk, PodVector<char>& out) {
    const Columns columns = flatten(chunk.columns());
    ByteWriter writer(out);
    for (size_t row = 0; row < chunk.rows(); ++row) {
        for (const ColumnPtr& column : columns) writer.writeValue(*column, row);
    }
}

/// The columns that the rows have. What the prefix leaves out comes from the schema.
Header readRowBinaryPrefix(ByteSource& source, HeaderLines lines, const Header& schema) {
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

/// Appends the whole rows of `bytes`, and returns their length.
size_t readWholeRows(std::string_view bytes, bool last, std::span<ColumnBuilder> builders) {
    ByteReader reader(bytes);
    size_t length = 0;
    try {
        while (!reader.atEnd()) {
            for (ColumnBuilder& builder : builders) reader.readValue(builder);
            const size_t end = bytes.size() - reader.rest().size();
            if (std::exchange(length, end) == end) fail(ErrorCode::INCORRECT_DATA, "The rows have no bytes to read");
        }
    } catch (const Error& error) {
        if (last || error.code() != ErrorCode::CANNOT_READ_ALL_DATA) throw;
        for (ColumnBuilder& builder : builders) builder.truncate(builders.back().size());
    }
    return length;
}

std::optional<Block> readBinaryRows(ByteSource& source, const Header& header) {
    std::vector<ColumnBuilder> builders;
    for (const Field& field : header) builders.emplace_back(field.type);
    for (size_t wanted = 1 << 20; builders.back().size() == 0; wanted *= 2) {
        const std::string_view bytes = source.peek(wanted);
        if (bytes.empty()) return std::nullopt;
        source.skip(readWholeRows(bytes, bytes.size() < wanted, builders));
    }
    const size_t rows = builders.back().size();
    Columns columns;
    for (ColumnBuilder& builder : builders) columns.push_back(builder.finish());
    return Block{.header = header, .chunk = Chunk(std::move(columns), rows)};
}

FormatDefinition rowBinary(HeaderLines lines, const char* suffix) {
    FormatDefinition format{.name = std::string("RowBinary") + suffix, .appendable = true};
    if (lines == HeaderLines::NamesAndTypes) {
        format.inferSchema = [lines](const ByteSourcePtr& source, const Settings& /*settings*/) {
            return readRowBinaryPrefix(*lookAhead(source), lines, {});
        };
    }
    format.read = [lines](const ReadRequest& request, const Settings& settings) {
        return makeBlockReader(
            request, settings,
            [source = request.source, header = readRowBinaryPrefix(*request.source, lines, request.schema)] {
                return readBinaryRows(*source, header);
            });
    };
    format.write = [lines](ByteSinkPtr sink, const Header& header, const Settings& /*settings*/, bool appending) {
        return std::make_unique<EncodingWriter>(std::move(sink), writeBinaryRows,
                                                rowBinaryPrefix(header, appending ? HeaderLines::None : lines));
    };
    return format;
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
        return makeBlockReader(request, settings, [source = request.source, header]() -> std::optional<Block> {
            const std::string_view bytes = source->peek(std::string_view::npos);
            if (bytes.empty()) return std::nullopt;
            ColumnBuilder blob(TypeId::String);
            blob.pushString(bytes);
            source->skip(bytes.size());
            return Block{.header = header, .chunk = Chunk({blob.finish()}, 1)};
        });
    };
    const auto write = [](ByteSinkPtr sink, const Header& header, const Settings& /*settings*/, bool /*appending*/) {
        for (const Field& field : header) {
            if (field.type.physical() >= Physical::Array)
                fail(ErrorCode::NOT_IMPLEMENTED, "RawBLOB cannot hold {}", field.type);
        }
        return std::make_unique<EncodingWriter>(std::move(sink), writeBareValues);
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
    for (const auto& [lines, suffix] : kHeaderVariants) formats.push_back(rowBinary(lines, suffix));
}

const FormatFamily kFamily(define);

}  // namespace
}  // namespace millrace
