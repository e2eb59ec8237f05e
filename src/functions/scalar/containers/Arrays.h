#pragma once

#include <numeric>

#include "base/Sequence.h"
#include "columns/ColumnOperations.h"
#include "expression/RowKernel.h"
#include "functions/scalar/Composition.h"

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

/// Of a row of a flat Array column.
inline Extent extentAt(const UInt64* offsets, size_t row) {
    return {.begin = static_cast<UInt32>(offsets[row]), .end = static_cast<UInt32>(offsets[row + 1])};
}

/// An Array or Map column in any encoding, read without writing out its constant or codes.
class ArrayView {
public:
    explicit ArrayView(const Column& column)
        : arrays_(column.isFlat() ? column : *column.dictionary()),
          offsets_(arrays_.offsets().data()),
          codes_(column.isCoded() ? column.codes().data() : nullptr),
          rowMask_(column.isConstant() ? 0 : ~size_t{0}) {}

    const ColumnPtr& elements() const { return arrays_.elements(); }
    Extent operator[](size_t row) const { return extentAt(offsets_, codes_ != nullptr ? codes_[row] : row & rowMask_); }
    bool isConstant() const { return rowMask_ == 0; }
    /// No row has more elements.
    size_t longest() const;
    /// The offsets that the first rows would have if they were written out.
    PodVector<UInt64> flatOffsets(size_t rows) const;

private:
    const Column& arrays_;
    const UInt64* offsets_;
    const UInt32* codes_;
    size_t rowMask_;
};

/// Builds arrays by naming, row after row, which of some existing elements they hold. Elements of a fixed width are
/// copied at once. Of others it notes the positions, and gathers them at the end.
class ElementPicker {
public:
    /// `elements` is flat. The two numbers only reserve room.
    ElementPicker(ColumnPtr elements, size_t rows, size_t expected);

    [[gnu::always_inline]] void add(Extent extent) {
        const size_t bytes = size_t{extent.size()} << widthShift_;
        char* out = picked_.extend(bytes);
        if (values_ != nullptr) {
            const char* source = values_ + (size_t{extent.begin} << widthShift_);
            __builtin_prefetch(source + 2048);
            copyPadded({source, bytes}, out);
        } else {
            fillPadded(reinterpret_cast<UInt32*>(out), extent.size(), extent.begin, 1);
        }
    }
    void repeat(UInt32 element, UInt64 count);
    [[gnu::always_inline]] void endRow() {
        checkElementCount(size());
        offsets_.push_back(size());
    }

    ColumnPtr finish();

private:
    size_t size() const { return picked_.size() >> widthShift_; }

    ColumnPtr elements_;
    /// Null if it notes positions.
    const char* values_;
    int widthShift_;
    PodVector<UInt64> offsets_;
    PodVector<char> picked_;
};

/// A kernel's result: for each row of an Array column, the elements of it that `pick(out, row, own)` names, where `own`
/// is the row's Extent.
ColumnPtr pickElements(const Column& arrays, auto pick) {
    const ArrayView view(arrays);
    ElementPicker out(view.elements(), arrays.size(), arrays.isFlat() ? view.elements()->size() : 0);
    for (size_t row = 0, rows = arrays.size(); row < rows; ++row) {
        pick(out, row, view[row]);
        out.endRow();
    }
    return out.finish();
}

/// A flat Array column with its elements in another order. `arrange(row, own, places)` writes their positions for one
/// row after another, and may write on into padding.
ColumnPtr arrangeElements(const Column& arrays, auto arrange) {
    PodVector<UInt32> places(arrays.elements()->size());
    const UInt64* offsets = arrays.offsets().data();
    for (size_t row = 0, rows = arrays.size(); row < rows; ++row) {
        arrange(row, extentAt(offsets, row), places.data() + offsets[row]);
    }
    return Column::array(arrays.offsetsBuffer(), take(arrays.elements(), places));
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
/// Converts the arguments to one Array type, and returns that of its elements.
DataType unifyArrays(Call& call);
/// Converts an integer argument to Int64. One too large for that becomes the largest.
void castToPosition(Call& call, size_t index);

/// A call of a step that functions are composed of, and that SQL has no name for. Steps of one name must be the same.
ExprPtr callStep(Function step, const DataType& type, Exprs arguments);

/// The parameters that a lambda takes over these arrays: each one's element, or a Map's key and value.
DataTypes elementParameters(const DataTypes& arrays);

/// Is given an expression for each parameter of a lambda.
using LambdaBody = std::function<ExprPtr(const Exprs&)>;
/// `function(lambda, arrays...)`.
ExprPtr applyToElements(const Call& call, std::string_view function, const Exprs& arrays, const LambdaBody& body);
inline ExprPtr mapElements(const Call& call, const Exprs& arrays, const LambdaBody& body) {
    return applyToElements(call, "arrayMap", arrays, body);
}

/// The elements of an array, or the entries of a map, for which an array of integers as long has one that is not zero.
ExprPtr keepElements(const Call& call, const ExprPtr& array, const ExprPtr& conditions);
/// Likewise where it has a zero.
ExprPtr dropElements(const Call& call, const ExprPtr& array, const ExprPtr& conditions);

}  // namespace millrace
