#include "sql/Expression.h"

#include <algorithm>

namespace millrace::ast {

ExpressionPtr finish(Expression node) {
    for (const Expressions* children : {&node.arguments, &node.parameters}) {
        for (const ExpressionPtr& child : *children) node.depth = std::max(node.depth, child->depth + 1);
    }
    return std::make_shared<const Expression>(std::move(node));
}

ExpressionPtr makeLiteral(Expression::Kind kind, std::string text) {
    return finish({.kind = kind, .text = std::move(text)});
}

ExpressionPtr makeIdentifier(std::string name) {
    return finish({.kind = Expression::Kind::Identifier, .names = {std::move(name)}});
}

ExpressionPtr makeCall(std::string name, Expressions arguments) {
    return finish({.kind = Expression::Kind::Call, .text = std::move(name), .arguments = std::move(arguments)});
}

ExpressionPtr withAlias(const ExpressionPtr& expression, std::string alias) {
    if (expression->alias == alias) return expression;
    Expression copy = *expression;
    copy.alias = std::move(alias);
    return finish(std::move(copy));
}

}  // namespace millrace::ast
