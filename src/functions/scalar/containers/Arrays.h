#pragma once

#include <numeric>

#include "columns/ColumnOperations.h"
#include "expression/RowKernel.h"

// What the array, map and tuple families share.

namespace millrace {

/// Elements in one chunk's result, which keeps a mistaken length from taking all memory.
inline constexpr size_t kMostArrayElements = 500'000'000;
void checkElementCount(UInt128 elements);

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
        : column_(column), arrays_(column.isFlat() ? column : *column.dictionary()) {}

    const ColumnPtr& elements() const { return arrays_.elements(); }
    Extent operator[](size_t row) const {
        const UInt64* offsets = arrays_.offsets().data() + column_.cell(row).row;
        return {.begin = static_cast<UInt32>(offsets[0]), .end = static_cast<UInt32>(offsets[1])};
    }

private:
    const Column& column_;
    const Column& arrays_;
};

/// Builds arrays by naming, row after row, which existing elements they hold.
class ElementPicker {
public:
    ElementPicker() { offsets_.push_back(0); }

    /// kNoRow stands for the default value.
    void add(UInt32 element) { picks_.push_back(element); }
    void add(Extent extent) {
        UInt32* out = picks_.extend(extent.size());
        std::iota(out, out + extent.size(), extent.begin);
    }
    void repeat(UInt32 element, UInt64 count) {
        checkElementCount(UInt128{picks_.size()} + count);
        picks_.resize(picks_.size() + count, element);
    }
    /// What the current row has so far, to reorder or shorten.
    std::span<UInt32> row() { return std::span(picks_).subspan(offsets_.back()); }
    void keepInRow(size_t count) { picks_.resize(offsets_.back() + count); }
    void endRow() { offsets_.push_back(picks_.size()); }

    ColumnPtr finish(const ColumnPtr& elements, const DataType& elementType);

private:
    PodVector<UInt64> offsets_;
    PodVector<UInt32> picks_;
};

/// Picks one row's elements, given where its own lie.
using PickRow = std::function<void(ElementPicker& out, size_t row, Extent own)>;
/// A kernel's result: for each row of an Array column, the elements of it that `pick` names.
ColumnPtr pickElements(const Column& arrays, const DataType& elementType, const PickRow& pick);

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
