#pragma once

#include "storage/merge_tree/part/Part.h"

namespace millrace {

/// Rows, granules or blocks from `begin` up to `end`.
struct IndexRange {
    size_t begin = 0;
    size_t end = 0;
};

/// Rules out rows by the partition key, the sparse index and Bloom filters. Thread-safe.
class PartPruner {
public:
    /// The filters read `columns`, which have the table's names.
    PartPruner(TableLayoutPtr layout, const Header& columns, const Exprs& filters);

    /// The blocks that may have rows that pass, in order.
    std::vector<UInt32> blocksOf(const Part& part) const;
    /// The stretch of a block that may.
    IndexRange rowsOf(const Part& part, size_t block) const;

private:
    /// A filter that passes only rows in which a column with Bloom filters has one of a few values.
    struct Lookup {
        size_t position;
        PodVector<UInt64> hashes;
    };

    void addLookup(const Expr& filter, const Header& columns);
    /// Of some whole granules, by the part's rows that they cover.
    Verdict judge(const Part& part, size_t beginRow, size_t endRow) const;
    void search(const Part& part, IndexRange blocks, std::vector<UInt32>& found) const;

    TableLayoutPtr layout_;
    std::vector<Lookup> lookups_;
    std::optional<RangeAnalysis> onPartition_;
    /// Only if the filters constrain the key's first part. Otherwise the blocks' own ranges do as well, for less work.
    std::optional<RangeAnalysis> onKey_;
};

}  // namespace millrace
