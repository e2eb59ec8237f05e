#include "storage/encoding/Frames.h"

#include "base/BlockCodecs.h"
#include "base/Error.h"
#include "columns/BinaryForm.h"
#include "storage/encoding/StoredBytes.h"

namespace millrace {
namespace {

/// Frames that one read fetches: few enough to stay in the L2 cache until they are decompressed.
constexpr size_t kFramesPerRead = 4;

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
        const std::span room(stored, frame.size() - 1);
        size_t size = compression == Compression::Lz4 ? compressLz4(frame, room) : compressZstd(frame, room);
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
    const auto decompress = compression_ == Compression::Lz4 ? decompressLz4 : decompressZstd;
    if (bytes.size() == size) {
        bytes.copy(out, size);
    } else if (!decompress(bytes, {out, size})) {
        fail(ErrorCode::CANNOT_DECOMPRESS, "Cannot decompress the frame at {} of {}", frame.offset, file_->name());
    }
}

}  // namespace millrace
