#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "base/Buffer.h"

namespace millrace {

class Column;
using ColumnPtr = std::shared_ptr<const Column>;
using Columns = std::vector<ColumnPtr>;

/// Positions of rows in a column.
using Rows = std::span<const UInt32>;
/// A byte for each row, which is 0 or 1.
using Flags = std::span<const UInt8>;

/// An immutable sequence of values, safe to share between threads. It does not know its type: a Header does.
///
/// Constant and Coded are encodings, and any column in a chunk may use one. They occur only at the top: everything
/// inside a column, a dictionary included, is flat. A flat column has the Nullable layout exactly when its type is
/// Nullable. Every buffer can be read kPadding bytes past its end.
class Column {
public:
    enum class Layout : UInt8 {
        Fixed,     ///< width() bytes for each row.
        String,    ///< Row i is chars()[offsets()[i], offsets()[i + 1]). The first offset need not be 0.
        Array,     ///< Likewise into elements(), but the offsets run from 0 to exactly elements()->size().
        Tuple,     ///< One of children() for each element.
        Nullable,  ///< nulls() and inner(). A NULL row has some valid value in inner(), not always the default.
        Constant,  ///< Every row is the one row of dictionary().
        Coded,     ///< Row i is row codes()[i] of dictionary(), which may hold repeats and values that no row uses.
    };

    template <class T>
    static ColumnPtr fixed(PodVector<T>&& values) {
        return fixed(Buffer(std::move(values)), sizeof(T));
    }
    static ColumnPtr fixed(Buffer values, size_t width);
    /// `offsets` holds UInt64s, one more than there are rows.
    static ColumnPtr strings(Buffer offsets, Buffer chars);
    /// These three flatten the columns that they are given. nullable() merges the NULLs of a Nullable `inner`.
    static ColumnPtr array(Buffer offsets, const ColumnPtr& elements);
    static ColumnPtr tuple(Columns elements, size_t rows);
    static ColumnPtr nullable(const ColumnPtr& inner, Buffer nulls);
    /// Repeats the first row of `value`.
    static ColumnPtr constant(const ColumnPtr& value, size_t rows);
    /// `codes` holds UInt32s. If `dictionary` is itself encoded, the two encodings become one.
    static ColumnPtr coded(Buffer codes, const ColumnPtr& dictionary);

    Layout layout() const { return layout_; }
    size_t size() const { return rows_; }
    bool isFlat() const { return layout_ < Layout::Constant; }
    bool isConstant() const { return layout_ == Layout::Constant; }
    bool isCoded() const { return layout_ == Layout::Coded; }
    bool isNullable() const { return layout_ == Layout::Nullable; }
    /// What the rows take up, with the whole of a dictionary.
    size_t byteSize() const;

    // Fixed
    size_t width() const { return width_; }
    template <class T>
    std::span<const T> values() const {
        return {reinterpret_cast<const T*>(data_.data()), rows_};
    }

    // String, Array
    std::span<const UInt64> offsets() const { return offsets_.as<UInt64>(); }
    const char* chars() const { return data_.data(); }
    const ColumnPtr& elements() const { return children_.front(); }

    /// A row of a String or Fixed column.
    std::string_view bytesAt(size_t row) const {
        if (layout_ == Layout::Fixed) return {chars() + (row * width_), width_};
        const UInt64* at = offsets().data() + row;
        return {chars() + at[0], at[1] - at[0]};
    }

    // Tuple
    const Columns& children() const { return children_; }

    // Nullable
    Flags nulls() const { return values<UInt8>(); }
    const ColumnPtr& inner() const { return children_.front(); }

    // Constant, Coded
    Rows codes() const { return values<UInt32>(); }
    const ColumnPtr& dictionary() const { return children_.front(); }

    /// The values, chars, nulls or codes, to share with a new column.
    const Buffer& dataBuffer() const { return data_; }
    const Buffer& offsetsBuffer() const { return offsets_; }

    /// Where a row's value is, whatever the encoding.
    struct Cell {
        const Column& column;  ///< Flat.
        size_t row;
    };
    Cell cell(size_t row) const {
        if (isFlat()) return {.column = *this, .row = row};
        return {.column = *dictionary(), .row = isCoded() ? codes()[row] : 0};
    }
    /// In any encoding.
    bool isNullAt(size_t row) const {
        const Cell at = cell(row);
        return at.column.isNullable() && at.column.nulls()[at.row] != 0;
    }

private:
    struct Private {};

public:
    Column(Private /*unused*/, Layout layout, size_t rows) : layout_(layout), rows_(rows) {}

private:
    static std::shared_ptr<Column> make(Layout layout, size_t rows);

    Layout layout_;
    UInt32 width_ = 0;
    size_t rows_;
    Buffer data_;
    Buffer offsets_;
    Columns children_;
};

}  // namespace millrace
