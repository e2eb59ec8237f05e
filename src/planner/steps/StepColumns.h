#pragma once

#include "columns/SortDescription.h"
#include "expression/Expr.h"

// What several steps do with their columns and sort keys.

namespace millrace {

/// The fields that are among `kept`, or all of them if it is not set.
Header keptFields(Header fields, const std::optional<ColumnSet>& kept);

/// `columns` with those of the keys.
ColumnSet includingKeys(ColumnSet columns, const SortDescription& keys);

/// `a ASC, b DESC`
std::string describeOrder(const SortDescription& keys);

}  // namespace millrace
