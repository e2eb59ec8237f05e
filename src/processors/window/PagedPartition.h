#pragma once

#include "processors/window/PagedAggregate.h"

namespace millrace {

/// Computes a window's calls for a partition that is too large for memory. It refers to its arguments.
class PagedPartition {
public:
    PagedPartition(const Header& header, const Window& window, SpillFile& file, size_t memoryBytes)
        : header_(header),
          window_(window),
          pages_(header, window, file, memoryBytes),
          aggregates_(window.calls.size()) {}

    /// Takes all the rows, flat and sorted, before the first page is computed.
    void append(const Chunk& rows) { pages_.append(rows); }

    bool isDone() const { return nextPage_ == pages_.size(); }
    /// The next rows, with a further column for each call.
    Chunk computeNextPage();

private:
    class PageRows;

    const Header& header_;
    const Window& window_;
    Pages pages_;
    /// For each call that is one.
    std::vector<std::optional<PagedAggregate>> aggregates_;
    size_t nextPage_ = 0;
};

}  // namespace millrace
