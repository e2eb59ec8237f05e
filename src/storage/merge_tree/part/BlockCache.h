#pragma once

#include <atomic>
#include <functional>
#include <list>
#include <memory>
#include <mutex>

#include "base/Integers.h"

namespace millrace {

class EncodedColumn;
using BlockPtr = std::shared_ptr<const EncodedColumn>;

/// Keeps blocks that have been read and checked, still encoded, up to a number of bytes. A block gets in when it is
/// wanted a second time, so a scan that is not repeated evicts nothing and needs little memory. Thread-safe.
class BlockCache {
public:
    struct Loaded {
        BlockPtr block;
        size_t bytes = 0;
    };

    /// A block's place in the cache, which the block's owner holds. A hit takes no shared lock.
    class Slot {
    public:
        Slot() = default;
        Slot(const Slot&) = delete;
        Slot& operator=(const Slot&) = delete;
        ~Slot();

        /// Null if the block is not here.
        BlockPtr peek() const { return block_.load(); }

    private:
        friend class BlockCache;

        std::atomic<BlockPtr> block_;
        /// Since the eviction clock last passed, or ever if the block is not here.
        std::atomic<bool> wanted_ = false;
        /// Set once it has been in one. That cache's mutex guards the rest.
        BlockCache* cache_ = nullptr;
        size_t bytes_ = 0;
        std::list<Slot*>::iterator place_;
    };

    explicit BlockCache(size_t capacity) : capacity_(capacity) {}

    /// May fill half of the memory that the process can use, and gives way when anything else needs it.
    static BlockCache& global();

    /// A block that is to be kept is loaded at the process's cost, not the query's.
    BlockPtr get(Slot& slot, const std::function<Loaded()>& load);

private:
    void admit(Slot& slot, const Loaded& loaded);
    void shrink(size_t bytes);
    void evictDownTo(size_t bytes);
    void evict(Slot& slot);

    size_t capacity_;
    std::mutex mutex_;
    std::atomic<size_t> used_ = 0;
    std::list<Slot*> clock_;
};

}  // namespace millrace
