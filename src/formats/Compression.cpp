#include "formats/Compression.h"

#include <absl/strings/match.h>
#include <lz4frame.h>
#include <zlib.h>
#include <zstd.h>

#include "base/Error.h"
#include "base/ThreadPool.h"

namespace millrace {
namespace {

/// With nothing for those that are only recognised.
constexpr auto kNames = std::to_array<std::pair<std::string_view, std::optional<Compression>>>({
    {"none", Compression::None},
    {"gz", Compression::Gzip},
    {"gzip", Compression::Gzip},
    {"zst", Compression::Zstd},
    {"zstd", Compression::Zstd},
    {"lz4", Compression::Lz4},
    {"xz", {}},
    {"lzma", {}},
    {"bz2", {}},
    {"br", {}},
    {"zip", {}},
    {"snappy", {}},
});

auto findName(std::string_view name) {
    return std::ranges::find_if(kNames, [&](const auto& entry) { return absl::EqualsIgnoreCase(entry.first, name); });
}

Bytef* zlibBytes(const char* bytes) {
    return reinterpret_cast<Bytef*>(const_cast<char*>(bytes));  // NOLINT(cppcoreguidelines-pro-type-const-cast)
}

constexpr int kGzipWindow = MAX_WBITS + 16;

struct Progress {
    size_t read = 0;
    size_t written = 0;
    bool frameEnded = false;
    const char* error = nullptr;
};

using Decoder = std::function<Progress(std::string_view in, std::span<char> out)>;

Decoder gzipDecoder() {
    const std::shared_ptr<z_stream> stream(new z_stream{}, [](z_stream* ended) {
        inflateEnd(ended);
        delete ended;
    });
    if (inflateInit2(stream.get(), kGzipWindow) != Z_OK) throw std::bad_alloc();
    return [stream](std::string_view in, std::span<char> out) {
        stream->next_in = zlibBytes(in.data());
        stream->avail_in = in.size();
        stream->next_out = zlibBytes(out.data());
        stream->avail_out = out.size();
        const int status = inflate(stream.get(), Z_NO_FLUSH);
        const Progress progress{.read = in.size() - stream->avail_in,
                                .written = out.size() - stream->avail_out,
                                .frameEnded = status == Z_STREAM_END,
                                .error = status < 0 && status != Z_BUF_ERROR ? zError(status) : nullptr};
        if (progress.frameEnded) inflateReset(stream.get());
        return progress;
    };
}

Decoder zstdDecoder() {
    const std::shared_ptr<ZSTD_DCtx> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
    return [context](std::string_view in, std::span<char> out) {
        ZSTD_inBuffer from{.src = in.data(), .size = in.size()};
        ZSTD_outBuffer to{.dst = out.data(), .size = out.size()};
        const size_t status = ZSTD_decompressStream(context.get(), &to, &from);
        return Progress{from.pos, to.pos, status == 0, ZSTD_isError(status) != 0 ? ZSTD_getErrorName(status) : nullptr};
    };
}

Decoder lz4Decoder() {
    LZ4F_dctx* made = nullptr;
    if (LZ4F_isError(LZ4F_createDecompressionContext(&made, LZ4F_VERSION)) != 0) throw std::bad_alloc();
    return [context = std::shared_ptr<LZ4F_dctx>(made, LZ4F_freeDecompressionContext)](std::string_view in,
                                                                                       std::span<char> out) {
        size_t read = in.size();
        size_t written = out.size();
        const size_t status = LZ4F_decompress(context.get(), out.data(), &written, in.data(), &read, nullptr);
        return Progress{read, written, status == 0, LZ4F_isError(status) != 0 ? LZ4F_getErrorName(status) : nullptr};
    };
}

class DecompressingSource final : public ByteSource {
public:
    DecompressingSource(ByteSourcePtr source, Decoder decode)
        : ByteSource(source->name()), source_(std::move(source)), decode_(std::move(decode)) {}

