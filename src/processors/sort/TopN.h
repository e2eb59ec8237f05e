#pragma once

#include <deque>
#include <mutex>

#include "pipeline/Sink.h"
#include "processors/sort/SortColumns.h"

namespace millrace {

/// The first rows, in some order, of several streams. Each stream keeps its own, and once it has enough it passes over
/// every row that does not beat its last.
class TopN : public std::enable_shared_from_this<TopN> {
public:
    /// Is given the first key, as one flat row, of a row that `limit` rows are known to equal or beat. Each call has
    /// a better one, and calls do not overlap.
    using BoundListener = std::function<void(const ColumnPtr& firstKey)>;

    /// `limit` is at least 1.
    TopN(Header header, SortDescription description, size_t limit, BoundListener listener);

    /// A sink for one more stream.
    SinkPtr makeSink();
    /// The winners in order, after all the sinks have finished.
    Chunk finish();

private:
    struct Stream {
        /// The best so far, in order, and then later rows that beat the bound.
        std::vector<Chunk> kept;
        size_t rows = 0;
        /// The last of the best, once there are enough.
        std::optional<SortColumns> bound;
        UInt64 firstKeyPrefix = 0;
    };

    void add(Stream& stream, const Chunk& chunk);
    PodVector<UInt32> contenders(const Stream& stream, const Columns& keys, size_t rows) const;
    void tighten(Stream& stream);
    Chunk bestOf(std::vector<Chunk> chunks) const;

    Header header_;
    SortDescription description_;
    SortDescription firstKey_;
    size_t limit_;
    std::deque<Stream> streams_;

    std::mutex mutex_;  // Guards these two.
    BoundListener listener_;
    std::optional<SortColumns> announced_;
};

}  // namespace millrace
