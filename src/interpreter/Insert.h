#pragma once

#include "interpreter/RowCompletion.h"
#include "sql/Statement.h"

namespace millrace {

struct InsertData;

/// An INSERT's file or inline data, or else `data`, with its format.
InsertData findData(const ast::Insert& insert, InsertData data);

/// The columns that an INSERT with no list gives.
Header insertableColumns(const TableSchema& schema);

/// The pipeline that writes `rows` to a table, in the context's transaction.
QueryPipeline insertRows(QueryPipelineBuilder rows, const InsertLayout& layout, const CatalogEntry& target,
                         StatementContext& context);

}  // namespace millrace
