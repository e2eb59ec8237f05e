#include "processors/LimitTransform.h"

#include "columns/ColumnOperations.h"

namespace millrace {

LimitTransform::LimitTransform(const Header& header, const Options& options)
    : SimpleTransform(header, header),
      begin_(options.offset),
      end_(begin_ + std::min(options.limit.value_or(kNoEnd), kNoEnd - begin_)),
      ties_(ascending(options.ties)),
      readsToEnd_(options.readsToEnd),
      rowsRead_(options.rowsRead) {
    if (begin_ == end_ && !readsToEnd_) stopReading();
}

void LimitTransform::transform(Chunk& chunk) {
    const size_t first = std::exchange(seen_, seen_ + chunk.rows());
    if (rowsRead_) *rowsRead_ = seen_;
    const size_t begin = std::clamp(begin_, first, seen_) - first;
    size_t end = std::clamp(end_, first, seen_) - first;
    const bool reachedEnd = seen_ >= end_;
    if (reachedEnd && !ties_.empty() && (begin < end || lastRow_)) end = endOfTies(chunk, end);
    if (reachedEnd && !lastRow_ && !readsToEnd_) stopReading();
    chunk = begin == end ? Chunk() : Chunk(slice(chunk.takeColumns(), begin, end - begin), end - begin);
}

size_t LimitTransform::endOfTies(const Chunk& chunk, size_t end) {
    const Columns keys = keysOf(inputHeader(), chunk.columns(), ties_);
    if (!lastRow_) lastRow_.emplace(ties_, slice(keys, end - 1, 1), 1);
    const SortColumns rows(ties_, keys, chunk.rows());
    while (end < chunk.rows() && rows.compare(end, *lastRow_, 0) == 0) ++end;
    if (end < chunk.rows()) lastRow_.reset();
    return end;
}

}  // namespace millrace
