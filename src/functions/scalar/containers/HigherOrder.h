#pragma once

#include "functions/scalar/containers/Arrays.h"

namespace millrace {

/// The definition of a function of one array, or of a lambda and some arrays.
FunctionDefinition higherOrder(std::string_view names, std::string_view summary, std::string_view example,
                               Binding bind);

/// Makes the first argument of such a call the array of the lambda's results, and the second the array that they are
/// for. With no lambda, both are the array itself.
void applyLambda(Call& call);

/// A flat Array column with only its flagged elements. The flags are padded.
ColumnPtr filterElements(const Column& arrays, Flags flags);

}  // namespace millrace
