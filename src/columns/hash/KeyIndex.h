#pragma once

#include "base/PodVector.h"
#include "columns/hash/KeyShape.h"

namespace millrace {

/// The hash table: an array of packed keys, in which a key's id is its position, and open-addressed slots that hold
/// ids. It does not own the keys' strings.
class KeyIndex {
public:
    static constexpr UInt32 kAbsent = ~UInt32{0};

    explicit KeyIndex(KeyShape shape) : shape_(shape) { clear(); }

    size_t size() const { return keys_.size() / shape_.words; }
    size_t byteSize() const { return keys_.capacityInBytes() + slots_.capacityInBytes(); }
    const UInt64* keys() const { return keys_.data(); }
    /// The keys from an id onwards, for moving their strings.
    std::span<UInt64> keysFrom(size_t id) { return std::span(keys_).subspan(id * shape_.words); }

    /// Forgets all keys, and makes room for `expected` of them.
    void clear(size_t expected = 0);

    /// Says that the strings of the keys will not be in the cache, however few they are.
    void expectColdTexts() { hasColdTexts_ = true; }

    /// Gives each key's id, adding those that are new.
    void insert(const UInt64* keys, size_t count, UInt32* ids);
    /// Adds every key as if it were new, which is all that the index can do from then until clear().
    void append(const UInt64* keys, size_t count, UInt32* ids);
    /// Gives each key's id, or kAbsent.
    void find(const UInt64* keys, size_t count, UInt32* ids) const;

    /// To build on many threads: takes all the keys at once, repeats included. Then link() each range of them.
    void adopt(PodVector<UInt64> keys, size_t threads);
    /// Gives, for each key of the range, the id of the one among its equals that find() will answer with. Thread-safe.
    void link(size_t first, size_t count, UInt32* ids);

private:
    void reserve(size_t keys);
    void resetSlots(size_t keys, size_t threads = 1);
    /// Hashes a batch of keys, and starts loading what their lookups will read.
    void prepare(const UInt64* keys, size_t count, UInt64* hashes) const;
    UInt32 mask() const { return static_cast<UInt32>(slots_.size() - 1); }

    KeyShape shape_;
    bool hasColdTexts_ = false;
    PodVector<UInt64> keys_;
    /// 0 if free. Otherwise the bits under mask() are the id plus 1, and the others come from the key's hash.
    PodVector<UInt32> slots_;
};

}  // namespace millrace
