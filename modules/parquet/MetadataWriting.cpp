// The numbers of fields are those of parquet.thrift.

#include "Metadata.h"
#include "Thrift.h"
#include "base/Version.h"

namespace millrace::pq {
namespace {

using Kind = Annotation::Kind;
constexpr int kElement = ThriftWriter::kElement;

void writeAnnotation(const Annotation& annotation, ThriftWriter& out) {
    const Kind kind = annotation.kind;
    const auto* converted = std::ranges::find(kConvertedTypes, kind == Kind::Decimal ? Annotation{kind} : annotation);
    if (converted != kConvertedTypes.end()) out.i32(6, converted - kConvertedTypes.begin());
    if (kind == Kind::Decimal) {
        out.i32(7, annotation.scale);
        out.i32(8, annotation.precision);
    }
    const auto writeParameters = [&] {
        if (kind == Kind::Decimal) {
            out.i32(1, annotation.scale);
            out.i32(2, annotation.precision);
        } else if (kind == Kind::Integer) {
            out.integer(1, ThriftType::I8, static_cast<Int64>(annotation.precision));
            out.boolean(2, annotation.isSigned);
        } else if (kind == Kind::Timestamp) {
            out.boolean(1, !annotation.isLocal);
            out.structure(2, [&] { out.emptyStructure(static_cast<int>(annotation.scale / 3)); });
        }
    };
    out.structure(10, [&] { out.structure(std::to_underlying(kind), writeParameters); });
}

void writeSchemaElement(const SchemaElement& element, bool isRoot, ThriftWriter& out) {
    if (element.type) out.i32(1, *element.type);
    if (element.type == StoredType::FixedByteArray) out.i32(2, element.length);
    if (!isRoot) out.i32(3, element.repetition);
    out.binary(4, element.name);
    if (!element.type) out.i32(5, element.children);
    if (element.annotation.kind != Kind::None) writeAnnotation(element.annotation, out);
}

/// The names from the root down to a leaf.
struct LeafName {
    StoredType type;
    std::vector<std::string_view> path;
};

/// Consumes the first element and all beneath it.
void findLeaves(std::span<const SchemaElement>& schema, std::vector<std::string_view> path,
                std::vector<LeafName>& leaves) {
    const SchemaElement& element = schema.front();
    schema = schema.subspan(1);
    path.push_back(element.name);
    if (element.type) leaves.push_back({.type = *element.type, .path = {path.begin() + 1, path.end()}});
    for (size_t i = 0; i < element.children; ++i) findLeaves(schema, path, leaves);
}

void writeColumnMetadata(const ColumnChunk& chunk, const LeafName& leaf, ThriftWriter& out) {
    using PageCount = std::tuple<PageType, Encoding, size_t>;
    std::vector<Encoding> encodings{Encoding::Plain, Encoding::Runs};
    std::vector<PageCount> counts;
    if (chunk.codedPages != 0) {
        encodings.push_back(Encoding::Dictionary);
        counts = {{PageType::Dictionary, Encoding::Plain, 1}, {PageType::Data, Encoding::Dictionary, chunk.codedPages}};
    }
    if (chunk.plainPages != 0) counts.emplace_back(PageType::Data, Encoding::Plain, chunk.plainPages);

    out.i32(1, leaf.type);
    out.list(2, ThriftType::I32, encodings, [&](Encoding encoding) { out.i32(kElement, encoding); });
    out.list(3, ThriftType::Binary, leaf.path, [&](std::string_view name) { out.binary(kElement, name); });
    out.i32(4, chunk.codec);
    out.i64(5, chunk.entries);
    out.i64(6, chunk.uncompressedSize);
    out.i64(7, chunk.pages.size);
    out.i64(9, chunk.firstDataPage);
    if (chunk.codedPages != 0) out.i64(11, chunk.pages.offset);
    out.structure(12, [&] {
        if (chunk.statistics.nulls) out.i64(3, *chunk.statistics.nulls);
        if (chunk.statistics.max) out.binary(5, *chunk.statistics.max);
        if (chunk.statistics.min) out.binary(6, *chunk.statistics.min);
        // Both are values of the chunk.
        if (chunk.statistics.max) out.boolean(7, true);
        if (chunk.statistics.min) out.boolean(8, true);
    });
    out.structures(13, counts, [&](const PageCount& count) {
        out.i32(1, std::get<PageType>(count));
        out.i32(2, std::get<Encoding>(count));
        out.i32(3, std::get<size_t>(count));
    });
}

void writeExtent(int id, Extent extent, ThriftWriter& out) {
    if (extent.offset == 0) return;
    out.i64(id, extent.offset);
    out.i32(id + 1, extent.size);
}

void writeRowGroup(const WrittenRowGroup& group, std::span<const LeafName> leaves, ThriftWriter& out) {
    size_t uncompressed = 0;
    size_t compressed = 0;
    out.structures(1, group.chunks, [&](const ColumnChunk& chunk) {
        out.i64(2, 0);
        out.structure(3, [&] {
            writeColumnMetadata(chunk, leaves[&chunk - group.chunks.data()], out);
            writeExtent(14, chunk.bloomFilter, out);
        });
        writeExtent(4, chunk.offsetIndex, out);
        writeExtent(6, chunk.columnIndex, out);
        uncompressed += chunk.uncompressedSize;
        compressed += chunk.pages.size;
    });
    out.i64(2, uncompressed);
    out.i64(3, group.rows);
    out.i64(5, group.chunks.front().pages.offset);
    out.i64(6, compressed);
}

}  // namespace

std::string serializeFileMetadata(std::span<const SchemaElement> schema, std::span<const WrittenRowGroup> rowGroups) {
    std::vector<LeafName> leaves;
    std::span<const SchemaElement> unvisited = schema;
    findLeaves(unvisited, {}, leaves);
    size_t rows = 0;
    for (const WrittenRowGroup& group : rowGroups) rows += group.rows;
    ThriftWriter out;
    out.i32(1, 2);
    out.structures(2, schema,
                   [&](const SchemaElement& each) { writeSchemaElement(each, &each == schema.data(), out); });
    out.i64(3, rows);
    out.structures(4, rowGroups, [&](const WrittenRowGroup& group) { writeRowGroup(group, leaves, out); });
    out.binary(6, fmt::format("Millrace version {}", kVersion));
    // Bounds are in the order of each type.
    out.structures(7, leaves, [&](const LeafName& /*leaf*/) { out.emptyStructure(1); });
    return out.finish();
}

std::string serializeOffsetIndex(std::span<const PageLocation> pages) {
    ThriftWriter out;
    out.structures(1, pages, [&](const PageLocation& page) {
        out.i64(1, page.extent.offset);
        out.i32(2, page.extent.size);
        out.i64(3, page.firstRow);
    });
    return out.finish();
}

std::string serializeColumnIndex(std::span<const Statistics> pages) {
    constexpr int kUnordered = 0;
    ThriftWriter out;
    out.list(1, ThriftType::True, pages, [&](const Statistics& page) { out.boolean(kElement, page.hasOnlyNulls); });
    out.list(2, ThriftType::Binary, pages,
             [&](const Statistics& page) { out.binary(kElement, page.min.value_or("")); });
    out.list(3, ThriftType::Binary, pages,
             [&](const Statistics& page) { out.binary(kElement, page.max.value_or("")); });
    out.i32(4, kUnordered);
    out.list(5, ThriftType::I64, pages, [&](const Statistics& page) { out.i64(kElement, page.nulls.value_or(0)); });
    return out.finish();
}

std::string serializePageHeader(const PageHeader& header) {
    ThriftWriter out;
    out.i32(1, header.type);
    out.i32(2, header.uncompressedSize);
    out.i32(3, header.compressedSize);
    if (header.checksum) out.i32(4, static_cast<Int32>(*header.checksum));
    out.structure(header.type == PageType::Data ? 5 : 7, [&] {
        out.i32(1, header.entries);
        out.i32(2, header.encoding);
        if (header.type != PageType::Data) return;
        out.i32(3, header.definitionEncoding);
        out.i32(4, header.repetitionEncoding);
    });
    return out.finish();
}

std::string serializeBloomFilterHeader(size_t size) {
    ThriftWriter out;
    out.i32(1, size);
    for (int id = 2; id <= 4; ++id) out.structure(id, [&] { out.emptyStructure(1); });
    return out.finish();
}

}  // namespace millrace::pq
