#pragma once

#include <array>

#include "planner/binder/Binding.h"
#include "planner/binder/Postponed.h"
#include "planner/binder/Sources.h"

/// The binder's state, from the outside in: a Binding for the statement, a Block for each SELECT, and a Scope for each
/// place that defines names, which is a SELECT or a lambda.
namespace millrace::binder {

/// Rows that were computed while binding.
struct Materialized {
    Header header;
    Columns columns;
    /// A recursion was cut off after these rows.
    bool isCutOff = false;
};

struct CommonTable {
    const ast::CommonTable* definition = nullptr;
    bool recursive = false;
    /// Of a recursive table: the last round's rows while it is computed, and then all of them.
    std::shared_ptr<const Materialized> rows;
    size_t reads = 0;
};

using ViewParameters = std::unordered_map<std::string, ExprPtr>;

struct Block;

struct Scope {
    Block& block;
    Scope* parent = nullptr;

    std::unordered_map<std::string, Bound> parameters;
    std::unordered_map<std::string, ast::ExpressionPtr> aliases;
    /// Expressions whose alias an earlier one has. They must agree with it.
    std::unordered_set<const ast::Expression*> repeatedAliases;
    /// The aliased expressions bound so far from this scope, for each Block::version().
    std::array<std::unordered_map<ast::ExpressionPtr, Bound>, 2> boundAliases;
    /// Lambdas around this scope, within its block.
    size_t lambdaDepth = 0;

    /// Collects the aliases in an expression, apart from those in its lambdas and subqueries.
    void declareAliases(const ast::ExpressionPtr& expression);
    void declareAliases(const ast::Expressions& expressions);
    void declareAliases(const ast::Window& window);
};

/// How a query stands to the one around it.
enum class Nesting : UInt8 {
    /// In FROM or WITH: it sees the outer query's aliases and common tables, but not its columns.
    Table,
    /// In an expression: it sees the columns too.
    Expression,
};

/// The state of one SELECT while it is bound.
struct Block {
    /// The outermost block of a statement.
    explicit Block(Binding& statement);
    /// For what a definition says, such as a view's query or a column's default: it sees `columns`, and nothing of the
    /// reader but its settings. Unless `database` is empty, it is the current one.
    Block(const Block& reader, Sources columns, const std::string& database = {});
    Block(Scope& parent, Nesting how);
    Block(const Block&) = delete;
    Block& operator=(const Block&) = delete;

    const FunctionContext& context() const { return *context_; }
    const Settings& settings() const { return context_->settings; }
    /// These are under the block's settings.
    ExprPtr call(std::string_view function, Exprs arguments) const;
    ExprPtr cast(const ExprPtr& value, const DataType& type) const;

    /// The block's own copy of the context, to change.
    FunctionContext& editContext();
    void applySettings(const ast::SettingChanges& changes);
    /// Makes the aliases and tables of a WITH clause known.
    void declareWith(const ast::Select& select);

    /// Replaces the columns that names find.
    void setSources(Sources replacement);

    /// Refuses a SELECT with so many joins, windows, arrayJoin() calls and correlated subqueries that it is slow to
    /// plan.
    void checkStepCount() const;

    bool isOuterColumn(ColumnId column) const;

    /// One expression binds in two ways only after a GROUP BY: 1 where keys stand for their expressions, and else 0.
    size_t version() const { return afterGrouping && !keys.empty() ? 1 : 0; }

    Binding& binding;
    Scope scope;
    Nesting nesting = Nesting::Table;
    /// Queries around this one.
    size_t depth = 0;

    std::unordered_map<std::string, CommonTable> commonTables;
    /// In the outermost block of a view: the values that `view(name = value)` gives to `{name:Type}`.
    ViewParameters viewParameters;
    std::span<const ast::NamedWindow> namedWindows;
    Sources sources;
    /// Columns of the sources that have one value, for functions that need a constant.
    Substitutions constants;
    /// Identifiers that a matcher made, and the column that each stands for.
    std::unordered_map<ast::ExpressionPtr, Field> matched;

    /// Set while the clauses that follow aggregation are bound, apart from the arguments of their aggregates.
    bool afterGrouping = false;
    /// The GROUP BY keys, as the aggregation gives them.
    std::unordered_map<Identity, Field> keys;
    /// For grouping(): the keys of each grouping set, and the column that says which set a row is of.
    std::vector<std::vector<ColumnId>> groupingSets;
    std::optional<Field> groupingSetIndex;

    /// The calls and subqueries bound so far, for each version().
    std::array<std::unordered_map<Identity, ExprPtr>, 2> known;
    Postponed postponed;

    /// A column of a query around this one that this one reads, itself or in a subquery.
    struct OuterColumn {
        Field field;
        Block* owner;
    };
    std::vector<OuterColumn> outerColumns;
    /// The SELECT, if the block has one.
    const ast::Select* select = nullptr;
    /// The sets of IN are filled at once, since no plan will do it.
    bool fillsSetsNow = false;

private:
    const FunctionContext* context_;
    std::unique_ptr<FunctionContext> ownContext_;
};

/// Sets Block::afterGrouping for as long as it lives.
class PhaseChange {
public:
    PhaseChange(Block& block, bool afterGrouping)
        : block_(block), before_(std::exchange(block.afterGrouping, afterGrouping)) {}
    PhaseChange(const PhaseChange&) = delete;
    PhaseChange& operator=(const PhaseChange&) = delete;
    ~PhaseChange() { block_.afterGrouping = before_; }

private:
    Block& block_;
    bool before_;
};

}  // namespace millrace::binder
