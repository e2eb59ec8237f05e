#pragma once

#include "Schema.h"
#include "formats/ByteSource.h"

namespace millrace::pq {

/// A page, decompressed and padded. Its bytes last until the next page is read.
struct Page {
    enum class Kind : UInt8 {
        Dictionary,  ///< PLAIN values.
        Plain,       ///< Whatever the file's own encoding, and with a byte for each boolean.
        Codes,       ///< A byte that gives their width, then runs.
    };

    Kind kind = Kind::Plain;
    /// Entries, NULLs among them.
    size_t count = 0;
    std::string_view repetitions;
    std::string_view definitions;
    std::string_view values;
};

/// The pages of one leaf in one row group, read from the source as they are needed.
class PageStream {
public:
    /// The chunk lies within the source. `fetched` holds all its pages, or is empty.
    PageStream(ByteSource& source, const Leaf& leaf, const ColumnChunk& chunk, Buffer fetched, bool verifiesChecksums);

    /// First passes over data pages, without reading them, while `unwanted` covers all their entries, which are
    /// deducted from it. Nothing at the end.
    std::optional<Page> next(size_t& unwanted);
    /// Makes the page at `offset` the next data page. False if it has been read already.
    bool jumpTo(size_t offset);

private:
    std::string_view bytesAt(size_t offset, size_t size);
    PageHeader takeHeader();
    std::string_view decompressed(std::string_view bytes, size_t size);
    Page decode(const PageHeader& header, std::string_view bytes);
    size_t countValues(const Page& page) const;

    ByteSource& source_;
    const Leaf& leaf_;
    Codec codec_;
    bool verifiesChecksums_;
    size_t position_;
    size_t end_;
    /// Data pages before this offset are passed over.
    size_t firstWanted_ = 0;
    size_t entriesLeft_;

    /// The bytes of the file from `windowStart_`, in one of the two buffers.
    std::string_view window_;
    size_t windowStart_;
    Buffer fetched_;
    PodVector<char> read_;
    PodVector<char> decompressed_;
    Buffer plain_;
};

}  // namespace millrace::pq
