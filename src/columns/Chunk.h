#pragma once

#include "columns/Column.h"

namespace millrace {

/// Rows in a chunk unless a setting says otherwise: few enough for a stream's columns to stay in the L2 cache.
inline constexpr size_t kChunkRows = 8192;

/// Side information that travels with a chunk, for processors that agree on a subclass.
struct ChunkInfo {
    virtual ~ChunkInfo() = default;
};

/// Columns of equal length, on their way through a pipeline. It may have rows and no columns.
class Chunk {
public:
    Chunk() = default;
    Chunk(Columns columns, size_t rows);
    Chunk(Chunk&& other) noexcept;
    Chunk& operator=(Chunk&& other) noexcept;
    ~Chunk();

    size_t rows() const { return rows_; }
    const Columns& columns() const { return columns_; }
    const ColumnPtr& operator[](size_t position) const { return columns_[position]; }
    size_t byteSize() const;

    /// Leaves the chunk with no columns and no rows.
    Columns takeColumns();
    /// Replaces the contents and keeps the side information.
    void setColumns(Columns columns, size_t rows);

    std::shared_ptr<const ChunkInfo> info;

private:
    Columns columns_;
    size_t rows_ = 0;
};

}  // namespace millrace
