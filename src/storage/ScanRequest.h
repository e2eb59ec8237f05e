#pragma once

#include "columns/Chunk.h"
#include "columns/SortDescription.h"
#include "expression/DynamicFilter.h"

namespace millrace {

/// What a query wants from a table. Fields carry the table's names and types, and the query's ids.
struct ScanRequest {
    /// The columns to return, in order. With none, chunks carry only their row counts.
    Header columns;
    /// Further columns that only the filters read.
    Header filterColumns;
    /// Predicates that every returned row satisfies, in the order written: one raises no error for a row that those
    /// before it reject. Only a table that appliesFilters() is given any, or any dynamic ones.
    Exprs filters;
    std::vector<DynamicFilterPtr> dynamicFilters;
    /// The query will use no more than this many of the rows that pass. A hint.
    std::optional<size_t> limit;
    bool final = false;
    /// If there is one, the rows come as one stream in this order: a prefix of Table::sortColumns(), or its exact
    /// reverse. Its keys need not be among `columns`. Not for FINAL.
    SortDescription order;
    /// The most streams to return, and the most rows in a chunk.
    size_t streams = 1;
    size_t chunkRows = kChunkRows;
    /// Whether a table that has narrow rows ready may give longer chunks, which spread the fixed cost of each.
    bool allowsLongChunks = false;

    /// All that the scan reads: `columns`, then `filterColumns`.
    Header inputs() const;
};

}  // namespace millrace
