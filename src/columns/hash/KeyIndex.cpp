#include "columns/hash/KeyIndex.h"

#include <atomic>
#include <numeric>

#include "base/Error.h"
#include "base/ThreadPool.h"
#include "base/Touch.h"

namespace millrace {
namespace {

constexpr size_t kBatch = 256;
using Hashes = std::array<UInt64, kBatch>;

/// Up to here the slots stay in the L2 cache, and are kept sparse, since a collision costs a mispredicted branch.
constexpr size_t kCachedSlots = size_t{1} << 16;
constexpr size_t kMostKeys = size_t{3} << 29;

size_t slotsFor(size_t keys) {
    const size_t sparse = std::bit_ceil((4 * keys) + 16);
    return sparse <= kCachedSlots ? sparse : std::bit_ceil((5 * keys) / 2);
}

bool sameWords(const UInt64* left, const UInt64* right, auto words) {
    UInt64 difference = 0;
    for (size_t word = 0; word < words; ++word) difference |= left[word] ^ right[word];
    return difference == 0;
}

/// Kept out of the probing loops, which need their registers.
[[gnu::noinline]] bool sameTexts(KeyShape shape, const UInt64* left, const UInt64* right) {
    if (!sameWords(left, right, shape.hashedWords())) return false;
    for (size_t text = 0; text < shape.texts; ++text) {
        const UInt64 summary = left[shape.summaryAt(text)];
        const UInt64 leftBody = left[shape.bodyAt(text)];
        const UInt64 rightBody = right[shape.bodyAt(text)];
        if (leftBody == rightBody) continue;
        if (PackedText::isInline(summary)) return false;
        const auto* leftBytes = std::bit_cast<const char*>(leftBody);
        const auto* rightBytes = std::bit_cast<const char*>(rightBody);
        const size_t size = PackedText::sizeOf(summary);
        if (size <= sizeof(UInt128) ? shortText(leftBytes, size) != shortText(rightBytes, size)
                                    : std::memcmp(leftBytes, rightBytes, size) != 0) {
            return false;
        }
    }
    return true;
}

/// The fields of an index, as values that a loop can keep in registers.
template <class Words>
struct Probe {
    KeyShape shape;
    Words words;
    const UInt64* keys;
    UInt32 mask;

