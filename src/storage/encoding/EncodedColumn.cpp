#include "storage/encoding/EncodedColumn.h"

#include <numeric>

#include "columns/BinaryForm.h"
#include "columns/ColumnOperations.h"
#include "storage/encoding/EncodedFloats.h"
#include "storage/encoding/EncodedIntegers.h"
#include "storage/encoding/EncodedStrings.h"
#include "types/Dispatch.h"

namespace millrace {
namespace {

/// Of one block, where a position, and the one after the last, have 32 bits.
constexpr size_t kMostValues = std::numeric_limits<UInt32>::max() - 1;

bool isStoredAsStrings(const DataType& type) {
    if (type.physical() == Physical::String) return true;
    return type.width() != 0 && (type.width() > sizeof(UInt64) || !isIntegerWidth(type.width()));
}

class EncodedNullable final : public EncodedColumn {
public:
    EncodedNullable(ByteReader& in, const Buffer& head, const DataType& type, size_t rows, const FrameLocation& frames)
        : nulls_(EncodedIntegers::parseFlags(in, head, rows)),
          inner_(parseColumn(in, head, type.nullable(false), rows, frames)) {}

    ColumnPtr decode(const RowSelection& rows) const override {
        return Column::nullable(inner_->decode(rows), nulls_->values(rows));
    }
    size_t extraBytes() const override { return nulls_->extraBytes() + inner_->extraBytes(); }

private:
    EncodedIntegersPtr nulls_;
    EncodedColumnPtr inner_;
};

class EncodedTuple final : public EncodedColumn {
public:
    EncodedTuple(ByteReader& in, const Buffer& head, const DataType& type, size_t rows, const FrameLocation& frames) {
        for (const DataType& element : type.children())
            elements_.push_back(parseColumn(in, head, element, rows, frames));
    }

    ColumnPtr decode(const RowSelection& rows) const override {
        Columns elements;
        for (const EncodedColumnPtr& element : elements_) elements.push_back(element->decode(rows));
        return Column::tuple(std::move(elements), rows.count);
    }
    size_t extraBytes() const override {
        size_t bytes = 0;
        for (const EncodedColumnPtr& element : elements_) bytes += element->extraBytes();
        return bytes;
    }

private:
    std::vector<EncodedColumnPtr> elements_;
};

class EncodedArray final : public EncodedColumn {
public:
    EncodedArray(ByteReader& in, const Buffer& head, const DataType& type, size_t rows, const FrameLocation& frames)
        : offsets_(EncodedIntegers::parse(in, head, sizeof(UInt64), rows + 1)),
          elements_(parseColumn(in, head, type.element(), countElements(*offsets_), frames)) {}

    ColumnPtr decode(const RowSelection& rows) const override {
        const Buffer stored = offsets_->values(RowSelection::range(rows.begin, rows.end() + 1 - rows.begin));
        const std::span<const UInt64> starts = stored.as<UInt64>();
        PodVector<UInt64> offsets(rows.count + 1);
        if (rows.isRange()) {
            std::ranges::transform(starts, offsets.begin(), [first = starts[0]](UInt64 at) { return at - first; });
            const ColumnPtr elements = elements_->decode(RowSelection::range(starts[0], offsets.back()));
            return Column::array(std::move(offsets), elements);
        }
        PodVector<UInt32> positions;
        offsets[0] = 0;
        for (size_t i = 0; i < rows.count; ++i) {
            const UInt64* at = &starts[rows.positions[i] - rows.begin];
            UInt32* added = positions.extend(at[1] - at[0]);
            std::iota(added, positions.end(), at[0]);
            offsets[i + 1] = positions.size();
        }
        return Column::array(std::move(offsets),
                             elements_->decode(positions.empty() ? RowSelection{} : RowSelection::of(positions)));
    }
    size_t extraBytes() const override { return offsets_->extraBytes() + elements_->extraBytes(); }

private:
    static size_t countElements(const EncodedIntegers& stored) {
        const Buffer decoded = stored.allValues();
        const std::span<const UInt64> offsets = decoded.as<UInt64>();
        if (!std::ranges::is_sorted(offsets) || offsets.back() > kMostValues)
            failMalformed("the offsets of arrays fall, or are too large");
        return offsets.back();
    }

    EncodedIntegersPtr offsets_;
    EncodedColumnPtr elements_;
};

}  // namespace

ColumnPtr encodeColumn(const ColumnPtr& column, const DataType& type, Compression compression, EncodedBytes& out) {
    if (column->size() > kMostValues) {
        fail(ErrorCode::TOO_LARGE_ARRAY_SIZE, "Cannot store {} array elements in one block", column->size());
    }
    if (isStoredAsStrings(type)) return encodeStrings(column, type, compression, out);
    ColumnPtr flat = flatten(column);
    if (type.isNullable()) {
        encodeIntegers(Column::fixed(flat->dataBuffer().slice(0, flat->size()), 1), false, out.head);
        return encodeColumn(flat->inner(), type.nullable(false), compression, out) ? flat : nullptr;
    }
    switch (type.physical()) {
        case Physical::Array:
            encodeIntegers(Column::fixed(flat->offsetsBuffer(), sizeof(UInt64)), false, out.head);
            encodeColumn(flat->elements(), type.element(), compression, out);
            return nullptr;
        case Physical::Tuple:
            for (size_t i = 0; i < type.children().size(); ++i) {
                encodeColumn(flat->children()[i], type.children()[i], compression, out);
            }
            return nullptr;
        case Physical::Float32:
        case Physical::Float64: return encodeFloats(flat, out.head);
        default: {
            const bool isSigned = isSignedInteger(type.physical());
            return withFewerRepeats(encodeIntegers(flat, isSigned, out.head), isSigned);
        }
    }
}

EncodedColumnPtr parseColumn(ByteReader& in, const Buffer& head, const DataType& type, size_t rows,
                             const FrameLocation& frames) {
    if (isStoredAsStrings(type)) return parseStrings(in, head, type, rows, frames);
    if (type.isNullable()) return std::make_unique<EncodedNullable>(in, head, type, rows, frames);
    switch (type.physical()) {
        case Physical::Array: return std::make_unique<EncodedArray>(in, head, type, rows, frames);
        case Physical::Tuple: return std::make_unique<EncodedTuple>(in, head, type, rows, frames);
        case Physical::Float32:
        case Physical::Float64: return parseFloats(in, head, type.width(), rows);
        default: return EncodedIntegers::parse(in, head, type.width(), rows);
    }
}

void failMalformed(std::string_view fault) { fail(ErrorCode::CORRUPTED_DATA, "A block is malformed: {}", fault); }

}  // namespace millrace
