#include "storage/Alteration.h"

#include <numeric>

#include "columns/ColumnOperations.h"

namespace millrace {

ColumnPtr overwrite(const ColumnPtr& column, Rows rows, const ColumnPtr& values) {
    PodVector<UInt32> sources(column->size());
    std::ranges::iota(sources, 0);
    for (size_t i = 0; i < rows.size(); ++i) sources[rows[i]] = column->size() + i;
    return select({concatenate(Columns{column, values})}, sources).front();
}

}  // namespace millrace
