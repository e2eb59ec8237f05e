#pragma once

#include <deque>
#include <mutex>

#include "processors/sort/KeyRanges.h"

namespace millrace {

/// Spares a sort the rows that cannot be among its first. Each stream keeps its own best, and once it has enough it
/// passes over every row that does not beat its last. It hands them on at its end, or when they take too much memory.
class TopN : public std::enable_shared_from_this<TopN> {
public:
    /// Is given the first key, as one flat row, of a row that `limit` rows are known to equal or beat. Each call has
    /// a better one, and calls do not overlap.
    using BoundListener = std::function<void(const ColumnPtr& firstKey)>;

    /// `limit` is at least 1.
    TopN(Header header, SortDescription description, size_t limit, BoundListener listener,
         std::shared_ptr<KeyRanges> ranges);

    /// A sink for one more stream.
    SinkPtr makeSink();

private:
    struct Stream {
        KeyRanges::Stream& output;
        /// The best so far, in order, and then later rows that beat the bound.
        std::vector<Chunk> kept;
        BlockSize size;
        /// The last of the best, once there are enough.
        std::optional<SortColumns> bound;
        UInt64 firstKeyPrefix = 0;
    };

    void add(Stream& stream, const Chunk& chunk);
    PodVector<UInt32> contenders(const Stream& stream, const Columns& keys, size_t rows) const;
    void tighten(Stream& stream);
    static void handOn(Stream& stream);

    Header header_;
    SortDescription description_;
    SortDescription firstKey_;
    size_t limit_;
    std::shared_ptr<KeyRanges> ranges_;
    std::deque<Stream> streams_;

    std::mutex mutex_;  // Guards these two.
    BoundListener listener_;
    std::optional<SortColumns> announced_;
};

}  // namespace millrace
