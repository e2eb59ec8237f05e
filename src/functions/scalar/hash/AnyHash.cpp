#include "functions/scalar/hash/AnyHash.h"

#include "functions/scalar/hash/Algorithms.h"
#include "types/Dispatch.h"

namespace millrace {
namespace {

constexpr UInt64 kHashOfNothing = 0xE28DBDE7FE22E41C;
constexpr UInt128 kHashOfNull = (UInt128{0x5715F196CBEA7A40} << 64) | 0xC58AD2DA03D9A871;

/// The hash of each row over the columns added so far.
class RowHashes {
public:
    RowHashes(const HashScheme& scheme, size_t rows)
        : scheme_(scheme),
          width_(scheme.result.width()),
          mask_(~UInt128{0} >> (128 - (8 * width_))),
          hashes_(rows, narrowed(kHashOfNothing)) {}

    void add(const Column& column, const DataType& type) {
        if (column.isNullable()) {
            RowHashes inner(scheme_, column.size());
            inner.add(*column.inner(), type.nullable(false));
            addEach([&](size_t row) { return column.nulls()[row] != 0 ? narrowed(kHashOfNull) : inner.hashes_[row]; });
        } else if (type.isTuple()) {
            if (type.children().empty() && !started_) addEach([&](size_t /*row*/) { return narrowed(kHashOfNothing); });
            for (size_t i = 0; i < type.children().size(); ++i) add(*column.children()[i], type.children()[i]);
        } else if (type.physical() == Physical::Array) {
            addArrays(column, type.element());
        } else if (scheme_.mixesNumbers && isNumber(type.physical()) && type.width() <= 8 && !type.isDecimal() &&
                   !type.is(TypeId::DateTime64)) {
            const UInt64 mask = ~UInt64{0} >> (64 - (8 * type.width()));
            addEach([&](size_t row) { return intHash64(wordAt(column.bytesAt(row).begin()) & mask); });
        } else {
            addEach([&](size_t row) { return scheme_.hash(column.bytesAt(row)); });
        }
    }

    ColumnPtr finish() const {
        PodVector<char> bytes(hashes_.size() * width_);
        // Each copy runs on into the next row, or the padding.
        for (size_t row = 0; row < hashes_.size(); ++row) std::memcpy(&bytes[row * width_], &hashes_[row], 16);
        return Column::fixed(std::move(bytes), width_);
    }

private:
    UInt128 narrowed(UInt128 hash) const { return hash & mask_; }

    UInt128 combine(UInt128 earlier, UInt128 next) const {
        if (scheme_.combine != nullptr) return narrowed(scheme_.combine(earlier, next));
        std::array<char, 32> both{};
        std::memcpy(both.data(), &earlier, sizeof(earlier));
        std::memcpy(both.data() + width_, &next, sizeof(next));
        return scheme_.hash({both.data(), 2 * width_});
    }

    template <class Hash>
    void addEach(Hash hash) {
        for (size_t row = 0; row < hashes_.size(); ++row) {
            hashes_[row] = started_ ? combine(hashes_[row], hash(row)) : hash(row);
        }
        started_ = true;
    }

    void addArrays(const Column& arrays, const DataType& elementType) {
        RowHashes elements(scheme_, arrays.elements()->size());
        elements.add(*arrays.elements(), elementType);
        const std::span<const UInt64> offsets = arrays.offsets();
        addEach([&](size_t row) {
            const UInt64 length = offsets[row + 1] - offsets[row];
            return width_ == 8 ? intHash64(length) : intHash32(length);
        });
        for (size_t row = 0; row < hashes_.size(); ++row) {
            for (size_t i = offsets[row]; i < offsets[row + 1]; ++i) {
                hashes_[row] = combine(hashes_[row], elements.hashes_[i]);
            }
        }
    }

    const HashScheme& scheme_;
    size_t width_;
    UInt128 mask_;
    PodVector<UInt128> hashes_;
    bool started_ = false;
};

}  // namespace

ExprPtr bindHash(const Call& call, HashScheme scheme, size_t first) {
    const DataType result = scheme.result;
    return call.returns(result, [scheme = std::move(scheme), types = call.types(), first](const KernelInput& input) {
        RowHashes hashes(scheme, input.rows);
        for (size_t i = first; i < types.size(); ++i) hashes.add(*input.flat(i), types[i]);
        return hashes.finish();
    });
}

}  // namespace millrace
