#pragma once

#include <atomic>
#include <deque>

#include "pipeline/Sink.h"
#include "processors/sort/SortColumns.h"

namespace millrace {

/// Collects the rows of several streams, and then deals them into consecutive ranges of some keys, each small enough
/// to be sorted in cache by one thread. So a parallel sort needs no merge, and rows with equal keys stay together.
class KeyRanges : public std::enable_shared_from_this<KeyRanges> {
public:
    KeyRanges(Header header, SortDescription keys) : header_(std::move(header)), keys_(std::move(keys)) {}

    /// A sink for one more stream.
    SinkPtr makeSink(std::string name);
    /// Called once, after all the sinks have finished.
    void split(size_t threads);

    struct Range {
        size_t number;
        /// The rows in all earlier ranges.
        size_t firstRow;
        /// Flat, and perhaps none. Those of one stream are in the order in which they came.
        Chunk rows;
    };
    /// The next range that starts before row `limit`. Thread-safe.
    std::optional<Range> takeNext(size_t limit = ~size_t{0});

private:
    struct Block {
        Chunk rows;
        /// Where each range starts in `rows`, and then their number.
        PodVector<UInt32> starts;
    };
    struct Stream {
        std::vector<Chunk> pending;
        size_t pendingRows = 0;
        size_t pendingBytes = 0;
        std::vector<Block> blocks;

        void add(Chunk chunk);
        void seal();
    };

    SortColumns chooseSplitters(size_t rows, size_t ranges) const;
    static void deal(Block& block, Rows ranges, size_t rangeCount);

    Header header_;
    SortDescription keys_;
    std::deque<Stream> streams_;
    std::vector<Block> blocks_;
    std::vector<size_t> firstRows_;
    std::atomic<size_t> next_ = 0;
};

}  // namespace millrace
