#pragma once

#include "interpreter/StatementContext.h"
#include "sql/Statement.h"

namespace millrace {

/// Checks a CREATE TABLE or VIEW, and returns it as the catalog keeps it: with its database, its engine and every
/// column's whole type. `queryColumns` are those of its AS SELECT, if it has one.
ast::CreateTable completeDefinition(ast::CreateTable create, const Header& queryColumns, StatementContext& context);

}  // namespace millrace
