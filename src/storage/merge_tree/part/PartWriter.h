#pragma once

#include "storage/merge_tree/part/Part.h"
#include "storage/merge_tree/part/PartOutput.h"

namespace millrace {

/// Encodes one file of a part.
class PartWriter {
public:
    /// Stands for the marks of deleted rows where a column's position is expected.
    static constexpr size_t kDeletions = ~size_t{0};

    /// The first file of a new part, with about `rows` rows of `rowBytes` bytes each. `partitionKey` has a column of
    /// one row for each part of that key.
    PartWriter(TableLayoutPtr layout, std::shared_ptr<DataDirectory> directory, Columns partitionKey, size_t rows,
               size_t rowBytes, size_t mostBlockRows = kMostBlockRows);
    /// A further file of a part, for columns of `layout`.
    PartWriter(TableLayoutPtr layout, std::shared_ptr<DataDirectory> directory, const Part& part);

    size_t blockRows() const { return summary_.blockRows; }
    size_t rows() const { return summary_.rows; }

    /// Announces further rows of a new part, by the values of their sort key.
    void addRows(const Columns& sortKey, size_t count);
    /// Blocks may come in any order, and from many threads at once.
    void addBlock(size_t column, size_t block, const ColumnPtr& values);
    /// As addBlock(), for values that are all of a block of another part's column. It does not decode them, so it is
    /// not for a column that has Bloom filters.
    void copyBlock(size_t column, size_t block, const PartColumn& source, size_t sourceBlock);
    /// Once each column that has a block has all of them.
    PartFilePtr finish();

private:
    struct ColumnState {
        /// What the directory says of each block.
        std::vector<std::string> entries;
        DistinctSketch sketch;
    };

    /// Returns what encodeColumn does.
    ColumnPtr store(UInt32 storageId, size_t block, const ColumnPtr& values, const DataType& type,
                    Compression compression);
    /// Writes a block to the file, and enters it in its column's directory.
    void append(UInt32 storageId, size_t block, const EncodedBytes& bytes, std::span<const char> flagsAndBounds,
                const DistinctSketch& sketch);

    TableLayoutPtr layout_;
    Columns partitionKey_;
    size_t rowBytes_ = 0;
    PartSummary summary_;
    PartOutput output_;
    PodVector<char> index_;
    PodVector<char> lastKey_;
    std::mutex mutex_;
    std::map<UInt32, ColumnState> columns_;
};

}  // namespace millrace
