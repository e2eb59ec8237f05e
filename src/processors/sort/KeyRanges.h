#pragma once

#include <deque>

#include "columns/spill/SpillableChunks.h"
#include "pipeline/Sink.h"
#include "processors/sort/DealtRows.h"

namespace millrace {

/// Collects the rows of several streams, and then deals them into consecutive ranges of some keys, each small enough
/// for one thread to sort: in its cache or, if the rows have gone to disk, in its share of memory. So a sort needs no
/// merge, however large it is.
class KeyRanges : public std::enable_shared_from_this<KeyRanges> {
public:
    struct Options {
        /// The operator, as users know it.
        std::string owner;
        SortDescription keys;
        /// If set, rows with equal keys always share a range. If they are too many for memory, it comes in slices,
        /// which are consecutive ranges of these further keys. If not set, they are cut into several ranges.
        std::optional<SortDescription> sliceKeys;
        /// Ranges that start at or past this row are dropped.
        size_t limit = ~size_t{0};
        /// A range that ends by this row is only counted, so it may come as copies of any one row.
        size_t skipped = 0;
        size_t threads = 1;
        /// How many threads will hold a range at once.
        size_t readers = threads;
    };

    KeyRanges(Header header, Options options);

    /// One thread's way in.
    class Stream {
    public:
        explicit Stream(const KeyRanges& ranges);

        void add(const Chunk& chunk);
        /// After the last add().
        void flush();

    private:
        friend class KeyRanges;

        size_t mostWeight_;
        std::vector<Chunk> pending_;
        BlockSize pendingSize_;
        SpillableChunks blocks_;
        std::vector<BlockSize> sizes_;
    };

    /// Rows of an earlier stream come first among equals.
    Stream& addStream() { return streams_.emplace_back(*this); }
    /// A sink for one more stream.
    SinkPtr makeSink(std::string name);
    /// Called once, after all the streams have been flushed.
    void split();

    /// Gives some rows, flat, and is called once. Those of one stream that tie are in the order in which they came.
    using Slice = std::move_only_function<Chunk()>;
    struct Range {
        size_t number;
        /// The rows in all earlier ranges.
        size_t firstRow;
        /// One, unless there are `sliceKeys`. They refer to this object.
        std::vector<Slice> slices;
    };
    /// Thread-safe.
    std::optional<Range> takeNext();

    SpillFile& file() const { return *file_; }

private:
    /// Whether a slice makes a range, or joins the last.
    enum class Level : UInt8 { Ranges, Slices };

    BlockList pinBlocks(size_t& heldBytes);
    /// Returns false, with the same rows in `blocks`, if there is not enough memory.
    bool splitInMemory(BlockList& blocks, size_t heldBytes);
    void splitOnDisk(const BlockList& blocks, Level level);
    void splitTies(BlockList blocks, Level level);
    void startRange() { ranges_.push_back({.number = ranges_.size(), .firstRow = rows_}); }
    void addSlice(Level level, size_t rows, Slice slice);

    Header header_;
    Options options_;
    std::shared_ptr<SpillFile> file_;
    std::deque<Stream> streams_;
    std::vector<Range> ranges_;
    /// In those ranges.
    size_t rows_ = 0;
    std::atomic<size_t> next_ = 0;
};

}  // namespace millrace
