#include "interpreter/AstRewriting.h"

namespace millrace {
namespace {

using Kind = ast::Expression::Kind;

/// How many of an identifier's first parts spell the column's name, as two do for `n.a`. 0 if none do.
size_t partsNaming(const ast::Expression& node, std::string_view column) {
    if (!node.is(Kind::Identifier)) return 0;
    std::string name;
    for (size_t parts = 1; parts <= node.names.size(); ++parts) {
        name += (parts == 1 ? "" : ".") + node.names[parts - 1];
        if (name == column) return parts;
    }
    return 0;
}

bool hides(const ast::Expression& node, const std::string& column) {
    return node.is(Kind::Lambda) && std::ranges::contains(node.names, column);
}

class TableNameRewriter {
public:
    explicit TableNameRewriter(const std::function<void(ast::TableName&)>& change) : change_(change) {}

    void visit(ast::QueryPtr& pointer) {
        ast::Query query = *pointer;
        ast::Select& select = query.select;
        const size_t outerTables = commonTables_.size();
        // The common tables of a union's first query are visible to the others.
        const ast::Select& first = query.operands.empty() ? select : query.operands.front()->select;
        for (const ast::CommonTable& table : first.commonTables) commonTables_.push_back(table.name);

        for (ast::QueryPtr& operand : query.operands) visit(operand);
        for (ast::CommonTable& table : select.commonTables) visit(table.query);
        if (select.from) visit(*select.from);
        for (ast::Join& join : select.joins) {
            visit(join.table);
            visit(join.on);
        }
        for (ast::Expressions* list : {&select.with, &select.columns}) {
            for (ast::ExpressionPtr& expression : *list) visit(expression);
        }
        for (ast::ExpressionPtr* clause : {&select.prewhere, &select.where, &select.having, &select.qualify})
            visit(*clause);
        commonTables_.resize(outerTables);
        pointer = std::make_shared<const ast::Query>(std::move(query));
    }

private:
    void visit(ast::TableSource& source) {
        ast::TableName& name = source.name;
        if (source.query) visit(source.query);
        visit(source.function);
        const bool isCommon = name.database.empty() && std::ranges::contains(commonTables_, name.table);
        if (!name.table.empty() && !isCommon) change_(name);
    }

    void visit(ast::ExpressionPtr& pointer) {
        if (!pointer || (!pointer->query && pointer->arguments.empty())) return;
        ast::Expression node = *pointer;
        if (node.query) visit(node.query);
        for (ast::ExpressionPtr& argument : node.arguments) visit(argument);
        pointer = ast::finish(std::move(node));
    }

    const std::function<void(ast::TableName&)>& change_;
    std::vector<std::string> commonTables_;
};

void collectSources(const ast::Query& query, std::vector<ast::CommonTable> visible,
                    std::vector<ast::TableName>& found) {
    const ast::Select& first = query.operands.empty() ? query.select : query.operands.front()->select;
    visible.append_range(first.commonTables);
    for (const ast::QueryPtr& operand : query.operands) collectSources(*operand, visible, found);
    const std::optional<ast::TableSource>& from = query.select.from;
    if (!from || from->function) return;
    if (from->query) return collectSources(*from->query, visible, found);

    const auto common = std::ranges::find(visible, from->name.table, &ast::CommonTable::name);
    if (!from->name.database.empty() || common == visible.end()) return found.push_back(from->name);
    collectSources(*common->query, {visible.begin(), common}, found);
}

}  // namespace

bool mentionsColumn(const ast::ExpressionPtr& expression, const std::string& column) {
    if (!expression || hides(*expression, column)) return false;
    return partsNaming(*expression, column) != 0 ||
           std::ranges::any_of(expression->arguments,
                               [&](const auto& argument) { return mentionsColumn(argument, column); });
}

ast::ExpressionPtr withColumnRenamed(const ast::ExpressionPtr& expression, const std::string& from,
                                     const std::string& to) {
    if (!expression || hides(*expression, from)) return expression;
    ast::Expression node = *expression;
    if (const size_t parts = partsNaming(node, from); parts != 0) {
        node.names.erase(node.names.begin() + 1, node.names.begin() + parts);
        node.names.front() = to;
    }
    for (ast::ExpressionPtr& argument : node.arguments) argument = withColumnRenamed(argument, from, to);
    return ast::finish(std::move(node));
}

ast::QueryPtr withTableNames(const ast::QueryPtr& query, const std::function<void(ast::TableName&)>& change) {
    ast::QueryPtr changed = query;
    TableNameRewriter(change).visit(changed);
    return changed;
}

std::vector<ast::TableName> sourceTables(const ast::Query& query) {
    std::vector<ast::TableName> found;
    collectSources(query, {}, found);
    return found;
}

}  // namespace millrace
