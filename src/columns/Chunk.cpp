#include "columns/Chunk.h"

#include <utility>

#include "base/Error.h"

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

}  // namespace millrace
