#pragma once

#include <array>

#include "base/Integers.h"

/// The fixed structures of a part's file, which docs/storage-format.md describes. Numbers are little-endian.
namespace millrace {

/// Every block of a part but the last has one number of rows: a power of two, which is less for very wide rows.
inline constexpr size_t kMostBlockRows = size_t{1} << 16;
/// The sparse index has the key of one row in this many, or of each block's first if blocks are shorter.
inline constexpr size_t kMostGranuleRows = size_t{1} << 13;

/// The storage id of the column that marks deleted rows.
inline constexpr UInt32 kDeletionsId = ~UInt32{0};

/// With this bit, a column's storage id is that of its Bloom filters. They are in the file that has the column.
inline constexpr UInt32 kBloomFiltersBit = UInt32{1} << 30;

/// Some bytes of the file.
struct Extent {
    UInt64 offset = 0;
    UInt64 bytes = 0;
    UInt64 checksum = 0;
};

/// Ends the file.
struct PartTrailer {
    static constexpr std::array<char, 4> kMagic{'M', 'R', 'C', 'P'};

    Extent footer;
    UInt32 version = 0;
    std::array<char, 4> magic = kMagic;
};

/// Starts the footer. The partition key's values and the columns' ids and directories follow.
struct PartSummary {
    /// The id is that of the catalog's record, which shows that this is the right file.
    UInt64 id = 0;
    UInt64 rows = 0;
    UInt64 blockRows = 0;
    /// Roughly what the rows take up as flat columns.
    UInt64 flatBytes = 0;
    Extent index;

    size_t blockCount() const { return divideRoundingUp(rows, blockRows); }
    size_t rowsInBlock(size_t block) const { return std::min(blockRows, rows - (block * blockRows)); }
    size_t granuleRows() const { return std::min(blockRows, kMostGranuleRows); }
};

/// What a column's directory says of a block's values. With kHasBounds the least and the greatest follow.
enum BlockFlags : UInt8 { kHasNulls = 1, kHasValues = 2, kHasBounds = 4 };

}  // namespace millrace
