#pragma once

#include "storage/merge_tree/part/Part.h"

namespace millrace {

/// Where some rows are: worked out once from their addresses, and then used for any number of columns.
class FetchPlan {
public:
    /// A block of one of the parts.
    struct SourceBlock {
        size_t part;
        size_t block;
    };

    /// There is at least one address.
    FetchPlan(const Parts& parts, std::span<const UInt64> addresses);

    /// How many blocks the rows lie in.
    size_t sourceCount() const { return pieces_.size(); }
    /// The full block whose rows these are, all of them and in its order, if there is one.
    std::optional<SourceBlock> wholeBlock(const Parts& parts) const;

private:
    friend class ColumnFetcher;

    /// The wanted rows of one block: those of `rows_` up to `end`, from where the piece before it ends.
    struct Piece {
        SourceBlock source;
        size_t end;
    };

    std::vector<Piece> pieces_;
    PodVector<UInt32> rows_;
    /// For each address, its place in `rows_`. Empty if that is its own.
    PodVector<UInt32> places_;
};

/// Fetches rows of one column. It holds the last block that it used of each part, so a merge reads each block once.
class ColumnFetcher {
public:
    ColumnFetcher(const Parts& parts, size_t column, bool usesCache)
        : parts_(parts), column_(column), usesCache_(usesCache), held_(parts.size()) {}

    /// In the order of the addresses.
    ColumnPtr fetch(const FetchPlan& plan);

private:
    struct Held {
        size_t index = 0;
        BlockPtr block;
    };

    const Parts& parts_;
    size_t column_;
    bool usesCache_;
    std::vector<Held> held_;
};

}  // namespace millrace
