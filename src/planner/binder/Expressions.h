#pragma once

#include "planner/binder/Scope.h"

/// Binding expressions.
namespace millrace::binder {

// BindExpression.cpp

Bound bindNode(const ast::ExpressionPtr& node, Scope& scope);
/// Each node, after its matchers are expanded.
Bounds bindAll(const ast::Expressions& nodes, Scope& scope);
/// A Constant. `what` names the place in the error for anything else.
ExprPtr bindConstant(const ast::ExpressionPtr& node, Scope& scope, std::string_view what);
Bound boundColumn(const Field& field, Scope& scope);
ExprPtr nullConstant();
/// The tuple with these names for its elements, unless some of them are the same.
ExprPtr withElementNames(const ExprPtr& tuple, std::vector<std::string> names);
/// The key's column if GROUP BY has this expression, and otherwise the expression.
Bound asKey(Bound bound, const Block& block);

/// The expression with this head and these parts. `make` runs only if the block has not bound it before.
Bound bindOnce(std::string_view head, const Bounds& parts, Scope& scope, const std::function<ExprPtr()>& make);

// BindCall.cpp

Bound bindCall(const ast::Expression& call, Scope& scope);
/// Calls a scalar function.
Bound applyFunction(std::string_view function, const Bounds& arguments, Scope& scope);

// BindName.cpp

std::optional<Bound> tryBindName(Path path, Scope& scope);
[[noreturn]] void failUnknownName(Path path, const Scope& scope);
/// The expression that has this alias, in the nearest scope where one does.
ast::ExpressionPtr findAlias(const std::string& name, Scope& scope);
/// The part of a value that has this name: an element of a tuple, `size0`, `keys`, `values` or `null`.
std::optional<Bound> tryBindSubcolumn(const Bound& whole, Path path, Scope& scope);
/// The name of the result column that has this expression.
std::string resultName(const ast::Expression& node, Scope& scope);

// Matchers.cpp

/// The list with `*`, COLUMNS() and untuple() replaced by what they stand for.
ast::Expressions expandMatchers(const ast::Expressions& nodes, Scope& scope);

// BindAggregate.cpp

Bound bindAggregateCall(const ast::Expression& call, Scope& scope);
Bound bindWindowCall(const ast::Expression& call, Scope& scope);
Bound bindGrouping(const ast::Expression& call, Scope& scope);
OrderKey toOrderKey(const ast::OrderItem& item, ExprPtr expr);

// BindSubquery.cpp

Bound bindScalarSubquery(const ast::Query& query, Scope& scope);
Bound bindExists(const ast::Query& query, Scope& scope);
/// A call of `in` or one of its kin; nothing for any other call.
std::optional<Bound> tryBindIn(const ast::Expression& call, Scope& scope);

}  // namespace millrace::binder
