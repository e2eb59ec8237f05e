#pragma once

#include <functional>
#include <string>

#include "sql/Expression.h"
#include "sql/TypeName.h"

namespace millrace::ast {

struct AlterCommand;
struct ColumnDefinition;
struct CreateTable;
struct Statement;
struct Storage;

/// SQL on one line that parses back to the same tree.
std::string toSql(const Expression& expression);
std::string toSql(const Expressions& expressions);
std::string toSql(const TypeName& type);
std::string toSql(const Query& query);
std::string toSql(const CreateTable& create);
std::string toSql(const AlterCommand& command);
/// Without an INSERT's data.
std::string toSql(const Statement& statement);

/// The same SQL with a line for each column and clause, as SHOW CREATE gives it.
std::string toMultilineSql(const CreateTable& create);

/// The ENGINE clause and those that go with it, each after `gap`.
std::string storageToSql(const Storage& storage, const std::string& gap);
/// A key without the parentheses around its parts, as system tables show it. Empty if it is null.
std::string keyToSql(const ExpressionPtr& key);
/// `DEFAULT`, `MATERIALIZED`, `ALIAS`, `EPHEMERAL` or nothing.
std::string_view defaultKindName(const ColumnDefinition& column);

/// The name of a result column that has this expression: its alias, or a form such as `plus(a, 1)`.
std::string columnName(const Expression& expression);
/// The same, where the caller says what each Identifier is called.
using IdentifierNamer = std::function<std::string(const Expression&)>;
std::string columnName(const Expression& expression, const IdentifierNamer& nameOf);

/// The lines of EXPLAIN AST.
std::vector<std::string> explainAst(const Statement& statement);

}  // namespace millrace::ast
