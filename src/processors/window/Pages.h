#pragma once

#include <deque>

#include "columns/ColumnBuilder.h"
#include "columns/spill/SpillFile.h"
#include "processors/window/RangeKeys.h"
#include "processors/window/SortedPartitions.h"

namespace millrace {

/// One sorted partition on disk, in which any position, group of peers or key can be found by reading one page.
/// The last few pages that were read stay in memory. It refers to its arguments.
class Pages {
public:
    struct Page {
        /// Flat.
        Chunk rows;
        /// As WindowRows::peers().
        PodVector<UInt32> peers;
        /// Made when first needed.
        std::optional<RangeKeys> rangeKeys;
    };

    /// The pages are small enough for a few to be worked on within `memoryBytes`.
    Pages(const Header& header, const Window& window, SpillFile& file, size_t memoryBytes);

    /// Adds flat rows that follow the earlier ones. Not after the first read.
    void append(const Chunk& rows);

    size_t size() const { return entries_.size(); }
    size_t rows() const { return rows_; }
    size_t firstRow(size_t page) const { return page < size() ? entries_[page].firstRow : rows_; }
    /// The number of the group of peers that a page's first row is in.
    size_t firstGroup(size_t page) const { return entries_[page].firstGroup; }
    /// The last page for a position past the end.
    size_t pageOf(size_t position) const;

    std::shared_ptr<Page> read(size_t page);
    /// The position of a group's first row; 0 or rows() for one that is before the first or past the last.
    size_t startOfGroup(Int64 group);
    /// For each of the keys, moved by `shift`, writes the position that RangeKeys::advance() describes.
    void locate(const RangeKeys& keys, Int64 shift, bool isEnd, UInt32* out);

private:
    struct Entry {
        SpilledChunk stored;
        size_t firstRow;
        size_t firstGroup;
        /// Where the group of its first row starts, and where that of its last row ends.
        size_t peersBegin;
        size_t peersEnd;
    };

    void appendPage(const Chunk& rows);
    /// The rows, after the first, at which a group starts.
    PodVector<UInt32> groupStarts(const Chunk& rows) const;

    const Header& header_;
    const Window& window_;
    SpillFile& file_;
    size_t memoryBytes_;

    std::vector<Entry> entries_;
    size_t rows_ = 0;
    size_t groups_ = 0;
    /// Where the last group starts: its position, and its first page. The pages from there on lack their `peersEnd`.
    size_t openGroupRow_ = 0;
    size_t openGroupPage_ = 0;
    /// The ORDER BY keys of the last row.
    Columns lastKeys_;
    /// If those are one number, its value in the last row of each page.
    std::optional<ColumnBuilder> lastNumbers_;
    std::optional<RangeKeys> directory_;
    /// The most recently used first.
    std::deque<std::pair<size_t, std::shared_ptr<Page>>> cache_;
};

}  // namespace millrace
