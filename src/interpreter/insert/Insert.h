#pragma once

#include "interpreter/insert/RowCompletion.h"
#include "sql/Statement.h"

namespace millrace {

/// The columns that an INSERT with no list gives.
Header insertableColumns(const TableSchema& schema);

/// Whether the order in which rows are inserted can show in the table. Keeping it takes a single stream.
bool heedsOrder(const Table& table);

/// The pipeline that writes `rows` to a table, in the context's transaction.
QueryPipeline insertRows(QueryPipelineBuilder rows, const InsertLayout& layout, const CatalogEntry& target,
                         StatementContext& context);

}  // namespace millrace
