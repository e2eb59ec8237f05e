#pragma once

#include "Schema.h"
#include "expression/ValueRange.h"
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

/// The pages of one leaf in one row group.
class PageStream {
public:
    virtual ~PageStream() = default;
    /// First passes over data pages, without decompressing them, while `unwanted` covers all their entries, which are
    /// deducted from it. Nothing at the end.
    virtual std::optional<Page> next(size_t& unwanted) = 0;
};

/// An open file: all that the reader takes from libparquet. Thread-safe.
class ParquetFile {
public:
    explicit ParquetFile(ByteSourcePtr source);

    const std::string& name() const { return source_->name(); }
    const Schema& schema() const;
    size_t rowGroups() const;
    size_t rowsIn(size_t rowGroup) const;

    ValueRange range(size_t rowGroup, size_t leaf) const;
    std::unique_ptr<PageStream> pages(size_t rowGroup, size_t leaf) const;

    struct Footer;

private:
    ByteSourcePtr source_;
    size_t size_;
    std::shared_ptr<const Footer> footer_;
};

/// Rethrows the exception being handled as an Error that ends with where it happened.
[[noreturn]] void rethrowFrom(std::string_view place);

}  // namespace millrace::pq
