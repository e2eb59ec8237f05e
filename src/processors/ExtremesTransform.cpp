#include "processors/ExtremesTransform.h"

#include "columns/ColumnOperations.h"
#include "processors/sort/SortColumns.h"

namespace millrace {
namespace {

UInt32 firstInOrder(const ColumnPtr& column, const DataType& type, bool descending) {
    const SortColumns keys({{.column = {.type = type}, .descending = descending}}, {column}, column->size());
    UInt32 first = 0;
    for (UInt32 row = 1; row < keys.rows(); ++row) {
        if (keys.compare(row, keys, first) < 0) first = row;
    }
    return first;
}

/// Of a flat column.
ColumnPtr extremesOf(const ColumnPtr& column, const DataType& type) {
    if (!type.isTuple()) return take(column, {{firstInOrder(column, type, false), firstInOrder(column, type, true)}});
    Columns elements;
    for (size_t i = 0; i < type.children().size(); ++i) {
        elements.push_back(extremesOf(column->children()[i], type.children()[i]));
    }
    return Column::tuple(std::move(elements), 2);
}

}  // namespace

void ExtremesTransform::transform(Chunk& chunk) {
    extremes_.resize(chunk.columns().size());
    for (size_t i = 0; i < extremes_.size(); ++i) {
        const ColumnPtr rows = extremes_[i] ? concatenate(Columns{extremes_[i], chunk[i]}) : flatten(chunk[i]);
        extremes_[i] = extremesOf(rows, input().header()[i].type);
    }
}

}  // namespace millrace
