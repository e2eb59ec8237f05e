#pragma once

#include "interpreter/ExecuteQuery.h"
#include "interpreter/StatementContext.h"
#include "sql/Statement.h"

namespace millrace {

/// Reading the data of an INSERT that has no query.

/// An INSERT's file or inline data, or else `data`, with its format.
InsertData findData(const ast::Insert& insert, InsertData data);

/// What findData() has found, as a table. For FROM INFILE that is all the files that it names.
TablePtr dataAsTable(const ast::Insert& insert, const InsertData& found, const Header& columns,
                     const Settings& settings);

/// Reads all of `(1, 'a'), (2, concat('b', 'c'))`, the data of INSERT ... VALUES. The rows have `columns`, and after
/// those a flag for each, set where the value was DEFAULT, or a NULL that the column cannot hold.
Pipe readValues(ByteSource& source, const Header& columns, StatementContext& context);

}  // namespace millrace
