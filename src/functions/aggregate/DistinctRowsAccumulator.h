#pragma once

#include "columns/Accumulator.h"
#include "columns/hash/KeyTable.h"

namespace millrace {

/// Keeps each group's distinct rows of arguments, in the order in which they came. A subclass gives the results.
class DistinctRowsAccumulator : public Accumulator {
public:
    explicit DistinctRowsAccumulator(DataTypes types);

    void resize(size_t groups) final;
    void reset() final;
    void add(const Columns& arguments, size_t firstRow, Rows groups) final;
    void merge(const Accumulator& source, Rows from, Rows into) final;
    void serialize(UInt32 group, ByteWriter& out) const final;
    void mergeSerialized(UInt32 group, ByteReader& in) final;

protected:
    size_t rowCount(UInt32 group) const { return lists_[group].size; }
    /// The rows of each group in turn, as flat columns.
    Columns rowsOf(Rows groups) const;
    /// For each of those rows, the label of its group.
    PodVector<UInt32> labelRows(Rows groups, Rows labels) const;

private:
    struct List {
        UInt32 first = 0;
        UInt32 last = 0;
        UInt32 size = 0;
    };

    DataTypes types_;
    /// The arguments, then the group.
    KeyTable entries_;
    PodVector<List> lists_;
    /// For each entry, the next one of its group.
    PodVector<UInt32> next_;
};

}  // namespace millrace
