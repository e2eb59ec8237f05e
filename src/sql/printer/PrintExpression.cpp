#include <algorithm>
#include <array>

#include <fmt/ranges.h>

#include "base/Quoting.h"
#include "sql/Operators.h"
#include "sql/OutsideSystems.h"
#include "sql/printer/Printing.h"

namespace millrace::ast {
namespace {

using Kind = Expression::Kind;

const sql::Operator* findOperator(const Expression& call) {
    if (!call.is(Kind::Call) || !call.isOperator) return nullptr;
    for (const sql::Operator& op : sql::operators()) {
        if (op.function != call.text) continue;
        const size_t count = call.arguments.size();
        if (op.form == sql::Operator::Form::Chain) return count >= 2 ? &op : nullptr;
        return count == (op.form == sql::Operator::Form::Postfix ? 1 : 2) ? &op : nullptr;
    }
    return nullptr;
}

bool isOperator(const Expression& call, std::string_view name) { return call.isOperator && call.text == name; }

/// An operand keeps its meaning whatever operator it stands beside.
std::string operandToSql(const Expression& operand) {
    const bool isOpen = findOperator(operand) != nullptr || isOperator(operand, "not") ||
                        isOperator(operand, "negate") || operand.is(Kind::Lambda) || operand.is(Kind::Matcher);
    return isOpen || !operand.alias.empty() ? "(" + toSql(operand) + ")" : toSql(operand);
}

/// Before a dot or after a minus, a number would become another number, and a name a longer one.
std::string closedOperandToSql(const Expression& operand, bool closeNames) {
    const bool isOpen = operand.is(Kind::Number) || (closeNames && operand.is(Kind::Identifier));
    return isOpen && operand.alias.empty() ? "(" + toSql(operand) + ")" : operandToSql(operand);
}

std::optional<std::string> operatorToSql(const Expression& call) {
    const Expressions& arguments = call.arguments;
    if (const sql::Operator* op = findOperator(call)) {
        std::string out = operandToSql(*arguments[0]);
        if (arguments.size() == 1) return fmt::format("{} {}", out, op->spelling);
        for (size_t index = 1; index < arguments.size(); ++index) {
            out += fmt::format(" {} {}", op->spelling, operandToSql(*arguments[index]));
        }
        return out;
    }
    if (isOperator(call, "not")) return "NOT " + operandToSql(*arguments[0]);
    if (isOperator(call, "negate")) return "-" + closedOperandToSql(*arguments[0], false);
    if (isOperator(call, "array")) return "[" + toSql(arguments) + "]";
    if (isOperator(call, "tuple")) return "(" + toSql(arguments) + (arguments.size() == 1 ? ",)" : ")");
    if (isOperator(call, "arrayElement")) {
        return fmt::format("{}[{}]", closedOperandToSql(*arguments[0], false), toSql(*arguments[1]));
    }
    if (isOperator(call, "tupleElement")) {
        const bool byName = arguments[1]->is(Kind::String);
        return closedOperandToSql(*arguments[0], byName) + "." +
               (byName ? nameToSql(arguments[1]->text) : arguments[1]->text);
    }
    return std::nullopt;
}

std::string functionToSql(const Expression& call) {
    const std::string upper = absl::AsciiStrToUpper(call.text);
    const bool readsAsKeyword = upper == "NOT" || upper == "SELECT" || upper == "FROM" || upper == "COLUMNS";
    std::string out = readsAsKeyword ? quote(call.text, '`') : quoteIfNeeded(call.text);
    if (!call.parameters.empty()) out += "(" + toSql(call.parameters) + ")";
    return out;
}

std::string callToSql(const Expression& call) {
    if (std::optional<std::string> text = operatorToSql(call)) return std::move(*text);
    std::string out = functionToSql(call) + "(" + toSql(call.arguments) + ")";
    if (call.nulls == Expression::Nulls::Respect) out += " RESPECT NULLS";
    if (call.nulls == Expression::Nulls::Ignore) out += " IGNORE NULLS";
    if (!call.window) return out;
    return out + " OVER " + (call.window->isReference ? toSql(*call.window) : "(" + toSql(*call.window) + ")");
}

std::string matcherToSql(const Matcher& matcher) {
    std::string out = namesToSql(matcher.qualifier, ".");
    if (!out.empty()) out += ".";
    if (matcher.pattern || !matcher.columns.empty()) {
        out += "COLUMNS(" + (matcher.pattern ? quote(*matcher.pattern) : toSql(matcher.columns)) + ")";
    } else {
        out += "*";
    }
    for (const ColumnTransformer& transformer : matcher.transformers) {
        static constexpr std::array kKeywords = {"EXCEPT", "REPLACE", "APPLY"};
        const Expression& first = *transformer.operands[0];
        const bool namesFunction = transformer.kind == ColumnTransformer::Kind::Apply && first.is(Kind::Call);
        out += fmt::format(" {}{} ({})", kKeywords.at(std::to_underlying(transformer.kind)),
                           transformer.strict ? " STRICT" : "",
                           namesFunction ? functionToSql(first) : toSql(transformer.operands));
    }
    return out;
}

std::string lambdaToSql(const Expression& lambda) {
    const std::string parameters = namesToSql(lambda.names, ", ");
    return (lambda.names.size() == 1 ? parameters : "(" + parameters + ")") + " -> " +
           operandToSql(*lambda.arguments[0]);
}

std::string withoutAlias(const Expression& expression) {
    switch (expression.kind) {
        case Kind::Null: return "NULL";
        case Kind::Bool:
        case Kind::Number: return expression.text;
        case Kind::String: return quote(expression.text);
        case Kind::Identifier: return namesToSql(expression.names, ".");
        case Kind::Call: return callToSql(expression);
        case Kind::Lambda: return lambdaToSql(expression);
        case Kind::Subquery: return "(" + toSql(*expression.query) + ")";
        case Kind::Matcher: return matcherToSql(*expression.matcher);
        case Kind::Parameter: return "{" + expression.text + ":" + expression.names[0] + "}";
    }
    std::unreachable();
}

std::string boundToSql(const FrameBound& bound) {
    static constexpr std::array kWords = {"UNBOUNDED PRECEDING", " PRECEDING", "CURRENT ROW", " FOLLOWING",
                                          "UNBOUNDED FOLLOWING"};
    return (bound.offset ? operandToSql(*bound.offset) : "") + kWords.at(std::to_underlying(bound.kind));
}

std::string columnNames(const Expressions& expressions, const IdentifierNamer& nameOf) {
    return commaSeparated(expressions,
                          [&](const ExpressionPtr& expression) { return columnName(*expression, nameOf); });
}

std::string callName(const Expression& call, const IdentifierNamer& nameOf) {
    if (call.text == "array") return "[" + columnNames(call.arguments, nameOf) + "]";
    std::string out = call.text == "tuple" ? "" : call.text;
    if (!call.parameters.empty()) out += "(" + columnNames(call.parameters, nameOf) + ")";
    const bool countsRows = call.arguments.size() == 1 && call.arguments[0]->is(Kind::Matcher) &&
                            absl::EqualsIgnoreCase(call.text, "COUNT");
    out += "(" + (countsRows ? "" : columnNames(call.arguments, nameOf)) + ")";
    if (!call.window) return out;
    return out + " OVER " + (call.window->isReference ? call.window->base : "(" + toSql(*call.window) + ")");
}

}  // namespace

std::string nameToSql(std::string_view name) {
    static constexpr auto kKeywords = std::to_array<std::string_view>(
        {"CASE", "CUBE", "DISTINCT", "FALSE", "INF", "INFINITY", "INTERVAL", "NAN", "NULL", "RECURSIVE", "ROLLUP",
         "STRICT", "TABLE", "THEN", "TOP", "TRUE", "VALUES", "WHEN"});
    const bool isKeyword = sql::endsExpression(name) || std::ranges::contains(kKeywords, absl::AsciiStrToUpper(name));
    return isKeyword ? quote(name, '`') : quoteIfNeeded(name);
}

std::string namesToSql(const std::vector<std::string>& names, std::string_view separator) {
    std::string out;
    for (const std::string& name : names) {
        if (!out.empty()) out += separator;
        out += nameToSql(name);
    }
    return out;
}

std::string toSql(const Expression& expression) {
    std::string out = withoutAlias(expression);
    return expression.alias.empty() ? out : out + " AS " + nameToSql(expression.alias);
}

std::string toEnclosedSql(const Expression& expression) {
    return expression.alias.empty() ? toSql(expression) : "(" + toSql(expression) + ")";
}

std::string toSql(const Expressions& expressions) {
    return commaSeparated(expressions, [](const ExpressionPtr& expression) { return toSql(*expression); });
}

void appendClause(std::string& out, std::string_view prefix, const ExpressionPtr& expression) {
    if (expression) out.append(prefix).append(toEnclosedSql(*expression));
}

std::string toSql(const OrderItem& item) {
    std::string out = toSql(*item.expression) + (item.descending ? " DESC" : " ASC");
    if (item.nullsFirst) out += " NULLS FIRST";
    if (!item.collation.empty()) out += " COLLATE " + quote(item.collation);
    if (item.withFill) out += " WITH FILL";
    appendClause(out, " FROM ", item.fillFrom);
    appendClause(out, " TO ", item.fillTo);
    appendClause(out, " STEP ", item.fillStep);
    appendClause(out, " STALENESS ", item.fillStaleness);
    return out;
}

std::string toSql(const Window& window) {
    std::string out = window.base.empty() ? "" : " " + nameToSql(window.base);
    if (!window.partitionBy.empty()) out += " PARTITION BY " + toSql(window.partitionBy);
    if (!window.orderBy.empty()) {
        out += " ORDER BY " + commaSeparated(window.orderBy, [](const OrderItem& item) { return toSql(item); });
    }
    if (window.frame) {
        static constexpr std::array kUnits = {"ROWS", "RANGE", "GROUPS"};
        out += fmt::format(" {} BETWEEN {} AND {}", kUnits.at(std::to_underlying(window.frame->unit)),
                           boundToSql(window.frame->start), boundToSql(window.frame->end));
    }
    return out.erase(0, 1);
}

std::string toSql(const TypeName& type) {
    std::string out = type.elementName.empty() ? "" : quoteIfNeeded(type.elementName) + " ";
    out += type.kind == TypeName::Kind::String ? quote(type.text) : type.text;
    if (type.enumNumber) out += " = " + *type.enumNumber;
    if (type.arguments.empty() && type.text != "Tuple") return out;
    if (type.kind != TypeName::Kind::Name) return out;
    return out + "(" + commaSeparated(type.arguments, [](const TypeName& argument) { return toSql(argument); }) + ")";
}

std::string columnName(const Expression& expression) {
    return columnName(expression, [](const Expression& name) { return fmt::to_string(fmt::join(name.names, ".")); });
}

std::string columnName(const Expression& expression, const IdentifierNamer& nameOf) {
    if (!expression.alias.empty()) return expression.alias;
    switch (expression.kind) {
        case Kind::Identifier: return nameOf(expression);
        case Kind::Call: return callName(expression, nameOf);
        case Kind::Lambda:
            return fmt::format("lambda(tuple({}), {})", fmt::join(expression.names, ", "),
                               columnName(*expression.arguments[0], nameOf));
        case Kind::Subquery: {
            // Those who may read a view must not learn its passwords from the names of its columns.
            std::string text = withoutAlias(expression);
            return callsOutsideSystem(text) ? "_subquery" : text;
        }
        default: return withoutAlias(expression);
    }
}

}  // namespace millrace::ast