    std::optional<size_t> expectedSize() const override {
        constexpr size_t kUsualRatio = 4;
        return source_->expectedSize().transform([](size_t size) { return size * kUsualRatio; });
    }

private:
    size_t readSome(std::span<char> out) override {
        while (true) {
            const std::string_view in = source_->peekAtLeast(1).substr(0, kMaxStep);
            if (in.empty() && betweenFrames_) return 0;
            const Progress progress = decode_(in, out.first(std::min(out.size(), kMaxStep)));
            if (progress.error != nullptr || (in.empty() && progress.written == 0 && !progress.frameEnded)) {
                fail(ErrorCode::CANNOT_DECOMPRESS, "Cannot decompress {}: {}", name(),
                     progress.error != nullptr ? progress.error : "it is cut short");
            }
            source_->skip(progress.read);
            betweenFrames_ = progress.frameEnded;
            if (progress.written != 0) return progress.written;
        }
    }

    static constexpr size_t kMaxStep = 1 << 30;

    ByteSourcePtr source_;
    Decoder decode_;
    bool betweenFrames_ = true;
};

/// The size of the frame, or 0 on failure.
size_t compressFrame(Compression compression, std::string_view in, std::span<char> out) {
    if (compression == Compression::Zstd) {
        const std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx*)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
        ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
        const size_t size = ZSTD_compress2(context.get(), out.data(), out.size(), in.data(), in.size());
        return ZSTD_isError(size) != 0 ? 0 : size;
    }
    if (compression == Compression::Lz4) {
        const LZ4F_preferences_t preferences{.frameInfo = {.contentChecksumFlag = LZ4F_contentChecksumEnabled}};
        const size_t size = LZ4F_compressFrame(out.data(), out.size(), in.data(), in.size(), &preferences);
        return LZ4F_isError(size) != 0 ? 0 : size;
    }
    constexpr int kLevel = 3;
    z_stream stream{.next_in = zlibBytes(in.data()),
                    .avail_in = static_cast<uInt>(in.size()),
                    .next_out = zlibBytes(out.data()),
                    .avail_out = static_cast<uInt>(out.size())};
    const bool done =
        deflateInit2(&stream, kLevel, Z_DEFLATED, kGzipWindow, MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) == Z_OK &&
        deflate(&stream, Z_FINISH) == Z_STREAM_END;
    deflateEnd(&stream);
    return done ? stream.total_out : 0;
}

class CompressingSink final : public ByteSink {
public:
    CompressingSink(ByteSinkPtr sink, Compression compression) : sink_(std::move(sink)), compression_(compression) {}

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
            PodVector<char>& frame = frames[index];
            frame.resize(share + (share / 64) + 1024);
            frame.resize(compressFrame(compression_, std::string_view(pending_).substr(index * share, share), frame));
            if (frame.empty()) throw std::bad_alloc();
        });
        for (const PodVector<char>& frame : frames) sink_->write(std::string_view(frame));
        pending_.clear();
    }

    ByteSinkPtr sink_;
    Compression compression_;
    PodVector<char> pending_;
};

}  // namespace

Compression compressionNamed(std::string_view name) {
    const auto* found = findName(name);
    if (found == kNames.end() || !found->second) {
        fail(ErrorCode::NOT_IMPLEMENTED, "The compression {} is not supported: use gzip, zstd or lz4", name);
    }
    return *found->second;
}

std::string_view withoutCompressionExtension(std::string_view path) {
    const size_t dot = path.rfind('.');
    return dot != std::string_view::npos && findName(path.substr(dot + 1)) != kNames.end() ? path.substr(0, dot) : path;
}

Compression compressionOfPath(std::string_view path) {
    const size_t stem = withoutCompressionExtension(path).size();
    return stem == path.size() ? Compression::None : compressionNamed(path.substr(stem + 1));
}

ByteSourcePtr decompressed(ByteSourcePtr source, Compression compression) {
    switch (compression) {
        case Compression::Gzip: return std::make_shared<DecompressingSource>(std::move(source), gzipDecoder());
        case Compression::Zstd: return std::make_shared<DecompressingSource>(std::move(source), zstdDecoder());
        case Compression::Lz4: return std::make_shared<DecompressingSource>(std::move(source), lz4Decoder());
        default: return source;
    }
}

ByteSinkPtr compressed(ByteSinkPtr sink, Compression compression) {
    return compression == Compression::None ? sink : std::make_shared<CompressingSink>(std::move(sink), compression);
}

}  // namespace millrace
