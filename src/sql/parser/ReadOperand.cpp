#include <charconv>
#include <cmath>
#include <cstdlib>

#include <absl/strings/numbers.h>

#include "sql/Building.h"
#include "sql/Printer.h"
#include "sql/parser/Grammar.h"

namespace millrace::sql {
namespace {

using ast::ExpressionPtr;
using ast::makeLiteral;
using Kind = ast::Expression::Kind;

/// The shortest text that reads back as the same float, and not as an integer: `1.`, `0.001`, `1e100`.
std::string floatText(Float64 value) {
    if (std::isnan(value)) return "nan";
    if (std::isinf(value)) return "inf";
    const std::string scientific = [&] {
        std::array<char, 32> buffer{};
        return std::string(buffer.data(),
                           std::to_chars(buffer.begin(), buffer.end(), value, std::chars_format::scientific).ptr);
    }();
    const size_t letter = scientific.find('e');
    const int exponent = std::stoi(scientific.substr(letter + 1));
    std::string digits = scientific.substr(0, letter);
    if (exponent < -6 || exponent > 20) return fmt::format("{}e{}", digits, exponent);

    std::erase(digits, '.');
    if (exponent < 0) return "0." + std::string(static_cast<size_t>(-exponent - 1), '0') + digits;
    const size_t wholeDigits = static_cast<size_t>(exponent) + 1;
    if (digits.size() < wholeDigits) digits.resize(wholeDigits, '0');
    return digits.insert(wholeDigits, ".");
}

std::optional<UInt64> parseUnsigned(std::string_view digits) {
    int base = 10;
    if (digits.size() > 2 && std::string_view("xXbB").contains(digits[1])) {
        base = digits[1] == 'x' || digits[1] == 'X' ? 16 : 2;
        digits.remove_prefix(2);
    }
    UInt64 value = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, base);
    if (error != std::errc() || end != digits.end()) return std::nullopt;
    return value;
}

bool atNumber(TokenStream& in) {
    return in.at(Token::Kind::Number) || (in.atAny({"INF", "INFINITY", "NAN"}) && !in.atAny({"(", "."}, 1));
}

ExpressionPtr readQueryAsExpression(TokenStream& in, const ExpressionPtr& first) {
    const size_t outside = in.exchangeDeepest(first ? first->depth : 0);
    ast::QueryPtr query = readQuery(in, first ? first->query : nullptr);
    return makeSubquery(std::move(query), in.exchangeDeepest(outside));
}

/// A subquery, a tuple, or an expression that is only grouped.
ExpressionPtr readParenthesized(TokenStream& in) {
    if (startsQuery(in, 1)) return readSubquery(in);
    in.expect("(");
    if (in.accept(")")) return makeOperator("tuple", {});

    ExpressionPtr first = readAliased(in);
    if (first->is(Kind::Subquery) && in.atAny({"UNION", "INTERSECT", "EXCEPT"})) {
        first = readQueryAsExpression(in, first);
    }
    if (in.accept(")")) return first;

    ast::Expressions elements = {first};
    while (in.accept(",") && !in.at(")")) elements.push_back(readAliased(in));
    if (!in.accept(")")) in.expected("an operator, a comma or ')'");
    return makeOperator("tuple", std::move(elements));
}

ExpressionPtr readArray(TokenStream& in) {
    ast::Expressions elements;
    while (!in.accept("]")) {
        elements.push_back(readAliased(in));
        if (!in.accept(",") && !in.at("]")) in.expected("an operator, a comma or ']'");
    }
    return makeOperator("array", std::move(elements));
}

/// `{name:Type}`, or a map such as `{'a': 1}`.
ExpressionPtr readBraces(TokenStream& in) {
    ast::Expression node;
    if (in.at(Token::Kind::Word) && in.at(":", 1)) {
        node = {.kind = Kind::Parameter, .text = in.name()};
        in.next();
        node.names = {ast::toSql(readType(in))};
    } else {
        node = {.kind = Kind::Call, .text = "map"};
        while (!in.at("}")) {
            if (!node.arguments.empty()) in.expect(",");
            node.arguments.push_back(readExpression(in));
            in.expect(":");
            node.arguments.push_back(readExpression(in));
        }
    }
    in.expect("}");
    return ast::finish(std::move(node));
}

ExpressionPtr readColumnsMatcher(TokenStream& in, std::vector<std::string> qualifier) {
    ast::Matcher matcher{.qualifier = std::move(qualifier)};
    in.expect("COLUMNS (");
    if (in.at(Token::Kind::String)) {
        matcher.pattern = in.string();
    } else {
        matcher.columns = readList(in, readExpression);
    }
    in.expect(")");
    return readMatcherRest(in, std::move(matcher));
}

/// An identifier, or a matcher with any qualifier.
ExpressionPtr readPath(TokenStream& in) {
    std::vector<std::string> parts;
    while (true) {
        if (in.accept("*")) return readMatcherRest(in, {.qualifier = std::move(parts)});
        if (in.at("COLUMNS (")) return readColumnsMatcher(in, std::move(parts));
        parts.push_back(in.name());
        if (!in.at(".") || !(in.peek(1).isName() || in.atAny({"*", "{"}, 1))) break;
        in.next();
    }
    return ast::finish({.kind = Kind::Identifier, .names = std::move(parts)});
}

ExpressionPtr readNamed(TokenStream& in) {
    if (in.accept("NULL")) return makeLiteral(Kind::Null);
    if (in.accept("TRUE")) return makeLiteral(Kind::Bool, "true");
    if (in.accept("FALSE")) return makeLiteral(Kind::Bool, "false");
    if (ExpressionPtr special = tryReadSpecialForm(in)) return special;
    if (in.at("(", 1) && !in.at("COLUMNS")) return readCall(in);
    return readPath(in);
}

}  // namespace

