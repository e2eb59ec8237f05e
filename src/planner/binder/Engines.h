#pragma once

#include "sql/Definition.h"

/// What statements need to know of the engines whose rows are those of other tables.
namespace millrace {

/// For Merge, Buffer, Dictionary and File: a query whose columns a table takes if it declares none. Otherwise null.
ast::QueryPtr selectFromEngine(const ast::Storage& storage);

/// Makes a definition mean the same from any database: replaces `currentDatabase()` in the arguments of its engine or
/// source, and qualifies the dictionaries that its defaults and constraints name.
void pinCurrentDatabase(ast::CreateTable& create, const std::string& database);

/// The table that takes a Buffer's writes and gives its rows. An empty database stands for the Buffer's own.
ast::TableName bufferTarget(const ast::Storage& storage);

}  // namespace millrace
