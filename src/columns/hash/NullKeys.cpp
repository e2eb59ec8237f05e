#include "columns/hash/NullKeys.h"

#include "columns/ColumnOperations.h"

namespace millrace {

void stripNulls(ColumnPtr& column, PodVector<UInt8>& anyNull) {
    const Column& values = column->isFlat() ? *column : *column->dictionary();
    if (!values.isNullable()) return;
    ColumnPtr nulls = Column::fixed(values.dataBuffer(), 1);
    if (column->isCoded()) nulls = take(nulls, column->codes());
    if (column->isConstant()) nulls = flatten(Column::constant(nulls, column->size()));
    anyNull.resize(column->size(), 0);
    std::ranges::transform(anyNull, nulls->values<UInt8>(), anyNull.begin(), std::bit_or<UInt8>());
    column = removeNullable(column);
}

}  // namespace millrace
