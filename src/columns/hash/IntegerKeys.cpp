#include "columns/hash/IntegerKeys.h"

#include "base/Vectorize.h"
#include "types/Dispatch.h"

namespace millrace {

bool holdsWords(const Column& column) {
    return column.layout() == Column::Layout::Fixed && isIntegerWidth(column.width()) && column.width() <= 8;
}

WordRange rangeOf(const Column& words) {
    WordRange range;
    dispatchWord(words.width(), [&]<class T>() {
        range = vectorized([values = words.values<T>()] {
            T least = values[0];
            T most = values[0];
            for (const T value : values) {
                least = value < least ? value : least;
                most = value > most ? value : most;
            }
            return WordRange{.least = least, .span = static_cast<UInt64>(Int64{most} - Int64{least})};
        });
    });
    return range;
}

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

void DenseKeys::forEachPlace(const Column& words, auto visit) const {
    dispatchWord(words.width(), [&]<class T>() {
        vectorized([visit, values = words.values<T>(), least = least_, places = places_] {
#pragma clang loop vectorize(disable)
            for (size_t row = 0; row < values.size(); ++row) {
                const UInt64 place = std::min(static_cast<UInt64>(values[row] - least), places);
                visit(row, place / 32, static_cast<UInt32>(place % 32));
            }
        });
    });
}

std::optional<DenseKeys> DenseKeys::of(const Column& column) {
    constexpr size_t kAlwaysDense = size_t{1} << 20;
    constexpr size_t kMostPlacesPerRow = 512;
    if (!holdsWords(column) || column.size() == 0) return std::nullopt;
    const WordRange range = rangeOf(column);
    const size_t sparsest = column.size() * (column.size() > kAlwaysDense ? 32 : kMostPlacesPerRow);
    if (range.span > kAlwaysDense + sparsest) return std::nullopt;

    DenseKeys keys;
    keys.least_ = range.least;
    keys.places_ = range.span + 1;
    keys.blocks_.resize((keys.places_ / 32) + 1, Block{});
    keys.forEachPlace(column, [blocks = keys.blocks_.data()](size_t /*row*/, size_t block, UInt32 bit) {
        blocks[block].bits |= 1U << bit;
    });
    UInt32 count = 0;
    for (Block& block : keys.blocks_) block.setBefore = std::exchange(count, count + std::popcount(block.bits));
    keys.size_ = count;
    return keys;
}

void DenseKeys::find(const Column& words, UInt32* ids) const {
    forEachPlace(words, [ids, blocks = blocks_.data(), absent = size_](size_t row, size_t number, UInt32 bit) {
        const Block block = blocks[number];
        const UInt32 id = block.setBefore + std::popcount(block.bits & ((1U << bit) - 1));
        ids[row] = __builtin_unpredictable(((block.bits >> bit) & 1) != 0) ? id : absent;
    });
}

PodVector<UInt8> DenseKeys::contains(const Column& words) const {
    PodVector<UInt8> flags(words.size());
    forEachPlace(words, [out = flags.data(), blocks = blocks_.data()](size_t row, size_t block, UInt32 bit) {
        out[row] = (blocks[block].bits >> bit) & 1;
    });
    return flags;
}

}  // namespace millrace
