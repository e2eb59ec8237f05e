#pragma once

#include <array>
#include <mutex>

#include "columns/hash/KeyFolder.h"
#include "columns/hash/KeyIndex.h"
#include "columns/hash/KeyPacker.h"

namespace millrace {

/// A set of keys that many threads add to at once. It is split by hash into shards, each with its own lock.
class SharedKeySet {
public:
    explicit SharedKeySet(const DataTypes& types);

    /// One thread's way in.
    class Inserter {
    public:
        explicit Inserter(SharedKeySet& set) : set_(set), packer_(set.layout_) {}
        /// Adds the rows, and returns those whose keys were new, in ascending order.
        PodVector<UInt32> insert(const Columns& keys, size_t rows);

    private:
        /// Sets the flag of each key that was new.
        void insertPacked(const UInt64* keys, size_t count, UInt8* isNew);

        SharedKeySet& set_;
        KeyPacker packer_;
        KeyFolder folder_;
    };

private:
    static constexpr size_t kShards = 32;

    struct alignas(64) Shard {
        std::mutex mutex;
        std::optional<KeyIndex> index;
        TextStore texts;
    };

    KeyLayout layout_;
    std::array<Shard, kShards> shards_;
};

}  // namespace millrace
