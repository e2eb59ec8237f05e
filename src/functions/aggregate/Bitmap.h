#pragma once

#include <optional>

#include <roaring/roaring64.h>

#include "columns/BinaryForm.h"

// A set of integers, in which a signed one is the unsigned integer of the same width and bits. In SQL it is a state of
// groupBitmap: a byte for its form, and then nothing, a Roaring bitmap, or a list of its few members.

namespace millrace {

class Bitmap {
public:
    Bitmap() : bits_(roaring64_bitmap_create()) {}

    roaring64_bitmap_t* get() const { return bits_.get(); }
    UInt64 size() const { return roaring64_bitmap_get_cardinality(get()); }
    void add(std::span<const UInt64> members) { roaring64_bitmap_add_many(get(), members.size(), members.data()); }

    /// Empty for the state of no rows.
    static std::optional<Bitmap> read(ByteReader& in);
    void write(ByteWriter& out) const;

private:
    struct Free {
        void operator()(roaring64_bitmap_t* bits) const { roaring64_bitmap_free(bits); }
    };
    std::unique_ptr<roaring64_bitmap_t, Free> bits_;
};

/// Reads one value of a bitmap column after another. A small one is never made into a Bitmap unless that is asked for.
class BitmapValue {
public:
    /// The state of no rows is an empty set.
    void read(std::string_view value);

    bool isListed() const { return isListed_; }
    /// In ascending order.
    std::span<const UInt64> members();
    const Bitmap& bitmap();
    UInt64 size() const { return isListed_ ? members_.size() : bitmap_->size(); }

private:
    bool isListed_ = true;
    PodVector<UInt64> members_;
    std::optional<Bitmap> bitmap_;
};

/// These append a value to a bitmap column. The members ascend.
void appendBitmap(const Bitmap& bitmap, ColumnBuilder& column);
void appendBitmap(std::span<const UInt64> members, ColumnBuilder& column);

}  // namespace millrace
