#pragma once

#include <limits>

#include "columns/spill/SpilledPartitions.h"
#include "types/DataType.h"

namespace millrace {

/// A set of keys that stays on disk, in small pages in the order of their hashes. In memory are only a list of the
/// pages and a Bloom filter, so a key that may be present costs one short read. Keys are equal as for a KeyTable.
/// Integers that lie close together come back into memory instead, as a bit for each of their range.
class SpilledKeySet {
public:
    SpilledKeySet(std::string owner, DataTypes types);

    /// For one thread at a time. Keys may repeat. It may be called from a Spillable's `spill`.
    void insert(const Columns& keys, size_t rows);
    void finish(size_t threads);

    /// After finish(). Many threads may call it at once.
    PodVector<UInt8> contains(const Columns& keys, size_t rows) const;

private:
    /// Records of a hash and then a key as a string. Equal hashes share a page.
    struct Page {
        UInt64 firstHash;
        UInt64 offset;
        UInt64 bytes;
    };

    /// With the Nullable layout exactly where the types have it.
    Columns conform(Columns keys) const;
    /// Returns false if the keys are not words, or are too far apart.
    bool finishAsBits();
    void writePages(const Columns& keys, size_t rows, size_t pageBytes);
    PodVector<UInt8> search(const Columns& conformed, size_t rows) const;
    UInt64& filterWord(UInt64 hash) const;

    DataTypes types_;
    SpillFile file_;
    SpilledPartitions partitions_;
    SpilledPartitions::Writer writer_;
    size_t rowsInserted_ = 0;
    size_t bytesInserted_ = 0;
    /// Of keys that are words.
    Int64 least_ = std::numeric_limits<Int64>::max();
    Int64 greatest_ = std::numeric_limits<Int64>::min();
    PodVector<UInt8> bits_;

    std::mutex mutex_;
    PodVector<Page> pages_;
    mutable PodVector<UInt64> filter_;
};

}  // namespace millrace
