#pragma once

#include "expression/FunctionRegistry.h"

namespace millrace {

/// Whether a call gives a time zone as argument `index`, and one that varies from row to row.
bool zoneVaries(const Call& call, size_t index);

/// Binds such a call, whose zone is its last argument and whose result is a String. The rows of each zone are computed
/// together, by the same function with that zone as a constant.
ExprPtr bindPerZone(const Call& call);

}  // namespace millrace
