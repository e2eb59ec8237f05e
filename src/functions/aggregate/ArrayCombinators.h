#pragma once

#include "expression/AggregateRegistry.h"

namespace millrace {

/// `inner` over the elements of arrays: it takes an array for each of its arguments, all of one size in a row.
AggregateFunction overElements(const AggregateFunction& inner);

/// The types of the elements of the call's arguments, which must all be arrays.
DataTypes elementTypes(const Call& call, size_t firstArgument = 0);

}  // namespace millrace
