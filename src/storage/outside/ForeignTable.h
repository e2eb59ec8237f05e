#pragma once

#include "storage/outside/ForeignSession.h"
#include "storage/outside/OutsideTable.h"

namespace millrace {

/// Opens a session. It may be called from any thread, long after the table was made.
using ForeignConnector = std::function<std::unique_ptr<ForeignSession>(bool toWrite)>;

/// The one whose other side speaks ClickHouse's SQL.
constexpr std::string_view kRemoteEngine = "Remote";

/// A table of another SQL database, which is asked for only the columns and rows that a query needs. Each read or
/// insert has its own session. All the arguments of `call` must have been taken.
TablePtr makeForeignTable(std::string engine, const OutsideCall& call, ForeignConnector connect);

/// The table for an INSERT that gives only some columns. One of another database leaves the rest to the defaults there,
/// unless it has its own. Any other table is returned as it is.
TablePtr givenOnly(const TablePtr& table, const Header& given);

}  // namespace millrace
