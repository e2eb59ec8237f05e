#pragma once

#include <span>
#include <string_view>

// LZ4 and zstd for a block that is whole in memory, and whose size is stored apart from it. Thread-safe.

namespace millrace {

/// Room that is enough for either codec to compress any block of this size.
size_t compressedSizeBound(size_t bytes);

// These return the size of the result, or 0 if it does not fit `out`.
size_t compressLz4(std::string_view bytes, std::span<char> out);
size_t compressZstd(std::string_view bytes, std::span<char> out, int level = 1);

// These return whether `stored` is sound, and fills `out` exactly.
bool decompressLz4(std::string_view stored, std::span<char> out);
bool decompressZstd(std::string_view stored, std::span<char> out);

}  // namespace millrace
