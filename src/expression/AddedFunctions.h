#pragma once

#include "expression/FunctionRegistry.h"

namespace millrace {

/// Adds a scalar function while the process runs, for a program that embeds Millrace. FunctionRegistry finds it from
/// then on. Fails if the name is taken. Thread-safe.
void addFunction(const std::string& name, Arity arity, std::function<ExprPtr(Call&)> bind);

const FunctionDefinition* findAddedFunction(std::string_view name);

}  // namespace millrace
