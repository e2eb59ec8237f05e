#pragma once

#include <mutex>

#include "BloomFilter.h"
#include "PageEncoder.h"
#include "columns/hash/KeyTable.h"
#include "formats/ByteSink.h"

namespace millrace::pq {

struct ChunkOptions {
    PageOptions pages;
    size_t pageBytes = 0;
    size_t dictionaryBytes = 0;
    /// Nothing for no Bloom filters.
    std::optional<double> bloomBitsPerValue;
};

/// A sink that knows its length.
class FileOutput {
public:
    explicit FileOutput(ByteSinkPtr sink) : sink_(std::move(sink)) {}

    size_t position() const { return position_; }
    /// Returns where the bytes went.
    Extent write(std::string_view bytes);
    void finish();

private:
    ByteSinkPtr sink_;
    PodVector<char> pending_;
    size_t position_ = 0;
};

/// What is written of a chunk at the end of the file.
struct PageIndex {
    std::string offsets;
    /// Empty if some page has no bounds.
    std::string statistics;
};

/// Writes one leaf of one row group, in rounds. A round first divides rows into pages, which is quick but done in
/// order, since the dictionary grows. Then any threads encode and compress those pages.
class ChunkWriter {
public:
    ChunkWriter(const LeafPath& leaf, const ChunkOptions& options);

    /// Takes rows of the leaf's column in the result.
    void add(const ColumnPtr& rows);
    /// Ends the round, in a row group that may grow to `mostRows`. Returns the numbers of the pages to encode.
    std::pair<size_t, size_t> endRound(size_t mostRows);
    /// Thread-safe, for different pages.
    void encode(size_t page);

    size_t compressedSize() const;
    /// Encodes what depends on all rows.
    void seal();
    /// Each of these is called once, in this order.
    ColumnChunk writePages(FileOutput& out);
    Extent writeBloomFilter(FileOutput& out) const;
    PageIndex index() const;

private:
    struct DataPage {
        size_t firstRow = 0;
        size_t rows = 0;
        size_t entries = 0;
        size_t values = 0;
        bool isCoded = false;

        // Until it is encoded. A coded page has codes in place of its pieces of values.
        PodVector<UInt8> definitions;
        PodVector<UInt8> repetitions;
        Columns pieces;
        PodVector<UInt32> codes;
        size_t plainBytes = 0;

        EncodedPage encoded;
        /// Null if it has no values, or they have no order.
        ColumnPtr bounds;
    };

    void addToPage(const ColumnPtr& rows);
    void closePage();
    void addToBloomFilter(const Column& stored);
    Statistics statisticsOf(std::span<const DataPage> pages) const;

    const LeafPath& leaf_;
    const ChunkOptions& options_;
    std::vector<DataPage> pages_;
    DataPage open_;
    size_t firstOfRound_ = 0;

    /// Gone once the values have proved too many for a dictionary.
    std::optional<KeyTable> keys_;
    /// The keys as of the last coded page, if there is one.
    ColumnPtr dictionary_;
    EncodedPage dictionaryPage_;

    std::mutex bloomMutex_;
    std::optional<BloomFilter> bloomFilter_;
    std::vector<PageLocation> locations_;
};

}  // namespace millrace::pq
