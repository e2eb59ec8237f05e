#pragma once

#include "storage/encoding/EncodedColumn.h"

namespace millrace {

/// Stored bytes, cut into frames that are compressed and checked one by one.
class Frames {
public:
    static constexpr size_t kFrameBytes = size_t{64} << 10;

    static void write(std::string_view bytes, Compression compression, EncodedBytes& out);
    Frames(ByteReader& in, const FrameLocation& location);

    size_t count() const { return frames_.size(); }
    /// Of all the bytes, uncompressed.
    size_t byteSize() const { return byteSize_; }

    /// Reads and decompresses some neighbouring frames. Fails, naming the file, if one is damaged.
    void inflate(size_t first, size_t count, char* out) const;

private:
    struct Frame {
        UInt64 offset;
        size_t storedBytes;
        UInt64 checksum;
    };

    void inflateOne(size_t index, const char* stored, char* out) const;

    std::shared_ptr<const StoredBytes> file_;
    Compression compression_;
    size_t byteSize_;
    std::vector<Frame> frames_;
};

}  // namespace millrace
