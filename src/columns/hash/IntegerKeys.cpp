#include "columns/hash/IntegerKeys.h"

#include "base/Stretches.h"
#include "base/Vectorize.h"
#include "types/Dispatch.h"

namespace millrace {
namespace {

template <class T>
WordRange rangeOf(std::span<const T> values) {
    return vectorized([values] {
        T least = values[0];
        T most = values[0];
        for (const T value : values) {
            least = value < least ? value : least;
            most = value > most ? value : most;
        }
        return WordRange{.least = least, .span = static_cast<UInt64>(Int64{most}) - static_cast<UInt64>(Int64{least})};
    });
}

WordRange rangeOfRows(const Column& words, size_t first, size_t count) {
    WordRange range;
    dispatchWord(words.width(), [&]<class T>() { range = rangeOf(words.values<T>().subspan(first, count)); });
    return range;
}

WordRange rangeInParallel(const Column& words, size_t threads) {
    PodVector<Int64> ends(2 * stretchCount(words.size()));
    forEachStretch(words.size(), threads, [&](size_t first, size_t count) {
        const WordRange range = rangeOfRows(words, first, count);
        ends[2 * (first / kStretchRows)] = range.least;
        ends[(2 * (first / kStretchRows)) + 1] = static_cast<Int64>(range.least + range.span);
    });
    return rangeOf<Int64>(ends);
}

}  // namespace

bool holdsWords(const Column& column) {
    return column.layout() == Column::Layout::Fixed && isIntegerWidth(column.width()) && column.width() <= 8;
}

WordRange rangeOf(const Column& words) { return rangeOfRows(words, 0, words.size()); }

PodVector<UInt64> orderedWords(const Column& words, const DataType& type) {
    PodVector<UInt64> ordered(words.size());
    const UInt64 sign = UInt64{1} << ((8 * words.width()) - 1);
    const UInt64 ones = sign | (sign - 1);
    const UInt64 flipIfClear = type.isFloat() || isSignedInteger(type.physical()) ? sign : 0;
    const UInt64 flipIfSet = type.isFloat() ? ones : flipIfClear;
    dispatchWord(words.width(), [&]<class T>() {
        std::ranges::transform(words.values<T>(), ordered.begin(), [=](Int64 value) {
            return (static_cast<UInt64>(value) ^ (value < 0 ? flipIfSet : flipIfClear)) & ones;
        });
    });
    return ordered;
}

void DenseKeys::forEachPlace(const Column& words, size_t first, size_t count, auto visit) const {
    dispatchWord(words.width(), [&]<class T>() {
        vectorized([visit, values = words.values<T>().subspan(first, count), least = least_, places = places_] {
#pragma clang loop vectorize(disable)
            for (size_t row = 0; row < values.size(); ++row) {
                const UInt64 place = std::min(static_cast<UInt64>(values[row] - least), places);
                visit(row, place / 32, static_cast<UInt32>(place % 32));
            }
        });
    });
}

std::optional<DenseKeys> DenseKeys::of(const Column& column, size_t threads, UInt64 widestSpan) {
    constexpr size_t kAlwaysDense = size_t{1} << 20;
    constexpr size_t kMostPlacesPerRow = 512;
    if (!holdsWords(column) || column.size() == 0) return std::nullopt;
    const WordRange range = rangeInParallel(column, threads);
    const size_t sparsest = column.size() * (column.size() > kAlwaysDense ? 32 : kMostPlacesPerRow);
    if (range.span > std::min(kAlwaysDense + sparsest, widestSpan)) return std::nullopt;

    DenseKeys keys;
    keys.least_ = range.least;
    keys.places_ = range.span + 1;
    keys.setBits(column, threads);
    UInt32 count = 0;
    for (Block& block : keys.blocks_) block.setBefore = std::exchange(count, count + std::popcount(block.bits));
    keys.size_ = count;
    return keys;
}

void DenseKeys::setBits(const Column& words, size_t threads) {
    // Each share of the rows has a bitmap of its own, and together those take no more than a word for each row.
    const size_t rows = words.size();
    const size_t blocks = (places_ / 32) + 1;
    std::vector<PodVector<UInt32>> bitmaps(std::clamp<size_t>(rows / std::max(blocks, kStretchRows), 1, threads));
    parallelFor(bitmaps.size(), threads, [&](size_t share) {
        const size_t first = rows * share / bitmaps.size();
        bitmaps[share].resize(blocks, 0);
        forEachPlace(
            words, first, (rows * (share + 1) / bitmaps.size()) - first,
            [bits = bitmaps[share].data()](size_t /*row*/, size_t block, UInt32 bit) { bits[block] |= 1U << bit; });
    });
    blocks_.resize(blocks);
    forEachStretch(blocks, threads, [&](size_t first, size_t count) {
        std::fill_n(&blocks_[first], count, Block{});
        for (const PodVector<UInt32>& bitmap : bitmaps) {
            for (size_t block = first; block < first + count; ++block) blocks_[block].bits |= bitmap[block];
        }
    });
}

void DenseKeys::find(const Column& words, UInt32* ids) const {
    forEachPlace(words, 0, words.size(),
                 [ids, blocks = blocks_.data(), absent = size_](size_t row, size_t number, UInt32 bit) {
                     const Block block = blocks[number];
                     const UInt32 id = block.setBefore + std::popcount(block.bits & ((1U << bit) - 1));
                     ids[row] = __builtin_unpredictable(((block.bits >> bit) & 1) != 0) ? id : absent;
                 });
}

PodVector<UInt8> DenseKeys::contains(const Column& words) const {
    PodVector<UInt8> flags(words.size());
    forEachPlace(words, 0, words.size(),
                 [out = flags.data(), blocks = blocks_.data()](size_t row, size_t block, UInt32 bit) {
                     out[row] = (blocks[block].bits >> bit) & 1;
                 });
    return flags;
}

}  // namespace millrace
