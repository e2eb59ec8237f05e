#pragma once

#include <optional>

#include "expression/FunctionRegistry.h"
#include "sql/Query.h"

/// From the AST to typed expressions and a logical plan. Every name is resolved here, and nothing is optimized.
namespace millrace {

namespace ast {
struct CreateTable;
}
namespace binder {
class Sources;
}
class PlanStep;
class Table;

/// What a name or a table function in FROM stands for: a table, or a view.
struct ResolvedTable {
    /// The names that may qualify its columns.
    std::string database;
    std::string name;

    std::shared_ptr<Table> table;

    /// What CREATE said of it, if it was created.
    std::shared_ptr<const ast::CreateTable> definition;

    ast::QueryPtr view;
    /// The columns that the view declares, if it does. Its query's columns of these names are converted to them.
    Header viewColumns;
};

/// What binding needs from the session. A `context` argument has the settings of the subquery that asks.
class BindingEnvironment {
public:
    virtual ~BindingEnvironment() = default;

    /// The statement's settings and current database.
    virtual const FunctionContext& context() const = 0;
    /// The text given for `{name:Type}`.
    virtual std::optional<std::string> parameter(std::string_view name) const = 0;

    virtual std::vector<std::string> databases() = 0;
    /// The names of a database's tables and views, sorted.
    virtual std::vector<std::string> tables(const std::string& database) = 0;
    /// Fails if there is no such table.
    virtual ResolvedTable table(const ast::TableName& name, const FunctionContext& context) = 0;
    /// `arguments` are as bindTableArguments() gives them. The binder does view() itself.
    virtual ResolvedTable tableFunction(std::string_view name, Exprs arguments, const FunctionContext& context) = 0;
    /// The Lambda of a function made by CREATE FUNCTION, or null.
    virtual ast::ExpressionPtr userFunction(std::string_view name) = 0;

    /// Calls `bind` with the rights of a dictionary's definer, and none of the session's own tables.
    virtual void asDefiner(const ast::CreateTable& definition, const std::function<void()>& bind) = 0;

    /// Optimizes and runs a plan now. Returns flat columns with its first `maxRows` rows.
    virtual Columns run(std::unique_ptr<PlanStep> plan, size_t maxRows, const FunctionContext& context) = 0;
};

/// The plan of a query. Its header has the names and types of the result.
std::unique_ptr<PlanStep> bindQuery(const ast::Query& query, BindingEnvironment& environment);

/// Binds expressions over one set of columns, such as a table's defaults or keys. Scalar subqueries and those of IN run
/// at once.
class RowBinder {
public:
    RowBinder(const Header& input, BindingEnvironment& environment);
    ~RowBinder();

    void add(const Field& column);
    ExprPtr bind(const ast::ExpressionPtr& expression) const;

private:
    BindingEnvironment& environment_;
    std::unique_ptr<binder::Sources> sources_;
    ColumnSet columns_;
};

/// RowBinder, for one expression.
ExprPtr bindExpression(const ast::ExpressionPtr& expression, const Header& input, BindingEnvironment& environment);

/// The value of an expression that reads no column, as a Constant.
ExprPtr bindConstant(const ast::ExpressionPtr& expression, BindingEnvironment& environment);

/// The arguments of a table function, as Constants. A bare word, such as the name of a format, becomes a string.
/// A SETTINGS clause among them is applied to `context`.
Exprs bindTableArguments(const ast::Expression& call, FunctionContext& context, BindingEnvironment& environment);

/// The columns of `input` that a list of identifiers and matchers picks, as in `INSERT INTO t (* EXCEPT (a))`.
Header bindColumnList(const ast::Expressions& list, const Header& input, BindingEnvironment& environment);

}  // namespace millrace
