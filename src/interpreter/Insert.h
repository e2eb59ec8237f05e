#pragma once

#include "interpreter/RowCompletion.h"
#include "sql/Statement.h"

namespace millrace {

struct InsertData;

/// An INSERT's file or inline data, or else `data`, with its format.
InsertData findData(const ast::Insert& insert, InsertData data);

/// What findData() has found, as a table. For FROM INFILE that is all the files that it names.
TablePtr dataAsTable(const ast::Insert& insert, const InsertData& found, const Header& columns,
                     const Settings& settings);

/// The columns that an INSERT with no list gives.
Header insertableColumns(const TableSchema& schema);

/// Whether the order in which rows are inserted can show in the table. Keeping it takes a single stream.
bool heedsOrder(const Table& table);

/// The pipeline that writes `rows` to a table, in the context's transaction.
QueryPipeline insertRows(QueryPipelineBuilder rows, const InsertLayout& layout, const CatalogEntry& target,
                         StatementContext& context);

}  // namespace millrace
