#pragma once

#include <functional>

#include "columns/spill/SpillFile.h"
#include "processors/sort/Splitters.h"

namespace millrace {

/// Of some flat rows.
struct BlockSize {
    size_t rows = 0;
    size_t bytes = 0;

    static BlockSize of(const Chunk& chunk) { return {.rows = chunk.rows(), .bytes = chunk.byteSize()}; }

    /// The memory that it takes to sort them and hand them on: a few copies, and words for each row.
    size_t weight() const { return (4 * bytes) + (48 * rows); }
    BlockSize operator+(const BlockSize& more) const { return {.rows = rows + more.rows, .bytes = bytes + more.bytes}; }
};

/// Blocks of rows, wherever they are. None is empty.
struct BlockList {
    std::vector<BlockSize> sizes;
    /// Thread-safe. The last read of a block may free it.
    std::function<Chunk(size_t index, bool isLastRead)> read;

    BlockSize total() const;
    /// Where each run of neighbours starts, and then where the last ends. Only a run of one may outweigh `mostWeight`.
    std::vector<size_t> runs(size_t mostWeight) const;
    /// The last read of some neighbours, as one flat chunk.
    Chunk take(size_t begin, size_t end) const;
};

/// Rows that have been dealt into consecutive ranges of some keys, in memory or on disk. Within a range they keep their
/// order. Thread-safe.
class DealtRows {
public:
    struct Options {
        size_t wantedRanges;
        size_t threads;
        /// With a file, each thread needs `mostWeight` bytes. Without, the blocks are dealt where they are.
        SpillFile* file = nullptr;
        size_t mostWeight = 0;
        /// Not with a file. Rows are moved only when their range is read, which is quicker if most never are.
        bool isLazy = false;
    };

    DealtRows(const Header& header, const SortDescription& keys, const BlockList& input, const Options& options);

    size_t rangeCount() const { return sizes_.size(); }
    bool isTied(size_t range) const { return splitters_.isTied(range); }
    BlockSize sizeOf(size_t range) const { return sizes_[range]; }

    /// All of a range, flat.
    Chunk read(size_t range) const;
    /// Constant columns. Not with a file.
    Chunk copiesOfAnyRow(size_t count) const;
    /// A range that is on disk, as it lies there. It refers only to the file.
    BlockList blocksOf(size_t range) const;
    /// Gives back rows that are in memory, and is left with none. Not thread-safe.
    BlockList takeBlocks();

private:
    struct Block {
        /// Where each range starts, and then the number of rows.
        PodVector<UInt32> starts;
        /// The rows are either here, or in a piece for each range that has any.
        Chunk rows;
        std::vector<SpilledChunk> pieces;
        /// If the rows have not been moved, their positions in the order of their ranges.
        PodVector<UInt32> order;
    };

    Block deal(Chunk rows, bool isLazy) const;
    void spill(Block& block) const;

    Header header_;
    SortDescription keys_;
    SpillFile* file_;
    Splitters splitters_;
    std::vector<Block> blocks_;
    std::vector<BlockSize> sizes_;
};

}  // namespace millrace
