#include "ParquetFile.h"

#include <absl/base/no_destructor.h>

#include "Bytes.h"
#include "PlainValues.h"
#include "columns/ColumnOperations.h"
#include "formats/columnar/Adaptation.h"

namespace millrace::pq {

struct ParquetFile::Footer {
    std::string bytes;
    FileMetadata metadata = parseFileMetadata(bytes);
};

namespace {

/// Parsing a wide file's footer takes longer than reading a column, so the last few are kept. They are found by their
/// bytes, which cannot go stale.
std::shared_ptr<const ParquetFile::Footer> parseFooter(std::string_view bytes) {
    constexpr size_t kKept = 4;
    constexpr size_t kLargestKept = 16 << 20;
    static std::mutex mutex;
    static absl::NoDestructor<std::deque<std::shared_ptr<const ParquetFile::Footer>>> recent;
    std::unique_lock lock(mutex);
    for (const auto& footer : *recent) {
        if (footer->bytes == bytes) return footer;
    }
    lock.unlock();
    auto footer = std::make_shared<const ParquetFile::Footer>(std::string(bytes));
    lock.lock();
    if (bytes.size() <= kLargestKept) recent->push_front(footer);
    if (recent->size() > kKept) recent->pop_back();
    return footer;
}

/// A file ends with its footer, the footer's length and four letters. One read usually gets them all.
std::shared_ptr<const ParquetFile::Footer> readFooter(const ParquetFile& file, size_t size) {
    constexpr size_t kEndingBytes = 8;
    const size_t guess = std::min<size_t>(size, 64 << 10);
    PodVector<char> bytes = file.read({.offset = size - guess, .size = guess});
    const std::string_view tail(bytes);
    if (tail.ends_with("PARE")) fail(ErrorCode::NOT_IMPLEMENTED, "Encrypted Parquet cannot be read");
    const size_t length = size >= kEndingBytes ? load<UInt32>(bytes.end() - kEndingBytes) : 0;
    if (!tail.ends_with("PAR1") || length + kEndingBytes > size) {
        fail(ErrorCode::INCORRECT_DATA, "The file does not end with a Parquet footer: it is cut short, or not Parquet");
    }
    if (length + kEndingBytes <= guess) return parseFooter(tail.substr(guess - kEndingBytes - length, length));
    return parseFooter(std::string_view(file.read({.offset = size - kEndingBytes - length, .size = length})));
}

std::optional<Value> boundValue(const Leaf& leaf, const std::optional<std::string>& stored) {
    if (!stored || (leaf.width != 0 && stored->size() != leaf.width)) return std::nullopt;
    ColumnBuilder builder(leaf.type);
    readStoredValue(leaf, *stored, builder);
    return valueAt(*builder.finish(), 0, leaf.type);
}

ValueRange rangeOf(const Leaf& leaf, const Statistics& statistics) {
    if (statistics.hasOnlyNulls) return {.mayHaveValue = false};
    ValueRange range{.mayBeNull = statistics.nulls != 0};
    const bool isSigned = leaf.stored < StoredType::ByteArray && !leaf.type.isUnsigned();
    if (!leaf.isOrdered || (statistics.isLegacy && !isSigned)) return range;
    range.low = boundValue(leaf, statistics.min);
    if (!leaf.type.isFloat()) {
        range.high = boundValue(leaf, statistics.max);
    } else if (range.low && std::isnan(range.low->as<Float64>())) {
        // Bounds leave out NaN, which to us follows all numbers. Old writers let it spoil them.
        range.low.reset();
    }
    return range;
}

/// The bytes that a Bloom filter would have hashed, for the types where every writer agrees on them.
std::optional<std::string> storedForm(const Leaf& leaf, const Value& value) {
    if (leaf.type.isText()) return value.string();
    if (leaf.coding == Leaf::Coding::Uuid)
        return std::string(swapUuidBytes(*flatten(constantColumn(leaf.type, value, 1)))->bytesAt(0));
    if (leaf.stored != StoredType::Int32 && leaf.stored != StoredType::Int64) return std::nullopt;
    const auto number = value.as<Int64>();
    return std::string(reinterpret_cast<const char*>(&number), leaf.width);
}

std::optional<BloomFilter> readBloomFilter(const ParquetFile& file, Extent extent) {
    // The header, and no more than the least filter that can follow it.
    constexpr size_t kHeaderBytes = 40;
    const PodVector<char> first = file.read({.offset = extent.offset, .size = std::max(extent.size, kHeaderBytes)});
    std::string_view rest(first);
    const size_t size = takeBloomFilterHeader(rest);
    if (size <= rest.size()) return BloomFilter::fromBytes(rest.substr(0, size));
    const size_t offset = extent.offset + first.size() - rest.size();
    return BloomFilter::fromBytes(std::string_view(file.read({.offset = offset, .size = size})));
}

}  // namespace

ParquetFile::ParquetFile(ByteSourcePtr source, const Settings& settings)
    : source_(std::move(source)),
      size_(source_->size()),
      footer_(readFooter(*this, size_)),
      schema_(footer_->metadata.schema, settings.flag("input_format_parquet_local_time_as_utc") ? "UTC" : ""),
      verifiesChecksums_(settings.flag("input_format_parquet_verify_checksums")) {}

size_t ParquetFile::rowGroups() const { return footer_->metadata.rowGroups.size(); }

size_t ParquetFile::rowsIn(size_t rowGroup) const { return footer_->metadata.rowGroups[rowGroup].rows; }

ColumnChunk ParquetFile::chunk(size_t rowGroup, size_t leaf) const {
    const std::vector<std::string_view>& chunks = footer_->metadata.rowGroups[rowGroup].chunks;
    if (chunks.size() != schema_.leaves.size()) failDamaged("a row group has other columns than the schema");
    ColumnChunk chunk = parseColumnChunk(chunks[leaf]);
    if (chunk.pages.offset > size_ || chunk.pages.size > size_ - chunk.pages.offset) {
        failDamaged("a column lies outside the file");
    }
    return chunk;
}

PodVector<char> ParquetFile::read(Extent extent) const {
    if (extent.offset > size_ || extent.size > size_ - extent.offset) failDamaged("an index lies outside the file");
    PodVector<char> bytes(extent.size);
    if (extent.size != 0) source_->readAt(extent.offset, bytes);
    return bytes;
}

ChunkIndex::ChunkIndex(const ParquetFile& file, size_t rowGroup, size_t leaf)
    : file_(file), leaf_(file.schema().leaves[leaf]), chunk_(file.chunk(rowGroup, leaf)) {
    // A remote chunk is fetched whole, so an index of its pages would only add requests.
    if (file.isRemote()) chunk_.offsetIndex = chunk_.columnIndex = {};
}

ValueRange ChunkIndex::range() {
    ValueRange range = rangeOf(leaf_, chunk_.statistics);
    if (chunk_.bloomFilter.offset != 0) range.mayContain = [this](const Value& value) { return mayContain(value); };
    return range;
}

ValueRange ChunkIndex::range(size_t begin, size_t count) {
    if (chunk_.columnIndex.offset == 0 || pageLocations().size() < 2) return {};
    const std::span<const PageLocation> pages = pageLocations();
    if (!pageRanges_) {
        std::vector<ValueRange> ranges;
        for (const Statistics& page : parseColumnIndex(std::string_view(file_.read(chunk_.columnIndex)))) {
            ranges.push_back(rangeOf(leaf_, page));
        }
        if (ranges.size() != pages.size()) failDamaged("the indexes of a column's pages disagree");
        pageRanges_ = std::move(ranges);
    }
    ValueRange range = ValueRange::empty();
    size_t page = std::ranges::upper_bound(pages, begin, {}, &PageLocation::firstRow) - pages.begin() - 1;
    for (; page < pages.size() && pages[page].firstRow < begin + count; ++page) range.widen((*pageRanges_)[page]);
    return range;
}

std::span<const PageLocation> ChunkIndex::pageLocations() {
    if (chunk_.offsetIndex.offset == 0) return {};
    if (!locations_) {
        std::vector<PageLocation> pages = parseOffsetIndex(std::string_view(file_.read(chunk_.offsetIndex)));
        if (!pages.empty() && (pages[0].firstRow != 0 || !std::ranges::is_sorted(pages, {}, &PageLocation::firstRow))) {
            failDamaged("the index of a column's pages is out of order");
        }
        locations_ = std::move(pages);
    }
    return *locations_;
}

bool ChunkIndex::mayContain(const Value& value) {
    const std::optional<std::string> stored = storedForm(leaf_, value);
    if (!stored) return true;
    if (!std::exchange(hasReadBloomFilter_, true)) bloomFilter_ = readBloomFilter(file_, chunk_.bloomFilter);
    return !bloomFilter_ || bloomFilter_->mayContain(BloomFilter::hash(*stored));
}

}  // namespace millrace::pq