    UInt32 idOf(UInt32 slot) const { return (slot & mask) - 1; }
    /// Of a slot that is not free.
    [[gnu::always_inline]] bool holds(UInt32 slot, UInt32 hash, const UInt64* key) const {
        if ((slot ^ hash) > mask) return false;
        const UInt64* stored = keys + (size_t{idOf(slot)} * words);
        return sameWords(stored, key, words) || (shape.texts != 0 && sameTexts(shape, stored, key));
    }
};

}  // namespace

void KeyIndex::clear(size_t expected) {
    keys_.clear();
    resetSlots(expected);
}

void KeyIndex::resetSlots(size_t keys, size_t threads) {
    if (keys > kMostKeys) fail(ErrorCode::TOO_MANY_ROWS, "A hash table cannot hold more than {} keys", kMostKeys);
    slots_.clear();
    if (threads == 1) return slots_.resize(slotsFor(keys), 0);
    slots_.resize(slotsFor(keys));
    // A huge page for each task, so that no two threads fault in the same one.
    constexpr size_t kPageSlots = (2 << 20) / sizeof(UInt32);
    parallelFor(divideRoundingUp(slots_.size(), kPageSlots), threads, [&](size_t page) {
        std::fill_n(&slots_[page * kPageSlots], std::min(kPageSlots, slots_.size() - (page * kPageSlots)), 0);
    });
}

void KeyIndex::reserve(size_t keys) {
    keys_.reserve(keys * shape_.words);
    if (slotsFor(keys) <= slots_.size()) return;
    resetSlots(keys);
    UInt32* slots = slots_.data();
    const UInt32 idBits = mask();
    Hashes hashes;
    for (size_t first = 0, count = size(); first < count; first += kBatch) {
        const size_t batch = std::min(kBatch, count - first);
        shape_.hash(keys_.data() + (first * shape_.words), batch, hashes.data());
        for (size_t i = 0; i < batch; ++i) touch(slots + (hashes[i] & idBits));
        for (size_t i = 0; i < batch; ++i) {
            UInt32 at = hashes[i] & idBits;
            while (slots[at] != 0) at = (at + 1) & idBits;
            slots[at] = (static_cast<UInt32>(hashes[i]) & ~idBits) | (first + i + 1);
        }
    }
}

void KeyIndex::prepare(const UInt64* keys, size_t count, UInt64* hashes) const {
    shape_.hash(keys, count, hashes);
    const bool isLarge = slots_.size() > kCachedSlots;
    const size_t coldTexts = hasColdTexts_ || slots_.size() > 2 * kCachedSlots ? shape_.texts : 0;
    if (!isLarge && coldTexts == 0) return;

    const UInt32* slots = slots_.data();
    const UInt32 idBits = mask();
    const size_t words = shape_.words;
    if (isLarge) {
        for (size_t i = 0; i < count; ++i) touch(slots + (hashes[i] & idBits));
    }
    if (coldTexts == 0 && slots_.size() <= 2 * kCachedSlots) return;

    struct Candidate {
        UInt32 row;
        UInt32 id;
    };
    std::array<Candidate, kBatch> candidates;
    size_t found = 0;
    for (UInt32 i = 0; i < count; ++i) {
        const auto hash = static_cast<UInt32>(hashes[i]);
        const UInt32 slot = slots[hash & idBits];
        candidates[found] = {.row = i, .id = (slot & idBits) - 1};
        found += static_cast<size_t>(slot != 0) & static_cast<size_t>((slot ^ hash) <= idBits);
    }
    const std::span likely(candidates.data(), found);
    for (const Candidate& candidate : likely) touch(keys_.data() + (candidate.id * words));
    for (size_t text = 0; text < coldTexts; ++text) {
        for (const Candidate& candidate : likely) {
            for (const UInt64* key : {keys + (candidate.row * words), keys_.data() + (candidate.id * words)}) {
                const UInt64 summary = key[shape_.summaryAt(text)];
                const char* bytes = PackedText::bytesOf(summary, key[shape_.bodyAt(text)]);
                touch(bytes);
                touch(bytes + (PackedText::sizeOf(summary) / 2));
                touch(bytes + PackedText::sizeOf(summary));
            }
        }
    }
}

void KeyIndex::insert(const UInt64* keys, size_t count, UInt32* ids) {
    // Many tables see one call only, and would spend it growing.
    if (keys_.empty()) reserve(std::min(count, kCachedSlots));
    Hashes hashes;
    for (size_t first = 0; first < count; first += kBatch) {
        const size_t batch = std::min(kBatch, count - first);
        const size_t before = size();
        reserve(before + batch);
        prepare(keys + (first * shape_.words), batch, hashes.data());
        dispatchWords(shape_.words, [&](auto words) {
            UInt64* stored = keys_.data();
            UInt32* slots = slots_.data();
            const Probe probe{.shape = shape_, .words = words, .keys = stored, .mask = mask()};
            const UInt64* key = keys + (first * words);
            UInt32* out = ids + first;
            size_t next = before;
            for (size_t i = 0, end = batch; i < end; ++i, key += words) {
                const auto hash = static_cast<UInt32>(hashes[i]);
                UInt32 at = hash & probe.mask;
                while (slots[at] != 0 && !probe.holds(slots[at], hash, key)) at = (at + 1) & probe.mask;
                if (slots[at] != 0) {
                    out[i] = probe.idOf(slots[at]);
                    continue;
                }
                copyKey(stored + (next * words), key, words);
                out[i] = next++;
                slots[at] = (hash & ~probe.mask) | next;
            }
            keys_.resize(next * words);
        });
    }
}

void KeyIndex::append(const UInt64* keys, size_t count, UInt32* ids) {
    std::iota(ids, ids + count, static_cast<UInt32>(size()));
    keys_.append({keys, count * shape_.words});
}

void KeyIndex::find(const UInt64* keys, size_t count, UInt32* ids) const {
    Hashes hashes;
    std::array<UInt32, kBatch> occupied;
    const UInt32* slots = slots_.data();
    const UInt32 idBits = mask();
    std::fill_n(ids, count, kAbsent);
    for (size_t first = 0; first < count; first += kBatch) {
        const size_t batch = std::min(kBatch, count - first);
        const UInt64* batchKeys = keys + (first * shape_.words);
        prepare(batchKeys, batch, hashes.data());
        // Most absent keys meet a free slot, and are dropped here without a branch.
        size_t left = 0;
        for (UInt32 i = 0; i < batch; ++i) {
            occupied[left] = i;
            left += slots[hashes[i] & idBits] != 0 ? 1 : 0;
        }
        dispatchWords(shape_.words, [&](auto words) {
            const Probe probe{.shape = shape_, .words = words, .keys = keys_.data(), .mask = idBits};
            UInt32* out = ids + first;
            for (const UInt32 i : std::span(occupied.data(), left)) {
                const auto hash = static_cast<UInt32>(hashes[i]);
                for (UInt32 at = hash & probe.mask; slots[at] != 0; at = (at + 1) & probe.mask) {
                    if (probe.holds(slots[at], hash, batchKeys + (i * words))) [[likely]] {
                        out[i] = probe.idOf(slots[at]);
                        break;
                    }
                }
            }
        });
    }
}

void KeyIndex::adopt(PodVector<UInt64> keys, size_t threads) {
    keys_ = std::move(keys);
    resetSlots(size(), threads);
}

void KeyIndex::link(size_t first, size_t count, UInt32* ids) {
    const Probe probe{.shape = shape_, .words = shape_.words, .keys = keys_.data(), .mask = mask()};
    UInt32* slots = slots_.data();
    Hashes hashes;
    for (size_t done = 0; done < count; done += kBatch) {
        const size_t batch = std::min(kBatch, count - done);
        const UInt64* key = keys_.data() + ((first + done) * shape_.words);
        shape_.hash(key, batch, hashes.data());
        for (size_t i = 0; i < batch; ++i) touch(slots + (hashes[i] & probe.mask));
        for (size_t i = 0; i < batch; ++i, key += shape_.words) {
            const auto hash = static_cast<UInt32>(hashes[i]);
            const UInt32 claim = (hash & ~probe.mask) | static_cast<UInt32>(first + done + i + 1);
            for (UInt32 at = hash & probe.mask;; at = (at + 1) & probe.mask) {
                const std::atomic_ref shared(slots[at]);
                UInt32 slot = shared.load(std::memory_order_relaxed);
                if (slot == 0 && shared.compare_exchange_strong(slot, claim, std::memory_order_relaxed)) slot = claim;
                if (probe.holds(slot, hash, key)) {
                    ids[done + i] = probe.idOf(slot);
                    break;
                }
            }
        }
    }
}

}  // namespace millrace
