
#include "base/NameIndex.h"
#include "columns/ColumnBuilder.h"
#include "planner/binder/Expressions.h"
#include "planner/binder/Tables.h"
#include "planner/steps/ConstantStep.h"
#include "planner/steps/ReadStep.h"
#include "sql/Building.h"
#include "sql/Parser.h"

namespace millrace::binder {
namespace {

using Kind = ast::Expression::Kind;

constexpr std::string_view kTableFilters = "additional_table_filters";

Relation toRelation(BoundQuery query, SourceTable table, const ast::TableSource& source) {
    renameColumns(query.columns, source.columnAliases);
    Relation relation{.plan = std::move(query.plan),
                      .sources = Sources(std::move(table), query.columns),
                      .constants = std::move(query.constants)};
    for (const size_t position : query.redefined) relation.sources.editColumns()[position].yields = true;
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
BoundQuery bindView(const ResolvedTable& view, Block& reader, ViewParameters parameters) {
    Block root(reader, Sources(), view.database);
    root.viewParameters = std::move(parameters);
    BoundQuery query = bindQuery(*view.view, root.scope, Nesting::Table);
    if (view.viewColumns.empty()) return query;

    const NameIndex positions(query.columns);
    Header chosen;
    for (const Field& declared : view.viewColumns) {
        const std::optional<size_t> position = positions.find(declared.name);
        if (!position) {
            fail(ErrorCode::THERE_IS_NO_COLUMN, "The query of view {} has no column `{}`", view.name, declared.name);
        }
        chosen.push_back(query.columns[*position]);
    }
    query.columns = std::move(chosen);
    query.redefined.clear();
    return convertColumns(std::move(query), typesOf(view.viewColumns), reader.context());
}

/// Computes a table's ALIAS columns above its scan. The optimizer drops those that nothing reads.
void addAliasColumns(Relation& relation, const TableSchema& schema, Block& reader) {
    Block block(reader, relation.sources);
    ast::Expressions definitions;
    for (const TableColumn& column : schema.columns) {
        if (column.kind != TableColumn::Kind::Alias) continue;
        const ast::ExpressionPtr type = ast::makeString(column.type.name());
        definitions.push_back(ast::withAlias(ast::makeCall("CAST", {column.expression, type}), column.name));
    }
    block.scope.declareAliases(definitions);

    std::vector<Projection> projections;
    for (const SourceColumn& column : relation.sources.columns()) {
        if (column.kind != SourceColumn::Kind::Alias) continue;
        const ExprPtr expr = bindNode(definitions[projections.size()], block.scope).expr;
        projections.push_back({.field = column.field, .expr = block.cast(expr, column.field.type)});
    }
    relation.define(projections, block);
}

/// The setting is a map from a table's name or alias to a condition.
void addTableFilter(Relation& relation, const ResolvedTable& table, const ast::TableSource& source, Block& block) {
    const ast::ExpressionPtr map = parseExpression(block.settings().text(kTableFilters));
    if (!map->isCall("map") || map->arguments.size() % 2 != 0 ||
        !std::ranges::all_of(map->arguments, [](const auto& part) { return part->is(Kind::String); })) {
        fail(ErrorCode::BAD_ARGUMENTS, "{} is written {{'table': 'condition', ...}}", kTableFilters);
    }
    for (size_t i = 0; i < map->arguments.size(); i += 2) {
        const std::string& name = map->arguments[i]->text;
        const bool applies = name == source.alias || name == table.database + '.' + table.name ||
                             (name == table.name && table.database == block.context().currentDatabase);
        if (!applies || name.empty() || map->arguments[i + 1]->text.empty()) continue;
        Block own(block, relation.sources);
        own.editContext().settings.reset(kTableFilters);  // The condition may read the table again.
        relation.filter({bindNode(parseExpression(map->arguments[i + 1]->text), own.scope).expr}, own);
        return;
    }
}

}  // namespace

void Relation::define(const std::vector<Projection>& projections, Block& block) {
    PlanBuilder builder(std::move(plan), block);
    builder.define(projections);
    plan = builder.release();
}

void Relation::filter(const Exprs& tests, Block& block) {
    PlanBuilder builder(std::move(plan), block);
    builder.filter(tests);
    plan = builder.release();
}

PlanPtr noRows(const Header& header) {
    Columns columns;
    for (const Field& field : header) columns.push_back(ColumnBuilder(field.type).finish());
    return std::make_unique<ConstantStep>(header, std::move(columns), 0);
}

std::vector<SourceColumn> sourceColumnsOf(const TableSchema& schema) {
    std::vector<SourceColumn> columns;
    for (const TableColumn& column : schema.columns) {
        if (column.kind == TableColumn::Kind::Ephemeral) continue;
        SourceColumn& added = columns.emplace_back(Field{.name = column.name, .type = column.type});
        if (column.kind == TableColumn::Kind::Materialized) added.kind = SourceColumn::Kind::Materialized;
        if (column.kind == TableColumn::Kind::Alias) added.kind = SourceColumn::Kind::Alias;
    }
    std::ranges::stable_sort(columns, {}, &SourceColumn::kind);
    return columns;
}

Relation scanTable(const ResolvedTable& resolved, const ast::TableSource& source, Block& block) {
    const Table& table = *resolved.table;
    if (source.final && !table.supportsFinal()) {
        fail(ErrorCode::ILLEGAL_FINAL, "Table {} of engine {} does not support FINAL", resolved.name, table.engine());
    }
    // A scan lists every column, whether it is read or not.
    constexpr size_t kColumnsPerElement = 2;
    block.binding.count(table.schema().columns.size() / kColumnsPerElement);

    std::vector<SourceColumn> columns = sourceColumnsOf(table.schema());
    Header stored;
    for (const SourceColumn& column : columns) {
        if (column.kind != SourceColumn::Kind::Alias) stored.push_back(column.field);
    }
    const bool hasAliases = stored.size() < columns.size();
    for (const Field& column : table.virtualColumns()) {
        if (table.schema().find(column.name) != nullptr) continue;
        stored.push_back({.name = column.name, .type = column.type});
        columns.push_back({.field = stored.back(), .kind = SourceColumn::Kind::Virtual});
    }
    auto read = std::make_unique<ReadStep>(resolved.table, std::move(stored));
    read->request.final = source.final || (table.supportsFinal() && block.settings().flag("final"));
    Relation relation{.plan = std::move(read),
                      .sources = Sources({.database = resolved.database, .name = resolved.name, .alias = source.alias},
                                         std::move(columns))};
    if (hasAliases) addAliasColumns(relation, table.schema(), block);
    if (source.sample) addSample(relation, resolved, source, block);
    return relation;
}

Relation readView(const ResolvedTable& view, const ast::TableSource& source, Block& block, ViewParameters parameters) {
    if (source.sample) fail(ErrorCode::BAD_ARGUMENTS, "SAMPLE needs a table, and {} is a view", view.name);
    return toRelation(bindView(view, block, std::move(parameters)),
                      {.database = view.database, .name = view.name, .alias = source.alias}, source);
}

Relation readResolved(const ResolvedTable& table, const ast::TableSource& source, Block& block) {
    if (table.view) return readView(table, source, block, {});
    std::optional<Relation> relation;
    if (isDictionary(table) || isAnyJoin(table)) {
        if (source.sample) fail(ErrorCode::BAD_ARGUMENTS, "Table {} does not support SAMPLE", table.name);
        relation = readLookup(table, source, block);
    } else {
        relation = tryReadDerived(table, source, block);
    }
    if (!relation) relation = scanTable(table, source, block);
    if (source.columnAliases.empty()) return std::move(*relation);

    BoundQuery renamed{.plan = std::move(relation->plan)};
    for (const SourceColumn& column : relation->sources.columns()) {
        if (column.kind == SourceColumn::Kind::Ordinary) renamed.columns.push_back(column.field);
    }
    return toRelation(std::move(renamed), relation->sources.tables()[0], source);
}

Relation bindTable(const ast::TableSource& source, Scope& scope) {
    const ast::Expression* function = source.function.get();
    const ast::Query* query = source.query.get();
    if (function != nullptr && function->text == "view" && function->arguments.size() == 1) {
        query = function->arguments[0]->query.get();
    }
    std::optional<BoundQuery> rows;
    if (query != nullptr) {
        rows = bindQuery(*query, scope, Nesting::Table);
    } else if (function != nullptr) {
        return readFunction(source, scope);
    } else if (source.name.database.empty()) {
        rows = tryBindCommonTable(source.name.table, scope);
    }
    Block& block = scope.block;
    if (!rows) {
        const ResolvedTable table = block.binding.environment.table(source.name, block.context());
        Relation relation = readResolved(table, source, block);
        if (block.settings().isChanged(kTableFilters)) addTableFilter(relation, table, source, block);
        return relation;
    }
    if (source.sample) fail(ErrorCode::BAD_ARGUMENTS, "SAMPLE needs a table, and is given a subquery");
    return toRelation(std::move(*rows), {.name = source.name.table, .alias = source.alias}, source);
}

}  // namespace millrace::binder
