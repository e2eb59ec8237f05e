#include "processors/sort/SortPermutation.h"

#include <hwy/contrib/sort/vqsort.h>

#include "base/Error.h"
#include "base/Stretches.h"
#include "base/Vectorize.h"
#include "processors/sort/SortColumns.h"

namespace millrace {
namespace {

/// Runs this short are finished by comparing rows.
constexpr size_t kLongestInsertion = 4;
/// Less than this is not worth a thread.
constexpr size_t kRowsPerThread = size_t{1} << 16;

void sortItems(std::span<UInt64> items) {
    if (!std::ranges::is_sorted(items)) hwy::VQSort(items.data(), items.size(), hwy::SortAscending());
}

void sortItems(std::span<UInt64> items, size_t threads) {
    if (threads == 1 || std::ranges::is_sorted(items)) {
        sortItems(items);
        return;
    }
    const size_t half = items.size() / 2;
    hwy::VQSelect(items.data(), items.size(), half, hwy::SortAscending());
    parallelFor(2, 2, [&](size_t side) {
        sortItems(side == 0 ? items.first(half) : items.subspan(half), divideRoundingUp(threads, 2));
    });
}

/// The least and the greatest.
std::pair<UInt64, UInt64> boundsOf(std::span<const UInt64> words, size_t threads) {
    std::mutex mutex;
    std::pair bounds(words.front(), words.front());
    forEachStretch(words.size(), threads, [&](size_t first, size_t count) {
        const auto [least, most] = vectorized([stretch = words.subspan(first, count)] {
            UInt64 low = ~UInt64{0};
            UInt64 high = 0;
            for (const UInt64 word : stretch) {
                low = std::min(low, word);
                high = std::max(high, word);
            }
            return std::pair(low, high);
        });
        const std::scoped_lock lock(mutex);
        bounds = {std::min(bounds.first, least), std::max(bounds.second, most)};
    });
    return bounds;
}

/// Sorts items, each a word with a digit of the key in its high bits and a row's position in its low ones. Items that
/// tie are given their next digit and sorted again. So every pass sorts plain integers, which vectorises, and equal
/// rows end in the order of their positions.
class Sorter {
public:
    Sorter(const SortColumns& keys, size_t threads)
        : keys_(keys), threads_(threads), rowBits_(std::bit_width(keys.rows())), rowMask_((UInt64{1} << rowBits_) - 1) {
        for (const SortColumns::Part& part : keys.parts()) {
            if (part.text) {
                segments_.push_back({.text = &part});
                freeBits_ = 0;
            } else {
                pack(part.words);
            }
        }
    }

    PodVector<UInt32> sort(size_t limit) const {
        PodVector<UInt64> items(keys_.rows());
        forEachStretch(items.size(), threads_,
                       [&](size_t first, size_t count) { std::iota(&items[first], &items[first] + count, first); });
        if (!segments_.empty()) sort(items, limit);
        PodVector<UInt32> positions(limit);
        forEachStretch(limit, threads_, [&](size_t first, size_t count) {
            std::ranges::transform(std::span(items).subspan(first, count), &positions[first],
                                   [mask = rowMask_](UInt64 item) { return item & mask; });
        });
        return positions;
    }

private:
    /// One digit for each row, or a text, which has as many as its bytes need and then one for its length.
    struct Segment {
        PodVector<UInt64> digits;
        const SortColumns::Part* text = nullptr;
    };

    /// Which digit comes next.
    struct Depth {
        size_t segment = 0;
        size_t offset = 0;
    };

    struct Run {
        std::span<UInt64> items;
        Depth depth;
    };

    /// Appends to the digits only the bits in which the words differ.
    void pack(std::span<const UInt64> words) {
        const auto [least, most] = boundsOf(words, threads_);
        for (unsigned left = std::bit_width(most - least); left != 0;) {
            const bool isNew = freeBits_ == 0;
            if (isNew) {
                segments_.push_back({.digits = PodVector<UInt64>(words.size())});
                freeBits_ = 64 - rowBits_;
            }
            const unsigned taken = std::min(left, freeBits_);
            left -= taken;
            freeBits_ -= taken;
            forEachStretch(words.size(), threads_, [&](size_t first, size_t count) {
                UInt64* out = &segments_.back().digits[first];
                if (isNew) std::fill_n(out, count, 0);
                vectorized([=, in = &words[first], mask = (UInt64{1} << taken) - 1, shift = rowBits_ + freeBits_] {
                    for (size_t i = 0; i < count; ++i) out[i] |= (((in[i] - least) >> left) & mask) << shift;
                });
            });
        }
    }

