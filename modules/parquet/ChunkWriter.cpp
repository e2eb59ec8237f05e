#include "ChunkWriter.h"

#include "columns/Chunk.h"
#include "columns/ColumnOperations.h"

namespace millrace::pq {
namespace {

/// A page ends here at the latest, so that its bounds rule something out.
constexpr size_t kPageRows = 32768;

/// Roughly, once flat.
size_t flatSize(const Column& column) {
    if (column.isFlat()) return column.byteSize();
    return column.dictionary()->byteSize() * column.size() / std::max<size_t>(column.dictionary()->size(), 1);
}

}  // namespace

Extent FileOutput::write(std::string_view bytes) {
    constexpr size_t kLeastWrite = 32 << 10;
    if (pending_.size() + bytes.size() >= kLeastWrite && !pending_.empty()) {
        sink_->write(std::string_view(pending_));
        pending_.clear();
    }
    bytes.size() >= kLeastWrite ? sink_->write(bytes) : pending_.append(bytes);
    return {.offset = std::exchange(position_, position_ + bytes.size()), .size = bytes.size()};
}

void FileOutput::finish() {
    sink_->write(std::string_view(pending_));
    sink_->finish();
}

ChunkWriter::ChunkWriter(const LeafPath& leaf, const ChunkOptions& options) : leaf_(leaf), options_(options) {
    if (!leaf.type.is(TypeId::Bool) && options.dictionaryBytes != 0) keys_.emplace(DataTypes{leaf.type});
}

void ChunkWriter::add(const ColumnPtr& rows) {
    const size_t parts = std::max<size_t>(divideRoundingUp(flatSize(*rows), options_.pageBytes), 1);
    const size_t step = std::min(divideRoundingUp(rows->size(), parts), kChunkRows);
    for (size_t begin = 0; begin < rows->size(); begin += step) {
        addToPage(slice(rows, begin, std::min(step, rows->size() - begin)));
    }
}

void ChunkWriter::addToPage(const ColumnPtr& rows) {
    const Shredded shredded = leaf_.shred(rows);
    const size_t values = shredded.values->size();
    open_.rows += rows->size();
    open_.entries += std::max(shredded.definitions.size(), values);
    open_.values += values;
    open_.definitions.append(shredded.definitions);
    open_.repetitions.append(shredded.repetitions);
    open_.plainBytes += flatSize(*shredded.values);
    open_.pieces.push_back(shredded.values);
    if (keys_ && values != 0) open_.codes.append(keys_->insert({shredded.values}, values));
    if (open_.rows >= kPageRows || open_.plainBytes >= options_.pageBytes) closePage();
}

void ChunkWriter::closePage() {
    if (open_.rows == 0) return;
    // A dictionary is given up at once if most of the first values are distinct, and later if it grows too large.
    if (keys_ && !dictionary_ && keys_->size() * 8 > open_.values * 7) keys_.reset();
    if (keys_ && keys_->size() > (dictionary_ ? dictionary_->size() : 0)) {
        const ColumnPtr grown = keys_->allKeys().front();
        if (grown->byteSize() <= options_.dictionaryBytes) {
            dictionary_ = grown;
        } else {
            keys_.reset();
        }
    }
    open_.isCoded = keys_ && dictionary_;
    const size_t endRow = open_.firstRow + open_.rows;
    pages_.push_back(std::exchange(open_, {.firstRow = endRow}));
}

std::pair<size_t, size_t> ChunkWriter::endRound(size_t mostRows) {
    closePage();
    const bool hasBloomFilter = options_.bloomBitsPerValue && !leaf_.type.is(TypeId::Bool) && !leaf_.type.isFloat();
    if (hasBloomFilter && !keys_ && !bloomFilter_) {
        double values = 0;
        for (const DataPage& page : pages_) values += static_cast<double>(page.values);
        const double growth = static_cast<double>(mostRows) / static_cast<double>(open_.firstRow);
        bloomFilter_.emplace(static_cast<size_t>(std::min(values * growth * *options_.bloomBitsPerValue, 1e15)));
    }
    return {std::exchange(firstOfRound_, pages_.size()), pages_.size()};
}

void ChunkWriter::encode(size_t index) {
    DataPage& page = pages_[index];
    PageEncoder encoder;
    encoder.addLevels(std::exchange(page.repetitions, {}), leaf_.maxRepetition);
    encoder.addLevels(std::exchange(page.definitions, {}), leaf_.maxDefinition);
    Columns pieces = std::exchange(page.pieces, {});
    const PodVector<UInt32> codes = std::exchange(page.codes, {});
    if (page.isCoded) {
        encoder.addCodes(codes, dictionary_->size());
        PodVector<UInt8> used(dictionary_->size(), 0);
        for (const UInt32 code : codes) used[code] = 1;
        pieces = {take(dictionary_, positionsOf(used))};
    } else if (leaf_.type.is(TypeId::Bool)) {
        pieces = {concatenate(pieces)};
    }
    Columns bounds;
    for (const ColumnPtr& piece : pieces) {
        if (piece->size() == 0) continue;
        const ColumnPtr flat = flatten(piece);
        bounds.push_back(boundsOf(flat, leaf_.type));
        if (page.isCoded) continue;
        const ColumnPtr stored = inStoredOrder(flat, leaf_.type);
        encoder.addPlain(*stored, leaf_.type);
        addToBloomFilter(*stored);
    }
    if (!bounds.empty() && !std::ranges::contains(bounds, nullptr))
        page.bounds = boundsOf(concatenate(bounds), leaf_.type);
    page.encoded = encoder.finish(
        {.entries = page.entries, .encoding = page.isCoded ? Encoding::Dictionary : Encoding::Plain}, options_.pages);
}

void ChunkWriter::addToBloomFilter(const Column& stored) {
    if (!bloomFilter_) return;
    const PodVector<UInt64> hashes = BloomFilter::hashes(stored);
    const std::scoped_lock lock(bloomMutex_);
    bloomFilter_->add(hashes);
}

size_t ChunkWriter::compressedSize() const {
    size_t size = 0;
    for (const DataPage& page : pages_) size += page.encoded.bytes.size();
    return size;
}

void ChunkWriter::seal() {
    const double bitsPerValue = options_.bloomBitsPerValue.value_or(0);
    if (dictionary_) {
        const ColumnPtr stored = inStoredOrder(dictionary_, leaf_.type);
        PageEncoder encoder;
        encoder.addPlain(*stored, leaf_.type);
        dictionaryPage_ = encoder.finish({.type = PageType::Dictionary, .entries = stored->size()}, options_.pages);
        if (options_.bloomBitsPerValue && !bloomFilter_ && !leaf_.type.isFloat()) {
            bloomFilter_.emplace(static_cast<size_t>(static_cast<double>(stored->size()) * bitsPerValue));
        }
        addToBloomFilter(*stored);
    }
    if (bloomFilter_) bloomFilter_->shrink(bitsPerValue);
}

Statistics ChunkWriter::statisticsOf(std::span<const DataPage> pages) const {
    size_t nulls = 0;
    Columns bounds;
    for (const DataPage& page : pages) {
        nulls += page.entries - page.values;
        if (page.values != 0) bounds.push_back(page.bounds);
    }
    Statistics statistics{.nulls = nulls, .hasOnlyNulls = bounds.empty()};
    if (bounds.empty() || std::ranges::contains(bounds, nullptr)) return statistics;
    const ColumnPtr stored = inStoredOrder(boundsOf(concatenate(bounds), leaf_.type), leaf_.type);
    statistics.min = stored->bytesAt(0);
    statistics.max = stored->bytesAt(1);
    return statistics;
}

ColumnChunk ChunkWriter::writePages(FileOutput& out) {
    ColumnChunk chunk{.codec = options_.pages.codec,
                      .pages = out.write(std::string_view(dictionaryPage_.bytes)),
                      .statistics = statisticsOf(pages_),
                      .firstDataPage = out.position(),
                      .uncompressedSize = dictionaryPage_.uncompressedSize};
    for (const DataPage& page : pages_) {
        locations_.push_back({.extent = out.write(std::string_view(page.encoded.bytes)), .firstRow = page.firstRow});
        chunk.entries += page.entries;
        chunk.uncompressedSize += page.encoded.uncompressedSize;
        ++(page.isCoded ? chunk.codedPages : chunk.plainPages);
    }
    chunk.pages.size = out.position() - chunk.pages.offset;
    return chunk;
}

Extent ChunkWriter::writeBloomFilter(FileOutput& out) const {
    if (!bloomFilter_) return {};
    Extent extent = out.write(serializeBloomFilterHeader(bloomFilter_->bytes().size()));
    extent.size += out.write(bloomFilter_->bytes()).size;
    return extent;
}

PageIndex ChunkWriter::index() const {
    PageIndex index{.offsets = serializeOffsetIndex(locations_)};
    std::vector<Statistics> statistics;
    for (const DataPage& page : pages_) {
        statistics.push_back(statisticsOf({&page, 1}));
        if (page.values != 0 && !page.bounds) return index;
    }
    index.statistics = serializeColumnIndex(statistics);
    return index;
}

}  // namespace millrace::pq
