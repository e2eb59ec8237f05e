#include "base/BlockCodecs.h"

#include <algorithm>
#include <limits>
#include <memory>

#include <lz4.h>
#include <zstd.h>

namespace millrace {
namespace {

/// LZ4 counts in ints. It refuses a block as large as the greatest.
int lz4Size(size_t bytes) { return static_cast<int>(std::min<size_t>(bytes, std::numeric_limits<int>::max())); }

}  // namespace

size_t compressedSizeBound(size_t bytes) {
    return std::max<size_t>(LZ4_compressBound(lz4Size(bytes)), ZSTD_compressBound(bytes));
}

size_t compressLz4(std::string_view bytes, std::span<char> out) {
    return LZ4_compress_default(bytes.data(), out.data(), lz4Size(bytes.size()), lz4Size(out.size()));
}

size_t compressZstd(std::string_view bytes, std::span<char> out, int level) {
    thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
    const size_t size = ZSTD_compressCCtx(context.get(), out.data(), out.size(), bytes.data(), bytes.size(), level);
    return ZSTD_isError(size) != 0 ? 0 : size;
}

bool decompressLz4(std::string_view stored, std::span<char> out) {
    const int size = LZ4_decompress_safe(stored.data(), out.data(), lz4Size(stored.size()), lz4Size(out.size()));
    return size >= 0 && static_cast<size_t>(size) == out.size();
}

bool decompressZstd(std::string_view stored, std::span<char> out) {
    thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
    return ZSTD_decompressDCtx(context.get(), out.data(), out.size(), stored.data(), stored.size()) == out.size();
}

}  // namespace millrace
