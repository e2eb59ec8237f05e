#pragma once

#include "storage/merge_tree/Part.h"

namespace millrace {

/// Writes one part: the keys of its rows in order, and each column's blocks in order. Different columns may be written
/// at once. If it is destroyed before publish(), it removes its file.
class PartWriter {
public:
    /// `partitionKey` has a column of one row for each part of that key. `rowBytes` is the size of an average row.
    PartWriter(TableLayoutPtr layout, std::shared_ptr<DataDirectory> directory, Columns partitionKey, size_t rowBytes);
    PartWriter(const PartWriter&) = delete;
    PartWriter& operator=(const PartWriter&) = delete;
    ~PartWriter();

    size_t blockRows() const { return summary_.blockRows; }
    size_t rows() const { return summary_.rows; }

    /// Announces further rows, by the values of their sort key.
    void addRows(const Columns& sortKey, size_t count);
    /// A column's next block, which has blockRows() rows unless it is the last.
    void addBlock(size_t column, const ColumnPtr& values);
    /// After the last block.
    void finish();

    /// Makes the finished file durable.
    void sync();
    /// The finished part, which from now on owns the file. `record` says where it stands in its table.
    PartPtr publish(PartRecord record);

private:
    struct ColumnState {
        PodVector<char> directory;
        DistinctSketch sketch;
    };

    /// Reserves room at the end of the file.
    UInt64 allocate(size_t bytes) { return fileBytes_.fetch_add(bytes); }
    Extent append(const PodVector<char>& bytes);

    TableLayoutPtr layout_;
    std::shared_ptr<DataDirectory> directory_;
    Columns partitionKey_;
    size_t rowBytes_;
    PartSummary summary_;
    FilePtr file_;
    std::atomic<UInt64> fileBytes_ = 0;
    std::vector<ColumnState> columns_;
    PodVector<char> index_;
    PodVector<char> lastKey_;
};

}  // namespace millrace
