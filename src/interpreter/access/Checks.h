#pragma once

#include "interpreter/StatementContext.h"
#include "sql/Statement.h"

/// Which privileges each action takes. Each of these fails with ACCESS_DENIED.
///
/// A statement is checked before it begins, apart from the tables that its expressions read: however it reaches those,
/// the binder asks StatementContext for them, which calls checkReading.
namespace millrace {

void checkStatement(const ast::Statement& statement, const StatementContext& context);

void checkReading(const ast::TableName& name, const StatementContext& context);
void checkWriting(const ast::TableName& name, const StatementContext& context);
void checkTableFunction(std::string_view name, const Rights& rights);

/// For a complete definition: checks its engine, and gives a dictionary or a materialized view its definer.
void authorizeDefinition(ast::CreateTable& definition, const StatementContext& context);

}  // namespace millrace
