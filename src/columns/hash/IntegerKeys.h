#pragma once

#include <optional>

#include "columns/Column.h"
#include "types/DataType.h"

// Shortcuts for keys that are one machine word or less. They see only bits, and read them as signed.

namespace millrace {

/// Whether the column is flat, with 1, 2, 4 or 8 bytes for each row.
bool holdsWords(const Column& column);

/// T is the signed integer of such a width.
template <class Visit>
void dispatchWord(size_t width, Visit&& visit) {
    switch (width) {
        case 1: return visit.template operator()<Int8>();
        case 2: return visit.template operator()<Int16>();
        case 4: return visit.template operator()<Int32>();
        default: return visit.template operator()<Int64>();
    }
}

struct WordRange {
    Int64 least = 0;
    /// The greatest minus the least.
    UInt64 span = 0;
};
/// Of a column that holds words, and has rows.
WordRange rangeOf(const Column& words);

/// Unsigned numbers that have the order of a column's values. It holds words, and its type is a number's.
PodVector<UInt64> orderedWords(const Column& words, const DataType& type);

/// Numbers the distinct values of a column that lie close together, with no hashing: there is a bit for each integer of
/// their range, and a value's id is the number of bits set before its own.
class DenseKeys {
public:
    /// Nothing unless the column holds words, has rows, and is dense enough, with a span of at most `widestSpan`.
    static std::optional<DenseKeys> of(const Column& column, size_t threads = 1, UInt64 widestSpan = ~UInt64{0});

    size_t size() const { return size_; }
    bool hasGaps() const { return size_ != places_; }

    /// These take a flat column of the same width. A value that is absent has the id size().
    void find(const Column& words, UInt32* ids) const;
    PodVector<UInt8> contains(const Column& words) const;

private:
    struct Block {
        UInt32 bits = 0;
        UInt32 setBefore = 0;
    };

    /// Calls `visit(row, block, bit)` for some rows. A value outside the range has a bit that is never set.
    void forEachPlace(const Column& words, size_t first, size_t count, auto visit) const;
    void setBits(const Column& words, size_t threads);

    Int64 least_ = 0;
    UInt64 places_ = 0;
    size_t size_ = 0;
    PodVector<Block> blocks_;
};

}  // namespace millrace
