#include <xxhash.h>

#include "base/Error.h"
#include "base/Vectorize.h"
#include "columns/ColumnOperations.h"
#include "columns/hash/IntegerKeys.h"
#include "columns/hash/KeyShape.h"
#include "columns/hash/KeyTable.h"

namespace millrace {
namespace {

constexpr UInt64 kHashOfNull = 0x13198A2E03707344;

UInt64 hashWell(UInt64 word) { return hashWord(hashWord(word)); }
UInt64 hashBytes(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }
UInt64 combine(UInt64 earlier, UInt64 later) { return hashWord(later, hashWord(earlier)); }

PodVector<UInt64> hashColumn(const ColumnPtr& column);

void hashWords(const Column& words, UInt64* hashes) {
    static const auto kOfBytes = [] {
        std::array<UInt64, 256> table;
        for (size_t byte = 0; byte < table.size(); ++byte) table[byte] = hashWell(byte);
        return table;
    }();
    dispatchWord(words.width(), [&]<class T>() {
        // There is no vector multiplication of this width, but the newer scalar one is quicker.
        vectorized([hashes, values = words.values<std::make_unsigned_t<T>>()] {
#pragma clang loop vectorize(disable) unroll_count(2)
            for (size_t row = 0; row < values.size(); ++row) {
                hashes[row] = sizeof(T) == 1 ? kOfBytes[values[row]] : hashWell(values[row]);
            }
        });
    });
}

void hashEncoded(const ColumnPtr& column, PodVector<UInt64>& hashes) {
    const ColumnPtr& dictionary = column->dictionary();
    if (dictionary->size() <= column->size()) {
        const PodVector<UInt64> ofValues = hashColumn(dictionary);
        for (size_t row = 0; row < hashes.size(); ++row) hashes[row] = ofValues[column->cell(row).row];
    } else if (column->isCoded() && dictionary->layout() == Column::Layout::String) {
        const Rows codes = column->codes();
        for (size_t row = 0; row < codes.size(); ++row) {
            const bool repeats = row != 0 && codes[row] == codes[row - 1];
            hashes[row] = repeats ? hashes[row - 1] : hashBytes(dictionary->bytesAt(codes[row]));
        }
    } else {
        hashes = hashColumn(flatten(column));
    }
}

PodVector<UInt64> hashColumn(const ColumnPtr& column) {
    const size_t rows = column->size();
    PodVector<UInt64> hashes(rows);
    switch (column->layout()) {
        case Column::Layout::Fixed:
            if (holdsWords(*column)) {
                hashWords(*column, hashes.data());
                break;
            }
            [[fallthrough]];
        case Column::Layout::String:
            for (size_t row = 0; row < rows; ++row) hashes[row] = hashBytes(column->bytesAt(row));
            break;
        case Column::Layout::Array: {
            const PodVector<UInt64> elements = hashColumn(column->elements());
            const auto offsets = column->offsets();
            for (size_t row = 0; row < rows; ++row) {
                hashes[row] =
                    XXH3_64bits(elements.data() + offsets[row], (offsets[row + 1] - offsets[row]) * sizeof(UInt64));
            }
            break;
        }
        case Column::Layout::Tuple: return hashRows(column->children(), rows);
        case Column::Layout::Nullable:
            hashes = hashColumn(column->inner());
            for (size_t row = 0; row < rows; ++row) hashes[row] = column->nulls()[row] != 0 ? kHashOfNull : hashes[row];
            break;
        case Column::Layout::Constant:
        case Column::Layout::Coded: hashEncoded(column, hashes); break;
    }
    return hashes;
}

}  // namespace

PodVector<UInt64> hashRows(const Columns& columns, size_t rows) {
    if (columns.empty()) return {rows, 0};
    PodVector<UInt64> hashes = hashColumn(columns.front());
    for (const ColumnPtr& column : std::span(columns).subspan(1)) {
        std::ranges::transform(hashes, hashColumn(column), hashes.begin(), combine);
    }
    return hashes;
}

PackedText PackedText::of(std::string_view paddedText) {
    constexpr UInt64 kHighHalf = ~UInt64{0} << 32;
    const size_t size = paddedText.size();
    if (size <= sizeof(UInt128)) {
        const UInt128 bytes = shortText(paddedText.data(), size);
        const UInt64 hash = hashWord(bytes >> 64, hashWord(bytes));
        const UInt64 body =
            __builtin_unpredictable(size <= sizeof(UInt64)) ? bytes : std::bit_cast<UInt64>(paddedText.data());
        return {.summary = (hash & kHighHalf) | size, .body = body};
    }
    if ((size & kHighHalf) != 0) fail(ErrorCode::TOO_LARGE_STRING_SIZE, "A key of {} bytes is too long", size);
    return {.summary = (hashBytes(paddedText) & kHighHalf) | size, .body = std::bit_cast<UInt64>(paddedText.data())};
}

void KeyShape::hash(const UInt64* keys, size_t count, UInt64* hashes) const {
    dispatchWords(hashedWords(), [=, stride = words](auto hashed) {
        const UInt64* key = keys;
#pragma clang loop vectorize(disable)
        for (size_t i = 0; i < count; ++i, key += stride) {
            UInt64 result = hashWord(key[0]);
            for (size_t word = 1; word < hashed; ++word) result = hashWord(key[word], result);
            hashes[i] = result;
        }
    });
}

}  // namespace millrace
