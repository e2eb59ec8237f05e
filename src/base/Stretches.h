#pragma once

#include "base/Integers.h"
#include "base/ThreadPool.h"

namespace millrace {

/// Enough rows to be worth a thread, and few enough for their words to stay in its cache.
inline constexpr size_t kStretchRows = size_t{1} << 15;

/// How many stretches there are. The number of each is its `first` over kStretchRows.
inline size_t stretchCount(size_t total) { return divideRoundingUp(total, kStretchRows); }

/// Cuts the numbers below `total` into stretches of kStretchRows, and shares those out among threads.
inline void forEachStretch(size_t total, size_t threads, const std::function<void(size_t first, size_t count)>& body) {
    if (total != 0 && total <= kStretchRows) return body(0, total);
    parallelFor(stretchCount(total), threads, [&](size_t stretch) {
        const size_t first = stretch * kStretchRows;
        body(first, std::min(kStretchRows, total - first));
    });
}

/// Whether `holds` is true of every stretch. It is not asked again once it has been false.
inline bool allStretches(size_t total, size_t threads, const std::function<bool(size_t first, size_t count)>& holds) {
    std::atomic<bool> all = true;
    forEachStretch(total, threads, [&](size_t first, size_t count) {
        if (all && !holds(first, count)) all = false;
    });
    return all;
}

}  // namespace millrace
