#pragma once

#include "columns/Column.h"

namespace millrace {

/// Rows in the order of their groups. A row's place in that order is its position.
class GroupLists {
public:
    /// What the constructor allocates, besides a band for each thread.
    static constexpr size_t kBytesPerRow = (2 * sizeof(UInt32)) + sizeof(UInt16);

    /// Of no rows.
    GroupLists() = default;
    /// Takes each row's group, which is below `groupCount`, or equal to it for a row that is in none. Within a group,
    /// rows keep their order. `allDiffer` promises that each group has exactly one row, and each row a group.
    GroupLists(Rows groups, UInt32 groupCount, bool allDiffer, size_t threads);

    /// Puts each group's rows in the ascending order of their values, and replaces the values with those of positions.
    /// It is not unique afterwards.
    void sortBy(PodVector<UInt64>& values, size_t threads);

    /// A group that is empty, and follows all the others.
    UInt32 noGroup() const { return groupCount_; }
    /// Whether every other group has exactly one row, whose position is the group's number.
    bool isUnique() const { return starts_.empty(); }
    /// Group g has the positions from starts()[g] to starts()[g + 1], unless isUnique().
    const UInt32* starts() const { return starts_.data(); }
    /// The row at each position, or null if the two are the same.
    const UInt32* rows() const { return rows_.empty() ? nullptr : rows_.data(); }

    /// The same, one at a time. A group's positions end before the second of the pair.
    std::pair<UInt32, UInt32> positionsOf(UInt32 group) const {
        if (isUnique()) return {group, std::min(group + 1, groupCount_)};
        return {starts_[group], starts_[group + 1]};
    }
    UInt32 rowAt(UInt32 position) const { return rows_.empty() ? position : rows_[position]; }

private:
    struct Bands;

    void listSorted(Rows groups, const Bands& bands, size_t threads);
    void listUnsorted(Rows groups, const Bands& bands, size_t threads);

    UInt32 groupCount_ = 0;
    PodVector<UInt32> starts_;
    PodVector<UInt32> rows_;
};

}  // namespace millrace
