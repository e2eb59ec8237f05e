#pragma once

#include <functional>
#include <set>

#include "sql/Definition.h"

namespace millrace::ast {

/// Questions about a tree that need no binding.

/// A column's name may hold dots, but only so many of an identifier's parts are tried as one name.
inline constexpr size_t kMostPartsOfName = 16;

/// What an argument says that may be written as a bare word or as a string, such as the name of a format.
const std::string& wordOf(const Expression& argument);
/// The table that an Identifier of one or two parts names. Nothing for any other expression.
std::optional<TableName> asTableName(const Expression& expression);
/// The elements of a tuple, or else the key itself. None if it is null.
Expressions partsOfKey(const ExpressionPtr& key);
bool isMergeTree(const Storage& storage);

/// Whether the expression, or any argument at any depth, is a Call whose function passes the test.
bool hasCall(const Expression& expression, const std::function<bool(const std::string& function)>& test);
/// The names that an expression of a table's definition, which may be null, may read a column by: `n` and `n.a` for
/// the identifier `n.a`.
std::set<std::string> namesRead(const ExpressionPtr& expression);
bool mentionsColumn(const ExpressionPtr& expression, const std::string& column);

/// The leftmost SELECT, whose WITH clause serves the others too.
const Select& firstSelect(const Query& query);
/// The tables whose inserts feed a materialized view of this query: the first in FROM, of each side of a UNION.
std::vector<TableName> sourceTables(const Query& query);

}  // namespace millrace::ast
