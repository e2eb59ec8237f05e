#pragma once

#include "expression/ScanFilter.h"

namespace millrace {

class ByteReader;
class StoredBytes;

/// One block of one column, as it is stored. Any rows can be decoded without the others. Thread-safe.
class EncodedColumn {
public:
    virtual ~EncodedColumn() = default;

    /// In whichever encoding is cheapest to make.
    virtual ColumnPtr decode(const RowSelection& rows) const = 0;

    /// If rows are stored as references to entries, how many there are. Otherwise 0, and the next two are not for use.
    virtual size_t entryCount() const { return 0; }
    virtual ColumnPtr entries() const { return nullptr; }
    /// For each of the rows, the flag of its entry.
    virtual Buffer spread(Flags /*entryFlags*/, const RowSelection& /*rows*/) const { return {}; }

    /// The most memory that it comes to hold, besides its head.
    virtual size_t extraBytes() const { return 0; }
};

using EncodedColumnPtr = std::unique_ptr<const EncodedColumn>;

enum class Compression : UInt8 { Lz4, Zstd };

/// A block's bytes are in two pieces, so that the larger is read only as far as it is needed.
struct EncodedBytes {
    /// All numbers, and all that describes the frames.
    PodVector<char> head;
    /// The bytes of strings, compressed.
    PodVector<char> frames;
};

/// Where a stored block's frames begin.
struct FrameLocation {
    std::shared_ptr<const StoredBytes> file;
    UInt64 offset = 0;
};

/// Appends a column, in the encodings that suit its values. Returns a flat column that has each of those values and no
/// other, often with far fewer repeats; or null for an array or a tuple.
ColumnPtr encodeColumn(const ColumnPtr& column, const DataType& type, Compression compression, EncodedBytes& out);

/// Takes one column from `in`, which reads `head`. The caller has verified the head's checksum; those of frames are
/// verified as they are read. Anyone can forge a checksum, so it fails unless each of the rows is safe to decode.
EncodedColumnPtr parseColumn(ByteReader& in, const Buffer& head, const DataType& type, size_t rows,
                             const FrameLocation& frames);

/// Fails with CORRUPTED_DATA.
[[noreturn]] void failMalformed(std::string_view fault);

}  // namespace millrace
