#pragma once

#include <bit>

#include "base/Buffer.h"

namespace millrace {

/// A bit for each row, set where the row brings a new entry. Entry 0 comes before all marks.
class RowMarks {
public:
    /// What a row with no mark holds.
    enum class Gaps : UInt8 {
        Repeat,      ///< The same as the row before it: runs.
        FirstEntry,  ///< Entry 0: a sparse column.
    };

    static constexpr size_t kWordRows = 64;

    RowMarks(Buffer words, Gaps gaps);

    Gaps gaps() const { return gaps_; }
    size_t byteSize() const { return words_.size() + ranks_.sizeInBytes(); }

    /// The marks on the rows up to this one, inclusive.
    UInt32 marksThrough(size_t row) const {
        return ranks_[row / kWordRows] + std::popcount(word(row) << (kWordRows - 1 - (row % kWordRows)));
    }
    /// The marks on the rows before one that starts a word.
    UInt32 marksBefore(size_t row) const { return ranks_[row / kWordRows]; }
    UInt32 entryOf(size_t row) const {
        const bool follows = gaps_ == Gaps::Repeat || ((word(row) >> (row % kWordRows)) & 1) != 0;
        return marksThrough(row) * (follows ? 1 : 0);
    }

    /// Writes the values of whole words of rows, from one that starts a word. Values have `width` bytes. `entries` is
    /// padded and starts with entry marksBefore(begin), and `firstEntry` is the value of entry 0.
    void expand(size_t begin, size_t count, size_t width, const char* entries, UInt64 firstEntry, char* out) const;

private:
    UInt64 word(size_t row) const { return words_.as<UInt64>()[row / kWordRows]; }

    Buffer words_;
    PodVector<UInt32> ranks_;
    Gaps gaps_;
};

}  // namespace millrace
