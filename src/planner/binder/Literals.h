#pragma once

#include "planner/binder/Scope.h"

namespace millrace::binder {

/// The Constant of a literal. An integer has the narrowest type that holds it, and is signed only if it is negative.
ExprPtr bindLiteral(const ast::Expression& literal);

/// A long list of strings, or of integers, as one constant array, which costs far less than a constant for each.
/// Nothing for any other list.
std::optional<Bound> tryBindLiteralArray(const ast::Expressions& elements, Binding& binding);

}  // namespace millrace::binder
