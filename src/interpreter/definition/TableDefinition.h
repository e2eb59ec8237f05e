#pragma once

#include "interpreter/StatementContext.h"
#include "sql/Statement.h"

namespace millrace {

/// Checks a CREATE TABLE or VIEW, and returns it as the catalog keeps it: with its database, its engine and every
/// column's whole type. `queryColumns` are those of its AS SELECT, if it has one.
ast::CreateTable completeDefinition(ast::CreateTable create, const Header& queryColumns, StatementContext& context);

/// Likewise for a definition that ALTER has changed. `queryColumns` are given if it has a new query.
ast::CreateTable reviseDefinition(ast::CreateTable create, const Header& queryColumns, StatementContext& context);

/// Applies NULL and NOT NULL, and makes `n Nested(a T)` the column `n.a Array(T)`.
std::vector<ast::ColumnDefinition> spellOutTypes(const std::vector<ast::ColumnDefinition>& declared,
                                                 bool nullableByDefault, bool flattenNested);

/// Whether a part of one table could be a part of the other: they have the same stored columns and keys.
bool storesAlike(const ast::CreateTable& left, const ast::CreateTable& right);

}  // namespace millrace
