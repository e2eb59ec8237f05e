#include "formats/Compression.h"

#include <absl/strings/match.h>
#include <lz4frame.h>
#include <zlib.h>
#include <zstd.h>

#include "base/Cancellation.h"
#include "base/Error.h"
#include "base/Module.h"
#include "base/ThreadPool.h"
#include "formats/Codec.h"

namespace millrace {
namespace {

/// With nothing for those that are only recognised. The first name of each is HTTP's.
constexpr auto kNames = std::to_array<std::pair<std::string_view, std::optional<Compression>>>({
    {"identity", Compression::None},
    {"none", Compression::None},
    {"gzip", Compression::Gzip},
    {"gz", Compression::Gzip},
    {"deflate", Compression::Deflate},
    {"zstd", Compression::Zstd},
    {"zst", Compression::Zstd},
    {"lz4", Compression::Lz4},
    {"xz", Compression::Xz},
    {"lzma", Compression::Xz},
    {"bz2", Compression::Bzip2},
    {"bzip2", Compression::Bzip2},
    {"br", Compression::Brotli},
    {"brotli", Compression::Brotli},
    {"zip", {}},
    {"snappy", {}},
});

/// The libraries count bytes in 32 bits.
constexpr size_t kMaxStep = 1 << 30;

auto findName(std::string_view name) {
    return std::ranges::find_if(kNames, [&](const auto& entry) { return absl::EqualsIgnoreCase(entry.first, name); });
}

Bytef* zlibBytes(const char* bytes) {
    return reinterpret_cast<Bytef*>(const_cast<char*>(bytes));  // NOLINT(cppcoreguidelines-pro-type-const-cast)
}

std::shared_ptr<z_stream> zlibStream(int (*end)(z_stream*)) {
    return {new z_stream{}, [end](z_stream* stream) {
                end(stream);
                delete stream;
            }};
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
    const auto stream = zlibStream(inflateEnd);
    if (inflateInit2(stream.get(), MAX_WBITS + kEitherHeader) != Z_OK) throw std::bad_alloc();
    return [stream](std::string_view in, std::span<char> out, bool /*last*/) {
        const CodingProgress progress = zlibStep(inflate, *stream, in, out, Z_NO_FLUSH);
        if (progress.frameEnded) inflateReset(stream.get());
        return progress;
    };
}

CodingStep zlibEncoder(int level, int windowBits) {
    const auto stream = zlibStream(deflateEnd);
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

class DecompressingSource final : public ByteSource {
public:
    DecompressingSource(ByteSourcePtr source, CodingStep decode)
        : ByteSource(source->name()), source_(std::move(source)), decode_(std::move(decode)) {}

    std::optional<size_t> expectedSize() const override {
        constexpr size_t kUsualRatio = 4;
        return source_->expectedSize().transform([](size_t size) { return size * kUsualRatio; });
    }

private:
    size_t readSome(std::span<char> out) override {
        while (true) {
            checkCancelled();
            const std::string_view in = source_->peekAtLeast(1).substr(0, kMaxStep);
            if (in.empty() && betweenFrames_) return 0;
            const CodingProgress progress = decode_(in, out.first(std::min(out.size(), kMaxStep)), in.empty());
            if (progress.error != nullptr || (in.empty() && progress.written == 0 && !progress.frameEnded)) {
                fail(ErrorCode::CANNOT_DECOMPRESS, "Cannot decompress {}: {}", name(),
                     progress.error != nullptr ? progress.error : "it is cut short");
            }
            source_->skip(progress.read);
            betweenFrames_ = progress.frameEnded;
            if (progress.written != 0) return progress.written;
        }
    }

    ByteSourcePtr source_;
    CodingStep decode_;
    bool betweenFrames_ = true;
};

/// Passes all of `in` through an encoder. With `last`, that ends its frame.
PodVector<char> encode(const CodingStep& encoder, std::string_view in, bool last) {
    constexpr size_t kSlack = 64 << 10;
    PodVector<char> out;
    for (bool ended = false; last ? !ended : !in.empty();) {
        const std::string_view step = in.substr(0, kMaxStep);
        const size_t room = step.size() + (step.size() / 64) + kSlack;
        out.reserve(out.size() + room);
        const CodingProgress progress = encoder(step, {out.end(), room}, last && step.size() == in.size());
        if (progress.error != nullptr) fail(ErrorCode::CANNOT_COMPRESS, "Cannot compress: {}", progress.error);
        out.extend(progress.written);
        in.remove_prefix(progress.read);
        ended = progress.frameEnded;
    }
    return out;
}

class OneFrameSink final : public ByteSink {
public:
    OneFrameSink(ByteSinkPtr sink, CodingStep encoder) : sink_(std::move(sink)), encoder_(std::move(encoder)) {}

    void write(std::string_view bytes) override {
        const PodVector<char> encoded = encode(encoder_, bytes, false);
        if (!encoded.empty()) sink_->write(std::string_view(encoded));
    }

    void finish() override {
        sink_->write(std::string_view(encode(encoder_, {}, true)));
        sink_->finish();
    }

private:
    ByteSinkPtr sink_;
    CodingStep encoder_;
};

class ManyFramesSink final : public ByteSink {
public:
    ManyFramesSink(ByteSinkPtr sink, const Codec& codec, int level)
        : sink_(std::move(sink)), codec_(codec), level_(level) {}

    void write(std::string_view bytes) override {
        if (pending_.size() >= kFrameBytes * coreCount()) flush();
        pending_.append(bytes);
    }

    void finish() override {
        flush();
        sink_->finish();
    }

private:
    static constexpr size_t kFrameBytes = 2 << 20;

    void flush() {
        std::vector<PodVector<char>> frames(std::max<size_t>(pending_.size() / kFrameBytes, 1));
        const size_t share = divideRoundingUp(pending_.size(), frames.size());
        parallelFor(frames.size(), frames.size(), [&](size_t index) {
            frames[index] =
                encode(codec_.encoder(level_), std::string_view(pending_).substr(index * share, share), true);
        });
        for (const PodVector<char>& frame : frames) sink_->write(std::string_view(frame));
        pending_.clear();
    }

    ByteSinkPtr sink_;
    Codec codec_;
    int level_;
    PodVector<char> pending_;
};

}  // namespace

bool isCompressionName(std::string_view name) { return findName(name) != kNames.end(); }

Compression compressionNamed(std::string_view name) {
    const auto* found = findName(name);
    if (found == kNames.end() || !found->second) {
        fail(ErrorCode::NOT_IMPLEMENTED,
             "The compression {} is not supported: use gzip, deflate, zstd, lz4, xz, bz2 or br", name);
    }
    return *found->second;
}

std::string_view withoutCompressionExtension(std::string_view path) {
    const size_t dot = path.rfind('.');
    return dot != std::string_view::npos && isCompressionName(path.substr(dot + 1)) ? path.substr(0, dot) : path;
}

Compression compressionOfPath(std::string_view path) {
    const size_t stem = withoutCompressionExtension(path).size();
    return stem == path.size() ? Compression::None : compressionNamed(path.substr(stem + 1));
}

Compression chooseCompression(std::string_view name, std::string_view path) {
    return name.empty() || name == "auto" ? compressionOfPath(path) : compressionNamed(name);
}

std::string_view contentCoding(Compression compression) {
    return std::ranges::find_if(kNames, [&](const auto& entry) { return entry.second == compression; })->first;
}

bool allowsAppending(Compression compression) {
    return compression != Compression::Deflate && compression != Compression::Brotli;
}

ByteSourcePtr decompressed(ByteSourcePtr source, Compression compression) {
    if (compression == Compression::None) return source;
    return std::make_shared<DecompressingSource>(std::move(source), codecOf(compression).decoder());
}

ByteSinkPtr compressed(ByteSinkPtr sink, Compression compression, int level) {
    if (compression == Compression::None) return sink;
    const Codec codec = codecOf(compression);
    if (level < codec.leastLevel || level > codec.greatestLevel) {
        fail(ErrorCode::BAD_ARGUMENTS, "The level of {} compression is from {} to {}, not {}",
             contentCoding(compression), codec.leastLevel, codec.greatestLevel, level);
    }
    if (allowsAppending(compression)) return std::make_shared<ManyFramesSink>(std::move(sink), codec, level);
    return std::make_shared<OneFrameSink>(std::move(sink), codec.encoder(level));
}

ByteSinkPtr contentEncoded(ByteSinkPtr sink, Compression compression) {
    if (compression != Compression::Gzip) return compressed(std::move(sink), compression);
    return std::make_shared<OneFrameSink>(std::move(sink), codecOf(compression).encoder(kUsualCompressionLevel));
}

}  // namespace millrace
