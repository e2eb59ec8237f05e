#include <algorithm>

#include "sql/Building.h"
#include "sql/parser/Grammar.h"

namespace millrace::sql {
namespace {

using ast::ExpressionPtr;
using ast::makeCall;

using Kind = ast::Expression::Kind;

Precedence tighterThan(Precedence precedence) { return static_cast<Precedence>(static_cast<UInt8>(precedence) + 1); }

/// A number, or brackets that hold only numbers and strings. `::` converts its text, so no digit is lost on the way.
bool isSpelledConstant(std::string_view text) {
    Token token = scanToken(text, 0);
    if (token.is(Token::Kind::String)) return false;
    bool afterValue = false;
    bool isGrouping = token.spells("(");
    for (; !token.is(Token::Kind::End); token = scanToken(text, token.end)) {
        const bool opens = token.spells("(") || token.spells("[") || token.spells("-");
        const bool isValue = token.is(Token::Kind::Number) || token.text.starts_with('\'');
        const bool closes = token.spells(")") || token.spells("]");
        if (token.spells(",")) {
            isGrouping = false;
        } else if (!closes && (afterValue || !(opens || isValue))) {
            return false;
        }
        if (token.is(Token::Kind::Number) && token.text.find_first_of("xXbB_") != std::string_view::npos) return false;
        afterValue = isValue || closes;
    }
    return !isGrouping;
}

ExpressionPtr readLambda(TokenStream& in, const ExpressionPtr& parameters) {
    ast::Expression lambda{.kind = Kind::Lambda};
    for (const auto& parameter : parameters->isCall("tuple") ? parameters->arguments : ast::Expressions{parameters}) {
        if (!parameter->isSimpleName()) in.expected("names of parameters before ->");
        lambda.names.push_back(parameter->names[0]);
    }
    in.expect("->");
    lambda.arguments = {readExpression(in)};
    return ast::finish(std::move(lambda));
}

/// `left > ALL (subquery)` and the like, as IN or as a comparison with an aggregate of the subquery.
ExpressionPtr readQuantified(TokenStream& in, std::string_view comparison, const ExpressionPtr& left) {
    const bool all = in.next().spells("ALL");
    const ExpressionPtr subquery = readSubquery(in);
    const bool isEquality = comparison == "equals" || comparison == "notEquals";
    const std::string membership = comparison == "equals" ? "in" : "notIn";
    if (isEquality && all == (comparison == "notEquals")) return makeOperator(membership, {left, subquery});

    std::string aggregate = "singleValueOrNull";
    if (!isEquality) aggregate = all == comparison.starts_with("greater") ? "max" : "min";
    const auto summary = ast::selectFrom({makeCall(aggregate, {ast::makeAsterisk()})}, {.query = subquery->query});
    return makeOperator(isEquality ? membership : std::string(comparison),
                        {left, makeSubquery(summary, subquery->depth)});
}

/// Reads one operand and the operators that follow it.
class OperatorReader {
public:
    OperatorReader(TokenStream& in, Precedence weakest)
        : in_(in), weakest_(weakest), begin_(in.peek().begin), weightBefore_(in.weight()) {}

    ExpressionPtr read() {
        const TokenStream::Nesting nesting(in_);
        left_ = readPrefixed();
        while (true) {
            in_.noteDepth(left_->depth);
            if (in_.at(",") || in_.at(")") || atPartitionScope()) return left_;
            ExpressionPtr longer = tryPostfix();
            if (!longer) longer = tryTableOperator();
            if (!longer) longer = tryIrregular();
            if (!longer) return left_;
            left_ = std::move(longer);
        }
    }

private:
    ExpressionPtr readPrefixed() {
        if (in_.at("NOT") && startsExpression(in_, 1)) {
            in_.next();
            return makeOperator("not", {readOperators(in_, Precedence::Not)});
        }
        const Token& second = in_.peek(1);
        if (!second.is(Token::Kind::Number) && !second.spells("INF") && !second.spells("NAN")) {
            if (in_.accept("-")) return makeOperator("negate", {readOperators(in_, Precedence::Negation)});
            if (in_.accept("+")) return readOperators(in_, Precedence::Negation);
        }
        return readOperand(in_);
    }

    /// `UPDATE a = 1 IN PARTITION p`
    bool atPartitionScope() { return in_.at("IN PARTITION") && startsExpression(in_, 2); }

    bool accept(std::string_view phrase, Precedence precedence) { return precedence >= weakest_ && in_.accept(phrase); }

