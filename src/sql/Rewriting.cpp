#include "sql/Rewriting.h"

#include "sql/Inspecting.h"

namespace millrace::ast {
namespace {

using Kind = Expression::Kind;

/// How many of an identifier's first parts spell the column's name, as two do for `n.a`. 0 if none do.
size_t partsNaming(const Expression& node, std::string_view column) {
    if (!node.is(Kind::Identifier)) return 0;
    std::string name;
    for (size_t parts = 1; parts <= node.names.size(); ++parts) {
        name += (parts == 1 ? "" : ".") + node.names[parts - 1];
        if (name == column) return parts;
    }
    return 0;
}

class TableNameRewriter {
public:
    explicit TableNameRewriter(const std::function<void(TableName&)>& change) : change_(change) {}

    void visit(QueryPtr& pointer) {
        Query query = *pointer;
        const size_t outerTables = commonTables_.size();
        if (query.kind == Query::Kind::Select) {
            visit(query.select);
        } else {
            visit(query.operands.front());
            declare(firstSelect(query));
            for (QueryPtr& operand : query.operands | std::views::drop(1)) visit(operand);
        }
        commonTables_.resize(outerTables);
        pointer = std::make_shared<const Query>(std::move(query));
    }

private:
    void declare(const Select& select) {
        for (const CommonTable& table : select.commonTables) commonTables_.push_back(table.name);
    }

    void visit(Select& select) {
        size_t position = commonTables_.size();
        declare(select);
        for (CommonTable& table : select.commonTables) {
            // Unless it recurses, its own name means some other table within it.
            if (!select.recursive) commonTables_[position].clear();
            visit(table.query);
            commonTables_[position++] = table.name;
        }
        if (select.from) visit(*select.from);
        for (Join& join : select.joins) {
            visit(join.table);
            visit(join.on);
            visit(join.arrays);
        }
        for (Expressions* list : {&select.with, &select.columns, &select.groupBy, &select.limitBy}) visit(*list);
        for (Expressions& set : select.groupingSets) visit(set);
        for (OrderItem& item : select.orderBy) visit(item);
        for (ExpressionPtr* clause : {&select.prewhere, &select.where, &select.having, &select.qualify}) visit(*clause);
        for (Limit* limit : {&select.limit, &select.limitPerGroup}) {
            visit(limit->count);
            visit(limit->offset);
        }
    }

    void visit(TableSource& source) {
        TableName& name = source.name;
        if (source.query) visit(source.query);
        visit(source.function);
        const bool isCommon = name.database.empty() && std::ranges::contains(commonTables_, name.table);
        if (!name.table.empty() && !isCommon) change_(name);
    }

    void visit(OrderItem& item) {
        for (ExpressionPtr* part : {&item.expression, &item.fillFrom, &item.fillTo, &item.fillStep}) visit(*part);
    }

    void visit(Expressions& expressions) {
        for (ExpressionPtr& expression : expressions) visit(expression);
    }

    void visit(ExpressionPtr& expression) {
        expression = rewritten(expression, [&](ExpressionPtr node) {
            if (!node->query) return node;
            Expression subquery = *node;
            visit(subquery.query);
            return finish(std::move(subquery));
        });
    }

    const std::function<void(TableName&)>& change_;
    /// Those in sight, outermost first.
    std::vector<std::string> commonTables_;
};

}  // namespace

ExpressionPtr rewritten(const ExpressionPtr& expression, const std::function<ExpressionPtr(ExpressionPtr)>& change,
                        std::string_view sparing) {
    if (!expression || (expression->is(Kind::Lambda) && std::ranges::contains(expression->names, sparing))) {
        return expression;
    }
    Expressions arguments = expression->arguments;
    for (ExpressionPtr& argument : arguments) argument = rewritten(argument, change, sparing);
    if (arguments == expression->arguments) return change(expression);
    Expression copy = *expression;
    copy.arguments = std::move(arguments);
    return change(finish(std::move(copy)));
}

ExpressionPtr withColumnRenamed(const ExpressionPtr& expression, const std::string& from, const std::string& to) {
    const auto rename = [&](ExpressionPtr node) {
        const size_t parts = partsNaming(*node, from);
        if (parts == 0) return node;
        Expression renamed = *node;
        renamed.names.erase(renamed.names.begin() + 1, renamed.names.begin() + parts);
        renamed.names.front() = to;
        return finish(std::move(renamed));
    };
    return rewritten(expression, rename, from);
}

QueryPtr withTableNames(const QueryPtr& query, const std::function<void(TableName&)>& change) {
    QueryPtr changed = query;
    TableNameRewriter(change).visit(changed);
    return changed;
}

}  // namespace millrace::ast
