#pragma once

#include <optional>

#include <roaring/roaring64.h>

#include "columns/BinaryForm.h"
#include "expression/AggregateRegistry.h"

// A set of integers, in which a signed one is the unsigned integer of the same width and bits. In SQL it is a state of
// groupBitmap: a byte for its form, and then nothing, a Roaring bitmap, or a list of its few members.

namespace millrace {

enum class BitmapForm : UInt8 { NoRows, Roaring, Listed };
inline constexpr size_t kMostListedMembers = 32;

class Bitmap {
public:
    /// One of Roaring's operations that change their first operand.
    using Operation = void (*)(roaring64_bitmap_t*, const roaring64_bitmap_t*);

    Bitmap() : bits_(roaring64_bitmap_create()) {}

    roaring64_bitmap_t* get() const { return bits_.get(); }
    UInt64 size() const { return roaring64_bitmap_get_cardinality(get()); }
    bool contains(UInt64 member) const { return roaring64_bitmap_contains(get(), member); }
    void add(std::span<const UInt64> members) { roaring64_bitmap_add_many(get(), members.size(), members.data()); }
    void add(const Bitmap& other) { roaring64_bitmap_or_inplace(get(), other.get()); }

    /// Empty for the state of no rows.
    static std::optional<Bitmap> read(ByteReader& in);
    void write(ByteWriter& out) const;

private:
    struct Free {
        void operator()(roaring64_bitmap_t* bits) const { roaring64_bitmap_free(bits); }
    };
    std::unique_ptr<roaring64_bitmap_t, Free> bits_;
};

/// Reads one value of a bitmap column after another. A listed one is used where it lies, as far as it can be.
class BitmapValue {
public:
    /// `value` lies in a column, and so is padded. The state of no rows is an empty set.
    [[gnu::always_inline]] void read(std::string_view value) {
        constexpr size_t kHead = 3;
        const char* head = value.data();
        listedCount_ = static_cast<UInt8>(head[2]);
        isListed_ = head[0] == kStateVersion && head[1] == static_cast<char>(BitmapForm::Listed) &&
                    listedCount_ <= kMostListedMembers && value.size() == kHead + (listedCount_ * sizeof(UInt64));
        listed_ = head + kHead;
        hasMembers_ = hasBitmap_ = false;
        if (!isListed_) [[unlikely]] {
            readUnlisted(value);
        }
    }

    bool isListed() const { return isListed_; }
    UInt64 size() const { return isListed_ ? listedCount_ : bitmap_->size(); }
    [[gnu::always_inline]] bool contains(UInt64 member) const {
        return isListed_ ? countListed(reinterpret_cast<const char*>(&member), 1) != 0 : bitmap_->contains(member);
    }
    [[gnu::always_inline]] UInt64 countShared(const BitmapValue& other) const {
        if (!other.isListed_) return countShared(*other.bitmap_);
        return isListed_ ? countListed(other.listed_, other.listedCount_) : other.countShared(*bitmap_);
    }
    UInt64 countShared(const Bitmap& other) const;
    /// Of a set that is not empty.
    UInt64 least() const { return isListed_ ? memberAt(listed_, 0) : roaring64_bitmap_minimum(bitmap_->get()); }
    UInt64 greatest() const {
        return isListed_ ? memberAt(listed_, listedCount_ - 1) : roaring64_bitmap_maximum(bitmap_->get());
    }

    /// In the order in which they are stored.
    void appendMembers(PodVector<UInt64>& out) const {
        if (!isListed_) return roaring64_bitmap_to_uint64_array(bitmap_->get(), out.extend(bitmap_->size()));
        auto* to = reinterpret_cast<char*>(out.extend(listedCount_));
#pragma clang loop unroll(disable) vectorize(disable)
        for (size_t at = 0, end = listedCount_ * sizeof(UInt64); at < end; at += kPadding) {
            __builtin_memcpy_inline(to + at, listed_ + at, kPadding);
        }
    }
    /// Checked to ascend.
    std::span<const UInt64> members();
    const Bitmap& bitmap();

private:
    static UInt64 memberAt(const char* list, size_t index) {
        UInt64 member = 0;
        std::memcpy(&member, list + (index * sizeof(UInt64)), sizeof(member));
        return member;
    }

    /// How many of the others are listed. It compares whole blocks, so the list's length costs few branches.
    [[gnu::always_inline]] UInt64 countListed(const char* others, size_t otherCount) const {
        using Block = Int64 __attribute__((vector_size(kPadding)));
        constexpr Block kLanes{0, 1, 2, 3, 4, 5, 6, 7};
        UInt64 found = 0;
        for (size_t first = 0; first < listedCount_; first += sizeof(Block) / sizeof(Int64)) {
            Block own;
            std::memcpy(&own, listed_ + (first * sizeof(UInt64)), sizeof(own));
            Block isFound{};
#pragma clang loop unroll(disable)
            for (size_t i = 0; i < otherCount; ++i) isFound |= own == static_cast<Int64>(memberAt(others, i));
            found -= __builtin_reduce_add(isFound & (kLanes < static_cast<Int64>(listedCount_ - first)));
        }
        return found;
    }

    void readUnlisted(std::string_view value);

    bool isListed_ = true;
    /// Whether `members_` and `bitmap_` are those of the value that was read last.
    bool hasMembers_ = false;
    bool hasBitmap_ = false;
    const char* listed_ = nullptr;
    size_t listedCount_ = 0;
    PodVector<UInt64> members_;
    std::optional<Bitmap> bitmap_;
};

/// Sorts numbers and drops their repeats.
void makeMembers(PodVector<UInt64>& numbers);
/// Reads a set into the empty `members` if it is in the listed form, and otherwise reads nothing and returns false.
bool readListed(ByteReader& in, PodVector<UInt64>& members);
/// As Bitmap::write(). The members ascend.
void writeMembers(std::span<const UInt64> members, ByteWriter& out);

/// These append a value to a bitmap column.
void appendBitmap(const Bitmap& bitmap, ColumnBuilder& column);
void appendBitmap(std::span<const UInt64> members, ColumnBuilder& column);

bool fitsBitmap(const DataType& type);
/// The bits of an integer argument, as a UInt64.
ExprPtr bitsOf(const Call& call, size_t index);
/// Requires an argument to be a bitmap, and returns the type of its integers.
DataType memberType(const Call& call, size_t index);

}  // namespace millrace
