#pragma once

#include "sql/Query.h"

namespace millrace {

/// Whether an expression of a table's definition, which may be null, reads the column.
bool mentionsColumn(const ast::ExpressionPtr& expression, const std::string& column);
/// Such an expression, reading `to` where it read `from`.
ast::ExpressionPtr withColumnRenamed(const ast::ExpressionPtr& expression, const std::string& from,
                                     const std::string& to);

/// The query with a database in the name of each table that has none, so that it means the same in any session.
ast::QueryPtr withDatabase(const ast::QueryPtr& query, const std::string& database);

/// The tables whose inserts feed a materialized view of this query: the first in FROM, of each side of a UNION.
std::vector<ast::TableName> sourceTables(const ast::Query& query);

}  // namespace millrace
