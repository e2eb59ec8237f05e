#pragma once

#include "columns/Chunk.h"

namespace millrace {

/// Hands out a large block of rows as chunks, perhaps in another order. Each chunk is gathered only when it is taken,
/// so it reaches the next processor while it is in cache.
class ChunkCutter {
public:
    ChunkCutter() = default;
    explicit ChunkCutter(Chunk block) : rows_(block.rows()), columns_(block.takeColumns()) {}
    /// Only the rows at `order`.
    ChunkCutter(Columns columns, PodVector<UInt32> order)
        : rows_(order.size()), columns_(std::move(columns)), order_(std::move(order)) {}

    bool isDone() const { return next_ == rows_; }
    /// Up to `maxRows` more. The block is freed with the last.
    Chunk next(size_t maxRows);

private:
    size_t rows_ = 0;
    Columns columns_;
    PodVector<UInt32> order_;
    size_t next_ = 0;
};

}  // namespace millrace
