#pragma once

#include "columns/BinaryForm.h"

namespace millrace {

/// At most one value of any type for each group: the state of min, any, argMax and their like.
///
/// set() only points at a value, so a group may change its mind many times in a batch. commit() then copies the last.
class KeptValues {
public:
    explicit KeptValues(DataType type) : type_(std::move(type)) {}

    const DataType& type() const { return type_; }
    void resize(size_t groups);
    void reset();

    bool has(UInt32 group) const { return places_[group].column != nullptr; }
    /// Requires has().
    Column::Cell at(UInt32 group) const { return {.column = *places_[group].column, .row = places_[group].row}; }

    /// Loads the cache with the places of groups that are about to be read in no order.
    void approach(Rows groups) const;

    /// The value must stay where it is until commit().
    void set(UInt32 group, Column::Cell value) {
        Place& place = places_[group];
        if (!place.isBorrowed) borrowers_.push_back(group);
        place = {.column = &value.column, .row = static_cast<UInt32>(value.row), .isBorrowed = true};
    }
    void commit();

    /// A group with no value gives the type's default.
    ColumnPtr values(Rows groups) const;

    void serialize(UInt32 group, ByteWriter& out) const;
    /// What serialize() wrote, as a column of one row, or null for no value.
    ColumnPtr read(ByteReader& in) const;

private:
    struct Place {
        const Column* column = nullptr;
        UInt32 row = 0;
        bool isBorrowed = false;
    };

    void copyIntoPiece(Rows groups);
    void appendStrings(Rows groups, ColumnBuilder& out) const;

    DataType type_;
    PodVector<Place> places_;
    PodVector<UInt32> borrowers_;
    /// What the places point into, along with values that have since been replaced.
    Columns pieces_;
    size_t rowsInPieces_ = 0;
};

}  // namespace millrace
