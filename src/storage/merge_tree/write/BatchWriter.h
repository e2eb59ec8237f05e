#pragma once

#include "storage/merge_tree/PartSet.h"
#include "storage/merge_tree/write/Batch.h"

namespace millrace {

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
