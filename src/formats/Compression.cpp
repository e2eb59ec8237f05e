#include "formats/Compression.h"

#include <absl/strings/match.h>

#include "base/Cancellation.h"
#include "base/Error.h"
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
