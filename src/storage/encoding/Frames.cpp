#include "storage/encoding/Frames.h"

#include <lz4.h>
#include <zstd.h>

#include "base/Error.h"
#include "columns/BinaryForm.h"
#include "storage/encoding/StoredBytes.h"

namespace millrace {
namespace {

/// Frames that one read fetches: few enough to stay in the L2 cache until they are decompressed.
constexpr size_t kFramesPerRead = 4;
constexpr int kZstdLevel = 1;

/// The size of the result, or 0 if it does not fit.
size_t compress(std::string_view bytes, Compression compression, std::span<char> out) {
    if (compression == Compression::Lz4) {
        return LZ4_compress_default(bytes.data(), out.data(), static_cast<int>(bytes.size()),
                                    static_cast<int>(out.size()));
    }
    thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
    const size_t size =
        ZSTD_compressCCtx(context.get(), out.data(), out.size(), bytes.data(), bytes.size(), kZstdLevel);
    return ZSTD_isError(size) != 0 ? 0 : size;
}

/// Whether the result fills `out` exactly.
bool decompress(std::string_view stored, Compression compression, std::span<char> out) {
    if (compression == Compression::Lz4) {
        const auto size = static_cast<int>(out.size());
        return LZ4_decompress_safe(stored.data(), out.data(), static_cast<int>(stored.size()), size) == size;
    }
    thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
    return ZSTD_decompressDCtx(context.get(), out.data(), out.size(), stored.data(), stored.size()) == out.size();
}

}  // namespace

void Frames::write(std::string_view bytes, Compression compression, EncodedBytes& out) {
    ByteWriter head(out.head);
    head.write(compression);
    head.writeVarint(bytes.size());
    head.writeVarint(out.frames.size());
    out.frames.reserve(out.frames.size() + bytes.size());
    for (size_t done = 0; done < bytes.size(); done += kFrameBytes) {
        const std::string_view frame = bytes.substr(done, kFrameBytes);
        char* stored = out.frames.end();
        // A frame that would not shrink is stored as it is, which its size tells.
        size_t size = compress(frame, compression, {stored, frame.size() - 1});
        if (size == 0) size = frame.copy(stored, frame.size());
        out.frames.extend(size);
        head.writeVarint(size);
        head.write(checksumOf({stored, size}));
    }
}

Frames::Frames(ByteReader& in, const FrameLocation& location)
    : file_(location.file), compression_(in.read<Compression>()), byteSize_(in.readVarint()) {
    UInt64 offset = location.offset + in.readVarint();
    for (size_t done = 0; done < byteSize_; done += kFrameBytes) {
        frames_.push_back({.offset = offset, .storedBytes = in.readVarint(), .checksum = in.read<UInt64>()});
        if (frames_.back().storedBytes > kFrameBytes) failMalformed("a frame is too large");
        offset += frames_.back().storedBytes;
    }
}

void Frames::inflate(size_t first, size_t count, char* out) const {
    PodVector<char> stored;
    for (size_t begin = first; begin < first + count; begin += kFramesPerRead) {
        const size_t end = std::min(begin + kFramesPerRead, first + count);
        const UInt64 offset = frames_[begin].offset;
        stored.clear();
        stored.resize(frames_[end - 1].offset + frames_[end - 1].storedBytes - offset);
        file_->read(offset, stored);
        for (size_t index = begin; index < end; ++index) {
            inflateOne(index, stored.data() + (frames_[index].offset - offset), out + ((index - first) * kFrameBytes));
        }
    }
}

void Frames::inflateOne(size_t index, const char* stored, char* out) const {
    const Frame& frame = frames_[index];
    const std::string_view bytes(stored, frame.storedBytes);
    file_->verify(bytes, frame.checksum, frame.offset);
    const size_t size = std::min(kFrameBytes, byteSize_ - (index * kFrameBytes));
    if (bytes.size() == size) {
        bytes.copy(out, size);
    } else if (!decompress(bytes, compression_, {out, size})) {
        fail(ErrorCode::CANNOT_DECOMPRESS, "Cannot decompress the frame at {} of {}", frame.offset, file_->name());
    }
}

}  // namespace millrace
