#pragma once

#include "BloomFilter.h"
#include "PageStream.h"
#include "base/Settings.h"
#include "expression/ValueRange.h"

namespace millrace::pq {

/// An open file: its footer, and the bytes that the footer points to. Thread-safe.
class ParquetFile {
public:
    ParquetFile(ByteSourcePtr source, const Settings& settings);

    bool isRemote() const { return source_->isRemote(); }
    const Schema& schema() const { return schema_; }
    size_t rowGroups() const;
    size_t rowsIn(size_t rowGroup) const;

    /// Its pages lie within the file.
    ColumnChunk chunk(size_t rowGroup, size_t leaf) const;
    PodVector<char> read(Extent extent) const;
    /// `fetched` is as for a PageStream.
    PageStream pages(size_t leaf, const ColumnChunk& chunk, Buffer fetched) const {
        return {*source_, schema_.leaves[leaf], chunk, std::move(fetched), verifiesChecksums_};
    }

    struct Footer;

private:
    ByteSourcePtr source_;
    size_t size_;
    std::shared_ptr<const Footer> footer_;
    Schema schema_;
    bool verifiesChecksums_;
};

/// What a file says of one leaf in one row group, short of its pages. Each index is read when it is first needed.
class ChunkIndex {
public:
    ChunkIndex(const ParquetFile& file, size_t rowGroup, size_t leaf);

    const ColumnChunk& chunk() const { return chunk_; }
    /// Its `mayContain` refers to this object.
    ValueRange range();
    /// Over the pages that hold some rows.
    ValueRange range(size_t begin, size_t count);
    /// Empty if the file does not give them.
    std::span<const PageLocation> pageLocations();

private:
    bool mayContain(const Value& value);

    const ParquetFile& file_;
    const Leaf& leaf_;
    ColumnChunk chunk_;
    std::optional<std::vector<PageLocation>> locations_;
    std::optional<std::vector<ValueRange>> pageRanges_;
    bool hasReadBloomFilter_ = false;
    std::optional<BloomFilter> bloomFilter_;
};

}  // namespace millrace::pq
