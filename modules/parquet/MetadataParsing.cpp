// The numbers of fields are those of parquet.thrift.

#include "Metadata.h"
#include "Thrift.h"

namespace millrace::pq {
namespace {

using Kind = Annotation::Kind;

/// A value that is too large for the enumeration stays one that it has no name for.
template <class Enum>
Enum readEnum(ThriftReader& in) {
    return static_cast<Enum>(std::min<size_t>(in.count(), std::numeric_limits<UInt8>::max()));
}

/// Has no kind if it is newer than we are.
Annotation readLogicalType(ThriftReader& in) {
    Annotation result;
    in.fields([&](Int64 member) {
        if (member < 0 || member > std::to_underlying(Kind::Half)) return;
        result.kind = static_cast<Kind>(member);
        in.fields([&](Int64 id) {
            if (result.kind == Kind::Decimal) {
                if (id == 1) result.scale = in.integer();
                if (id == 2) result.precision = in.integer();
            } else if (result.kind == Kind::Integer) {
                if (id == 1) result.precision = in.count();
                if (id == 2) result.isSigned = in.boolean();
            } else if (result.kind == Kind::Time || result.kind == Kind::Timestamp) {
                if (id == 1) result.isLocal = !in.boolean();
                if (id == 2) in.fields([&](Int64 unit) { result.scale = unit * 3; });
            }
        });
    });
    return result;
}

SchemaElement readSchemaElement(ThriftReader& in) {
    SchemaElement element;
    Annotation converted;
    in.fields([&](Int64 id) {
        switch (id) {
            case 1: element.type = readEnum<StoredType>(in); break;
            case 2: element.length = in.integer(); break;
            case 3: element.repetition = readEnum<Repetition>(in); break;
            case 4: element.name = in.binary(); break;
            case 5: element.children = in.count(); break;
            case 6:
                if (const size_t number = in.count(); number < kConvertedTypes.size())
                    converted = kConvertedTypes[number];
                break;
            case 7:
                if (converted.kind == Kind::Decimal) converted.scale = in.integer();
                break;
            case 8:
                if (converted.kind == Kind::Decimal) converted.precision = in.integer();
                break;
            case 10: element.annotation = readLogicalType(in); break;
            default: break;
        }
    });
    if (element.annotation.kind == Kind::None) element.annotation = converted;
    if (element.children != 0) element.type.reset();
    return element;
}

FileMetadata::RowGroup readRowGroup(ThriftReader& in) {
    FileMetadata::RowGroup group;
    in.fields([&](Int64 id) {
        if (id == 1) in.elements([&] { group.chunks.push_back(in.rest()); });
        if (id == 3) group.rows = in.count();
    });
    return group;
}

Statistics readStatistics(ThriftReader& in) {
    Statistics current;
    Statistics legacy{.isLegacy = true};
    in.fields([&](Int64 id) {
        if (id == 1) legacy.max = in.binary();
        if (id == 2) legacy.min = in.binary();
        if (id == 3) current.nulls = legacy.nulls = in.integer();
        if (id == 5) current.max = in.binary();
        if (id == 6) current.min = in.binary();
    });
    return current.min || current.max ? current : legacy;
}

void readColumnMetadata(ThriftReader& in, ColumnChunk& chunk) {
    in.fields([&](Int64 id) {
        switch (id) {
            case 4: chunk.codec = readEnum<Codec>(in); break;
            case 5: chunk.entries = in.count(); break;
            case 7: chunk.pages.size = in.count(); break;
            case 9:
            case 11:
                // The first data page or the dictionary. Some writers give 0 for one that is absent.
                if (const size_t offset = in.integer();
                    offset != 0 && (chunk.pages.offset == 0 || offset < chunk.pages.offset)) {
                    chunk.pages.offset = offset;
                }
                break;
            case 12: chunk.statistics = readStatistics(in); break;
            case 14: chunk.bloomFilter.offset = in.count(); break;
            case 15: chunk.bloomFilter.size = in.count(); break;
            default: break;
        }
    });
}

void readDataPageHeader(ThriftReader& in, PageHeader& header) {
    in.fields([&](Int64 id) {
        if (id == 1) header.entries = in.count();
        if (id == 2) header.encoding = readEnum<Encoding>(in);
        if (id == 3) header.definitionEncoding = readEnum<Encoding>(in);
        if (id == 4) header.repetitionEncoding = readEnum<Encoding>(in);
    });
}

void readDictionaryPageHeader(ThriftReader& in, PageHeader& header) {
    in.fields([&](Int64 id) {
        if (id == 1) header.entries = in.count();
    });
}

void readDataPageHeaderV2(ThriftReader& in, PageHeader& header) {
    in.fields([&](Int64 id) {
        if (id == 1) header.entries = in.count();
        if (id == 4) header.encoding = readEnum<Encoding>(in);
        if (id == 5) header.definitionBytes = in.count();
        if (id == 6) header.repetitionBytes = in.count();
        if (id == 7) header.isCompressed = in.boolean();
    });
}

}  // namespace

FileMetadata parseFileMetadata(std::string_view bytes) {
    FileMetadata metadata;
    ThriftReader in(bytes);
    in.fields([&](Int64 id) {
        if (id == 2) in.elements([&] { metadata.schema.push_back(readSchemaElement(in)); });
        if (id == 4) in.elements([&] { metadata.rowGroups.push_back(readRowGroup(in)); });
    });
    return metadata;
}

ColumnChunk parseColumnChunk(std::string_view bytes) {
    ColumnChunk chunk;
    ThriftReader in(bytes);
    in.fields([&](Int64 id) {
        switch (id) {
            case 1:
                if (!in.binary().empty()) fail(ErrorCode::NOT_IMPLEMENTED, "The column's pages are in another file");
                break;
            case 3: readColumnMetadata(in, chunk); break;
            case 4: chunk.offsetIndex.offset = in.count(); break;
            case 5: chunk.offsetIndex.size = in.count(); break;
            case 6: chunk.columnIndex.offset = in.count(); break;
            case 7: chunk.columnIndex.size = in.count(); break;
            case 8: fail(ErrorCode::NOT_IMPLEMENTED, "Encrypted Parquet cannot be read");
            default: break;
        }
    });
    return chunk;
}

std::vector<PageLocation> parseOffsetIndex(std::string_view bytes) {
    std::vector<PageLocation> pages;
    ThriftReader in(bytes);
    const auto readPage = [&] {
        PageLocation& page = pages.emplace_back();
        in.fields([&](Int64 id) {
            if (id == 1) page.extent.offset = in.count();
            if (id == 2) page.extent.size = in.count();
            if (id == 3) page.firstRow = in.count();
        });
    };
    in.fields([&](Int64 id) {
        if (id == 1) in.elements(readPage);
    });
    return pages;
}

std::vector<Statistics> parseColumnIndex(std::string_view bytes) {
    std::vector<Statistics> pages;
    ThriftReader in(bytes);
    in.fields([&](Int64 id) {
        if (id == 4 || id > 5) return;
        size_t index = 0;
        in.elements([&] {
            Statistics& page = index == pages.size() ? pages.emplace_back() : pages[index];
            ++index;
            if (id == 1) page.hasOnlyNulls = in.boolean();
            if (id == 2) page.min = in.binary();
            if (id == 3) page.max = in.binary();
            if (id == 5) page.nulls = in.integer();
        });
    });
    return pages;
}

PageHeader takePageHeader(std::string_view& bytes) {
    PageHeader header;
    ThriftReader in(bytes);
    in.fields([&](Int64 id) {
        if (id == 1) header.type = readEnum<PageType>(in);
        if (id == 2) header.uncompressedSize = in.count();
        if (id == 3) header.compressedSize = in.count();
        if (id == 4) header.checksum = in.integer();
        if (id == 5) readDataPageHeader(in, header);
        if (id == 7) readDictionaryPageHeader(in, header);
        if (id == 8) readDataPageHeaderV2(in, header);
    });
    if (std::max({header.uncompressedSize, header.compressedSize, header.entries}) >
        std::numeric_limits<Int32>::max()) {
        failDamaged("a page is too large");
    }
    bytes = in.rest();
    return header;
}

size_t takeBloomFilterHeader(std::string_view& bytes) {
    size_t size = 0;
    bool isKnown = true;
    ThriftReader in(bytes);
    in.fields([&](Int64 id) {
        if (id == 1) size = in.count();
        // The algorithm, the hash and the compression each have one choice so far.
        if (id >= 2 && id <= 4) in.fields([&](Int64 choice) { isKnown &= choice == 1; });
    });
    bytes = in.rest();
    return isKnown ? size : 0;
}

}  // namespace millrace::pq
