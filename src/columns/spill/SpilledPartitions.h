#pragma once

#include <array>
#include <functional>
#include <mutex>

#include "columns/spill/SpillFile.h"

namespace millrace {

/// Rows on disk, split by the hashes of their keys, so that each partition can be finished alone.
///
/// It has one or more sides, such as the two inputs of a join. Each side has its own columns, and equal keys of all
/// sides meet in one partition. Keys are equal as for a KeyTable, so they have the same types on all sides, Nullable
/// aside. The rows that one Writer was given for a key stay in their order.
class SpilledPartitions {
    /// Each split goes by this many more bits of the hashes.
    static constexpr size_t kBits = 6;
    static constexpr size_t kFanOut = size_t{1} << kBits;

public:
    /// For each side, the positions of its key columns. The file must outlive this.
    SpilledPartitions(SpillFile& file, std::vector<std::vector<size_t>> keysOfSides);

    /// One thread's way in. It may be used in a Spillable's `spill`.
    class Writer {
    public:
        /// `threads` is how many writers work at once.
        Writer(SpilledPartitions& partitions, size_t side, size_t threads);

        /// Holds rows back until they make a batch, which is a part of pieceBytes().
        void add(Chunk chunk, UInt32 form = 0);
        /// Writes what is held back. Call it after the last add(), and whenever the memory is wanted.
        void flush();
        size_t heldBytes() const { return bytes_; }

    private:
        /// The first row of each partition, and the number of rows.
        using Starts = std::array<UInt32, kFanOut + 1>;
        struct SortedChunk {
            Columns columns;
            Starts starts;
            UInt32 form;
        };

        SpilledPartitions* partitions_;
        size_t side_;
        size_t threads_;
        std::vector<SortedChunk> held_;
        size_t bytes_ = 0;
    };

    struct Partition {
        /// Some may be empty, but not all.
        std::vector<SpilledChunks> sides;
        /// How many splits have made it.
        size_t depth = 0;
    };

    /// After all writers have flushed: a partition that nobody has had yet, or nothing. Thread-safe.
    ///
    /// One that does not satisfy `fits` is first split again, on all sides. It is given as it is if that cannot help,
    /// because all the rows of its first side have one key.
    std::optional<Partition> take(const std::function<bool(const Partition&)>& fits, size_t threads);

private:
    SpilledPartitions(SpillFile& file, std::vector<std::vector<size_t>> keysOfSides, size_t depth);

    bool hasOneKey(const SpilledChunks& firstSide) const;
    void split(Partition partition, size_t threads);

    SpillFile& file_;
    std::vector<std::vector<size_t>> keys_;
    size_t depth_;

    std::mutex mutex_;
    /// Empty until the first write.
    std::vector<Partition> partitions_;
};

}  // namespace millrace
