#pragma once

#include "columns/Column.h"

namespace millrace::pq {

/// The format's split-block Bloom filter, over the hashes of stored values that have no length before them.
class BloomFilter {
public:
    /// An empty one of at least this many bits, up to a limit.
    explicit BloomFilter(size_t bits);
    /// Nothing unless the bytes are whole blocks.
    static std::optional<BloomFilter> fromBytes(std::string_view bytes);

    static UInt64 hash(std::string_view value);
    /// Of a Fixed or String column.
    static PodVector<UInt64> hashes(const Column& values);

    void add(std::span<const UInt64> hashes);
    bool mayContain(UInt64 hash) const;
    /// Halves it for as long as it stays as sparse as one with this many bits for each distinct value.
    void shrink(double bitsPerValue);

    std::string_view bytes() const { return {reinterpret_cast<const char*>(blocks_.data()), blocks_.sizeInBytes()}; }

private:
    using Block = std::array<UInt32, 8>;

    PodVector<Block> blocks_;
};

}  // namespace millrace::pq
