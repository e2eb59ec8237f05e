#pragma once

#include "columns/Column.h"
#include "columns/SortDescription.h"

namespace millrace {

/// Rows on their way into a table, as the chunks that they came in. Each has the stored columns, then the partition
/// key, then the sort key.
struct Batch {
    /// Neighbouring rows of one chunk.
    struct Stretch {
        size_t chunk;
        size_t begin;
        size_t rows;
    };

    std::vector<Columns> chunks;
    /// The row of the batch at which each chunk starts.
    std::vector<size_t> starts;
    size_t rows = 0;
    /// What the stored columns would take up if flat, and what they keep in memory as they are.
    size_t flatBytes = 0;
    size_t heldBytes = 0;

    void add(Columns columns, size_t count, size_t flat, size_t held);
    void add(Batch later);

    /// Sorts the rows by their keys, if moving whole chunks can do that, as it can when several streams have read
    /// sorted data. Rows that tie keep their order. Otherwise it changes nothing, and returns false.
    bool sortByMovingChunks(const SortDescription& order);

    /// The rows from this one to the end of its chunk.
    Stretch stretchFrom(size_t row) const;
    /// One column of those rows, in any encoding.
    ColumnPtr read(size_t position, std::span<const Stretch> stretches) const;
    /// Lets go of a column, and returns its pieces.
    Columns takeColumn(size_t position);
};

}  // namespace millrace
