#pragma once

#include "sql/Operators.h"
#include "sql/Statement.h"
#include "sql/parser/TokenStream.h"

/// The rules of the recursive-descent parser that its files share. Each reads one construct and stops after it.
namespace millrace::sql {

/// One or more of what `read` reads, with commas between.
template <class Item>
std::vector<Item> readList(TokenStream& in, Item (*read)(TokenStream&)) {
    std::vector<Item> items;
    do {  // NOLINT(cppcoreguidelines-avoid-do-while)
        items.push_back(read(in));
    } while (in.accept(","));
    return items;
}

// ReadOperators.cpp

/// With no alias at its top.
ast::ExpressionPtr readExpression(TokenStream& in);
/// Stops before any operator that binds less tightly than `weakest`.
ast::ExpressionPtr readOperators(TokenStream& in, Precedence weakest);
ast::ExpressionPtr makeOperator(std::string name, ast::Expressions arguments);

// ReadOperand.cpp

ast::ExpressionPtr readOperand(TokenStream& in);
/// Whether the token `ahead` can begin an expression.
bool startsExpression(TokenStream& in, size_t ahead = 0);
/// The Number that comes next, with any sign, in the form that the AST keeps.
std::string readNumber(TokenStream& in);
/// A whole number in decimal, up to `most`. `what` names it in the error for anything else.
UInt64 readUnsigned(TokenStream& in, std::string_view what, UInt64 most = UINT64_MAX);
/// `AS name`, or else a name that is not a keyword, or else nothing.
std::string readAlias(TokenStream& in);
/// An expression with an optional `AS name`.
ast::ExpressionPtr readAliased(TokenStream& in);
/// The same, where AS may be left out.
ast::ExpressionPtr readLooselyAliased(TokenStream& in);
ast::ExpressionPtr readSubquery(TokenStream& in);
ast::ExpressionPtr makeSubquery(ast::QueryPtr query, size_t depth);

// ReadCall.cpp

/// `name(...)` and all that may follow it.
ast::ExpressionPtr readCall(TokenStream& in);
/// After an opening parenthesis: the arguments, and the closing one.
ast::Expressions readArguments(TokenStream& in);
/// `name(...)` with plain arguments, or a name alone, as an engine or a codec is written.
ast::ExpressionPtr readNameOrCall(TokenStream& in);
ast::Window readWindow(TokenStream& in);
/// After `*` or `COLUMNS(...)`: any transformers.
ast::ExpressionPtr readMatcherRest(TokenStream& in, ast::Matcher matcher);

// ReadSpecialForms.cpp

/// CASE, INTERVAL, a typed literal, or a function that has keywords among its arguments. Null if none comes next.
ast::ExpressionPtr tryReadSpecialForm(TokenStream& in);
ast::ExpressionPtr makeCast(ast::ExpressionPtr operand, const ast::TypeName& type);

// ReadType.cpp

ast::TypeName readType(TokenStream& in);
ast::TypeName readNamedType(TokenStream& in);

// ReadQuery.cpp

/// Whether a query that is not in parentheses begins at the token `ahead`.
bool startsQuery(TokenStream& in, size_t ahead = 0);
/// A WITH clause, if one comes next.
void readWith(TokenStream& in, ast::Select& select);
/// The rest of one SELECT.
void readSelect(TokenStream& in, ast::Select& select);
/// `first` is its first operand, if that has been read already.
ast::QueryPtr readQuery(TokenStream& in, ast::QueryPtr first = nullptr);
ast::OrderItem readOrderItem(TokenStream& in);
/// A string's bytes, or the SQL of any other value.
std::string readSettingValue(TokenStream& in);
/// The list after SET or SETTINGS, appended to `changes`.
void readSettings(TokenStream& in, ast::SettingChanges& changes);

// ReadTables.cpp

ast::TableName readTableName(TokenStream& in);
ast::TableSource readTableSource(TokenStream& in);
ast::ExpressionPtr readTableFunction(TokenStream& in);
/// After FROM.
void readTables(TokenStream& in, ast::Select& select);
/// `(a, b)`, or nothing.
std::vector<std::string> readColumnAliases(TokenStream& in);

// ReadCreate.cpp

/// CREATE or REPLACE.
void readCreate(TokenStream& in, ast::Statement& statement);
/// From TABLE, VIEW, MATERIALIZED VIEW or DICTIONARY on. False if none of them comes next.
bool tryReadTableDefinition(TokenStream& in, ast::CreateTable& create);
void refuseCluster(TokenStream& in);
/// DEFINER and SQL SECURITY, if they come next.
void readSecurity(TokenStream& in, ast::CreateTable& create);

// ReadDefinition.cpp

/// A name, with any further parts after dots, as the columns of a Nested have.
std::string readColumnName(TokenStream& in);
/// It may lack both a type and a default. It is appended to `keyColumns` if it is marked PRIMARY KEY.
ast::ColumnDefinition readColumn(TokenStream& in, ast::Expressions& keyColumns);
/// From its expression on.
ast::IndexDefinition readIndex(TokenStream& in, std::string name);
ast::ConstraintDefinition readConstraint(TokenStream& in);
ast::ExpressionPtr readSortingKey(TokenStream& in);
ast::TtlRule readTtlRule(TokenStream& in);
/// The clauses of a dictionary that follow its attributes.
void readDictionaryClauses(TokenStream& in, ast::CreateTable& create);

// ReadAlter.cpp

/// ALTER TABLE, DELETE FROM, UPDATE, CREATE INDEX or DROP INDEX, if one comes next.
std::optional<ast::Alter> tryReadAlter(TokenStream& in);
/// From PARTITION or PART on.
ast::Partition readPartition(TokenStream& in);

// ReadCommands.cpp

/// A statement that holds no query and no definition. False if none comes next.
bool tryReadCommand(TokenStream& in, ast::Statement& statement);
/// Refuses a statement of ClickHouse's, named by the keyword already read and the next word.
[[noreturn]] void refuseVariant(TokenStream& in, std::string_view keyword);

// ReadAccess.cpp

/// A statement about users, roles, grants or running queries. False if none comes next.
bool tryReadAccess(TokenStream& in, ast::Statement& statement);

// ReadStatement.cpp

/// Stops before an INSERT's data.
ast::Statement readStatement(TokenStream& in);

}  // namespace millrace::sql
