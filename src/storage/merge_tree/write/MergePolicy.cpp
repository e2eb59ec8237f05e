#include "storage/merge_tree/write/MergePolicy.h"

#include <algorithm>
#include <limits>

namespace millrace {
namespace {

/// Up to this many parts only cheap merges are made.
constexpr size_t kManyParts = 200;
constexpr UInt64 kCheapMergeBytes = UInt64{128} << 20;
/// A merge's result is this many times its largest source, which bounds how often a row is rewritten.
constexpr UInt64 kLeastGrowth = 4;
/// What a merge costs whatever its size, in bytes of copying: its syncs.
constexpr UInt64 kFixedCost = UInt64{1} << 20;

}  // namespace

MergeChoice chooseMerge(std::span<const UInt64> sizes) {
    if (sizes.size() <= kFewParts) return {};
    const bool isUrgent = sizes.size() > kManyParts;
    MergeChoice best;
    // Merges that grow enough come first, and among them the one that copies least for each part that it gets rid of.
    std::pair<bool, UInt64> bestScore{true, std::numeric_limits<UInt64>::max()};
    for (size_t first = 0; first < sizes.size(); ++first) {
        UInt64 total = sizes[first];
        UInt64 largest = total;
        for (size_t count = 2; count <= std::min(kMostMergedParts, sizes.size() - first); ++count) {
            total += sizes[first + count - 1];
            largest = std::max(largest, sizes[first + count - 1]);
            const bool isLopsided = total < largest * kLeastGrowth;
            if (!isUrgent && (isLopsided || total > kCheapMergeBytes)) continue;
            if (const std::pair score{isLopsided, (total + kFixedCost) / (count - 1)}; score < bestScore) {
                bestScore = score;
                best = {.first = first, .count = count};
            }
        }
    }
    return best;
}

}  // namespace millrace
