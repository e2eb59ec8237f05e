#include <algorithm>
#include <array>

#include <fmt/ranges.h>

#include "sql/Statement.h"
#include "sql/printer/Printing.h"

namespace millrace::ast {
namespace {

using Kind = Expression::Kind;

/// A line of the output, under the name that ClickHouse gives the node.
struct Node {
    std::string label;
    std::vector<Node> children;

    void add(Node child) { children.push_back(std::move(child)); }
    void addIfPresent(const ExpressionPtr& expression);
    void addIfAny(const Expressions& expressions);
};

Node toNode(const Expression& expression);
Node toNode(const Query& query);

Node parentOf(std::string label, Node child) {
    Node parent{.label = std::move(label)};
    parent.add(std::move(child));
    return parent;
}

Node toNode(const Expressions& expressions) {
    Node list{.label = "ExpressionList"};
    for (const ExpressionPtr& expression : expressions) list.add(toNode(*expression));
    return list;
}

void Node::addIfPresent(const ExpressionPtr& expression) {
    if (expression) add(toNode(*expression));
}

void Node::addIfAny(const Expressions& expressions) {
    if (!expressions.empty()) add(toNode(expressions));
}

Node aliased(Node node, const std::string& alias) {
    if (!alias.empty()) node.label += " (alias " + alias + ")";
    return node;
}

std::string literalLabel(const Expression& literal) {
    if (literal.is(Kind::Bool)) return literal.text == "true" ? "Bool_1" : "Bool_0";
    if (!literal.is(Kind::Number)) return toSql(*makeLiteral(literal.kind, literal.text));
    if (literal.text.find_first_not_of("-0123456789") != std::string::npos) {
        return "Float64_" + literal.text.substr(0, literal.text.size() - (literal.text.ends_with('.') ? 1 : 0));
    }
    return (literal.text.starts_with('-') ? "Int64_" : "UInt64_") + literal.text;
}

Node callToNode(const Expression& call) {
    const bool isCollection = call.isOperator && (call.text == "array" || call.text == "tuple");
    if (isCollection && !call.arguments.empty() && std::ranges::all_of(call.arguments, &Expression::isLiteral)) {
        const std::string items =
            commaSeparated(call.arguments, [](const ExpressionPtr& item) { return literalLabel(*item); });
        return {.label = call.text == "array" ? "Literal Array_[" + items + "]" : "Literal Tuple_(" + items + ")"};
    }
    Node node = parentOf("Function " + call.text, toNode(call.arguments));
    node.addIfAny(call.parameters);
    if (call.window && !call.window->isReference) {
        Node window{.label = "WindowDefinition"};
        window.addIfAny(call.window->partitionBy);
        for (const OrderItem& item : call.window->orderBy) {
            window.add(parentOf("OrderByElement", toNode(*item.expression)));
        }
        node.add(std::move(window));
    }
    return node;
}

Node matcherToNode(const Matcher& matcher) {
    Node node{.label = matcher.qualifier.empty() ? "" : "Qualified"};
    if (matcher.pattern || !matcher.columns.empty()) {
        node.label += matcher.pattern ? "ColumnsRegexpMatcher" : "ColumnsListMatcher";
    } else {
        node.label += "Asterisk";
    }
    if (!matcher.qualifier.empty()) {
        node.add({.label = fmt::format("Identifier {}", fmt::join(matcher.qualifier, "."))});
    }
    node.addIfAny(matcher.columns);
    for (const ColumnTransformer& transformer : matcher.transformers) {
        static constexpr std::array kKinds = {"Except", "Replace", "Apply"};
        node.add(parentOf(fmt::format("Columns{}Transformer", kKinds.at(std::to_underlying(transformer.kind))),
                          toNode(transformer.operands)));
    }
    return node;
}

Node withoutAlias(const Expression& expression) {
    switch (expression.kind) {
        case Kind::Identifier: return {.label = fmt::format("Identifier {}", fmt::join(expression.names, "."))};
        case Kind::Call: return callToNode(expression);
        case Kind::Subquery: return parentOf("Subquery", toNode(*expression.query));
        case Kind::Matcher: return matcherToNode(*expression.matcher);
        case Kind::Parameter: return {.label = "QueryParameter_" + expression.text + ":" + expression.names[0]};
        case Kind::Lambda: {
            Expressions parameters;
            for (const std::string& name : expression.names) parameters.push_back(makeIdentifier(name));
            return callToNode(*makeCall("lambda", {makeCall("tuple", parameters), expression.arguments[0]}));
        }
        default: return {.label = "Literal " + literalLabel(expression)};
    }
}

Node toNode(const Expression& expression) { return aliased(withoutAlias(expression), expression.alias); }

Node toNode(const TableSource& source) {
    Node table{.label = "TableIdentifier " + (source.name.database.empty() ? "" : source.name.database + ".") +
                        source.name.table};
    if (source.function) table = toNode(*source.function);
    if (source.query) table = parentOf("Subquery", toNode(*source.query));
    return parentOf("TableExpression", aliased(std::move(table), source.alias));
}

Node tablesToNode(const TableSource& first, const std::vector<Join>& joins) {
    Node tables = parentOf("TablesInSelectQuery", parentOf("TablesInSelectQueryElement", toNode(first)));
    for (const Join& join : joins) {
        Node element = parentOf("TablesInSelectQueryElement",
                                join.isArrayJoin() ? parentOf("ArrayJoin", toNode(join.arrays)) : toNode(join.table));
        if (!join.isArrayJoin()) {
            Node condition{.label = "TableJoin"};
            condition.addIfPresent(join.on);
            condition.addIfAny(join.usingColumns);
            element.add(std::move(condition));
        }
        tables.add(std::move(element));
    }
    return tables;
}

Node toNode(const Select& select) {
    Node node{.label = "SelectQuery"};
    Node with = toNode(select.with);
    for (const CommonTable& table : select.commonTables) {
        with.add(parentOf("WithElement", parentOf("Subquery", toNode(*table.query))));
    }
    if (!with.children.empty()) node.add(std::move(with));
    node.add(toNode(select.columns));
    if (select.from) node.add(tablesToNode(*select.from, select.joins));
    node.addIfPresent(select.prewhere);
    node.addIfPresent(select.where);
    node.addIfAny(select.groupBy);
    for (const Expressions& set : select.groupingSets) node.add(toNode(set));
    node.addIfPresent(select.having);
    node.addIfPresent(select.qualify);
    if (!select.orderBy.empty()) {
        Node order{.label = "ExpressionList"};
        for (const OrderItem& item : select.orderBy) order.add(parentOf("OrderByElement", toNode(*item.expression)));
        node.add(std::move(order));
    }
    node.addIfPresent(select.limitPerGroup.offset);
    node.addIfPresent(select.limitPerGroup.count);
    node.addIfAny(select.limitBy);
    node.addIfPresent(select.limit.offset);
    node.addIfPresent(select.limit.count);
    if (!select.settings.empty()) node.add({.label = "Set"});
    return node;
}

Node toNode(const Query& query) {
    Node operands{.label = "ExpressionList"};
    if (query.kind == Query::Kind::Select) operands.add(toNode(query.select));
    for (const QueryPtr& operand : query.operands) {
        operands.add(operand->kind == Query::Kind::Select ? toNode(operand->select) : toNode(*operand));
    }
    if (query.kind == Query::Kind::Intersect || query.kind == Query::Kind::Except) {
        operands.label = "SelectIntersectExceptQuery";
        operands = parentOf("ExpressionList", std::move(operands));
    }
    return parentOf("SelectWithUnionQuery", std::move(operands));
}

Node toNode(const CreateTable& create) {
    Node columns{.label = "Columns definition"};
    for (const ColumnDefinition& column : create.columns) {
        Node& declaration = columns.children.emplace_back("ColumnDeclaration " + column.name);
        if (column.type) declaration.add({.label = "DataType " + toSql(*column.type)});
        declaration.addIfPresent(column.defaultExpression);
    }
    Node storage{.label = "Storage definition"};
    if (!create.storage.engine.empty()) {
        storage.add(toNode(*makeCall(create.storage.engine, create.storage.engineArguments)));
    }
    storage.addIfPresent(create.storage.partitionBy);
    storage.addIfPresent(create.storage.primaryKey);
    storage.addIfPresent(create.storage.orderBy);

    Node node = parentOf("CreateQuery " + create.name.table, {.label = "Identifier " + create.name.table});
    if (!columns.children.empty()) node.add(std::move(columns));
    if (!storage.children.empty()) node.add(std::move(storage));
    if (create.query) node.add(toNode(*create.query));
    return node;
}

Node toNode(const Statement& statement) {
    if (const auto* select = std::get_if<SelectStatement>(&statement.body)) return toNode(*select->query);
    if (const auto* create = std::get_if<CreateTable>(&statement.body)) return toNode(*create);
    if (const auto* explain = std::get_if<Explain>(&statement.body)) {
        return parentOf("Explain", toNode(*explain->statement));
    }
    const auto* insert = std::get_if<Insert>(&statement.body);
    if (insert == nullptr) return {.label = "Statement " + toSql(statement)};
    Node node = parentOf("InsertQuery",
                         insert->function ? toNode(*insert->function) : toNode(*makeIdentifier(insert->name.table)));
    node.addIfAny(insert->columns);
    if (insert->query) node.add(toNode(*insert->query));
    return node;
}

void appendLines(const Node& node, size_t depth, std::vector<std::string>& lines) {
    lines.push_back(std::string(depth, ' ') + node.label);
    if (!node.children.empty()) lines.back() += fmt::format(" (children {})", node.children.size());
    for (const Node& child : node.children) appendLines(child, depth + 1, lines);
}

}  // namespace

std::vector<std::string> explainAst(const Statement& statement) {
    std::vector<std::string> lines;
    appendLines(toNode(statement), 0, lines);
    return lines;
}

}  // namespace millrace::ast
