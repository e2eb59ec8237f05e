#include "functions/SortRecords.h"

#include <hwy/contrib/sort/vqsort.h>

#include "base/Error.h"
#include "columns/ColumnOperations.h"
#include "functions/scalar/cast/NumberKernels.h"
#include "types/Dispatch.h"

namespace millrace {

PodVector<UInt64> ranksOf(const ColumnPtr& column, const DataType& type, bool descending) {
    const Physical physical = type.physical();
    if (type.isNullable() || !isNumber(physical) || type.width() > sizeof(UInt64)) return {};
    PodVector<UInt64> ranks(column->size());
    if (type.isFloat()) {
        std::ranges::transform(castNumbers(column, physical, Physical::Float64)->values<Float64>(), ranks.data(),
                               [=](Float64 number) { return rankOf(descending ? -number : number); });
        return ranks;
    }
    const UInt64 flip = (isSignedInteger(physical) ? UInt64{1} << 63 : 0) ^ (descending ? ~UInt64{0} : 0);
    std::ranges::transform(castNumbers(column, physical, Physical::UInt64)->values<UInt64>(), ranks.data(),
                           [=](UInt64 bits) { return bits ^ flip; });
    return ranks;
}

PodVector<UInt32> stableOrder(std::span<UInt64> ranks) {
    if (ranks.size() >= kNoRow) fail(ErrorCode::TOO_MANY_ROWS, "Cannot sort a list of {} values", ranks.size());
    PodVector<UInt32> order(ranks.size());
    if (ranks.empty()) return order;
    UInt64 varying = 0;
    for (const UInt64 first = ranks[0]; const UInt64 rank : ranks) varying |= rank ^ first;
    // Each key is a rank above its position: in one word, if the bits that vary leave room.
    const int positionBits = std::bit_width(ranks.size());
    const int sharedLowBits = std::countr_zero(varying) % 64;
    if (std::bit_width(varying >> sharedLowBits) + positionBits <= 64) {
        for (size_t i = 0; i < ranks.size(); ++i) ranks[i] = (ranks[i] >> sharedLowBits << positionBits) | i;
        hwy::VQSort(ranks.data(), ranks.size(), hwy::SortAscending());
        std::ranges::transform(ranks, order.data(), [=](UInt64 key) { return key % (UInt64{1} << positionBits); });
        return order;
    }
    PodVector<hwy::uint128_t> keys(ranks.size());
    for (size_t i = 0; i < ranks.size(); ++i) keys[i] = {.lo = i, .hi = ranks[i]};
    hwy::VQSort(keys.data(), keys.size(), hwy::SortAscending());
    std::ranges::transform(keys, order.data(), [](hwy::uint128_t key) { return key.lo; });
    return order;
}

void sortByRanks(void* records, size_t width, std::span<UInt64> ranks) {
    if (std::ranges::is_sorted(ranks)) return;
    // Each record is moved as a block, whose excess the next one overwrites.
    constexpr size_t kBlock = kPadding / 2;
    const PodVector<char> before(std::span{static_cast<const char*>(records), ranks.size() * width});
    char* out = static_cast<char*>(records);
    const char* const end = out + before.size();
    for (const UInt32 position : stableOrder(ranks)) {
        const char* record = before.data() + (position * width);
        if (width <= kBlock && out + kBlock <= end) {
            std::memcpy(out, record, kBlock);
        } else {
            std::memcpy(out, record, width);
        }
        out += width;
    }
}

LeastRanks::LeastRanks(std::span<UInt64> ranks, size_t count) {
    hwy::VQSelect(ranks.data(), ranks.size(), count - 1, hwy::SortAscending());
    bound_ = ranks[count - 1];
    ties_ = std::ranges::count(ranks.first(count), bound_);
}

}  // namespace millrace
