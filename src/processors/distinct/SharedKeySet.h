#pragma once

#include <deque>

#include "base/MemoryPressure.h"
#include "columns/hash/KeyFolder.h"
#include "columns/hash/KeyIndex.h"
#include "columns/hash/KeyPacker.h"

namespace millrace {

/// A set of keys that many threads add to at once. It is split by hash into shards, each with its own lock, and each
/// of which may be spilled.
class SharedKeySet {
public:
    /// Takes some of the keys of a shard that is being spilled.
    using KeySink = std::function<void(Columns keys, size_t rows)>;

    /// `threads` is how many insert at once.
    SharedKeySet(const DataTypes& types, size_t threads, KeySink spill);

    /// The rows that may have been the first of their keys, in ascending order.
    struct Candidates {
        PodVector<UInt32> rows;
        /// A flag for each of them: its shard has been spilled, so its key may not be new. Empty if none would be set.
        PodVector<UInt8> isUndecided;
    };

    /// One thread's way in.
    class Inserter {
    public:
        explicit Inserter(SharedKeySet& set) : set_(set), packer_(set.layout_) {}
        Candidates insert(const Columns& keys, size_t rows);

    private:
        /// Sets the flag of each key that was new, or is undecided, and has `isUndecided` cover all if any is.
        void insertPacked(const UInt64* keys, size_t count, UInt8* isCandidate, PodVector<UInt8>& isUndecided);

        SharedKeySet& set_;
        KeyPacker packer_;
        KeyFolder folder_;
    };

    /// After the last insert().
    void clear();

private:
    struct alignas(64) Shard {
        explicit Shard(SharedKeySet& set);

        std::optional<KeyIndex> index;
        TextStore texts;
        bool isSpilled = false;
        Spillable spillable;
    };

    void spill(Shard& shard) const;

    KeyLayout layout_;
    KeySink spill_;
    std::deque<Shard> shards_;
};

}  // namespace millrace