    void sort(std::span<UInt64> items, size_t limit) const {
        const Depth next = loadFirstDigits(items);
        sortItems(items, threads_);
        if (next.segment == segments_.size()) return;

        // Shares of the items for the threads, cut only between runs.
        const size_t shares = threads_ == 1 ? 1 : 4 * threads_;
        std::vector<size_t> cuts{0};
        for (size_t share = 1; share <= shares; ++share) {
            const UInt64 last = items[(limit * share / shares) - (limit * share >= shares ? 1 : 0)] | rowMask_;
            cuts.push_back(std::ranges::upper_bound(items, last) - items.begin());
        }
        parallelFor(shares, threads_, [&](size_t share) {
            refine({.items = items.subspan(cuts[share], cuts[share + 1] - cuts[share]), .depth = next},
                   items.data() + limit);
        });
    }

    /// Orders the ties among items that are sorted by their present digits, as far as `limit`.
    void refine(Run sorted, const UInt64* limit) const {
        std::vector<Run> unscanned{sorted};
        while (!unscanned.empty()) {
            Run& run = unscanned.back();
            const Run ties{.items = takeTies(run.items), .depth = run.depth};
            if (run.items.empty()) unscanned.pop_back();
            if (ties.items.empty() || ties.items.data() >= limit) continue;
            if (ties.items.size() <= kLongestInsertion) {
                insertionSort(ties.items);
                continue;
            }
            const Depth next = loadDigits(ties);
            sortItems(ties.items);
            if (next.segment < segments_.size()) unscanned.push_back({.items = ties.items, .depth = next});
        }
    }

    /// Finds the first two or more items with one digit, and leaves in `items` what follows them.
    std::span<UInt64> takeTies(std::span<UInt64>& items) const {
        size_t begin = 0;
        while (begin + 1 < items.size() && (items[begin] ^ items[begin + 1]) > rowMask_) ++begin;
        if (begin + 1 >= items.size()) return items = {};
        size_t end = begin + 2;
        while (end < items.size() && (items[begin] ^ items[end]) <= rowMask_) ++end;
        return std::exchange(items, items.subspan(end)).subspan(begin, end - begin);
    }

    void insertionSort(std::span<UInt64> items) const {
        for (size_t i = 1; i < items.size(); ++i) {
            for (size_t j = i; j > 0 && keys_.compare(items[j] & rowMask_, keys_, items[j - 1] & rowMask_) < 0; --j) {
                std::swap(items[j], items[j - 1]);
            }
        }
    }

    Depth loadFirstDigits(std::span<UInt64> items) const {
        // Which digit of a text comes next depends on all the items.
        if (segments_.front().text) return loadDigits({.items = items});
        forEachStretch(items.size(), threads_,
                       [&](size_t first, size_t count) { loadDigits({.items = items.subspan(first, count)}); });
        return {.segment = 1};
    }

    /// Gives the items their digits at the run's depth, and returns the depth that follows.
    Depth loadDigits(const Run& run) const {
        const Segment& segment = segments_[run.depth.segment];
        const UInt64 rowMask = rowMask_;
        if (!segment.text) {
            const UInt64* digits = segment.digits.data();
            for (UInt64& item : run.items) item = digits[item & rowMask] | (item & rowMask);
            return {.segment = run.depth.segment + 1};
        }

        const SortColumns::Part& text = *segment.text;
        const size_t bytes = (64 - rowBits_) / 8;
        const UInt64 digitMask = ~UInt64{0} << (64 - (8 * bytes));
        size_t longest = 0;
        for (UInt64& item : run.items) {
            const std::string_view value = text.textAt(item & rowMask);
            longest = std::max(longest, value.size());
            item = (text.textWord(value, run.depth.offset) & digitMask) | (item & rowMask);
        }
        if (longest > run.depth.offset) return {.segment = run.depth.segment, .offset = run.depth.offset + bytes};

        // All have ended, so they differ at most in trailing zeros.
        for (UInt64& item : run.items) {
            const UInt64 length = text.textAt(item & rowMask).size();
            item = ((text.descending ? ~length : length) << rowBits_) | (item & rowMask);
        }
        return {.segment = run.depth.segment + 1};
    }

    const SortColumns& keys_;
    size_t threads_;
    unsigned rowBits_;
    UInt64 rowMask_;
    std::vector<Segment> segments_;
    unsigned freeBits_ = 0;
};

}  // namespace

PodVector<UInt32> sortPermutation(const SortColumns& keys, size_t limit, size_t maxThreads) {
    if (keys.rows() > std::numeric_limits<UInt32>::max()) {
        fail(ErrorCode::TOO_MANY_ROWS, "Cannot sort {} rows as one block: the most is 2^32 - 1", keys.rows());
    }
    if (keys.rows() == 0 || limit == 0) return {};
    const size_t threads = std::max<size_t>(1, std::min({keys.rows() / kRowsPerThread, maxThreads, coreCount()}));
    return Sorter(keys, threads).sort(std::min(limit, keys.rows()));
}

PodVector<UInt32> sortPermutation(const Header& header, const Columns& columns, size_t rows,
                                  const SortDescription& description, size_t maxThreads) {
    return sortPermutation(SortColumns(description, keysOf(header, columns, description), rows), rows, maxThreads);
}

}  // namespace millrace
