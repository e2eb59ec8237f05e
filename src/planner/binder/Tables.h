#pragma once

#include "planner/binder/Queries.h"
#include "storage/TableSchema.h"
#include "storage/engines/Lookup.h"

/// Binding the tables that are more than a scan.
namespace millrace::binder {

// BindTable.cpp

/// A table or a view, under the alias and the modifiers of `source`.
Relation readResolved(const ResolvedTable& table, const ast::TableSource& source, Block& block);
Relation readView(const ResolvedTable& view, const ast::TableSource& source, Block& block, ViewParameters parameters);
/// The rows that a table itself stores.
Relation scanTable(const ResolvedTable& table, const ast::TableSource& source, Block& block);
PlanPtr noRows(const Header& header);
std::vector<SourceColumn> sourceColumnsOf(const TableSchema& schema);

// BindTableFunction.cpp

/// A table function, or a view that is given parameters.
Relation readFunction(const ast::TableSource& source, Scope& scope);
Exprs bindTableArguments(const ast::Expression& call, FunctionContext& context, Scope& scope);

// MergedTables.cpp

/// A table of engine Merge, Buffer or Dictionary; nothing for any other.
std::optional<Relation> tryReadDerived(const ResolvedTable& table, const ast::TableSource& source, Block& block);
/// The table function merge().
Relation readMerge(const ast::Expression& call, const ast::TableSource& source, Scope& scope);

// Sampling.cpp

/// Keeps the rows that SAMPLE asks for, and adds the column `_sample_factor`.
void addSample(Relation& relation, const ResolvedTable& table, const ast::TableSource& source, Block& block);

// Lookups.cpp

/// The table that an argument names, as a string or as an identifier.
ResolvedTable findNamedTable(const ast::ExpressionPtr& argument, Scope& scope);
/// Whether the SETTINGS of a definition turn this one on.
bool hasSetting(const ast::CreateTable& definition, std::string_view name);
/// The value of a dictionary's attribute for a key that is absent.
ExprPtr defaultOf(const TableColumn& attribute, Block& block);
bool isDictionary(const ResolvedTable& table);
/// Whether it is a Join table that has one row for each key.
bool isAnyJoin(const ResolvedTable& table);
/// The rows of either, which stay the same for the whole statement.
LookupPtr loadLookup(const ResolvedTable& table, Block& block);
Relation readLookup(const ResolvedTable& table, const ast::TableSource& source, Block& block);

// LookupFunctions.cpp

/// Whether it is dictGet, joinGet or one of their kin.
bool isLookupFunction(std::string_view name);
/// A call of one of those; nothing for any other call.
std::optional<Bound> tryBindLookupCall(const ast::Expression& call, Scope& scope);

}  // namespace millrace::binder
