#pragma once

#include "interpreter/Session.h"

namespace millrace {

/// The database of the tables that describe Millrace itself. It is not in the catalog.
inline constexpr std::string_view kSystemDatabase = "system";

/// Whether it is the system database or information_schema, which everyone may read.
bool isBuiltInDatabase(std::string_view name);
std::vector<std::string> builtInTables(std::string_view database);

/// The table as it is now, with the rows that the rights let one see. Fails with UNKNOWN_TABLE and the nearest names.
TablePtr openSystemTable(std::string_view name, const Session& session, const Rights& rights,
                         const FunctionContext& context);

std::vector<std::string_view> informationSchemaNames();
/// Fails with UNKNOWN_TABLE.
std::shared_ptr<const ast::CreateTable> informationSchemaView(std::string_view name);

/// These count the built-in databases as well as the catalog's.
std::vector<std::string> visibleDatabases(const Catalog& catalog, const Rights& rights);
bool hasDatabase(const Catalog& catalog, std::string_view name);
void requireDatabase(const Catalog& catalog, std::string_view name);

/// Fails if a statement is about to change a built-in database.
void refuseSystemDatabase(std::string_view name);

}  // namespace millrace
