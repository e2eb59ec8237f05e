#include "protocol/Frames.h"

#include <absl/strings/match.h>

#include "base/BlockCodecs.h"
#include "base/Error.h"
#include "formats/binary/BinaryInput.h"
#include "functions/scalar/hash/Algorithms.h"

namespace millrace {
namespace {

struct [[gnu::packed]] FrameHeader {
    FrameMethod method;
    UInt32 packedSize;
    UInt32 unpackedSize;
};

constexpr size_t kWrittenFrameBytes = 1 << 20;
constexpr size_t kLargestFrame = 1 << 30;

/// Returns the size, or 0 on failure.
size_t pack(std::string_view bytes, FrameMethod method, std::span<char> out) {
    if (method == FrameMethod::None) return bytes.copy(out.data(), bytes.size());
    return method == FrameMethod::Zstd ? compressZstd(bytes, out) : compressLz4(bytes, out);
}

/// Returns whether the result fills `out` exactly.
bool unpack(std::string_view packed, FrameMethod method, std::span<char> out) {
    switch (method) {
        case FrameMethod::None: packed.copy(out.data(), out.size()); return packed.size() == out.size();
        case FrameMethod::Zstd: return decompressZstd(packed, out);
        case FrameMethod::Lz4: return decompressLz4(packed, out);
    }
    fail(ErrorCode::UNKNOWN_COMPRESSION_METHOD, "A frame has the unknown method {:#x}", std::to_underlying(method));
}

class FramingSink final : public ByteSink {
public:
    FramingSink(ByteSinkPtr sink, FrameMethod method) : sink_(std::move(sink)), method_(method) {}

    void write(std::string_view bytes) override {
        frames_.clear();
        appendFrames(bytes, method_, frames_);
        sink_->write(std::string_view(frames_));
    }
    void finish() override { sink_->finish(); }

private:
    ByteSinkPtr sink_;
    FrameMethod method_;
    PodVector<char> frames_;
};

class UnframingSource final : public ByteSource {
public:
    explicit UnframingSource(ByteSourcePtr source) : ByteSource(source->name()), source_(std::move(source)) {}

private:
    size_t readSome(std::span<char> out) override {
        while (rest_.empty() && !source_->peek(1).empty()) readFrame();
        const size_t count = rest_.copy(out.data(), out.size());
        rest_.remove_prefix(count);
        return count;
    }

    void readFrame() {
        BinaryInput in(*source_);
        const auto checksum = in.number<UInt128>();
        FrameHeader header{.method = FrameMethod::None};
        source_->peek(sizeof(header)).copy(reinterpret_cast<char*>(&header), sizeof(header));
        if (header.packedSize < sizeof(header) || header.packedSize > kLargestFrame ||
            header.unpackedSize > kLargestFrame) {
            fail(ErrorCode::TOO_LARGE_SIZE_COMPRESSED, "A compressed frame has an impossible size");
        }
        const std::string_view frame = in.bytes(header.packedSize);
        if (cityHash128(frame) != checksum) fail(ErrorCode::CHECKSUM_DOESNT_MATCH, "A compressed frame is damaged");
        unpacked_.clear();
        unpacked_.resize(header.unpackedSize);
        if (!unpack(frame.substr(sizeof(header)), header.method, unpacked_)) {
            fail(ErrorCode::CANNOT_DECOMPRESS, "A compressed frame does not unpack to its stated size");
        }
        rest_ = std::string_view(unpacked_);
    }

    ByteSourcePtr source_;
    PodVector<char> unpacked_;
    std::string_view rest_;
};

}  // namespace

FrameMethod frameMethodNamed(std::string_view name) {
    if (absl::EqualsIgnoreCase(name, "none")) return FrameMethod::None;
    if (absl::EqualsIgnoreCase(name, "zstd")) return FrameMethod::Zstd;
    if (absl::StartsWithIgnoreCase(name, "lz4")) return FrameMethod::Lz4;
    fail(ErrorCode::BAD_ARGUMENTS, "network_compression_method is LZ4, LZ4HC, ZSTD or NONE, not {}", name);
}

void appendFrames(std::string_view bytes, FrameMethod method, PodVector<char>& out) {
    for (size_t done = 0; done < bytes.size(); done += kWrittenFrameBytes) {
        const std::string_view piece = bytes.substr(done, kWrittenFrameBytes);
        const size_t room = compressedSizeBound(piece.size());
        char* checksumAt = out.extend(sizeof(UInt128) + sizeof(FrameHeader) + room);
        char* frame = checksumAt + sizeof(UInt128);
        const size_t packed = pack(piece, method, {frame + sizeof(FrameHeader), room});
        if (packed == 0) fail(ErrorCode::CANNOT_ALLOCATE_MEMORY, "Cannot compress a frame");
        const FrameHeader header{.method = method,
                                 .packedSize = static_cast<UInt32>(sizeof(FrameHeader) + packed),
                                 .unpackedSize = static_cast<UInt32>(piece.size())};
        std::memcpy(frame, &header, sizeof(header));
        const UInt128 checksum = cityHash128({frame, header.packedSize});
        std::memcpy(checksumAt, &checksum, sizeof(checksum));
        out.resize(out.size() - room + packed);
    }
}

ByteSinkPtr framed(ByteSinkPtr sink, FrameMethod method) {
    return std::make_shared<FramingSink>(std::move(sink), method);
}

ByteSourcePtr unframed(ByteSourcePtr source) { return std::make_shared<UnframingSource>(std::move(source)); }

}  // namespace millrace
