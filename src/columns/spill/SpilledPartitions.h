#pragma once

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
        size_t heldBytes() const { return unsortedBytes_ + sortedBytes_; }

    private:
        /// Rows in the order of their partitions.
        struct Lot {
            Columns columns;
            /// The first row of each partition, and the number of rows.
            PodVector<UInt32> starts;
            UInt32 form;
        };

        void sortLot();
        /// A partition's rows from as many lots of one form as make a chunk. It moves `lot` past them.
        Chunk gather(size_t partition, size_t& lot) const;

        SpilledPartitions* partitions_;
        size_t side_;
        size_t threads_;
        std::vector<Chunk> unsorted_;
        UInt32 formOfUnsorted_ = 0;
        size_t unsortedBytes_ = 0;
        std::vector<Lot> sorted_;
        size_t sortedBytes_ = 0;
    };

    struct Partition {
        /// Some may be empty, but not all.
        std::vector<SpilledChunks> sides;
        /// How many leading bits the hashes of its keys have in common.
        size_t usedBits = 0;
    };

    /// After all writers have flushed: a partition that nobody has had yet, or nothing. Thread-safe.
    ///
    /// One that does not satisfy `fits` is first split again, on all sides. It is given as it is if that cannot help,
    /// because all the rows of its first side have one key.
    std::optional<Partition> take(const std::function<bool(const Partition&)>& fits, size_t threads);

    /// Before the first take(), for a partition that is finished while writers are still at work: the number of the
    /// first that `suits`, and the rows of one of its sides that have been written since the last call. Thread-safe.
    std::optional<size_t> find(const std::function<bool(const Partition&)>& suits);
    SpilledChunks drain(size_t number, size_t side);

private:
    size_t chooseBits(size_t threads);
    void record(size_t side, const std::vector<SpilledChunks>& written);
    bool hasOneKey(const SpilledChunks& firstSide) const;
    void split(Partition partition, size_t threads);

    SpillFile& file_;
    std::vector<std::vector<size_t>> keys_;
    size_t usedBits_ = 0;

    std::mutex mutex_;
    /// The bits that number the partitions. The first writer chooses how many.
    size_t bits_ = 0;
    /// Empty until the first write.
    std::vector<Partition> partitions_;
};

}  // namespace millrace
