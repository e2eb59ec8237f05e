#pragma once

#include "columns/Column.h"

namespace millrace {

/// As concatenate(), but threads share the copying of numbers and strings, which take no more memory than they fill.
ColumnPtr concatenateInParallel(Columns pieces, size_t threads);

}  // namespace millrace
