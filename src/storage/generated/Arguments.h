#pragma once

#include "expression/FunctionRegistry.h"
#include "storage/TableRegistry.h"

namespace millrace {

void requireArguments(const TableFunctionCall& call, Arity arity);

/// An argument of any numeric type whose value is a whole number that fits UInt64.
UInt64 unsignedArgument(const TableFunctionCall& call, size_t index);

}  // namespace millrace
