#include <algorithm>

#include "sql/parser/Grammar.h"

namespace millrace::sql {
namespace {

using ast::ExpressionPtr;
using Kind = ast::Expression::Kind;

/// Whether `x, y ->` comes next: the parameters of a lambda need no parentheses at the start of a list of arguments.
bool atBareParameters(TokenStream& in) {
    size_t ahead = 0;
    while (in.peek(ahead).isName() && in.at(",", ahead + 1)) ahead += 2;
    return ahead > 0 && in.peek(ahead).isName() && in.at("->", ahead + 1);
}

ExpressionPtr readBareLambda(TokenStream& in) {
    ast::Expression lambda{.kind = Kind::Lambda};
    while (!in.accept("->")) {
        lambda.names.push_back(in.name());
        in.accept(",");
    }
    lambda.arguments = {readExpression(in)};
    return ast::finish(std::move(lambda));
}

/// Reads `DISTINCT` or `ALL` before the arguments, unless it is the name of a column. True for DISTINCT.
bool readQuantifier(TokenStream& in) {
    if (!in.atAny({"DISTINCT", "ALL"}) || !startsExpression(in, 1)) return false;
    return in.next().spells("DISTINCT");
}

void readFilter(TokenStream& in, ast::Expression& call) {
    if (absl::EqualsIgnoreCase(call.text, "COUNT")) {
        std::erase_if(call.arguments, [](const ExpressionPtr& argument) { return argument->is(Kind::Matcher); });
    }
    call.text += "If";
    call.arguments.push_back(readExpression(in));
    in.expect(")");
}

void readNullsAction(TokenStream& in, ast::Expression& call) {
    if (in.accept("RESPECT NULLS")) {
        call.nulls = ast::Expression::Nulls::Respect;
    } else if (in.accept("IGNORE NULLS")) {
        call.nulls = ast::Expression::Nulls::Ignore;
    }
}

/// `lambda(tuple(x), body)` is how a lambda appears in the name of a column, and it may be written so.
bool isSpelledLambda(const ast::Expression& call) {
    return call.text == "lambda" && call.arguments.size() == 2 && call.arguments[0]->isCall("tuple") &&
           std::ranges::all_of(call.arguments[0]->arguments, &ast::Expression::isSimpleName);
}

ExpressionPtr toLambda(const ast::Expression& call) {
    ast::Expression lambda{.kind = Kind::Lambda, .arguments = {call.arguments[1]}};
    for (const ExpressionPtr& parameter : call.arguments[0]->arguments) lambda.names.push_back(parameter->names[0]);
    return ast::finish(std::move(lambda));
}

ast::FrameBound readFrameBound(TokenStream& in) {
    using enum ast::FrameBound::Kind;
    if (in.accept("CURRENT ROW")) return {.kind = CurrentRow};
    if (in.accept("UNBOUNDED PRECEDING")) return {.kind = UnboundedPreceding};
    if (in.accept("UNBOUNDED FOLLOWING")) return {.kind = UnboundedFollowing};
    const ExpressionPtr offset = readOperators(in, Precedence::Comparison);
    if (in.accept("PRECEDING")) return {.kind = Preceding, .offset = offset};
    if (!in.accept("FOLLOWING")) in.expected("PRECEDING or FOLLOWING");
    return {.kind = Following, .offset = offset};
}

ast::Frame readFrame(TokenStream& in) {
    ast::Frame frame;
    const Token unit = in.next();
    if (!unit.spells("RANGE")) frame.unit = unit.spells("ROWS") ? ast::Frame::Unit::Rows : ast::Frame::Unit::Groups;
    const bool hasEnd = in.accept("BETWEEN");
    frame.start = readFrameBound(in);
    if (hasEnd) {
        in.expect("AND");
        frame.end = readFrameBound(in);
    }
    return frame;
}

ExpressionPtr readExcepted(TokenStream& in) {
    return in.at(Token::Kind::String) ? readOperand(in) : ast::makeIdentifier(in.name());
}

ExpressionPtr readReplacement(TokenStream& in) {
    const ExpressionPtr expression = readExpression(in);
    in.expect("AS");
    return ast::withAlias(expression, in.name());
}

/// A lambda, or the name of a function with any parameters.
ExpressionPtr readApplied(TokenStream& in) {
    if (in.at("->", 1) || in.at("(")) return readExpression(in);
    ast::Expression call{.kind = Kind::Call, .text = in.name()};
    if (in.accept("(")) call.parameters = readArguments(in);
    return ast::finish(std::move(call));
}

std::optional<ast::ColumnTransformer> tryReadTransformer(TokenStream& in) {
    using enum ast::ColumnTransformer::Kind;
    if (!in.atAny({"EXCEPT", "REPLACE", "APPLY"})) return std::nullopt;
    // `SELECT * EXCEPT SELECT ...` is a set operation.
    if (in.atAny({"SELECT", "WITH", "ALL", "DISTINCT", "( SELECT", "( WITH", "( ("}, 1) && in.at("EXCEPT")) {
        return std::nullopt;
    }
    ast::ColumnTransformer transformer;
    ExpressionPtr (*readItem)(TokenStream&) = readExcepted;
    if (const Token keyword = in.next(); !keyword.spells("EXCEPT")) {
        transformer.kind = keyword.spells("APPLY") ? Apply : Replace;
        readItem = transformer.kind == Apply ? readApplied : readReplacement;
    }
    transformer.strict = in.accept("STRICT");
    if (!in.accept("(")) {
        transformer.operands = {readItem(in)};
        return transformer;
    }
    transformer.operands = transformer.kind == Apply ? ast::Expressions{readItem(in)} : readList(in, readItem);
    in.expect(")");
    return transformer;
}

}  // namespace

ast::Expressions readArguments(TokenStream& in) {
    ast::Expressions arguments;
    while (!in.accept(")")) {
        if (startsQuery(in)) {
            arguments.push_back(readSubquery(in));
        } else if (arguments.empty() && atBareParameters(in)) {
            arguments.push_back(readBareLambda(in));
        } else {
            arguments.push_back(readAliased(in));
        }
        if (!in.accept(",") && !in.at(")")) in.expected("an operator, a comma or ')'");
    }
    return arguments;
}

ExpressionPtr readCall(TokenStream& in) {
    ast::Expression call{.kind = Kind::Call, .text = in.name()};
    in.expect("(");
    bool distinct = readQuantifier(in);
    call.arguments = readArguments(in);
    if (in.accept("(")) {
        call.parameters = std::move(call.arguments);
        distinct = readQuantifier(in) || distinct;
        call.arguments = readArguments(in);
    }
    if (isSpelledLambda(call)) return toLambda(call);
    if (distinct) call.text += "Distinct";

    readNullsAction(in, call);
    if (in.accept("FILTER ( WHERE")) readFilter(in, call);
    readNullsAction(in, call);
    if (in.at("OVER") && (in.at("(", 1) || (in.peek(1).isName() && !in.at("FROM", 1)))) {
        in.next();
        const size_t outside = in.exchangeDeepest(0);
        call.window = std::make_shared<const ast::Window>(
            in.at("(") ? readWindow(in) : ast::Window{.base = in.name(), .isReference = true});
        call.depth += static_cast<UInt32>(in.exchangeDeepest(outside));
    }
    return ast::finish(std::move(call));
}

ExpressionPtr readNameOrCall(TokenStream& in) {
    std::string name = in.name();
    return in.accept("(") ? ast::makeCall(std::move(name), readArguments(in)) : ast::makeIdentifier(std::move(name));
}

ast::Window readWindow(TokenStream& in) {
    ast::Window window;
    in.expect("(");
    const auto atFrame = [&] { return in.atAny({"ROWS", "RANGE", "GROUPS"}) && !in.at(")", 1); };
    if (in.atName() && !atFrame() && !in.atAny({"PARTITION BY", "ORDER BY"})) window.base = in.name();
    if (in.accept("PARTITION BY")) window.partitionBy = readList(in, readAliased);
    if (in.accept("ORDER BY")) window.orderBy = readList(in, readOrderItem);
    if (atFrame()) window.frame = readFrame(in);
    in.expect(")");
    return window;
}

ExpressionPtr readMatcherRest(TokenStream& in, ast::Matcher matcher) {
    const size_t outside = in.exchangeDeepest(0);
    while (auto transformer = tryReadTransformer(in)) matcher.transformers.push_back(std::move(*transformer));
    const size_t depth = 1 + in.exchangeDeepest(outside) + matcher.transformers.size();
    return ast::finish({.kind = Kind::Matcher,
                        .matcher = std::make_shared<const ast::Matcher>(std::move(matcher)),
                        .depth = static_cast<UInt32>(depth)});
}

}  // namespace millrace::sql
