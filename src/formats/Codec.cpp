// The codecs whose libraries the program links. The others are in modules/compression.

#include "formats/Codec.h"

#include <lz4frame.h>
#include <zlib.h>
#include <zstd.h>

#include "base/Module.h"

namespace millrace {
namespace {

Bytef* zlibBytes(const char* bytes) {
    return reinterpret_cast<Bytef*>(const_cast<char*>(bytes));  // NOLINT(cppcoreguidelines-pro-type-const-cast)
}

CodingProgress zlibStep(int (*code)(z_stream*, int), z_stream& stream, std::string_view in, std::span<char> out,
                        int flush) {
    stream.next_in = zlibBytes(in.data());
    stream.avail_in = in.size();
    stream.next_out = zlibBytes(out.data());
    stream.avail_out = out.size();
    const int status = code(&stream, flush);
    return {.read = in.size() - stream.avail_in,
            .written = out.size() - stream.avail_out,
            .frameEnded = status == Z_STREAM_END,
            .error = status == Z_NEED_DICT || (status < 0 && status != Z_BUF_ERROR) ? zError(status) : nullptr};
}

/// For gzip's header or zlib's.
CodingStep zlibDecoder() {
    constexpr int kEitherHeader = 32;
    const auto stream = makeCodingStream<z_stream>(inflateEnd);
    if (inflateInit2(stream.get(), MAX_WBITS + kEitherHeader) != Z_OK) throw std::bad_alloc();
    return [stream](std::string_view in, std::span<char> out, bool /*last*/) {
        const CodingProgress progress = zlibStep(inflate, *stream, in, out, Z_NO_FLUSH);
        if (progress.frameEnded) inflateReset(stream.get());
        return progress;
    };
}

CodingStep zlibEncoder(int level, int windowBits) {
    const auto stream = makeCodingStream<z_stream>(deflateEnd);
    if (deflateInit2(stream.get(), level, Z_DEFLATED, windowBits, MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
        throw std::bad_alloc();
    return [stream](std::string_view in, std::span<char> out, bool last) {
        return zlibStep(deflate, *stream, in, out, last ? Z_FINISH : Z_NO_FLUSH);
    };
}

const char* zstdError(size_t status) { return ZSTD_isError(status) != 0 ? ZSTD_getErrorName(status) : nullptr; }

CodingStep zstdDecoder() {
    const std::shared_ptr<ZSTD_DCtx> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
    return [context](std::string_view in, std::span<char> out, bool /*last*/) {
        ZSTD_inBuffer from{.src = in.data(), .size = in.size()};
        ZSTD_outBuffer to{.dst = out.data(), .size = out.size()};
        const size_t status = ZSTD_decompressStream(context.get(), &to, &from);
        return CodingProgress{from.pos, to.pos, status == 0, zstdError(status)};
    };
}

CodingStep zstdEncoder(int level) {
    const std::shared_ptr<ZSTD_CCtx> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, level);
    return [context](std::string_view in, std::span<char> out, bool last) {
        ZSTD_inBuffer from{.src = in.data(), .size = in.size()};
        ZSTD_outBuffer to{.dst = out.data(), .size = out.size()};
        const size_t status = ZSTD_compressStream2(context.get(), &to, &from, last ? ZSTD_e_end : ZSTD_e_continue);
        return CodingProgress{from.pos, to.pos, last && status == 0, zstdError(status)};
    };
}

const char* lz4Error(size_t status) { return LZ4F_isError(status) != 0 ? LZ4F_getErrorName(status) : nullptr; }

CodingStep lz4Decoder() {
    LZ4F_dctx* made = nullptr;
    if (LZ4F_isError(LZ4F_createDecompressionContext(&made, LZ4F_VERSION)) != 0) throw std::bad_alloc();
    const std::shared_ptr<LZ4F_dctx> context(made, LZ4F_freeDecompressionContext);
    return [context](std::string_view in, std::span<char> out, bool /*last*/) {
        size_t read = in.size();
        size_t written = out.size();
        const size_t status = LZ4F_decompress(context.get(), out.data(), &written, in.data(), &read, nullptr);
        return CodingProgress{read, written, status == 0, lz4Error(status)};
    };
}

/// It takes a whole frame in one step.
CodingStep lz4Encoder(int level) {
    return [level](std::string_view in, std::span<char> out, bool /*last*/) {
        // From 3 on, LZ4 uses an algorithm that is ten times as slow.
        const LZ4F_preferences_t preferences{.frameInfo = {.contentChecksumFlag = LZ4F_contentChecksumEnabled},
                                             .compressionLevel = level <= kUsualCompressionLevel ? 0 : level};
        const size_t size = LZ4F_compressFrame(out.data(), out.size(), in.data(), in.size(), &preferences);
        return CodingProgress{in.size(), size, true, lz4Error(size)};
    };
}

}  // namespace

Codec codecOf(Compression compression) {
    constexpr int kGzipHeader = 16;
    switch (compression) {
        case Compression::Gzip:
            return {zlibDecoder, [](int level) { return zlibEncoder(level, MAX_WBITS + kGzipHeader); }};
        case Compression::Deflate: return {zlibDecoder, [](int level) { return zlibEncoder(level, MAX_WBITS); }};
        case Compression::Zstd: return {.decoder = zstdDecoder, .encoder = zstdEncoder, .greatestLevel = 22};
        case Compression::Lz4: return {.decoder = lz4Decoder, .encoder = lz4Encoder, .greatestLevel = 12};
        case Compression::Xz: return moduleExport<Codec>("compression", "kXz");
        case Compression::Bzip2: return moduleExport<Codec>("compression", "kBzip2");
        case Compression::Brotli: return moduleExport<Codec>("compression", "kBrotli");
        case Compression::None: break;
    }
    std::unreachable();
}

}  // namespace millrace
