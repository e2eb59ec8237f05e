#pragma once

#include <functional>

#include "sql/Query.h"

namespace millrace::ast {

/// Changed copies of trees.

/// The expression, which may be null, after `change` has seen each node from the leaves up, and has given it back or
/// another in its place. It does not enter subqueries, or a lambda that has a parameter named `sparing`.
ExpressionPtr rewritten(const ExpressionPtr& expression, const std::function<ExpressionPtr(ExpressionPtr)>& change,
                        std::string_view sparing = {});

/// An expression of a table's definition, reading the column `to` where it read `from`.
ExpressionPtr withColumnRenamed(const ExpressionPtr& expression, const std::string& from, const std::string& to);

/// The query after `change` has seen the name of each table in any FROM clause. Its own common tables are left alone.
QueryPtr withTableNames(const QueryPtr& query, const std::function<void(TableName&)>& change);

}  // namespace millrace::ast
