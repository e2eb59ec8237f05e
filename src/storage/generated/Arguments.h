#pragma once

#include "expression/FunctionRegistry.h"
#include "storage/TableRegistry.h"

namespace millrace {

void requireArguments(const TableFunctionCall& call, Arity arity);

/// An argument of any numeric type whose value is a whole number that fits UInt64.
UInt64 unsignedArgument(const TableFunctionCall& call, size_t index);

/// The columns of a structure such as `a UInt8, b String`.
Header resolveStructure(std::string_view structure);

}  // namespace millrace
