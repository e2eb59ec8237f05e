#pragma once

#include "columns/hash/IntegerKeys.h"
#include "expression/FunctionRegistry.h"

namespace millrace {

/// A quick predicate that `column` satisfies at least where its value is among `values`, which are flat: their range,
/// and their bitmap or a Bloom filter. Null if none is worth its cost. `dense` is of those values, or null.
ExprPtr mayBeAmong(const Field& column, const ColumnPtr& values, std::shared_ptr<const DenseKeys> dense,
                   const FunctionContext& context, size_t threads);

}  // namespace millrace
