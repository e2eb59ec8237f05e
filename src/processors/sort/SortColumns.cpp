#include "processors/sort/SortColumns.h"

#include "base/Module.h"
#include "base/Vectorize.h"
#include "columns/ColumnBuilder.h"
#include "columns/ColumnOperations.h"
#include "processors/sort/Collation.h"
#include "types/Dispatch.h"

namespace millrace {
namespace {

constexpr UInt64 lowBits(unsigned bits) { return ~UInt64{0} >> (64 - bits); }

template <class Float, class Bits>
void floatWords(std::span<const Float> values, const SortKey& key, UInt64* out) {
    constexpr Bits kSign = Bits{1} << ((8 * sizeof(Bits)) - 1);
    const Bits flip = key.descending ? ~Bits{0} : 0;
    const Bits nan = key.nullsFirst ? 0 : ~Bits{0};
    for (const Float value : values) {
        // Adding zero makes -0.0 tie with 0.0.
        const auto bits = std::bit_cast<Bits>(value + Float{0});
        *out++ = std::isnan(value) ? nan : ((bits & kSign) != 0 ? ~bits : bits | kSign) ^ flip;
    }
}

}  // namespace

SortColumns::SortColumns(const SortDescription& description, const Columns& keys, size_t rows) : rows_(rows) {
    for (size_t i = 0; i < description.size(); ++i) add(keys[i], description[i].column.type, description[i]);
}

UInt64* SortColumns::addWords(unsigned bits) {
    return parts_.emplace_back(Part{.words = PodVector<UInt64>(rows_), .bits = bits}).words.data();
}

void SortColumns::add(const ColumnPtr& column, const DataType& type, const SortKey& key) {
    if (type.isNullable()) {
        addNullable(*flatten(millrace::addNullable(column)), type.nullable(false), key);
    } else if (isNumber(type.physical())) {
        addNumbers(*flatten(column), type.physical(), key);
    } else if (type.physical() == Physical::Array) {
        addArrays(*flatten(column), type, key);
    } else if (type.physical() == Physical::Tuple) {
        const ColumnPtr tuple = flatten(column);
        for (size_t i = 0; i < type.children().size(); ++i) add(tuple->children()[i], type.children()[i], key);
    } else if (key.collation.empty() || !type.isText()) {
        parts_.push_back({.text = column, .descending = key.descending});
    } else {
        static const auto collationKeys = moduleExport<CollationKeys>("collation", "kCollationKeys");
        parts_.push_back({.text = collationKeys(key.collation, *flatten(column)), .descending = key.descending});
    }
}

void SortColumns::addNullable(const Column& column, const DataType& type, const SortKey& key) {
    const Flags nulls = column.nulls();
    std::ranges::transform(nulls, addWords(1), [flip = key.nullsFirst ? 1 : 0](UInt8 null) { return null ^ flip; });

    // NULLs must tie, whatever lies beneath them.
    if (countSet(nulls) == 0) {
        add(column.inner(), type, key);
        return;
    }
    const size_t firstPart = parts_.size();
    if (isNumber(type.physical())) {
        add(column.inner(), type, key);
        for (Part& part : std::span(parts_).subspan(firstPart)) {
            for (size_t row = 0; row < rows_; ++row) part.words[row] = nulls[row] != 0 ? 0 : part.words[row];
        }
        return;
    }
    ColumnBuilder values(type);
    values.append(*column.inner());
    values.appendDefaults();
    PodVector<UInt32> codes(rows_);
    for (size_t row = 0; row < rows_; ++row) codes[row] = nulls[row] != 0 ? rows_ : row;
    add(Column::coded(std::move(codes), values.finish()), type, key);
}

void SortColumns::addNumbers(const Column& column, Physical physical, const SortKey& key) {
    if (physical == Physical::Float32) {
        floatWords<Float32, UInt32>(column.values<Float32>(), key, addWords(32));
        return;
    }
    if (physical == Physical::Float64) {
        floatWords<Float64, UInt64>(column.values<Float64>(), key, addWords(64));
        return;
    }
    const unsigned bits = std::min<size_t>(8 * column.width(), 64);
    const UInt64 direction = key.descending ? lowBits(bits) : 0;
    const UInt64 flip = direction ^ (isSignedInteger(physical) ? UInt64{1} << (bits - 1) : 0);
    UInt64* out = addWords(bits);
    dispatchWidth(column.width(), [&]<class T>() {
        const std::span values = column.values<T>();
        if constexpr (sizeof(T) == 16) {
            UInt64* low = addWords(bits);
            for (const T value : values) {
                *out++ = static_cast<UInt64>(value >> 64) ^ flip;
                *low++ = static_cast<UInt64>(value) ^ direction;
            }
        } else {
            vectorized([=] {
                for (size_t row = 0; row < values.size(); ++row) out[row] = values[row] ^ flip;
            });
        }
    });
}

void SortColumns::addArrays(const Column& column, const DataType& type, const SortKey& key) {
    // The direction applies to the array's bytes as a whole, so its elements rise, with NULLs placed to suit.
    const SortKey rising{
        .column = {.type = type.element()}, .nullsFirst = key.nullsFirst != key.descending, .collation = key.collation};
    const SortColumns elements({rising}, {column.elements()}, column.elements()->size());
    ColumnBuilder bytes(TypeId::String);
    for (size_t row = 0; row < rows_; ++row) {
        for (size_t element = column.offsets()[row]; element < column.offsets()[row + 1]; ++element) {
            bytes.bytes().push_back(1);
            elements.appendBytes(element, bytes.bytes());
        }
        bytes.endString();
    }
    parts_.push_back({.text = bytes.finish(), .descending = key.descending});
}

void SortColumns::appendBytes(size_t row, PodVector<char>& out) const {
    for (const Part& part : parts_) {
        if (!part.text) {
            for (size_t byte = divideRoundingUp(part.bits, 8); byte-- > 0;) {
                out.push_back(static_cast<char>(part.words[row] >> (8 * byte)));
            }
            continue;
        }
        for (const char byte : part.textAt(row)) {
            out.push_back(byte);
            if (byte == 0) out.push_back(1);
        }
        out.resize(out.size() + 2, 0);
    }
}

PodVector<UInt64> SortColumns::prefixes(unsigned skipped) const {
    PodVector<UInt64> prefixes(rows_, 0);
    UInt64* out = prefixes.data();
    unsigned used = 0;
    for (const Part& part : parts_) {
        if (part.text) {
            for (size_t row = 0; row < rows_; ++row) out[row] |= part.textWord(part.textAt(row), skipped / 8) >> used;
            break;
        }
        const unsigned bits = part.bits - std::min(part.bits, skipped);
        skipped -= part.bits - bits;
        if (bits == 0) continue;
        vectorized([=, rows = rows_, words = part.words.data()] {
            for (size_t row = 0; row < rows; ++row) out[row] |= (words[row] << (64 - bits)) >> used;
        });
        used += bits;
        if (used >= 64) break;
    }
    return prefixes;
}

void SortColumns::markChanges(std::span<UInt8> flags) const {
    for (const Part& part : parts_) {
        if (part.text) {
            for (size_t row = 1; row < rows_; ++row) flags[row] |= part.textAt(row) != part.textAt(row - 1) ? 1 : 0;
            continue;
        }
        vectorized([flags, words = part.words.data()] {
            for (size_t row = 1; row < flags.size(); ++row) flags[row] |= words[row] != words[row - 1] ? 1 : 0;
        });
    }
}

bool SortColumns::isSorted() const {
    // A row falls if the first part in which it differs from the row before is less.
    PodVector<UInt8> falls(rows_, 0);
    for (const Part& part : parts_ | std::views::reverse) {
        if (part.text) {
            for (size_t row = 1; row < rows_; ++row) {
                const int order = part.textAt(row).compare(part.textAt(row - 1));
                if (order != 0) falls[row] = (order < 0) != part.descending ? 1 : 0;
            }
            continue;
        }
        vectorized([flags = std::span(falls), words = part.words.data()] {
            for (size_t row = 1; row < flags.size(); ++row)
                flags[row] = UInt8{words[row] < words[row - 1]} | (UInt8{words[row] == words[row - 1]} & flags[row]);
        });
    }
    return countSet(falls) == 0;
}

Columns keysOf(const Header& header, const Columns& columns, const SortDescription& description) {
    Columns keys;
    for (const SortKey& key : description) keys.push_back(columns[positionOf(header, key.column.id)]);
    return keys;
}

SortDescription ascending(const Header& fields) {
    SortDescription description;
    for (const Field& field : fields) description.push_back({.column = field});
    return description;
}

}  // namespace millrace
