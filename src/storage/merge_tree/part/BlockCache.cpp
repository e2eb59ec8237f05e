#include "storage/merge_tree/part/BlockCache.h"

#include "base/MemoryAccount.h"
#include "base/MemoryPressure.h"

namespace millrace {

BlockCache::Slot::~Slot() {
    if (!cache_) return;
    const std::scoped_lock lock(cache_->mutex_);
    if (peek()) cache_->evict(*this);
}

BlockCache& BlockCache::global() {
    // Never destroyed, since slots may outlast any static.
    static auto* const cache = [] {
        auto* const made = new BlockCache(processMemoryLimit() / 2);
        setShrinkableCache([](size_t bytes) { global().shrink(bytes); }, made->used_);
        return made;
    }();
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
    evictDownTo(capacity_ - loaded.bytes);
    slot.place_ = clock_.insert(clock_.end(), &slot);
    slot.cache_ = this;
    slot.bytes_ = loaded.bytes;
    slot.block_ = loaded.block;
    used_ += loaded.bytes;
}

void BlockCache::shrink(size_t bytes) {
    const std::scoped_lock lock(mutex_);
    evictDownTo(used_ - std::min<size_t>(used_, bytes));
}

void BlockCache::evictDownTo(size_t bytes) {
    while (used_ > bytes) {
        if (Slot& oldest = *clock_.front(); oldest.wanted_.exchange(false)) {
            clock_.splice(clock_.end(), clock_, oldest.place_);
        } else {
            evict(oldest);
        }
    }
}

void BlockCache::evict(Slot& slot) {
    used_ -= slot.bytes_;
    clock_.erase(slot.place_);
    slot.block_ = nullptr;
}

}  // namespace millrace
