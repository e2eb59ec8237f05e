#pragma once

#include "storage/Table.h"

namespace millrace {

struct ComputedColumn {
    std::string name;
    DataType type;
    std::function<Value(size_t row)> valueAt;
};

/// A small read-only table whose values are computed one by one, and only for the columns that a query reads.
TablePtr makeComputedTable(std::string engine, std::vector<ComputedColumn> columns, size_t rows);

}  // namespace millrace
