#pragma once

#include <bit>
#include <span>

#include "columns/Column.h"
#include "types/DataType.h"

// Sorting by way of ranks, which are unsigned words in the order of the values. One vector sort then serves every type.

namespace millrace {

/// NaN follows every number, and the two zeros are equal.
inline UInt64 rankOf(Float64 number) {
    const auto bits = std::bit_cast<UInt64>(number + 0.0);
    return number != number ? ~UInt64{0}
                            : bits ^ (static_cast<UInt64>(static_cast<Int64>(bits) >> 63) | (UInt64{1} << 63));
}

/// The rank of each row of a flat column of numbers of at most 64 bits, with NaN last in either direction. Empty for
/// any other type.
PodVector<UInt64> ranksOf(const ColumnPtr& column, const DataType& type, bool descending = false);

/// The positions of the ranks in ascending order, and of equal ones in their own. It overwrites the ranks.
PodVector<UInt32> stableOrder(std::span<UInt64> ranks);

/// Puts records of `width` bytes in the stable order of their ranks, which it overwrites.
void sortByRanks(void* records, size_t width, std::span<UInt64> ranks);

/// Picks the `count` least of some ranks, and of equal ones the first, so that records can be filtered in their order.
class LeastRanks {
public:
    /// There are at least `count` ranks, which is not 0. It reorders them.
    LeastRanks(std::span<UInt64> ranks, size_t count);

    /// The greatest that is picked.
    UInt64 bound() const { return bound_; }
    /// To be asked of each rank in turn.
    bool admits(UInt64 rank) {
        ties_ -= rank == bound_ ? 1 : 0;
        return (int{rank < bound_} | (int{rank == bound_} & int{ties_ >= 0})) != 0;
    }

private:
    UInt64 bound_;
    Int64 ties_;
};

/// A stable sort by a key that is an unsigned integer, a Float64 or an Int128.
template <class Record, class KeyOf>
void sortRecords(std::span<Record> records, KeyOf keyOf) {
    using Key = decltype(keyOf(records[0]));
    constexpr size_t kFew = 16;
    const auto rank = [&](const Record& record) {
        if constexpr (std::is_floating_point_v<Key>) {
            return rankOf(keyOf(record));
        } else {
            return keyOf(record);
        }
    };
    if (records.size() <= kFew) {
        for (size_t next = 1; next < records.size(); ++next) {
            const Record moved = records[next];
            size_t at = next;
            for (; at > 0 && rank(moved) < rank(records[at - 1]); --at) records[at] = records[at - 1];
            records[at] = moved;
        }
        return;
    }
    PodVector<UInt64> ranks(records.size());
    std::ranges::transform(records, ranks.data(),
                           [&](const Record& record) { return static_cast<UInt64>(rank(record)); });
    sortByRanks(records.data(), sizeof(Record), ranks);
    if constexpr (std::is_same_v<Key, Int128>) {
        std::ranges::transform(records, ranks.data(), [&](const Record& record) {
            return static_cast<UInt64>(rank(record) >> 64) ^ (UInt64{1} << 63);
        });
        sortByRanks(records.data(), sizeof(Record), ranks);
    }
}

}  // namespace millrace
