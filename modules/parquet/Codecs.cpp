#include "Codecs.h"

#define ZLIB_CONST
#include <brotli/decode.h>
#include <brotli/encode.h>
#include <snappy-c.h>
#include <zlib.h>

#include "Bytes.h"
#include "Snappy.h"
#include "base/BlockCodecs.h"

namespace millrace::pq {
namespace {

/// zlib's widest window, with gzip's header around the data.
constexpr int kGzipWindow = MAX_WBITS + 16;
/// The same with either header.
constexpr int kAnyWindow = MAX_WBITS + 32;

const UInt8* unsignedData(std::string_view bytes) { return reinterpret_cast<const UInt8*>(bytes.data()); }
UInt8* unsignedData(std::span<char> bytes) { return reinterpret_cast<UInt8*>(bytes.data()); }

z_stream zlibStream(std::string_view in, std::span<char> out) {
    return {.next_in = unsignedData(in),
            .avail_in = static_cast<UInt32>(in.size()),
            .next_out = unsignedData(out),
            .avail_out = static_cast<UInt32>(out.size())};
}

// These return whether `in` gave exactly `out`.

bool inflateAll(std::string_view in, std::span<char> out) {
    z_stream stream = zlibStream(in, out);
    if (inflateInit2(&stream, kAnyWindow) != Z_OK) return false;
    int status = inflate(&stream, Z_FINISH);
    while (status == Z_STREAM_END && stream.avail_out != 0 && inflateReset(&stream) == Z_OK) {
        status = inflate(&stream, Z_FINISH);
    }
    inflateEnd(&stream);
    return status == Z_STREAM_END && stream.avail_out == 0;
}

/// Each block follows its two sizes, with their high bytes first.
bool decompressHadoopLz4(std::string_view in, std::span<char> out) {
    while (in.size() >= 2 * sizeof(UInt32)) {
        const size_t size = std::byteswap(load<UInt32>(takeBytes(in, sizeof(UInt32)).data()));
        const size_t stored = std::byteswap(load<UInt32>(takeBytes(in, sizeof(UInt32)).data()));
        if (size > out.size() || stored > in.size() || !decompressLz4(takeBytes(in, stored), out.first(size)))
            return false;
        out = out.subspan(size);
    }
    return in.empty() && out.empty();
}

bool decompressInto(Codec codec, std::string_view in, std::span<char> out) {
    size_t size = out.size();
    switch (codec) {
        case Codec::Gzip: return inflateAll(in, out);
        case Codec::Lz4: return decompressLz4(in, out);
        // Writers have given this number to both.
        case Codec::HadoopLz4: return decompressHadoopLz4(in, out) || decompressLz4(in, out);
        case Codec::Brotli:
            return BrotliDecoderDecompress(in.size(), unsignedData(in), &size, unsignedData(out)) ==
                       BROTLI_DECODER_RESULT_SUCCESS &&
                   size == out.size();
        case Codec::Zstd: return decompressZstd(in, out);
        default:
            fail(ErrorCode::NOT_IMPLEMENTED, "Pages compressed with {} cannot be read",
                 codec == Codec::Lzo ? "LZO" : fmt::format("codec {}", std::to_underlying(codec)));
    }
}

/// Returns the size, or 0 on failure.
size_t compressInto(Codec codec, int level, std::string_view in, std::span<char> out) {
    size_t size = out.size();
    switch (codec) {
        case Codec::Snappy: return snappy_compress(in.data(), in.size(), out.data(), &size) == SNAPPY_OK ? size : 0;
        case Codec::Lz4: return compressLz4(in, out);
        case Codec::Brotli: {
            const int done = BrotliEncoderCompress(level, BROTLI_DEFAULT_WINDOW, BROTLI_MODE_GENERIC, in.size(),
                                                   unsignedData(in), &size, unsignedData(out));
            return done != 0 ? size : 0;
        }
        case Codec::Gzip: {
            z_stream stream = zlibStream(in, out);
            level = std::min(level, Z_BEST_COMPRESSION);
            if (deflateInit2(&stream, level, Z_DEFLATED, kGzipWindow, MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
                return 0;
            const bool done = deflate(&stream, Z_FINISH) == Z_STREAM_END;
            deflateEnd(&stream);
            return done ? stream.total_out : 0;
        }
        default: return compressZstd(in, out, level);
    }
}

}  // namespace

Codec codecNamed(std::string_view name) {
    // In the order of Codec.
    constexpr std::array<std::string_view, 8> kNames{"none", "snappy", "gzip", "", "brotli", "", "zstd", "lz4"};
    const auto* found = std::ranges::find(kNames, name);
    if (found == kNames.end() || name.empty()) fail(ErrorCode::BAD_ARGUMENTS, "Parquet has no compression {}", name);
    return static_cast<Codec>(found - kNames.begin());
}

std::string_view compress(Codec codec, std::optional<int> level, std::string_view bytes, PodVector<char>& room) {
    if (codec == Codec::None) return bytes;
    // No codec expands more than Snappy, and this is well above its bound.
    room.resize(bytes.size() + (bytes.size() / 5) + 256);
    const size_t size = compressInto(codec, level.value_or(1), bytes, room);
    if (size == 0) fail(ErrorCode::CANNOT_COMPRESS, "Cannot compress a page of {} bytes", bytes.size());
    return {room.data(), size};
}

void decompress(Codec codec, std::string_view bytes, size_t size, PodVector<char>& out) {
    out.clear();
    if (codec == Codec::Snappy) {
        decompressSnappy(bytes, out);
        return;
    }
    out.resize(size);
    if (!decompressInto(codec, bytes, out)) failDamaged("a page cannot be decompressed");
}

UInt32 checksumOf(std::string_view bytes) { return crc32_z(0, unsignedData(bytes), bytes.size()); }

}  // namespace millrace::pq
