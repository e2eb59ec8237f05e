#pragma once

#include "storage/merge_tree/PartSet.h"

namespace millrace {

/// Chunks that hold the stored columns, then the partition key, then the sort key.
struct Batch {
    std::vector<Columns> chunks;
    size_t rows = 0;
    /// What the stored columns would take up if flat, and what they keep in memory as they are.
    size_t flatBytes = 0;
    size_t heldBytes = 0;

    void add(Columns columns, size_t count, size_t flat, size_t held);
    /// Also lets go of its pieces.
    ColumnPtr takeColumn(size_t position);
};

struct InsertOptions {
    size_t threads = 1;
    /// In one batch. 0 for no limit.
    size_t mostPartitions = 0;
    /// Whether the table's rule, if it has one, is applied to each batch.
    bool folds = true;
    /// Identifies the insert. If it is empty and `hashesRows`, the rows do.
    std::string token;
    bool hashesRows = false;
};

/// Sorts the rows, and writes a part for each of their partitions.
Parts writeBatch(const PartSet& set, Batch batch, const InsertOptions& options);

}  // namespace millrace
