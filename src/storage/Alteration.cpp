#include "storage/Alteration.h"

#include "columns/Accumulator.h"
#include "columns/ColumnOperations.h"

namespace millrace {

ColumnPtr overwrite(const ColumnPtr& column, Rows rows, const ColumnPtr& values) {
    PodVector<UInt32> sources = consecutive(column->size());
    for (size_t i = 0; i < rows.size(); ++i) sources[rows[i]] = column->size() + i;
    return select({concatenate(Columns{column, values})}, sources).front();
}

}  // namespace millrace
