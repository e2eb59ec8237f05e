#pragma once

#include <functional>

#include "sql/Query.h"

namespace millrace {

/// Whether an expression of a table's definition, which may be null, reads the column.
bool mentionsColumn(const ast::ExpressionPtr& expression, const std::string& column);
/// Such an expression, reading `to` where it read `from`.
ast::ExpressionPtr withColumnRenamed(const ast::ExpressionPtr& expression, const std::string& from,
                                     const std::string& to);

/// The query after `change` has seen the name of each table that it reads. Its own common tables are left alone.
ast::QueryPtr withTableNames(const ast::QueryPtr& query, const std::function<void(ast::TableName&)>& change);

/// The tables whose inserts feed a materialized view of this query: the first in FROM, of each side of a UNION.
std::vector<ast::TableName> sourceTables(const ast::Query& query);

}  // namespace millrace
