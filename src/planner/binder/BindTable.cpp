#include "planner/binder/Expressions.h"
#include "planner/binder/Queries.h"
#include "planner/steps/ReadStep.h"
#include "storage/Table.h"

namespace millrace::binder {
namespace {

using Kind = ast::Expression::Kind;

Relation toRelation(BoundQuery query, SourceTable table, const ast::TableSource& source) {
    renameColumns(query.columns, source.columnAliases);
    Relation relation{.plan = std::move(query.plan),
                      .sources = Sources(std::move(table), query.columns),
                      .constants = std::move(query.constants),
                      .isOrdered = query.isOrdered};
    if (!query.correlation) return relation;
    if (query.correlation->oneRow) {
        fail(ErrorCode::NOT_IMPLEMENTED, "A column of an outer query is not supported in an aggregation in FROM");
    }
    relation.conditions = std::move(query.correlation->conditions);
    return relation;
}

std::optional<BoundQuery> tryBindCommonTable(const std::string& name, Scope& scope) {
    for (Scope* current = &scope; current != nullptr; current = current->parent) {
        const auto found = current->block.commonTables.find(name);
        if (current != &current->block.scope || found == current->block.commonTables.end()) continue;
        CommonTable& table = found->second;
        if (!table.rows && scope.block.binding.hides(table.definition)) continue;

        const Binding::Expansion expansion(scope.block.binding, table.definition);
        const bool recurses = table.recursive && table.definition->query->kind == ast::Query::Kind::Union;
        BoundQuery query = recurses ? bindRecursiveTable(table, *current)
                                    : bindQuery(*table.definition->query, *current, Nesting::Table);
        if (query.correlation && &current->block != &scope.block) {
            fail(ErrorCode::NOT_IMPLEMENTED, "A column of an outer query is not supported in the WITH table `{}`",
                 name);
        }
        renameColumns(query.columns, table.definition->columnAliases);
        return query;
    }
    return std::nullopt;
}

/// A view sees nothing of the query that reads it but the settings.
BoundQuery bindView(const ResolvedTable& view, Block& reader) {
    Block root(reader.binding, reader.context());
    root.depth = reader.depth;
    if (!view.database.empty()) root.editContext().currentDatabase = view.database;
    BoundQuery query = bindQuery(*view.view, root.scope, Nesting::Table);
    if (view.viewColumns.empty()) return query;

    Header chosen;
    for (const Field& declared : view.viewColumns) {
        const std::optional<size_t> position = findColumnNamed(query.columns, declared.name);
        if (!position) {
            fail(ErrorCode::THERE_IS_NO_COLUMN, "The query of view {} has no column `{}`", view.name, declared.name);
        }
        chosen.push_back(query.columns[*position]);
    }
    query.columns = std::move(chosen);
    return convertColumns(std::move(query), typesOf(view.viewColumns), reader.context());
}

/// Computes a table's ALIAS columns above its scan. The optimizer drops those that nothing reads.
void addAliasColumns(Relation& relation, const TableSchema& schema, Block& reader) {
    Block block(reader.binding, reader.context());
    block.sources = relation.sources;
    ast::Expressions definitions;
    for (const TableColumn& column : schema.columns) {
        if (column.kind != TableColumn::Kind::Alias) continue;
        const ast::ExpressionPtr type = ast::makeLiteral(Kind::String, column.type.name());
        definitions.push_back(ast::withAlias(ast::makeCall("CAST", {column.expression, type}), column.name));
    }
    block.scope.declareAliases(definitions);

    std::vector<Projection> projections;
    for (const SourceColumn& column : relation.sources.columns()) {
        if (column.kind != SourceColumn::Kind::Alias) continue;
        const ExprPtr expr = bindNode(definitions[projections.size()], block.scope).expr;
        projections.push_back({.field = column.field, .expr = castTo(expr, column.field.type, block.context())});
    }
    PlanBuilder builder(std::move(relation.plan), block);
    builder.define(projections);
    relation.plan = builder.release();
}

Relation readTable(const ResolvedTable& resolved, const ast::TableSource& source, Block& block) {
    const Table& table = *resolved.table;
    if (source.final && !table.supportsFinal()) {
        fail(ErrorCode::ILLEGAL_FINAL, "Table {} of engine {} does not support FINAL", resolved.name, table.engine());
    }
    std::vector<SourceColumn> columns;
    Header stored;
    for (const TableColumn& column : table.schema().columns) {
        if (column.kind == TableColumn::Kind::Ephemeral) continue;
        SourceColumn& added = columns.emplace_back(Field{.name = column.name, .type = column.type});
        if (column.kind == TableColumn::Kind::Materialized) added.kind = SourceColumn::Kind::Materialized;
        if (column.kind == TableColumn::Kind::Alias) added.kind = SourceColumn::Kind::Alias;
        if (column.isStored()) stored.push_back(added.field);
    }
    const bool hasAliases = stored.size() < columns.size();
    for (const Field& column : table.virtualColumns()) {
        if (table.schema().find(column.name) != nullptr) continue;
        stored.push_back({.name = column.name, .type = column.type});
        columns.push_back({.field = stored.back(), .kind = SourceColumn::Kind::Virtual});
    }
    auto read = std::make_unique<ReadStep>(resolved.table, std::move(stored));
    read->request.final = source.final;
    Relation relation{.plan = std::move(read),
                      .sources = Sources({.database = resolved.database, .name = resolved.name, .alias = source.alias},
                                         std::move(columns))};
    if (hasAliases) addAliasColumns(relation, table.schema(), block);

    if (source.columnAliases.empty()) return relation;
    BoundQuery renamed{.plan = std::move(relation.plan)};
    for (const SourceColumn& column : relation.sources.columns()) {
        if (column.kind == SourceColumn::Kind::Ordinary) renamed.columns.push_back(column.field);
    }
    return toRelation(std::move(renamed), relation.sources.tables()[0], source);
}

ResolvedTable callTableFunction(const ast::Expression& call, Scope& scope) {
    FunctionContext context = scope.block.context();
    Exprs arguments = bindTableArguments(call, context, scope);
    ResolvedTable table = scope.block.binding.environment.tableFunction(call.text, std::move(arguments), context);
    table.database.clear();
    table.name.clear();
    return table;
}

}  // namespace

Relation bindTable(const ast::TableSource& source, Scope& scope) {
    if (source.sample) fail(ErrorCode::NOT_IMPLEMENTED, "SAMPLE is not supported");
    const ast::Expression* function = source.function.get();
    const ast::Query* query = source.query.get();
    if (function != nullptr && function->text == "view" && function->arguments.size() == 1) {
        query = function->arguments[0]->query.get();
    }
    if (query != nullptr) return toRelation(bindQuery(*query, scope, Nesting::Table), {.alias = source.alias}, source);

    if (function == nullptr && source.name.database.empty()) {
        if (std::optional<BoundQuery> common = tryBindCommonTable(source.name.table, scope)) {
            return toRelation(std::move(*common), {.name = source.name.table, .alias = source.alias}, source);
        }
    }
    Block& block = scope.block;
    const ResolvedTable resolved = function != nullptr ? callTableFunction(*function, scope)
                                                       : block.binding.environment.table(source.name, block.context());
    if (!resolved.view) return readTable(resolved, source, block);
    return toRelation(bindView(resolved, block),
                      {.database = resolved.database, .name = resolved.name, .alias = source.alias}, source);
}

Exprs bindTableArguments(const ast::Expression& call, FunctionContext& context, Scope& scope) {
    Block block(scope, Nesting::Table);
    block.scope.declareAliases(call.arguments);
    Exprs arguments;
    for (const ast::ExpressionPtr& argument : expandMatchers(call.arguments, block.scope)) {
        if (argument->isCall("SETTINGS")) {
            for (size_t index = 0; index + 1 < argument->arguments.size(); index += 2) {
                context.settings.set(argument->arguments[index]->text, argument->arguments[index + 1]->text);
            }
        } else if (argument->is(Kind::Identifier) && !tryBindName(argument->names, block.scope)) {
            arguments.push_back(makeConstant(TypeId::String, joinPath(argument->names)));
        } else {
            arguments.push_back(bindConstant(argument, block.scope, "An argument of a table function"));
        }
    }
    return arguments;
}

}  // namespace millrace::binder
