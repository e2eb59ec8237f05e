#include "planner/binder/Binder.h"

#include <absl/cleanup/cleanup.h>

#include "base/NameIndex.h"
#include "planner/binder/Expressions.h"
#include "planner/binder/Tables.h"
#include "planner/steps/ExtremesStep.h"
#include "sql/Printer.h"

namespace millrace {
namespace {

/// The outermost scope of a statement, whose names find the columns of `input`.
struct Root {
    explicit Root(BindingEnvironment& environment, const Header& input = {}) : binding(environment), block(binding) {
        block.sources = binder::Sources({}, input);
        block.fillsSetsNow = true;
    }

    binder::Binding binding;
    binder::Block block;
};

}  // namespace

PlanPtr bindQuery(const ast::Query& query, BindingEnvironment& environment) {
    Root root(environment);
    PlanPtr plan = binder::bindQuery(query, root.block.scope, binder::Nesting::Table).plan;
    if (environment.context().settings.flag("extremes")) plan = std::make_unique<ExtremesStep>(std::move(plan));
    return binder::withSets(std::move(plan), root.binding, 0);
}

RowBinder::RowBinder(const Header& input, BindingEnvironment& environment)
    : environment_(environment),
      sources_(std::make_unique<binder::Sources>(binder::SourceTable(), input)),
      columns_(idsOf(input)) {}

RowBinder::~RowBinder() = default;

void RowBinder::add(const Field& column) {
    sources_->add({.field = column, .table = 0});
    columns_.insert(column.id);
}

ExprPtr RowBinder::bind(const ast::ExpressionPtr& expression) const {
    // Expressions share nothing but the columns, which are lent so that their index is built once.
    Root root(environment_);
    std::swap(root.block.sources, *sources_);
    const absl::Cleanup takeBack = [&] { std::swap(root.block.sources, *sources_); };

    root.block.scope.declareAliases(expression);
    ExprPtr expr = binder::bindNode(expression, root.block.scope).expr;
    if (!std::ranges::all_of(columnsOf(expr), [&](ColumnId column) { return columns_.contains(column); })) {
        const bool aggregates = !root.block.postponed.aggregates.empty();
        fail(aggregates ? ErrorCode::ILLEGAL_AGGREGATION : ErrorCode::BAD_ARGUMENTS,
             "{} must give one value for each row: it cannot hold an aggregate, a window function, arrayJoin or a "
             "correlated subquery",
             ast::toSql(*expression));
    }
    return expr;
}

ExprPtr bindExpression(const ast::ExpressionPtr& expression, const Header& input, BindingEnvironment& environment) {
    return RowBinder(input, environment).bind(expression);
}

ExprPtr bindConstant(const ast::ExpressionPtr& expression, BindingEnvironment& environment) {
    Root root(environment);
    root.block.scope.declareAliases(expression);
    return binder::bindConstant(expression, root.block.scope, "The expression");
}

Exprs bindTableArguments(const ast::Expression& call, FunctionContext& context, BindingEnvironment& environment) {
    Root root(environment);
    return binder::bindTableArguments(call, context, root.block.scope);
}

Header bindColumnList(const ast::Expressions& list, const Header& input, BindingEnvironment& environment) {
    Root root(environment, input);
    const NameIndex positions(input);
    Header columns;
    for (const ast::ExpressionPtr& node : binder::expandMatchers(list, root.block.scope)) {
        const std::string name = binder::resultName(*node, root.block.scope);
        const std::optional<size_t> position = positions.find(name);
        if (!position) fail(ErrorCode::NO_SUCH_COLUMN_IN_TABLE, "The table has no column `{}`", name);
        columns.push_back(input[*position]);
    }
    return columns;
}

}  // namespace millrace
