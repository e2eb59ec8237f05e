#pragma once

#include "storage/merge_tree/part/PartFile.h"

namespace millrace {

class Part;
using PartPtr = std::shared_ptr<const Part>;
/// By partition, and within one from the oldest rows to the newest.
using Parts = std::vector<PartPtr>;

/// Sorted rows of one partition. Its first file has the index and the columns as they were written; each later one
/// replaces or adds some columns, or marks rows as deleted. Immutable: a change makes another part of the same files.
class Part {
public:
    /// The record's list of files is made from `files`, less any that later ones have made useless.
    Part(PartRecord record, TableLayoutPtr layout, std::vector<PartFilePtr> files);
    /// One that the catalog lists. Nothing is read yet.
    Part(PartRecord record, TableLayoutPtr layout, const std::shared_ptr<DataDirectory>& directory);

    /// One with all the rows of a new file, which has no place in a table yet.
    static PartPtr of(const PartFilePtr& file, const TableLayoutPtr& layout);

    const PartRecord& record() const { return record_; }
    const TableLayoutPtr& layout() const { return layout_; }
    const std::vector<PartFilePtr>& files() const { return files_; }
    /// `202401_1_5_1`: its partition, its first and last inserts, and its level.
    std::string name() const;

    const PartSummary& summary() const { return checkedSummary(*files_.front()); }
    const Columns& partitionKey() const { return files_.front()->partitionKey(); }
    /// By its position in the layout.
    const PartColumn& column(size_t position) const;
    /// The words of the Bloom filter of a column's block. Empty if it has none.
    Buffer bloomFilter(size_t position, size_t block) const;
    /// A UInt8 column that is 1 for each deleted row, if the block has any. Otherwise null.
    const PartColumn* deletionsIn(size_t block) const;
    /// The indexed key of a granule's first row; or, for one past the last granule, of the part's last row.
    std::vector<Value> keyAt(size_t granule) const;

    /// Whether a merge would store it otherwise: without what is deleted, or with other indexes.
    bool isOutdated() const;
    /// Reads all of it afresh, and fails if any is damaged.
    void verify() const;

private:
    /// The last that has the column, or null.
    const PartFile* fileOf(UInt32 storageId) const;
    /// Fails unless the file has the rows that the catalog says, in the blocks that the first file has.
    const PartSummary& checkedSummary(const PartFile& file) const;

    PartRecord record_;
    TableLayoutPtr layout_;
    std::vector<PartFilePtr> files_;
};

}  // namespace millrace
