#include "functions/scalar/hash/AnyHash.h"

#include "columns/ColumnOperations.h"
#include "expression/RowKernel.h"
#include "functions/scalar/Bytes.h"
#include "functions/scalar/cast/NumberKernels.h"
#include "functions/scalar/hash/Algorithms.h"

namespace millrace {
namespace {

constexpr UInt64 kHashOfNothing = 0xE28DBDE7FE22E41C;
constexpr UInt128 kHashOfNull = (UInt128{0x5715F196CBEA7A40} << 64) | 0xC58AD2DA03D9A871;

/// The key of each row, or none.
using Keys = std::span<const UInt128>;

PodVector<UInt128> keysOf(const Column& pairs) {
    PodVector<UInt128> keys(pairs.size());
    std::ranges::transform(pairs.children()[0]->values<UInt64>(), pairs.children()[1]->values<UInt64>(), keys.begin(),
                           joinWords);
    return keys;
}

/// The hash of each row over the columns added so far.
template <class Word>
class RowHashes {
public:
    RowHashes(const HashScheme<Word>& scheme, Keys keys, size_t rows)
        : scheme_(scheme), keys_(keys), rows_(rows), width_(scheme.result.width()) {}

    void add(const Column& column, const DataType& type) {
        if (column.isNullable()) {
            PodVector<Word> hashes = hashesOf(*column.inner(), type.nullable(false), keys_);
            for (const UInt32 row : positionsOf(column.nulls())) hashes[row] = narrowed(kHashOfNull);
            absorb(std::move(hashes));
        } else if (type.isTuple()) {
            if (type.children().empty()) hashes_ = finish();
            for (size_t i = 0; i < type.children().size(); ++i) add(*column.children()[i], type.children()[i]);
        } else if (type.physical() == Physical::Array) {
            addArrays(column, type.element());
        } else {
            absorb(isMixed(type) ? mixNumbers(column) : hashBytes(column));
        }
    }

    PodVector<Word> finish() {
        return hashes_.empty() ? PodVector<Word>(rows_, narrowed(kHashOfNothing)) : std::move(hashes_);
    }

private:
    Word narrowed(UInt128 hash) const {
        return width_ == sizeof(UInt32) ? static_cast<UInt32>(hash) : static_cast<Word>(hash);
    }
    UInt128 keyOf(size_t row) const { return keys_.empty() ? 0 : keys_[row]; }

    bool isMixed(const DataType& type) const {
        return scheme_.mixesNumbers && isNumber(type.physical()) && type.width() <= sizeof(UInt64) &&
               !type.isDecimal() && !type.is(TypeId::DateTime64);
    }

    PodVector<Word> hashesOf(const Column& column, const DataType& type, Keys keys) const {
        RowHashes inner(scheme_, keys, column.size());
        inner.add(column, type);
        return inner.finish();
    }

    PodVector<Word> mixNumbers(const Column& column) const {
        PodVector<Word> hashes(rows_);
        const size_t width = column.width();
        const UInt64 mask = UINT64_MAX >> (64 - (8 * width));
        for (const char* number = column.chars(); Word& hash : hashes) {
            hash = intHash64(wordAt(number) & mask);
            number += width;
        }
        return hashes;
    }

    PodVector<Word> hashBytes(const Column& column) const {
        PodVector<Word> hashes(rows_);
        const TextRows texts(column);
        for (size_t row = 0; Word& hash : hashes) {
            hash = scheme_.hash(texts[row], keyOf(row));
            ++row;
        }
        return hashes;
    }

    Word combine(size_t row, Word next) const {
        if (scheme_.combine != nullptr) return narrowed(scheme_.combine(hashes_[row], next));
        const std::array both{hashes_[row], next};
        return scheme_.hash({reinterpret_cast<const char*>(both.data()), sizeof(both)}, keyOf(row));
    }

    void absorb(PodVector<Word> next) {
        if (hashes_.empty()) {
            hashes_ = std::move(next);
            return;
        }
        for (size_t row = 0; row < rows_; ++row) hashes_[row] = combine(row, next[row]);
    }

    void addArrays(const Column& arrays, const DataType& elementType) {
        const std::span<const UInt64> offsets = arrays.offsets();
        PodVector<UInt128> elementKeys;
        if (!keys_.empty()) {
            for (const UInt32 row : parentRows(arrays)) elementKeys.push_back(keys_[row]);
        }
        const PodVector<Word> elements = hashesOf(*arrays.elements(), elementType, elementKeys);
        PodVector<Word> lengths(rows_);
        for (size_t row = 0; row < rows_; ++row) {
            const UInt64 length = offsets[row + 1] - offsets[row];
            lengths[row] = width_ == sizeof(UInt64) ? intHash64(length) : intHash32(length);
        }
        absorb(std::move(lengths));
        for (size_t row = 0; row < rows_; ++row) {
            for (size_t i = offsets[row]; i < offsets[row + 1]; ++i) hashes_[row] = combine(row, elements[i]);
        }
    }

    const HashScheme<Word>& scheme_;
    Keys keys_;
    size_t rows_;
    size_t width_;
    /// Empty until a column has been added.
    PodVector<Word> hashes_;
};

}  // namespace

template <class Word>
ExprPtr bindHash(const Call& call, const HashScheme<Word>& scheme) {
    if (scheme.isKeyed) {
        const DataType key = call.type(0);
        call.require(0, key.isTuple() && key.children() == DataTypes(2, TypeId::UInt64), "a tuple of two UInt64");
    }
    return call.returns(scheme.result, [scheme, types = call.types()](const KernelInput& input) {
        const PodVector<UInt128> keys = scheme.isKeyed ? keysOf(*input.flat(0)) : PodVector<UInt128>();
        RowHashes<Word> hashes(scheme, keys, input.rows);
        for (size_t i = scheme.isKeyed ? 1 : 0; i < types.size(); ++i) hashes.add(*input.flat(i), types[i]);
        const ColumnPtr words = Column::fixed(hashes.finish());
        return scheme.result.is(TypeId::UInt32) ? castNumbers(words, Physical::UInt64, Physical::UInt32) : words;
    });
}

template ExprPtr bindHash(const Call&, const HashScheme<UInt64>&);
template ExprPtr bindHash(const Call&, const HashScheme<UInt128>&);

}  // namespace millrace
