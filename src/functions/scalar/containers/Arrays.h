#pragma once

#include <numeric>

#include "base/Sequence.h"
#include "columns/ColumnOperations.h"
#include "expression/RowKernel.h"

// What the array, map and tuple families share.

namespace millrace {

/// Elements in one chunk's result, which keeps a mistaken length from taking all memory.
inline constexpr size_t kMostArrayElements = 500'000'000;
[[noreturn]] void refuseElementCount(UInt128 elements);
inline void checkElementCount(UInt128 elements) {
    if (elements > kMostArrayElements) refuseElementCount(elements);
}

/// Where one row's array lies among a column's elements.
struct Extent {
    UInt32 begin;
    UInt32 end;

    UInt32 size() const { return end - begin; }
};

/// An Array or Map column in any encoding, read without writing out its constant or codes.
class ArrayView {
public:
    explicit ArrayView(const Column& column)
        : arrays_(column.isFlat() ? column : *column.dictionary()),
          offsets_(arrays_.offsets().data()),
          codes_(column.isCoded() ? column.codes().data() : nullptr),
          rowMask_(column.isConstant() ? 0 : ~size_t{0}) {}

    const ColumnPtr& elements() const { return arrays_.elements(); }
    Extent operator[](size_t row) const {
        const UInt64* bounds = offsets_ + (codes_ != nullptr ? codes_[row] : row & rowMask_);
        return {.begin = static_cast<UInt32>(bounds[0]), .end = static_cast<UInt32>(bounds[1])};
    }
    /// No row has more elements.
    size_t longest() const;

private:
    const Column& arrays_;
    const UInt64* offsets_;
    const UInt32* codes_;
    size_t rowMask_;
};

/// Builds arrays by naming, row after row, which existing elements they hold.
class ElementPicker {
public:
    ElementPicker();
    void reserve(size_t rows, size_t elements) {
        offsets_.reserve(rows + 1);
        picks_.reserve(elements);
    }

    void add(UInt32 element) { picks_.push_back(element); }

    [[gnu::always_inline]] void add(Extent extent) {
        fillPadded(picks_.extend(extent.size()), extent.size(), extent.begin, 1);
    }
    void addReversed(Extent extent) {
        fillPadded(picks_.extend(extent.size()), extent.size(), extent.end - 1, ~UInt32{0});
    }
    [[gnu::always_inline]] void repeat(UInt32 element, UInt64 count) {
        checkElementCount(UInt128{picks_.size()} + count);
        fillPadded(picks_.extend(count), count, element);
    }
    /// What the current row has so far, to reorder or shorten.
    std::span<UInt32> row() { return std::span(picks_).subspan(offsets_.back()); }
    void keepInRow(size_t count) { picks_.resize(offsets_.back() + count); }
    void endRow() { offsets_.push_back(picks_.size()); }

    ColumnPtr finish(const ColumnPtr& elements);

private:
    PodVector<UInt64> offsets_;
    PodVector<UInt32> picks_;
};

/// A kernel's result: for each row of an Array column, the elements of it that `pick(out, row, own)` names, where `own`
/// is the row's Extent.
ColumnPtr pickElements(const Column& arrays, auto pick) {
    const ArrayView view(arrays);
    ElementPicker out;
    out.reserve(arrays.size(), arrays.isFlat() ? view.elements()->size() : 0);
    for (size_t row = 0, rows = arrays.size(); row < rows; ++row) {
        pick(out, row, view[row]);
        out.endRow();
    }
    return out.finish(view.elements());
}

/// Arrays whose elements stand in one column, so that a result can draw on several.
struct ElementPool {
    /// The columns have one element type.
    explicit ElementPool(std::span<const ColumnPtr> arrays);
    Extent at(size_t array, size_t row) const {
        const Extent own = views[array][row];
        return {.begin = own.begin + starts[array], .end = own.end + starts[array]};
    }

    std::vector<ArrayView> views;
    std::vector<UInt32> starts;
    ColumnPtr elements;
};

/// Fails unless two flat Array columns have the same length in every row.
void requireSameLengths(const Column& left, const Column& right, std::string_view function);

/// The type of an argument's elements. Refuses what is not an Array.
DataType requireArray(const Call& call, size_t index);
/// Converts arguments to one Array type, and returns that of its elements.
DataType unifyArrays(Call& call, size_t first = 0);
/// Converts an integer argument to Int64. One too large for that becomes the largest.
void castToPosition(Call& call, size_t index);

/// `arrayMap(body, arrays...)`, where `body` is given an expression for each parameter.
ExprPtr mapElements(const Call& call, const Exprs& arrays, const std::function<ExprPtr(const Exprs&)>& body);

/// The parameters that a lambda takes over these arrays: each one's element, or a Map's key and value.
DataTypes elementParameters(const DataTypes& arrays);

/// An expression for each element of a Tuple.
Exprs tupleElements(const ExprPtr& tuple);

}  // namespace millrace
