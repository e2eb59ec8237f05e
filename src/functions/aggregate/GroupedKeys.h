#pragma once

#include "columns/Accumulator.h"
#include "columns/hash/KeyTable.h"

namespace millrace {

/// The distinct keys of each group. A pair of a group and a key is an entry, and one table numbers them all from 0.
/// A group's entries are listed in the order in which they came.
class GroupedKeys {
public:
    explicit GroupedKeys(DataTypes types);

    /// As an Accumulator's.
    void resize(size_t groups);
    void reset();

    /// Of all groups.
    size_t entryCount() const { return next_.size(); }
    size_t entryCount(UInt32 group) const { return lists_[group].size; }

    /// Adds row i of `keys` to `groups[i]`, and returns its entry. Valid until the next change.
    Rows insert(Columns keys, Rows groups);

    /// The entries of each group in turn.
    PodVector<UInt32> entriesOf(Rows groups) const;
    /// For each of those entries, the label of its group.
    PodVector<UInt32> labelEntries(Rows groups, Rows labels) const;
    /// Flat columns.
    Columns keysOf(Rows entries) const;

    /// A storage format: the number of entries, and then each column of their keys.
    void write(Rows entries, ByteWriter& out) const;
    /// Inserts what write() wrote.
    Rows read(UInt32 group, ByteReader& in);

private:
    struct List {
        UInt32 first = 0;
        UInt32 last = 0;
        UInt32 size = 0;
    };

    DataTypes types_;
    /// The key, then the group.
    KeyTable entries_;
    PodVector<List> lists_;
    /// For each entry, the next one of its group.
    PodVector<UInt32> next_;
};

}  // namespace millrace
