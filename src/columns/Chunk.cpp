#include "columns/Chunk.h"

#include <utility>

#include "base/Error.h"
#include "columns/ChunkOperations.h"
#include "columns/ColumnOperations.h"

namespace millrace {

Chunk::Chunk(Columns columns, size_t rows) { setColumns(std::move(columns), rows); }

Chunk::Chunk(Chunk&& other) noexcept
    : info(std::move(other.info)), columns_(std::move(other.columns_)), rows_(std::exchange(other.rows_, 0)) {}

Chunk& Chunk::operator=(Chunk&& other) noexcept {
    info = std::move(other.info);
    columns_ = std::exchange(other.columns_, {});
    rows_ = std::exchange(other.rows_, 0);
    return *this;
}

Chunk::~Chunk() = default;

size_t Chunk::byteSize() const {
    size_t bytes = 0;
    for (const ColumnPtr& column : columns_) bytes += column->byteSize();
    return bytes;
}

Columns Chunk::takeColumns() {
    rows_ = 0;
    return std::exchange(columns_, {});
}

void Chunk::setColumns(Columns columns, size_t rows) {
    for (const ColumnPtr& column : columns) {
        if (column->size() != rows) {
            fail(ErrorCode::LOGICAL_ERROR, "A chunk of {} rows was given a column of {}", rows, column->size());
        }
    }
    columns_ = std::move(columns);
    rows_ = rows;
}

Chunk concatenateChunks(std::vector<Chunk> chunks) {
    if (chunks.size() == 1) return std::move(chunks.front());
    size_t rows = 0;
    std::vector<Columns> pieces(chunks.front().columns().size());
    for (Chunk& chunk : chunks) {
        rows += chunk.rows();
        Columns columns = chunk.takeColumns();
        for (size_t i = 0; i < columns.size(); ++i) pieces[i].push_back(std::move(columns[i]));
    }
    Columns columns;
    for (Columns& column : pieces) columns.push_back(concatenate(std::exchange(column, {})));
    return {std::move(columns), rows};
}

}  // namespace millrace
