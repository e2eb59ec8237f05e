#pragma once

#include "storage/encoding/EncodedColumn.h"

namespace millrace {

/// The byte that starts each sequence of integers. Most encodings hold further sequences: see docs/storage-format.md.
enum class IntegerEncoding : UInt8 { Plain, Constant, Packed, Deltas, Dictionary, Runs, Sparse };

/// Deltas keeps one value in this many whole.
inline constexpr size_t kDeltaStride = 128;
/// Raw arrays start at a multiple of this from the start of the head.
inline constexpr size_t kArrayAlignment = 16;

/// Appends a flat column of 1, 2, 4 or 8 bytes a value. Returns its values, as encodeColumn does.
ColumnPtr encodeIntegers(const ColumnPtr& column, bool isSigned, PodVector<char>& head);
/// The distinct values of such a column if they lie so close that they are cheap to find, and otherwise the column.
ColumnPtr withFewerRepeats(const ColumnPtr& column, bool isSigned);

/// A stored sequence of integers of 1, 2, 4 or 8 bytes.
class EncodedIntegers : public EncodedColumn {
public:
    // These take a sequence as parseColumn takes a column.
    static std::unique_ptr<const EncodedIntegers> parse(ByteReader& in, const Buffer& head, size_t width, size_t size);
    static std::unique_ptr<const EncodedIntegers> parseUpTo(ByteReader& in, const Buffer& head, size_t width,
                                                            size_t mostSize);
    /// Also fails unless every value is less than `limit`.
    static std::unique_ptr<const EncodedIntegers> parseBelow(ByteReader& in, const Buffer& head, size_t width,
                                                             size_t size, UInt64 limit);
    static std::unique_ptr<const EncodedIntegers> parseFlags(ByteReader& in, const Buffer& head, size_t size) {
        return parseBelow(in, head, 1, size, 2);
    }

    EncodedIntegers(size_t size, size_t width) : size_(size), width_(width) {}

    size_t size() const { return size_; }
    size_t width() const { return width_; }

    ColumnPtr decode(const RowSelection& rows) const final;
    virtual Buffer values(const RowSelection& rows) const;
    Buffer allValues() const { return values(RowSelection::range(0, size_)); }
    UInt64 at(size_t row) const;
    /// For values of 4 bytes: `table[value]` for each of the rows.
    Buffer lookUp(Flags table, const RowSelection& rows) const;
    /// True only if all the rows have one value, and that is plain to see.
    virtual bool isUniform(const RowSelection& /*rows*/) const { return false; }
    /// Whether every value that it stores is less than `limit`.
    virtual bool isBelow(UInt64 limit) const;

    // What encodings ask of the sequences that they hold. A tile starts at a multiple of kPackingGroup and fits a
    // TileBuffer, and its output has room for a whole number of such groups.
    virtual void decodeTile(size_t begin, size_t count, char* out) const = 0;
    virtual void lookUpTile(size_t begin, size_t count, const UInt8* table, char* out) const;
    /// Up to a tile of positions, in any order.
    virtual void pick(Rows positions, char* out) const = 0;

private:
    size_t size_;
    size_t width_;
};

using EncodedIntegersPtr = std::unique_ptr<const EncodedIntegers>;

}  // namespace millrace