ExpressionPtr readOperand(TokenStream& in) {
    if (atNumber(in) || in.atAny({"-", "+"})) return ast::makeNumber(readNumber(in));
    if (in.at(Token::Kind::String)) return ast::makeString(in.string());
    if (in.at("(")) return readParenthesized(in);
    if (in.accept("[") || in.accept("ARRAY [")) return readArray(in);
    if (in.at("*")) return readPath(in);
    if (in.atName() && startsExpression(in)) return readNamed(in);
    if (in.accept("{")) return readBraces(in);
    in.expected("an expression");
}

bool startsExpression(TokenStream& in, size_t ahead) {
    const Token& token = in.peek(ahead);
    if (token.is(Token::Kind::Symbol)) return in.atAny({"(", "[", "{", "-", "+", "*"}, ahead);
    if (token.is(Token::Kind::End) || token.is(Token::Kind::Invalid)) return false;
    // Keywords are not reserved. One that opens a clause is a name only where it clearly opens nothing.
    if (!in.atAny({"FROM", "WHERE", "SELECT", "AS", "WHEN", "THEN"}, ahead)) return true;
    const Token& following = in.peek(ahead + 1);
    if (following.is(Token::Kind::Symbol)) return !in.atAny({"(", "[", "{"}, ahead + 1);
    return following.is(Token::Kind::End) || in.atAny({"FROM", "AS", "IN", "IS", "AND", "OR"}, ahead + 1);
}

std::string readNumber(TokenStream& in) {
    const bool negative = in.accept("-");
    if (!negative) in.accept("+");
    if (!atNumber(in)) in.expected("a number");
    std::string digits(in.next().text);
    std::erase(digits, '_');

    const std::optional<UInt64> integer = parseUnsigned(digits);
    if (integer && (!negative || *integer <= UInt64{1} << 63U)) {
        return fmt::format("{}{}", negative && *integer != 0 ? "-" : "", *integer);
    }
    const Float64 value = integer ? static_cast<Float64>(*integer) : std::strtod(digits.c_str(), nullptr);
    return (negative && !std::isnan(value) ? "-" : "") + floatText(value);
}

UInt64 readUnsigned(TokenStream& in, std::string_view what, UInt64 most) {
    UInt64 number = 0;
    if (!absl::SimpleAtoi(in.peek().text, &number) || number > most) in.expected(what);
    in.next();
    return number;
}

std::string readAlias(TokenStream& in) {
    if (in.accept("AS")) return in.at(Token::Kind::String) ? in.string() : in.name();
    if (!in.atName() || (in.at(Token::Kind::Word) && endsExpression(in.peek().text))) return {};
    if (in.at("COMMENT") && in.peek(1).is(Token::Kind::String)) return {};
    return in.name();
}

ExpressionPtr readAliased(TokenStream& in) {
    const ExpressionPtr expression = readExpression(in);
    return in.at("AS") ? ast::withAlias(expression, readAlias(in)) : expression;
}

ExpressionPtr readLooselyAliased(TokenStream& in) {
    const ExpressionPtr expression = readExpression(in);
    std::string alias = readAlias(in);
    return alias.empty() ? expression : ast::withAlias(expression, std::move(alias));
}

ExpressionPtr readSubquery(TokenStream& in) {
    const bool parenthesized = in.accept("(");
    ExpressionPtr subquery = readQueryAsExpression(in, nullptr);
    if (parenthesized) in.expect(")");
    return subquery;
}

ExpressionPtr makeSubquery(ast::QueryPtr query, size_t depth) {
    return ast::finish({.kind = Kind::Subquery, .query = std::move(query), .depth = static_cast<UInt32>(depth + 1)});
}

}  // namespace millrace::sql
