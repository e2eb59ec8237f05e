#pragma once

#include "interpreter/RowCompletion.h"

namespace millrace {

/// The columns that an INSERT with no list gives.
Header insertableColumns(const TableSchema& schema);

/// The pipeline that writes `rows` to a table, in the context's transaction.
QueryPipeline insertRows(QueryPipelineBuilder rows, const InsertLayout& layout, const CatalogEntry& target,
                         StatementContext& context);

}  // namespace millrace
