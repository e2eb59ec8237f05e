#include "storage/merge_tree/BlockCache.h"

#include <unistd.h>

#include "base/MemoryAccount.h"

namespace millrace {
namespace {

size_t usableMemory() {
    const size_t limit = MemoryAccount::process()->limit();
    return limit != 0 ? limit : ::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE);
}

}  // namespace

BlockCache::Slot::~Slot() {
    if (!cache_) return;
    const std::scoped_lock lock(cache_->mutex_);
    if (peek()) cache_->evict(*this);
}

BlockCache& BlockCache::global() {
    // Never destroyed, since slots may outlast any static.
    static auto* const cache = new BlockCache(usableMemory() / 4);
    return *cache;
}

BlockPtr BlockCache::get(Slot& slot, const std::function<Loaded()>& load) {
    const bool wasWanted = slot.wanted_.exchange(true);
    if (BlockPtr block = slot.peek()) return block;
    if (!wasWanted) return load().block;
    const MemoryScope scope(MemoryAccount::process());
    const Loaded loaded = load();
    if (loaded.bytes <= capacity_) admit(slot, loaded);
    return loaded.block;
}

void BlockCache::admit(Slot& slot, const Loaded& loaded) {
    const std::scoped_lock lock(mutex_);
    if (slot.peek()) return;
    while (used_ + loaded.bytes > capacity_) {
        if (Slot& oldest = *clock_.front(); oldest.wanted_.exchange(false)) {
            clock_.splice(clock_.end(), clock_, oldest.place_);
        } else {
            evict(oldest);
        }
    }
    slot.place_ = clock_.insert(clock_.end(), &slot);
    slot.cache_ = this;
    slot.bytes_ = loaded.bytes;
    slot.block_ = loaded.block;
    used_ += loaded.bytes;
}

void BlockCache::evict(Slot& slot) {
    used_ -= slot.bytes_;
    clock_.erase(slot.place_);
    slot.block_ = nullptr;
}

}  // namespace millrace
