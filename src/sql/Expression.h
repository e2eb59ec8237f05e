#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/Integers.h"

namespace millrace::ast {

struct Expression;
struct Matcher;
struct Query;
struct Window;
using ExpressionPtr = std::shared_ptr<const Expression>;
using Expressions = std::vector<ExpressionPtr>;
using QueryPtr = std::shared_ptr<const Query>;

/// An immutable node. Operators and SQL's special forms are calls under ClickHouse's names: `a + 1` is `plus(a, 1)`,
/// `[x]` is `array(x)`, and `x::T` is `CAST(x, 'T')`.
struct Expression {
    enum class Kind : UInt8 { Null, Bool, Number, String, Identifier, Call, Lambda, Subquery, Matcher, Parameter };
    enum class Nulls : UInt8 { Unspecified, Respect, Ignore };

    Kind kind = Kind::Null;
    /// Bool: `true` or `false`. String: its bytes. Call and Parameter: the name.
    /// Number: an integer of up to 64 bits in plain decimal, or else a float with a point, an exponent, `inf` or `nan`.
    std::string text;
    /// Identifier: its parts. Lambda: its parameters. Parameter: its type.
    std::vector<std::string> names;
    /// Call: its arguments. Lambda: its body.
    Expressions arguments;
    std::string alias;

    /// Of a Call: the first list in `quantile(0.9)(x)`.
    Expressions parameters;
    Nulls nulls = Nulls::Unspecified;
    /// The Call was written as an operator or in brackets.
    bool isOperator = false;
    std::shared_ptr<const Window> window;

    QueryPtr query;
    std::shared_ptr<const Matcher> matcher;

    /// Levels of arguments at and below this node.
    UInt32 depth = 1;

    bool is(Kind other) const { return kind == other; }
    bool isLiteral() const { return kind <= Kind::String; }
    bool isCall(std::string_view name) const { return kind == Kind::Call && text == name; }
    /// An Identifier of one part.
    bool isSimpleName() const { return kind == Kind::Identifier && names.size() == 1; }
};

/// Fills in `depth`, and makes the node immutable.
ExpressionPtr finish(Expression node);
ExpressionPtr makeLiteral(Expression::Kind kind, std::string text = {});
ExpressionPtr makeIdentifier(std::string name);
ExpressionPtr makeCall(std::string name, Expressions arguments);
ExpressionPtr withAlias(const ExpressionPtr& expression, std::string alias);

struct OrderItem {
    ExpressionPtr expression;
    bool descending = false;
    bool nullsFirst = false;
    std::string collation;
    bool withFill = false;
    ExpressionPtr fillFrom;
    ExpressionPtr fillTo;
    ExpressionPtr fillStep;
    ExpressionPtr fillStaleness;
};

struct FrameBound {
    enum class Kind : UInt8 { UnboundedPreceding, Preceding, CurrentRow, Following, UnboundedFollowing };
    Kind kind = Kind::CurrentRow;
    ExpressionPtr offset;
};

struct Frame {
    enum class Unit : UInt8 { Rows, Range, Groups };
    Unit unit = Unit::Range;
    FrameBound start;
    FrameBound end;
};

struct Window {
    /// The named window that this one is, or extends.
    std::string base;
    /// Written `OVER name`, with no parentheses.
    bool isReference = false;
    Expressions partitionBy;
    std::vector<OrderItem> orderBy;
    std::optional<Frame> frame;
};

/// `EXCEPT`, `REPLACE` or `APPLY` after a Matcher.
struct ColumnTransformer {
    enum class Kind : UInt8 { Except, Replace, Apply };
    Kind kind = Kind::Except;
    bool strict = false;
    /// Except: identifiers, or one string that is a pattern. Replace: expressions with aliases.
    /// Apply: a Lambda, or a Call with no arguments.
    Expressions operands;
};

/// `*`, `t.*`, `COLUMNS('pattern')` or `COLUMNS(a, b)`.
struct Matcher {
    std::vector<std::string> qualifier;
    std::optional<std::string> pattern;
    Expressions columns;
    std::vector<ColumnTransformer> transformers;
};

}  // namespace millrace::ast
