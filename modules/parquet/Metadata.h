#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/Integers.h"

// The parts of the format's parquet.thrift that are read or written. Enumerations have its numbers.

namespace millrace::pq {

enum class StoredType : UInt8 { Boolean, Int32, Int64, Int96, Float, Double, ByteArray, FixedByteArray };
enum class Repetition : UInt8 { Required, Optional, Repeated };
enum class Codec : UInt8 { None, Snappy, Gzip, Lzo, Brotli, HadoopLz4, Zstd, Lz4 };
enum class PageType : UInt8 { Data, Index, Dictionary, DataV2 };

// clang-format off
enum class Encoding : UInt8 {
    Plain, PlainDictionary = 2, Runs, BitPacked, Delta, DeltaLengths, DeltaStrings, Dictionary, ByteStreamSplit,
};

/// What stored values mean: a LogicalType, or the older ConvertedType.
struct Annotation {
    enum class Kind : UInt8 {
        None, String, Map, List, Enum, Decimal, Date, Time, Timestamp, Interval, Integer, Null, Json, Bson, Uuid, Half,
    };
    // clang-format on

    bool operator==(const Annotation& other) const = default;

    Kind kind = Kind::None;
    /// A Decimal's digits, or an Integer's bits.
    size_t precision = 0;
    /// The decimal places of a Decimal, a Time or a Timestamp.
    size_t scale = 0;
    bool isSigned = false;
    /// A Time or Timestamp is as some clock showed it, in no zone.
    bool isLocal = false;
};

/// What each ConvertedType means.
inline constexpr std::array<Annotation, 22> kConvertedTypes{{
    {Annotation::Kind::String},
    {Annotation::Kind::Map},
    {Annotation::Kind::Map},
    {Annotation::Kind::List},
    {Annotation::Kind::Enum},
    {Annotation::Kind::Decimal},
    {Annotation::Kind::Date},
    {Annotation::Kind::Time, 0, 3},
    {Annotation::Kind::Time, 0, 6},
    {Annotation::Kind::Timestamp, 0, 3},
    {Annotation::Kind::Timestamp, 0, 6},
    {Annotation::Kind::Integer, 8},
    {Annotation::Kind::Integer, 16},
    {Annotation::Kind::Integer, 32},
    {Annotation::Kind::Integer, 64},
    {Annotation::Kind::Integer, 8, 0, true},
    {Annotation::Kind::Integer, 16, 0, true},
    {Annotation::Kind::Integer, 32, 0, true},
    {Annotation::Kind::Integer, 64, 0, true},
    {Annotation::Kind::Json},
    {Annotation::Kind::Bson},
    {Annotation::Kind::Interval},
}};

/// A node of the schema's tree, which is listed depth first.
struct SchemaElement {
    std::string name;
    Repetition repetition = Repetition::Required;
    /// Nothing for a group.
    std::optional<StoredType> type;
    size_t length = 0;
    size_t children = 0;
    Annotation annotation;
};

/// Bytes of the file.
struct Extent {
    size_t end() const { return offset + size; }

    size_t offset = 0;
    size_t size = 0;
};

/// Of a chunk or a page. Bounds are stored values with no length before them.
struct Statistics {
    std::optional<std::string> min;
    std::optional<std::string> max;
    std::optional<size_t> nulls;
    bool hasOnlyNulls = false;
    /// The bounds are from the time when all types were compared as signed.
    bool isLegacy = false;
};

/// One leaf in one row group. An extent whose offset is 0 is absent.
struct ColumnChunk {
    Codec codec = Codec::None;
    size_t entries = 0;
    Extent pages;
    Statistics statistics;
    Extent offsetIndex;
    Extent columnIndex;
    /// Its size may be unknown.
    Extent bloomFilter;

    // Only for writing.
    size_t firstDataPage = 0;
    size_t uncompressedSize = 0;
    size_t codedPages = 0;
    size_t plainPages = 0;
};

struct PageHeader {
    PageType type = PageType::Data;
    size_t uncompressedSize = 0;
    size_t compressedSize = 0;
    std::optional<UInt32> checksum;
    size_t entries = 0;
    Encoding encoding = Encoding::Plain;
    // Of a Data page.
    Encoding definitionEncoding = Encoding::Runs;
    Encoding repetitionEncoding = Encoding::Runs;
    // Of a DataV2 page, whose levels are never compressed.
    size_t definitionBytes = 0;
    size_t repetitionBytes = 0;
    bool isCompressed = true;
};

struct PageLocation {
    Extent extent;
    size_t firstRow = 0;
};

/// A footer as it is read. A wide file has many chunks and a query needs few, so they are left as bytes.
struct FileMetadata {
    struct RowGroup {
        size_t rows = 0;
        std::vector<std::string_view> chunks;
    };

    std::vector<SchemaElement> schema;
    std::vector<RowGroup> rowGroups;
};

struct WrittenRowGroup {
    size_t rows = 0;
    std::vector<ColumnChunk> chunks;
};

FileMetadata parseFileMetadata(std::string_view bytes);
ColumnChunk parseColumnChunk(std::string_view bytes);
std::vector<PageLocation> parseOffsetIndex(std::string_view bytes);
std::vector<Statistics> parseColumnIndex(std::string_view bytes);
// These two consume the start of `bytes`.
PageHeader takePageHeader(std::string_view& bytes);
/// The size of the bits that follow, or 0 if they are of a kind that we do not know.
size_t takeBloomFilterHeader(std::string_view& bytes);

std::string serializeFileMetadata(std::span<const SchemaElement> schema, std::span<const WrittenRowGroup> rowGroups);
std::string serializeOffsetIndex(std::span<const PageLocation> pages);
std::string serializeColumnIndex(std::span<const Statistics> pages);
std::string serializePageHeader(const PageHeader& header);
std::string serializeBloomFilterHeader(size_t size);

}  // namespace millrace::pq
