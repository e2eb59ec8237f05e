#pragma once

#include <functional>
#include <set>
#include <unordered_map>

#include "columns/Header.h"
#include "expression/Function.h"
#include "types/Value.h"

namespace millrace {

struct Expr;
using ExprPtr = std::shared_ptr<const Expr>;
using Exprs = std::vector<ExprPtr>;

/// A node of a typed, immutable expression. Nodes may be shared, so a tree can be far larger than its nodes.
struct Expr {
    enum class Kind : UInt8 { Column, Constant, Call, Lambda };

    Kind kind;
    /// For a Lambda, the type of its body.
    DataType type;

    ColumnId column = 0;                       ///< Column
    std::string columnName;                    ///< Column, for display only.
    ColumnPtr constant;                        ///< Constant: one flat row.
    std::shared_ptr<const Function> function;  ///< Call
    Exprs arguments;                           ///< Call. For a Lambda, its body.
    Header parameters;                         ///< Lambda: the columns that it supplies to its body.

    size_t hash = 0;
    /// Nodes in the tree, counting a shared one each time. It saturates.
    UInt32 treeSize = 1;
    UInt32 depth = 1;
    /// Every call in the tree is deterministic.
    bool deterministic = true;

    bool isColumn() const { return kind == Kind::Column; }
    bool isConstant() const { return kind == Kind::Constant; }
    bool isCall() const { return kind == Kind::Call; }
    bool isLambda() const { return kind == Kind::Lambda; }
    Role role() const { return function ? function->role : Role::Other; }
    /// Of a Constant.
    Value value() const;
};

ExprPtr makeColumn(const Field& field);
Exprs makeColumns(const Header& header);
ExprPtr makeConstant(const DataType& type, const Value& value);
/// The first row of `column`.
ExprPtr makeConstant(const DataType& type, const ColumnPtr& column);
ExprPtr makeLambda(Header parameters, ExprPtr body);
/// A deterministic call on constants becomes a constant, unless it fails: then it fails when a row needs it.
/// Most code calls functions by name instead, through FunctionRegistry.h.
ExprPtr makeCall(std::shared_ptr<const Function> function, DataType type, Exprs arguments);
/// The same values under a type of the same layout: a Date as UInt16, or a String as LowCardinality(String).
ExprPtr relabel(const ExprPtr& expr, const DataType& type);

/// The same computation on the same columns and constants.
bool sameExpr(const Expr& left, const Expr& right);

/// For hash containers keyed by what an expression computes.
struct ExprHash {
    size_t operator()(const ExprPtr& expr) const { return expr->hash; }
};
struct ExprEqual {
    bool operator()(const ExprPtr& left, const ExprPtr& right) const { return sameExpr(*left, *right); }
};
template <class T>
using ExprMap = std::unordered_map<ExprPtr, T, ExprHash, ExprEqual>;

using ColumnSet = std::set<ColumnId>;
/// Adds the columns that the expression reads. A lambda's own parameters are not among them.
void collectColumns(const ExprPtr& expr, ColumnSet& columns);
ColumnSet columnsOf(const ExprPtr& expr);
/// Whether the header has every column that the expression reads.
bool isComputableFrom(const ExprPtr& expr, const Header& header);

/// Rebuilds a tree from the top. Where `replace` returns a node, of the same type, it stands for that whole subtree;
/// where it returns null, the subtree's arguments are visited.
ExprPtr rewrite(const ExprPtr& expr, const std::function<ExprPtr(const ExprPtr&)>& replace);
using Substitutions = std::unordered_map<ColumnId, ExprPtr>;
ExprPtr substitute(const ExprPtr& expr, const Substitutions& substitutions);

/// The operands of nested ANDs, in order; or the expression itself.
Exprs conjunctsOf(const ExprPtr& predicate);

/// Rough nanoseconds to evaluate it for one row.
double estimateCost(const Expr& expr);

/// `plus(a, 1)`, for EXPLAIN and errors.
std::string describe(const Expr& expr);

}  // namespace millrace
