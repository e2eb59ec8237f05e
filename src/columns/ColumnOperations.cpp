#include "columns/ColumnOperations.h"

#include <array>
#include <bit>
#include <cmath>

#include "base/ByteScan.h"
#include "base/Sequence.h"
#include "base/Vectorize.h"
#include "columns/ColumnBuilder.h"
#include "types/Dispatch.h"

namespace millrace {
namespace {

using Layout = Column::Layout;

/// Some type with the column's layout, which is all that a builder needs in order to copy rows.
DataType layoutType(const Column& column) {
    switch (column.layout()) {
        case Layout::Fixed: return DataType::fixedString(column.width());
        case Layout::String: return TypeId::String;
        case Layout::Array: return DataType::array(layoutType(*column.elements()));
        case Layout::Nullable: return layoutType(*column.inner()).nullable();
        case Layout::Tuple: {
            DataTypes elements;
            for (const ColumnPtr& child : column.children()) elements.push_back(layoutType(*child));
            return DataType::tuple(std::move(elements));
        }
        default: return layoutType(*column.dictionary());
    }
}

/// The column's encoding over another dictionary of the same length.
ColumnPtr withDictionary(const Column& column, const ColumnPtr& dictionary) {
    return column.isCoded() ? Column::coded(column.dataBuffer(), dictionary)
                            : Column::constant(dictionary, column.size());
}

/// For each byte, the positions of its set bits.
constexpr auto kSetBits = [] {
    std::array<std::array<UInt8, 8>, 256> table{};
    for (size_t mask = 0; mask < table.size(); ++mask) {
        size_t count = 0;
        for (UInt8 bit = 0; bit < 8; ++bit) {
            if (((mask >> bit) & 1) != 0) table[mask][count++] = bit;
        }
    }
    return table;
}();

/// takeOrDefault() of a flat column of integers' width, with no branch on which rows are missing.
ColumnPtr takeNumbersOr(const Column& column, Rows rows, const Column& otherwise) {
    return dispatchWidth(column.width(), [&]<class T>() {
        PodVector<T> taken(rows.size());
        const T* values = column.values<T>().data();
        const T* missing = otherwise.values<T>().data();
        std::ranges::transform(rows, taken.data(), [=](UInt32 row) {
            const T* found = values + row;
            return *(__builtin_unpredictable(row == kNoRow) ? missing : found);
        });
        return Column::fixed(std::move(taken));
    });
}

template <class T>
int compareNumbers(T left, T right) {
    if constexpr (std::is_floating_point_v<T>) {
        if (std::isnan(left) || std::isnan(right)) return int{std::isnan(left)} - int{std::isnan(right)};
    }
    return int{left > right} - int{left < right};
}

}  // namespace

ColumnPtr flatten(const ColumnPtr& column) { return column->isFlat() ? column : concatenate({&column, 1}); }

Columns flatten(Columns columns) {
    for (ColumnPtr& column : columns) column = flatten(column);
    return columns;
}

ColumnPtr slice(const ColumnPtr& column, size_t begin, size_t count) {
    if (begin == 0 && count == column->size()) return column;
    const auto data = [&](size_t width) { return column->dataBuffer().slice(begin * width, count * width); };
    const auto offsets = [&] {
        return column->offsetsBuffer().slice(begin * sizeof(UInt64), (count + 1) * sizeof(UInt64));
    };
    switch (column->layout()) {
        case Layout::Fixed: return Column::fixed(data(column->width()), column->width());
        case Layout::String: return Column::strings(offsets(), column->dataBuffer());
        case Layout::Array: {
            const UInt64* bounds = column->offsets().data() + begin;
            const UInt64 first = bounds[0];
            const ColumnPtr elements = slice(column->elements(), first, bounds[count] - first);
            if (first == 0) return Column::array(offsets(), elements);
            PodVector<UInt64> shifted(count + 1);
            vectorized([=, out = shifted.data()] {
                for (size_t i = 0; i <= count; ++i) out[i] = bounds[i] - first;
            });
            return Column::array(std::move(shifted), elements);
        }
        case Layout::Tuple: return Column::tuple(slice(column->children(), begin, count), count);
        case Layout::Nullable: return Column::nullable(slice(column->inner(), begin, count), data(1));
        case Layout::Constant: return Column::constant(column, count);
        case Layout::Coded: return Column::coded(data(sizeof(UInt32)), column->dictionary());
    }
    std::unreachable();
}

Columns slice(Columns columns, size_t begin, size_t count) {
    for (ColumnPtr& column : columns) column = slice(column, begin, count);
    return columns;
}

ColumnPtr take(const ColumnPtr& column, Rows rows) {
    if (column->isConstant()) return Column::constant(column, rows.size());
    if (column->isCoded()) {
        const ColumnPtr codes = take(Column::fixed(column->dataBuffer(), sizeof(UInt32)), rows);
        return Column::coded(codes->dataBuffer(), column->dictionary());
    }
    ColumnBuilder builder(layoutType(*column));
    builder.append(*column, rows);
    return builder.finish();
}

Columns take(Columns columns, Rows rows) {
    for (ColumnPtr& column : columns) column = take(column, rows);
    return columns;
}

Columns select(Columns columns, Rows rows) {
    Buffer codes;
    for (ColumnPtr& column : columns) {
        if (!column->isFlat() || removeNullable(column)->layout() == Layout::Fixed) {
            column = take(column, rows);
            continue;
        }
        if (codes.size() == 0) codes = PodVector<UInt32>(rows);
        column = Column::coded(codes, column);
    }
    return columns;
}

ColumnPtr spread(const ColumnPtr& values, Rows positions, size_t rows, UInt32 filler) {
    PodVector<UInt32> codes(rows, filler);
    for (size_t i = 0; i < positions.size(); ++i) codes[positions[i]] = i;
    return Column::coded(std::move(codes), values);
}

ColumnPtr takeOrDefault(const ColumnPtr& column, Rows rows, const DataType& type) {
    if (column->layout() == Layout::Fixed && isIntegerWidth(column->width())) {
        ColumnPtr values = takeNumbersOr(*column, rows, *defaultColumn(type.nullable(false), 1)->dictionary());
        if (!type.isNullable()) return values;
        PodVector<UInt8> nulls(rows.size());
        std::ranges::transform(rows, nulls.data(), [](UInt32 row) { return row == kNoRow; });
        return Column::nullable(values, std::move(nulls));
    }
    PodVector<UInt32> present(rows.size());
    PodVector<UInt32> positions(rows.size());
    size_t count = 0;
    for (size_t i = 0; i < rows.size(); ++i) {
        present[count] = rows[i];
        positions[count] = i;
        count += rows[i] != kNoRow ? 1 : 0;
    }
    ColumnBuilder builder(type);
    builder.append(*column, Rows(present).first(count));
    if (count == rows.size()) return builder.finish();
    builder.appendDefaults();
    return spread(builder.finish(), Rows(positions).first(count), rows.size(), count);
}

ColumnPtr concatenate(std::span<const ColumnPtr> pieces) {
    if (pieces.size() == 1 && pieces.front()->isFlat()) return pieces.front();
    ColumnBuilder builder(layoutType(*pieces.front()));
    size_t rows = 0;
    size_t chars = 0;
    for (const ColumnPtr& piece : pieces) {
        rows += piece->size();
        if (piece->layout() == Layout::String) chars += piece->offsets().back() - piece->offsets().front();
    }
    builder.reserve(rows);
    builder.bytes().reserve(chars);
    for (const ColumnPtr& piece : pieces) builder.append(*piece);
    return builder.finish();
}

PodVector<UInt32> positionsOf(Flags flags, bool wanted) {
    using EightBytes = UInt8 __attribute__((vector_size(8)));
    using EightRows = UInt32 __attribute__((vector_size(32)));
    constexpr UInt64 kEveryByte = 0x0101010101010101;
    constexpr UInt64 kGatherLowBits = 0x0102040810204080;

    const size_t set = countSet(flags);
    PodVector<UInt32> positions(wanted ? set : flags.size() - set);
    if (positions.empty()) return positions;
    vectorized([flags, wanted, out = positions.data()] mutable {
        const UInt64 flip = wanted ? 0 : kEveryByte;
        UInt32 row = 0;
        for (; row + 32 <= flags.size(); row += 32) {
            std::array<UInt64, 4> words;
            std::memcpy(words.data(), flags.data() + row, sizeof(words));
            for (UInt64& word : words) word ^= flip;
            if ((words[0] | words[1] | words[2] | words[3]) == 0) continue;
            for (UInt32 i = 0; i < words.size(); ++i) {
                const UInt64 mask = (words[i] * kGatherLowBits) >> 56;
                const auto bits = __builtin_bit_cast(EightBytes, kSetBits[mask]);
                const EightRows found = __builtin_convertvector(bits, EightRows) + (row + (8 * i));
                std::memcpy(out, &found, sizeof(found));
                out += std::popcount(mask);
            }
        }
        for (; row < flags.size(); ++row) {
            *out = row;
            out += (flags[row] != 0) == wanted ? 1 : 0;
        }
    });
    return positions;
}

size_t countSet(Flags flags) {
    return vectorized([flags] {
        // Sums of bytes fill a vector's every lane, and 224 flags cannot overflow one.
        constexpr size_t kStride = 224;
        size_t total = 0;
        size_t row = 0;
        for (; row + kStride <= flags.size(); row += kStride) {
            UInt8 sum = 0;
            for (size_t i = 0; i < kStride; ++i) sum += flags[row + i];
            total += sum;
        }
        for (; row < flags.size(); ++row) total += flags[row];
        return total;
    });
}

Buffer truthFlags(const ColumnPtr& column, const DataType& type) {
    const ColumnPtr flat = flatten(column);
    const ColumnPtr numbers = removeNullable(flat);
    const size_t rows = flat->size();
    PodVector<UInt8> flags(rows);
    UInt8* out = flags.data();
    dispatchWidth(numbers->width(), [&]<class T>() {
        // A float's sign bit does not count, since -0.0 is false.
        const T significant = type.isFloat() ? static_cast<T>(~T{0}) >> 1 : ~T{0};
        vectorized([=, values = numbers->values<T>().data()] {
            for (size_t row = 0; row < rows; ++row) out[row] = (values[row] & significant) != 0;
        });
    });
    if (flat->isNullable()) {
        const UInt8* nulls = flat->nulls().data();
        for (size_t row = 0; row < rows; ++row) out[row] &= nulls[row] ^ 1;
    }
    return flags;
}

PodVector<UInt32> parentRows(const Column& array) {
    const auto offsets = array.offsets();
    PodVector<UInt32> parents(offsets.back());
    UInt32* out = parents.data();
    for (size_t row = 0; row + 1 < offsets.size(); ++row) out = fillPadded(out, offsets[row + 1] - offsets[row], row);
    return parents;
}

ColumnPtr addNullable(const ColumnPtr& column) {
    if (column->isFlat()) {
        return column->isNullable() ? column : Column::nullable(column, PodVector<UInt8>(column->size(), 0));
    }
    const ColumnPtr& dictionary = column->dictionary();
    if (dictionary->isNullable()) return column;
    // Flags for a dictionary far longer than the column would cost more than the rows do.
    if (dictionary->size() > 16 * (column->size() + 1)) return addNullable(flatten(column));
    return withDictionary(*column, addNullable(dictionary));
}

ColumnPtr removeNullable(const ColumnPtr& column) {
    if (column->isFlat()) return column->isNullable() ? column->inner() : column;
    return column->dictionary()->isNullable() ? withDictionary(*column, column->dictionary()->inner()) : column;
}

Value valueAt(const Column& column, size_t row, const DataType& type) {
    Value::List items;
    switch (column.layout()) {
        case Layout::Constant:
        case Layout::Coded: return valueAt(*column.dictionary(), column.cell(row).row, type);
        case Layout::Nullable: return column.nulls()[row] != 0 ? Value() : valueAt(*column.inner(), row, type);
        case Layout::Array:
            for (size_t i = column.offsets()[row]; i < column.offsets()[row + 1]; ++i) {
                items.push_back(valueAt(*column.elements(), i, type.element()));
            }
            return items;
        case Layout::Tuple:
            for (size_t i = 0; i < column.children().size(); ++i) {
                items.push_back(valueAt(*column.children()[i], row, type.children()[i]));
            }
            return items;
        default:
            if (!isNumber(type.physical())) return column.bytesAt(row);
            return dispatchNumber(type.physical(), [&]<class T>() { return Value(column.values<T>()[row]); });
    }
}

Value defaultValue(const DataType& type) { return valueAt(*defaultColumn(type, 1), 0, type); }

ColumnPtr constantColumn(const DataType& type, const Value& value, size_t rows) {
    ColumnBuilder builder(type);
    builder.appendValue(value);
    return Column::constant(builder.finish(), rows);
}

ColumnPtr defaultColumn(const DataType& type, size_t rows) { return constantColumn(type, Value(), rows); }

int compareCells(const Column& left, size_t leftRow, const Column& right, size_t rightRow, const DataType& type) {
    const auto [a, i] = left.cell(leftRow);
    const auto [b, j] = right.cell(rightRow);
    if (a.isNullable() || b.isNullable()) {
        if (a.isNullAt(i) || b.isNullAt(j)) return int{a.isNullAt(i)} - int{b.isNullAt(j)};
        return compareCells(a.isNullable() ? *a.inner() : a, i, b.isNullable() ? *b.inner() : b, j, type);
    }
    switch (type.physical()) {
        case Physical::Bytes:
        case Physical::String: return compareNumbers(compareTexts(a.bytesAt(i), b.bytesAt(j)), 0);
        case Physical::Array: {
            const size_t aLength = a.offsets()[i + 1] - a.offsets()[i];
            const size_t bLength = b.offsets()[j + 1] - b.offsets()[j];
            for (size_t k = 0; k < std::min(aLength, bLength); ++k) {
                const int order =
                    compareCells(*a.elements(), a.offsets()[i] + k, *b.elements(), b.offsets()[j] + k, type.element());
                if (order != 0) return order;
            }
            return compareNumbers(aLength, bLength);
        }
        case Physical::Tuple:
            for (size_t k = 0; k < a.children().size(); ++k) {
                const int order = compareCells(*a.children()[k], i, *b.children()[k], j, type.children()[k]);
                if (order != 0) return order;
            }
            return 0;
        default:
            return dispatchNumber(type.physical(),
                                  [&]<class T>() { return compareNumbers(a.values<T>()[i], b.values<T>()[j]); });
    }
}

}  // namespace millrace