    ExpressionPtr tryPostfix() {
        if (in_.accept("[")) {
            const ExpressionPtr index = readAliased(in_);
            in_.expect("]");
            return makeOperator("arrayElement", {left_, index});
        }
        if (in_.accept(". *")) return makeCall("untuple", {left_});
        if (in_.accept(".")) {
            const ExpressionPtr element = in_.atName() ? ast::makeString(in_.name()) : ast::makeNumber(readNumber(in_));
            return makeOperator("tupleElement", {left_, element});
        }
        if (!in_.at("::")) return nullptr;
        const std::string_view spelling = in_.text().substr(begin_, in_.offset() - begin_);
        in_.next();
        const bool mayBeConstant = left_->is(Kind::Number) || left_->isCall("array") || left_->isCall("tuple");
        const bool isSpelled = mayBeConstant && isSpelledConstant(spelling);
        return makeCast(isSpelled ? ast::makeString(std::string(spelling)) : left_, readType(in_));
    }

    ExpressionPtr tryTableOperator() {
        const auto found = std::ranges::find_if(
            operators(), [&](const Operator& candidate) { return accept(candidate.spelling, candidate.precedence); });
        if (found == operators().end()) return nullptr;
        const Operator& op = *found;

        if (op.precedence == Precedence::Comparison && atQuantifiedSubquery(op)) {
            return readQuantified(in_, op.function, left_);
        }
        ast::Expressions operands = {left_};
        if (op.form != Operator::Form::Postfix) operands.push_back(readOperators(in_, tighterThan(op.precedence)));
        while (op.form == Operator::Form::Chain && in_.accept(op.spelling)) {
            operands.push_back(readOperators(in_, tighterThan(op.precedence)));
        }
        if (op.spelling.ends_with("LIKE") && in_.peek(1).is(Token::Kind::String) && in_.accept("ESCAPE")) {
            operands.push_back(readOperand(in_));
        }
        return makeOperator(std::string(op.function), std::move(operands));
    }

    bool atQuantifiedSubquery(const Operator& op) {
        const bool isSymbol = std::string_view("=!<>").contains(op.spelling[0]);
        return isSymbol && in_.atAny({"ANY (", "SOME (", "ALL ("}) && startsQuery(in_, 2);
    }

    ExpressionPtr tryIrregular() {
        if (accept("BETWEEN", Precedence::Between)) return readBetween("and", "greaterOrEquals", "lessOrEquals");
        if (accept("NOT BETWEEN", Precedence::Between)) return readBetween("or", "less", "greater");
        if (weakest_ <= Precedence::Is && in_.atAny({"IS TRUE", "IS FALSE", "IS NOT TRUE", "IS NOT FALSE"})) {
            in_.next();
            const std::string function = in_.accept("NOT") ? "isDistinctFrom" : "isNotDistinctFrom";
            return makeOperator(function, {left_, readOperand(in_)});
        }
        if (accept("AT TIME ZONE", Precedence::Negation)) {
            return makeCall("toTimeZone", {left_, readOperators(in_, Precedence::Postfix)});
        }
        if (accept("?", Precedence::Ternary)) {
            const ExpressionPtr chosen = readOperators(in_, Precedence::Ternary);
            in_.expect(":");
            return makeCall("if", {left_, chosen, readOperators(in_, Precedence::Ternary)});
        }
        return weakest_ == Precedence::Lambda && in_.at("->") ? readLambda(in_, left_) : nullptr;
    }

    ExpressionPtr readBetween(const char* connective, const char* lowTest, const char* highTest) {
        in_.noteRepeat(in_.weight() - weightBefore_);
        const ExpressionPtr low = readOperators(in_, Precedence::Comparison);
        in_.expect("AND");
        const ExpressionPtr high = readOperators(in_, Precedence::Comparison);
        return makeOperator(connective, {makeOperator(lowTest, {left_, low}), makeOperator(highTest, {left_, high})});
    }

    TokenStream& in_;
    Precedence weakest_;
    size_t begin_;
    size_t weightBefore_;
    ExpressionPtr left_;
};

}  // namespace

ExpressionPtr readExpression(TokenStream& in) { return readOperators(in, Precedence::Lambda); }

ExpressionPtr readOperators(TokenStream& in, Precedence weakest) { return OperatorReader(in, weakest).read(); }

ExpressionPtr makeOperator(std::string name, ast::Expressions arguments) {
    return ast::finish(
        {.kind = Kind::Call, .text = std::move(name), .arguments = std::move(arguments), .isOperator = true});
}

}  // namespace millrace::sql
