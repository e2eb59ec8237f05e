#pragma once

#include "base/Arena.h"
#include "columns/Column.h"
#include "columns/hash/KeyShape.h"
#include "types/DataType.h"

namespace millrace {

/// Where each of some columns lies in a packed key. Arrays, maps and tuples are serialized, and packed as strings.
class KeyLayout {
public:
    explicit KeyLayout(const DataTypes& types);

    const KeyShape& shape() const { return shape_; }
    /// Keys `ids[i]` of an array of packed keys, as flat columns: all of them, or only the first few.
    Columns unpack(const UInt64* keys, Rows ids, size_t mostColumns = ~size_t{0}) const;

private:
    friend class KeyPacker;

    struct Part {
        DataType type;
        /// 0 for a string.
        size_t width = 0;
        /// The byte at which a fixed-width value starts, or the number of a string.
        size_t place = 0;
        /// The byte that is 1 for NULL, if the type is Nullable. The value is then all zeros.
        size_t nullPlace = 0;
    };

    ColumnPtr unpackTexts(const Part& part, const UInt64* keys, Rows ids) const;

    std::vector<Part> parts_;
    KeyShape shape_;
};

/// Keeps alive the strings that packed keys point to. It holds on to a buffer of which they use a good part, and
/// copies strings out of any other.
class TextStore {
public:
    /// For strings that lie in `source`, and that are text number `text` of each key.
    void keep(const KeyShape& shape, size_t text, std::span<UInt64> keys, const Buffer& source);
    /// Copies all the strings of the keys.
    void copy(const KeyShape& shape, std::span<UInt64> keys);

    size_t byteSize() const { return arena_.capacityInBytes() + heldBytes_; }
    /// The part of that which others allocated.
    size_t heldBytes() const { return heldBytes_; }

private:
    struct Latest {
        Buffer buffer;
        size_t usedBytes = 0;
        bool isHeld = false;
    };

    void copyText(const KeyShape& shape, size_t text, std::span<UInt64> keys);

    Arena arena_;
    std::vector<Buffer> held_;
    size_t heldBytes_ = 0;
    std::vector<Latest> latest_;
};

/// Packs columns into keys. The strings of a dictionary are hashed once while chunks keep bringing it.
class KeyPacker {
public:
    /// The layout must outlive the packer.
    explicit KeyPacker(const KeyLayout& layout);

    /// A key for each row. The keys, and the strings that they point to, last until the next call.
    const UInt64* pack(const Columns& columns, size_t rows);
    /// Makes the strings of some copies of those keys last as long as the store.
    void keepTexts(std::span<UInt64> keys, TextStore& store) const;

private:
    struct TextSource {
        /// The flat String column that the keys point into.
        ColumnPtr strings;
        /// If not empty, for each of those strings, whether it is in `packed` yet.
        PodVector<UInt8> isPacked;
        PodVector<PackedText> packed;
    };

    void packTexts(size_t text, const ColumnPtr& strings, const UInt32* codes, size_t rows);
    void packNulls(const KeyLayout::Part& part, Flags nulls);

    const KeyLayout& layout_;
    PodVector<UInt64> keys_;
    /// Set when its values serve as the keys.
    ColumnPtr wordColumn_;
    std::vector<TextSource> sources_;
};

}  // namespace millrace
