#pragma once

#include "expression/Function.h"
#include "types/DataType.h"

namespace millrace {

/// The kernel of a comparison, for any of the six Roles. The operands have one physical type, or are both text.
Kernel comparisonKernel(Role role, const DataType& left, const DataType& right);

/// The same for numbers that no one type holds: an integer of 64 or 128 bits against a Float64, or a UInt128 against
/// an Int128.
Kernel mixedComparisonKernel(Role role, const DataType& left, const DataType& right);

}  // namespace millrace
