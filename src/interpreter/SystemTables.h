#pragma once

#include "interpreter/Session.h"

namespace millrace {

/// The database of the tables that describe Millrace itself. It is not in the catalog.
inline constexpr std::string_view kSystemDatabase = "system";

std::vector<std::string_view> systemTableNames();
/// The table as it is now. Fails with UNKNOWN_TABLE and the nearest names.
TablePtr openSystemTable(std::string_view name, const Session& session, const FunctionContext& context);

/// These count the system database as well as the catalog's.
bool hasDatabase(const Catalog& catalog, std::string_view name);
void requireDatabase(const Catalog& catalog, std::string_view name);

/// Fails if a statement is about to change the system database.
void refuseSystemDatabase(std::string_view name);

/// `DEFAULT`, `MATERIALIZED`, `ALIAS`, `EPHEMERAL` or nothing.
std::string_view defaultKindName(const TableColumn& column);

}  // namespace millrace
