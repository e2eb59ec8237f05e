#pragma once

#include "processors/sort/TopN.h"

namespace millrace {

class Pipe;
class QueryPipelineBuilder;

struct SortOptions {
    /// Only this many first rows are needed.
    size_t limit = ~size_t{0};
    /// This many first rows are only counted, so any of the rows may stand in for them.
    size_t skipped = 0;
    size_t chunkRows = kChunkRows;
    /// May be empty, and is called only for a small limit.
    TopN::BoundListener onBound;
};

/// Sorts all the streams into one. Rows of one stream that tie keep their order.
void addSorting(QueryPipelineBuilder& pipeline, const SortDescription& description, const SortOptions& options);
void addSorting(Pipe& pipe, const SortDescription& description, const SortOptions& options, size_t threads);

}  // namespace millrace
