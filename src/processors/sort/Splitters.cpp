#include "processors/sort/Splitters.h"

#include "columns/ColumnOperations.h"
#include "processors/sort/SortPermutation.h"

namespace millrace {
namespace {

/// For each word, how many of `sorted` are less. Its size is a power of two, and no word is above its last.
void countLess(std::span<const UInt64> sorted, std::span<const UInt64> words, UInt32* counts) {
    // Several searches at once hide the latency of each step. Both arrays are padded, so there is no tail.
    constexpr size_t kLanes = kPadding / sizeof(UInt64);
    for (size_t first = 0; first < words.size(); first += kLanes) {
        const UInt64* word = words.data() + first;
        std::array<size_t, kLanes> below{};
        for (size_t step = sorted.size() / 2; step != 0; step /= 2) {
#pragma clang loop unroll(full)
            for (size_t lane = 0; lane < kLanes; ++lane) {
                below[lane] += __builtin_unpredictable(sorted[below[lane] + step - 1] < word[lane]) ? step : 0;
            }
        }
        std::ranges::copy(below, counts + first);
    }
}

}  // namespace

Splitters::Splitters(const SortDescription& description, const Columns& samples, size_t rows, size_t wantedRanges)
    : keys_(choose(description, samples, rows, wantedRanges)), first_(keys_.prefixes()), second_(keys_.prefixes(64)) {
    for (size_t i = 0; i < keys_.rows(); ++i) {
        tiesEnd_.push_back(std::ranges::upper_bound(first_, first_[i]) - first_.begin());
    }
    tiesEnd_.push_back(keys_.rows());
    first_.resize(std::bit_ceil(first_.size() + 1), ~UInt64{0});
}

SortColumns Splitters::choose(const SortDescription& description, const Columns& samples, size_t rows,
                              size_t wantedRanges) {
    const SortColumns keys(description, samples, rows);
    const PodVector<UInt32> order = sortPermutation(keys, rows);
    const size_t step = std::max<size_t>(rows / wantedRanges, 1);
    PodVector<UInt32> chosen;
    for (size_t rank = step - 1; rank + step < rows || chosen.empty(); rank += step) {
        const UInt32 row = order[rank];
        if (!chosen.empty() && keys.compare(chosen.back(), keys, row) == 0) continue;
        chosen.push_back(row);
        isTied_.push_back(0);
        if (keys.compare(row, keys, order[std::min(rank + step, rows - 1)]) != 0) continue;
        chosen.push_back(row);
        isTied_.push_back(1);
    }
    isTied_.push_back(0);
    return {description, take(samples, chosen), chosen.size()};
}

PodVector<UInt32> Splitters::rangesOf(const SortColumns& rows) const {
    const PodVector<UInt64> first = rows.prefixes();
    PodVector<UInt64> second;
    PodVector<UInt32> ranges(rows.rows());
    countLess(first_, first, ranges.data());
    for (size_t row = 0; row < first.size(); ++row) {
        UInt32& range = ranges[row];
        if (first_[range] != first[row]) continue;
        if (second.empty()) second = rows.prefixes(64);
        for (size_t count = tiesEnd_[range] - range; count != 0; count /= 2) {
            const size_t middle = range + (count / 2);
            bool isBefore = second_[middle] < second[row];
            if (second_[middle] == second[row]) [[unlikely]] {
                isBefore = keys_.compare(middle, rows, row) < isTied_[middle + 1];
            }
            range += __builtin_unpredictable(isBefore) ? count - (count / 2) : 0;
        }
    }
    return ranges;
}

}  // namespace millrace
