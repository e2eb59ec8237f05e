#pragma once

#include "planner/binder/PlanBuilder.h"
#include "planner/binder/Scope.h"

/// Binding queries and tables.
namespace millrace::binder {

/// How a subquery that reads columns of an outer query is joined to it. Its plan reads none of them.
struct Correlation {
    /// The rows of the plan that belong to an outer row are those that satisfy all of these with it.
    Exprs conditions;

    /// An aggregation with no GROUP BY has a row even where the plan has none. So its plan ends at the aggregation, and
    /// its results, and whether HAVING keeps the row, are computed after the join.
    struct OneRow {
        Exprs results;
        ExprPtr isKept;
    };
    std::optional<OneRow> oneRow;
};

struct BoundQuery {
    PlanPtr plan;
    /// The result. It is the plan's header, unless the query is correlated.
    Header columns;
    /// Positions of the columns that `*` gave, and whose name an alias gives too.
    std::vector<size_t> redefined;
    /// The columns that have one value.
    Substitutions constants;
    std::optional<Correlation> correlation;
};

/// One table in FROM, or several joined.
struct Relation {
    PlanPtr plan;
    Sources sources;
    Substitutions constants;
    /// Conditions on outer columns, from a correlated subquery in FROM.
    Exprs conditions;

    /// As PlanBuilder does them, for expressions that were bound in `block`.
    void define(const std::vector<Projection>& projections, Block& block);
    void filter(const Exprs& tests, Block& block);
};

// BindQuery.cpp

BoundQuery bindQuery(const ast::Query& query, Scope& outer, Nesting nesting);
/// Whether a set operation removes duplicates.
bool isDistinct(const ast::Query& query, const Settings& settings);

/// For each position, the type that holds the columns there.
DataTypes commonTypes(const std::vector<Header>& headers);
/// The query with its columns converted to these types.
BoundQuery convertColumns(BoundQuery query, const DataTypes& types, const FunctionContext& context);
/// Gives the first columns these names.
void renameColumns(Header& columns, const std::vector<std::string>& names);
/// Puts above the plan a step that fills the binding's sets from position `first` on.
PlanPtr withSets(PlanPtr plan, Binding& binding, size_t first);
/// Runs a plan, with the sets from position `firstSet` on.
Columns runNow(PlanPtr plan, size_t maxRows, Block& block, size_t firstSet);
inline constexpr size_t kAllRows = ~size_t{0};

// BindSelect.cpp

/// Gives a new block the settings, aliases, tables and windows that a SELECT defines.
void declareSelect(const ast::Select& select, Block& block);
BoundQuery bindSelect(const ast::Select& select, Scope& outer, Nesting nesting);

// BindTable.cpp

Relation bindTable(const ast::TableSource& source, Scope& scope);

// BindJoins.cpp

/// Whether bindFrom() applies PREWHERE to the first table, because there it would not mean what WHERE does.
bool filtersBeforeJoins(const ast::Select& select);
/// Binds a FROM clause with its joins, and leaves its columns in the block's sources.
Relation bindFrom(const ast::Select& select, Block& block);

// BindArrayJoin.cpp

void bindArrayJoin(const ast::Join& join, Relation& relation, Block& block);

// RecursiveTable.cpp

/// Reads a table of WITH RECURSIVE, which is computed on first use. `scope` is where it is defined.
BoundQuery bindRecursiveTable(CommonTable& table, Scope& scope);

}  // namespace millrace::binder
