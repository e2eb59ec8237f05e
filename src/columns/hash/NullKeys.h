#pragma once

#include "columns/Column.h"

namespace millrace {

/// Takes the Nullable layout off a column in any encoding, and sets the flags of its NULL rows in `anyNull`, which is
/// empty until a column has had that layout.
void stripNulls(ColumnPtr& column, PodVector<UInt8>& anyNull);

}  // namespace millrace
