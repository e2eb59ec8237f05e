#pragma once

#include "PageStream.h"
#include "RunDecoder.h"
#include "columns/ColumnBuilder.h"

namespace millrace::pq {

struct LeafBatch {
    /// A row for each slot. Coded if the file has a dictionary for all of them.
    ColumnPtr column;
    /// The levels of every entry. A leaf outside any list has no repetitions, and no definitions if it has no NULLs.
    PodVector<UInt8> definitions;
    PodVector<UInt8> repetitions;
};

/// Decodes one leaf of one row group, from its first row onwards.
class LeafReader {
public:
    LeafReader(const Leaf& leaf, PageStream pages);

    /// The next row that it would read.
    size_t row() const { return row_; }
    LeafBatch read(size_t rows);
    /// Moves on to a later row. The locations of the pages, if there are any, let it leave those before unread.
    void skipTo(size_t row, std::span<const PageLocation> pages);

private:
    /// Moves over whole rows. With a batch, it adds their levels to that, and their values to `codes_` or `values_`.
    void advance(size_t rows, LeafBatch* batch);
    /// The entry of the page at which `rows` more rows end, or else the page's end. Deducts the rows that begin.
    size_t findEnd(size_t& rows) const;
    bool loadPage(size_t& unwanted);
    void loadDictionary(Page page);
    void keepLevels(size_t end, size_t earlier, LeafBatch& batch) const;
    void readValues(size_t count);
    void skipValues(size_t count);
    void decodeCodes();
    /// Spreads `codes_`, one for each value, over the slots, and gives `missing` to those that have none.
    void spreadCodes(std::span<const UInt8> definitions, UInt32 missing);
    ColumnPtr finishValues(std::span<const UInt8> definitions);

    const Leaf& leaf_;
    PageStream pages_;
    size_t row_ = 0;
    /// For a Nullable leaf it is Nullable, and ends with a NULL.
    ColumnPtr dictionary_;
    size_t dictionarySize_ = 0;

    Page page_;
    size_t position_ = 0;
    PodVector<UInt8> definitions_;
    PodVector<UInt8> repetitions_;
    RunDecoder runs_;

    /// The values of the batch so far: those in `values_`, then those in `codes_`.
    ColumnBuilder values_;
    PodVector<UInt32> codes_;
};

}  // namespace millrace::pq
