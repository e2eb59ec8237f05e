#include "processors/sort/ChunkCutter.h"

#include "columns/ColumnOperations.h"

namespace millrace {

Chunk ChunkCutter::next(size_t maxRows) {
    const size_t count = std::min(maxRows, rows_ - next_);
    const size_t begin = std::exchange(next_, next_ + count);
    Chunk chunk(order_.empty() ? slice(columns_, begin, count) : take(columns_, Rows(order_).subspan(begin, count)),
                count);
    if (isDone()) *this = {};
    return chunk;
}

}  // namespace millrace
