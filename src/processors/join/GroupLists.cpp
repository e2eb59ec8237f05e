#include "processors/join/GroupLists.h"

#include <numeric>

#include "base/Stretches.h"
#include "columns/Accumulator.h"

namespace millrace {
namespace {

bool countsUp(Rows numbers, size_t threads) {
    return allStretches(numbers.size(), threads, [numbers](size_t first, size_t count) {
        UInt32 difference = 0;
        for (size_t i = first; i < first + count; ++i) difference |= numbers[i] ^ static_cast<UInt32>(i);
        return difference == 0;
    });
}

bool neverFalls(Rows numbers, size_t threads) {
    return allStretches(numbers.size() - 1, threads, [numbers](size_t first, size_t count) {
        UInt32 falls = 0;
        for (size_t i = first; i < first + count; ++i) falls |= numbers[i + 1] < numbers[i] ? 1 : 0;
        return falls == 0;
    });
}

}  // namespace

/// The groups, with noGroup(), cut into runs that one thread can list in its cache.
struct GroupLists::Bands {
    Bands(size_t groupCount, size_t rows) : groups(groupCount + 1) {
        // Rows are dealt slowly into more, though a group's number within its band must always fit a UInt16.
        constexpr size_t kMostWanted = 256;
        const size_t wanted = std::clamp<size_t>(rows / kStretchRows, 1, kMostWanted);
        bits = std::min(std::bit_width(groupCount / wanted), std::numeric_limits<UInt16>::digits);
    }

    size_t count() const { return ((groups - 1) >> bits) + 1; }
    size_t firstGroup(size_t band) const { return std::min(band << bits, groups); }
    size_t size(size_t band) const { return firstGroup(band + 1) - firstGroup(band); }

    size_t groups;
    unsigned bits;
};

GroupLists::GroupLists(Rows groups, UInt32 groupCount, bool allDiffer, size_t threads) : groupCount_(groupCount) {
    if (groupCount == groups.size() && countsUp(groups, threads)) return;
    if (allDiffer) {
        rows_.resize(groups.size());
        forEachStretch(groups.size(), threads, [&](size_t first, size_t count) {
            for (size_t row = first; row < first + count; ++row) rows_[groups[row]] = row;
        });
        return;
    }

    starts_.resize(size_t{groupCount} + 2);
    const Bands bands(groupCount, groups.size());
    if (neverFalls(groups, threads)) {
        listSorted(groups, bands, threads);
    } else {
        listUnsorted(groups, bands, threads);
    }
    starts_.back() = starts_[noGroup()];
}

void GroupLists::listSorted(Rows groups, const Bands& bands, size_t threads) {
    const auto firstRow = [&](size_t band) -> UInt32 {
        return std::ranges::lower_bound(groups, bands.firstGroup(band)) - groups.begin();
    };
    parallelFor(bands.count(), threads, [&, starts = starts_.data()](size_t band) {
        const UInt32 begin = firstRow(band);
        const UInt32 end = firstRow(band + 1);
        const std::span own(starts + bands.firstGroup(band), bands.size(band));
        std::ranges::fill(own, end);
        for (UInt32 row = end; row-- > begin;) starts[groups[row]] = row;
        // An empty group starts where the next does.
        for (UInt32 next = end; UInt32& start : std::views::reverse(own)) start = next = std::min(start, next);
    });
}

/// A counting sort in two passes: threads deal their shares of the rows into bands, and then each orders whole bands.
void GroupLists::listUnsorted(Rows groups, const Bands& bands, size_t threads) {
    const size_t shares = std::min(stretchCount(groups.size()), 4 * threads);
    const auto rowsOf = [&](size_t share) {
        return std::views::iota(groups.size() * share / shares, groups.size() * (share + 1) / shares);
    };
    std::vector<PodVector<UInt32>> cursors(shares);
    parallelFor(shares, threads, [&](size_t share) {
        cursors[share].resize(bands.count(), 0);
        for (UInt32* counts = cursors[share].data(); const size_t row : rowsOf(share)) {
            ++counts[groups[row] >> bands.bits];
        }
    });

    std::vector<UInt32> bandStarts{0};
    for (size_t band = 0; band < bands.count(); ++band) {
        UInt32 next = bandStarts.back();
        for (PodVector<UInt32>& counts : cursors) next += std::exchange(counts[band], next);
        bandStarts.push_back(next);
    }

    rows_.resize(groups.size());
    PodVector<UInt16> groupsInBands(groups.size());
    parallelFor(shares, threads, [&, rows = rows_.data(), inBand = groupsInBands.data()](size_t share) {
        const unsigned bits = bands.bits;
        for (UInt32* next = cursors[share].data(); const size_t row : rowsOf(share)) {
            const UInt32 group = groups[row];
            const UInt32 position = next[group >> bits]++;
            rows[position] = row;
            inBand[position] = group & ((1U << bits) - 1);
        }
    });

    parallelFor(bands.count(), threads, [&, rows = rows_.data()](size_t band) {
        const UInt32 begin = bandStarts[band];
        const auto own = std::span(groupsInBands).subspan(begin, bandStarts[band + 1] - begin);
        PodVector<UInt32> next(bands.size(band), 0);
        for (const UInt16 group : own) ++next[group];
        std::exclusive_scan(next.begin(), next.end(), next.begin(), begin);
        std::ranges::copy(next, &starts_[bands.firstGroup(band)]);
        if (std::ranges::is_sorted(own)) return;
        const PodVector<UInt32> dealt(Rows(rows + begin, own.size()));
        for (size_t i = 0; i < own.size(); ++i) rows[next[own[i]]++] = dealt[i];
    });
}

void GroupLists::sortBy(PodVector<UInt64>& values, size_t threads) {
    if (rows_.empty()) rows_ = consecutive(values.size());
    if (isUnique()) {
        starts_ = consecutive(size_t{groupCount_} + 2);
        starts_.back() = groupCount_;
    }

    // Each stretch of positions has the groups that start in it, so the shares are even however large groups are.
    const Rows starts = Rows(starts_).first(size_t{groupCount_} + 1);
    PodVector<UInt64> sorted(values.size());
    forEachStretch(starts.back(), threads, [&](size_t first, size_t count) {
        const Rows own(std::ranges::lower_bound(starts, first), std::ranges::lower_bound(starts, first + count) + 1);
        PodVector<UInt128> entries(own.back() - own.front());
        std::ranges::transform(Rows(rows_).subspan(own.front(), entries.size()), entries.begin(),
                               [&](UInt32 row) { return (UInt128{values[row]} << 64) | row; });
        for (const auto [begin, end] : std::views::pairwise(own)) {
            std::sort(entries.data() + (begin - own.front()), entries.data() + (end - own.front()));
        }
        for (size_t position = own.front(); const UInt128 entry : entries) {
            sorted[position] = static_cast<UInt64>(entry >> 64);
            rows_[position++] = static_cast<UInt32>(entry);
        }
    });
    values = std::move(sorted);
}

}  // namespace millrace
