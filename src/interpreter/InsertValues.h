#pragma once

#include "formats/ByteSource.h"
#include "interpreter/StatementContext.h"

namespace millrace {

/// Reads all of `(1, 'a'), (2, concat('b', 'c'))`, the data of INSERT ... VALUES. The rows have `columns`, and after
/// those a flag for each, set where the value was DEFAULT, or a NULL that the column cannot hold.
Pipe readValues(ByteSource& source, const Header& columns, StatementContext& context);

}  // namespace millrace
