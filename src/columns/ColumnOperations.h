#pragma once

#include "columns/Column.h"
#include "types/DataType.h"
#include "types/Value.h"

namespace millrace {

// Everything here accepts columns in any encoding.

/// The same rows with no encoding. Free for a flat column.
ColumnPtr flatten(const ColumnPtr& column);
Columns flatten(Columns columns);

/// Shares the column's memory where it can, and keeps the encoding.
ColumnPtr slice(const ColumnPtr& column, size_t begin, size_t count);
Columns slice(Columns columns, size_t begin, size_t count);

/// The given rows, in that order. Keeps the encoding, so the result may hold on to a dictionary.
ColumnPtr take(const ColumnPtr& column, Rows rows);
Columns take(Columns columns, Rows rows);

/// take() that copies no strings, arrays or tuples: they come back as codes into `column`. For rows that flow on;
/// what is kept for long should be flattened, or it holds all of `column`.
Columns select(Columns columns, Rows rows);

/// The reverse of take(): `rows` rows, of which `positions[i]` is row i of `values` and all others are row `filler`.
ColumnPtr spread(const ColumnPtr& values, Rows positions, size_t rows, UInt32 filler = 0);

inline constexpr UInt32 kNoRow = ~UInt32{0};
/// take() that gives the type's default where a row is kNoRow.
ColumnPtr takeOrDefault(const ColumnPtr& column, Rows rows, const DataType& type);

/// The rows of all the pieces, flat. There is at least one piece, and all have one type.
ColumnPtr concatenate(std::span<const ColumnPtr> pieces);

/// The positions of the flags that equal `wanted`.
PodVector<UInt32> positionsOf(Flags flags, bool wanted = true);
size_t countSet(Flags flags);

/// A flag for each row of a number or Nullable number column: set where it is neither zero nor NULL.
Buffer truthFlags(const ColumnPtr& column, const DataType& type);

/// For each element of a flat Array column, the row that it belongs to.
PodVector<UInt32> parentRows(const Column& array);

/// Gives a column the layout of a Nullable type, or takes it away, keeping the encoding. Either is free if it is
/// already so. Removal leaves some valid value where a NULL was.
ColumnPtr addNullable(const ColumnPtr& column);
ColumnPtr removeNullable(const ColumnPtr& column);

Value valueAt(const Column& column, size_t row, const DataType& type);
/// Zero, the empty string or array, an Enum's lowest value, or NULL.
Value defaultValue(const DataType& type);
ColumnPtr constantColumn(const DataType& type, const Value& value, size_t rows);
ColumnPtr defaultColumn(const DataType& type, size_t rows);

/// Orders two cells of one type as ORDER BY does: NaN follows all numbers, and NULL comes last. One row at a time,
/// so for nested types and cold paths.
int compareCells(const Column& left, size_t leftRow, const Column& right, size_t rightRow, const DataType& type);

}  // namespace millrace
