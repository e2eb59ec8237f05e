#pragma once

#include "columns/Header.h"
#include "columns/hash/KeyTable.h"

namespace millrace {

/// Rows in memory that are found by key: the contents of a dictionary or of a Join table. Immutable.
class Lookup {
public:
    /// What a key finds.
    enum class Match : UInt8 {
        /// The first or the last row that has it. The others are dropped.
        First,
        Last,
        /// Two Nullable columns follow the keys: the least and the greatest value to which the row applies, with NULL
        /// for no bound. Of the rows that hold a value, the one that starts first or last is found.
        FirstRange,
        LastRange,
        /// The keys are an IPv6 network and the UInt8 length of its prefix. An address finds the longest that holds it.
        Prefix,
    };

    /// The first `keyCount` columns are the keys. All are flat.
    Lookup(Header header, Columns columns, size_t keyCount, Match match);

    const Header& header() const { return header_; }
    const Columns& columns() const { return columns_; }
    size_t size() const { return columns_.front()->size(); }

    /// The types of the columns that find() takes, none of them Nullable.
    DataTypes probeTypes() const;
    /// The row that each probe finds, or kNoRow.
    PodVector<UInt32> find(const Columns& probes, size_t rows) const;

private:
    bool hasRanges() const { return match_ == Match::FirstRange || match_ == Match::LastRange; }
    void keepOneRowForEachKey(Rows ids);
    void chainRanges(Rows ids);
    PodVector<UInt32> findRanges(const Columns& probes, size_t rows) const;
    PodVector<UInt32> findPrefixes(const ColumnPtr& addresses) const;

    Header header_;
    Columns columns_;
    size_t keyCount_;
    Match match_;
    /// A key's id is its row, except for ranges.
    KeyTable keys_;
    /// For ranges: each key's first row, and each row's next, in the order in which they are preferred.
    PodVector<UInt32> firstRows_;
    PodVector<UInt32> nextRows_;
    /// For prefixes: the lengths that occur, the longest first.
    std::vector<UInt8> lengths_;
};

using LookupPtr = std::shared_ptr<const Lookup>;

}  // namespace millrace
