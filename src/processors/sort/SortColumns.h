#pragma once

#include <bit>

#include "columns/Column.h"
#include "columns/SortDescription.h"

namespace millrace {

/// The sort keys of some rows, normalised: type, direction, NULLs, NaNs and collation are all folded into parts that
/// are either unsigned words or byte strings. Any two made from one SortDescription can be compared with each other.
class SortColumns {
public:
    struct Part {
        /// Rising words of `bits` bits, unless there is `text`.
        PodVector<UInt64> words;
        unsigned bits = 0;
        /// A String or Fixed column in any encoding.
        ColumnPtr text;
        bool descending = false;

        std::string_view textAt(size_t row) const {
            const Column::Cell cell = text->cell(row);
            return cell.column.bytesAt(cell.row);
        }
        /// The eight bytes of a row's text from `offset` on, padded with zeros, as a word that rises with the order.
        UInt64 textWord(std::string_view bytes, size_t offset) const {
            UInt64 word = 0;
            if (offset < bytes.size()) {
                std::memcpy(&word, bytes.data() + offset, sizeof(word));
                word = std::byteswap(word) & (~UInt64{0} << (8 * (8 - std::min<size_t>(bytes.size() - offset, 8))));
            }
            return descending ? ~word : word;
        }
    };

    /// `keys` has a column, in any encoding, for each key of the description.
    SortColumns(const SortDescription& description, const Columns& keys, size_t rows);

    size_t rows() const { return rows_; }
    const std::vector<Part>& parts() const { return parts_; }

    /// Negative if this row comes before the other, and 0 if they tie.
    int compare(size_t row, const SortColumns& other, size_t otherRow) const {
        for (size_t i = 0; i < parts_.size(); ++i) {
            const Part& mine = parts_[i];
            const Part& theirs = other.parts_[i];
            if (mine.text) {
                const int order = mine.textAt(row).compare(theirs.textAt(otherRow));
                if (order != 0) return (order < 0) != mine.descending ? -1 : 1;
            } else if (mine.words[row] != theirs.words[otherRow]) {
                return mine.words[row] < theirs.words[otherRow] ? -1 : 1;
            }
        }
        return 0;
    }

    /// 64 bits of each row's key, after the first `skipped`. Of two rows that agree in those, the one with the lower
    /// prefix comes first.
    PodVector<UInt64> prefixes(unsigned skipped = 0) const;

    /// Sets the flag of each row that does not tie with the one before it, and leaves the other flags alone.
    void markChanges(std::span<UInt8> flags) const;
    bool isSorted() const;

private:
    void add(const ColumnPtr& column, const DataType& type, const SortKey& key);
    void addNullable(const Column& column, const DataType& type, const SortKey& key);
    void addNumbers(const Column& column, Physical physical, const SortKey& key);
    void addArrays(const Column& column, const DataType& type, const SortKey& key);
    UInt64* addWords(unsigned bits);
    /// Appends bytes that order as the row does, and that no other row's bytes begin with.
    void appendBytes(size_t row, PodVector<char>& out) const;

    size_t rows_;
    std::vector<Part> parts_;
};

/// The columns of a chunk that the description's keys name.
Columns keysOf(const Header& header, const Columns& columns, const SortDescription& description);

/// A description that holds two rows equal if these columns are.
SortDescription ascending(const Header& fields);

}  // namespace millrace
