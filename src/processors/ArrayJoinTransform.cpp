#include "processors/ArrayJoinTransform.h"

#include "base/Error.h"
#include "base/Sequence.h"
#include "columns/ColumnBuilder.h"
#include "columns/ColumnOperations.h"
#include "columns/FlatSize.h"
#include "processors/ColumnPositions.h"

namespace millrace {

ArrayJoinTransform::ArrayJoinTransform(const Header& input, const Header& output, Header arrays, bool keepsEmpty,
                                       size_t chunkRows)
    : InflatingTransform(input, output),
      arrayFields_(std::move(arrays)),
      arrayPositions_(columnPositions(input, arrayFields_)),
      repeatedPositions_(columnPositions(input, Header(output.begin(), output.end() - std::ssize(arrayFields_)))),
      keepsEmpty_(keepsEmpty),
      chunkRows_(chunkRows) {}

void ArrayJoinTransform::consume(Chunk chunk) {
    // Arrays that are constant, or that an earlier join has repeated, can be vast once they are flat.
    constexpr size_t kSliceBytes = size_t{1} << 20;
    size_t bytes = 0;
    for (const size_t position : arrayPositions_) {
        if (!chunk[position]->isFlat()) bytes += flatByteSize(*chunk[position]);
    }
    sliceRows_ = divideRoundingUp(chunk.rows(), (bytes / kSliceBytes) + 1);
    chunk_ = std::move(chunk);
}

void ArrayJoinTransform::startSlice() {
    const size_t rows = std::min(sliceRows_, chunk_.rows() - slicedRows_);
    const Columns columns = slice(chunk_.columns(), slicedRows_, rows);
    slicedRows_ += rows;
    repeated_ = columnsAt(columns, repeatedPositions_);
    arrays_ = flatten(columnsAt(columns, arrayPositions_));
    nextRow_ = nextElement_ = 0;
    requireEqualLengths();
    if (keepsEmpty_) fillEmptyArrays();
}

void ArrayJoinTransform::requireEqualLengths() const {
    for (size_t i = 1; i < arrays_.size(); ++i) {
        if (!std::ranges::equal(arrays_[i]->offsets(), arrays_.front()->offsets())) {
            fail(ErrorCode::SIZES_OF_ARRAYS_DONT_MATCH, "The arrays {} and {} of an ARRAY JOIN differ in length",
                 arrayFields_.front().name, arrayFields_[i].name);
        }
    }
}

void ArrayJoinTransform::fillEmptyArrays() {
    const std::span offsets = arrays_.front()->offsets();
    if (std::ranges::adjacent_find(offsets) == offsets.end()) return;
    PodVector<UInt64> filled(1, 0);
    PodVector<UInt32> positions;
    for (size_t row = 0; row + 1 < offsets.size(); ++row) {
        if (offsets[row] == offsets[row + 1]) positions.push_back(offsets.back());
        for (size_t element = offsets[row]; element < offsets[row + 1]; ++element) positions.push_back(element);
        filled.push_back(positions.size());
    }
    const Buffer shared = std::move(filled);
    for (size_t i = 0; i < arrays_.size(); ++i) {
        ColumnBuilder elements(arrayFields_[i].type.element());
        elements.append(*arrays_[i]->elements());
        elements.appendDefaults();
        arrays_[i] = Column::array(shared, take(elements.finish(), positions));
    }
}

std::optional<Chunk> ArrayJoinTransform::generate() {
    while (arrays_.empty() || nextElement_ == arrays_.front()->offsets().back()) {
        repeated_.clear();
        arrays_.clear();
        if (slicedRows_ == chunk_.rows()) {
            chunk_ = {};
            slicedRows_ = 0;
            return std::nullopt;
        }
        startSlice();
    }
    const std::span offsets = arrays_.front()->offsets();
    const size_t count = std::min<size_t>(chunkRows_, offsets.back() - nextElement_);
    const size_t first = std::exchange(nextElement_, nextElement_ + count);

    Columns columns;
    if (!repeated_.empty()) {
        PodVector<UInt32> parents(count);
        for (size_t element = first; element < nextElement_;) {
            while (offsets[nextRow_ + 1] <= element) ++nextRow_;
            const size_t end = std::min<size_t>(offsets[nextRow_ + 1], nextElement_);
            fillPadded(&parents[element - first], end - element, nextRow_);
            element = end;
        }
        columns = select(repeated_, parents);
    }
    for (const ColumnPtr& array : arrays_) columns.push_back(slice(array->elements(), first, count));
    return Chunk(std::move(columns), count);
}

}  // namespace millrace
