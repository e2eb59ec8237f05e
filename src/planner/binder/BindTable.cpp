#include <absl/strings/match.h>

#include "columns/ColumnBuilder.h"
#include "planner/binder/Expressions.h"
#include "planner/binder/Tables.h"
#include "planner/steps/ConstantStep.h"
#include "planner/steps/ReadStep.h"
#include "sql/Building.h"
#include "sql/Parser.h"
#include "sql/Printer.h"
#include "storage/outside/OutsideTable.h"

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
    Block root(reader.binding, reader.context());
    root.viewParameters = std::move(parameters);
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
    query.redefined.clear();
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

ResolvedTable callTableFunction(const ast::Expression& call, Scope& scope) {
    FunctionContext context = scope.block.context();
    Exprs arguments = bindTableArguments(call, context, scope);
    ResolvedTable table = scope.block.binding.environment.tableFunction(call.text, std::move(arguments), context);
    table.database.clear();
    table.name.clear();
    return table;
}

/// The rows of a query, as one constant: an array of named tuples.
ExprPtr wholeResult(const ast::Query& query, Block& block) {
    const size_t firstSet = block.binding.sets.size();
    BoundQuery bound = bindQuery(query, block.scope, Nesting::Table);
    if (bound.correlation) fail(ErrorCode::NOT_IMPLEMENTED, "The input of a table function cannot read an outer query");
    const Columns columns = runNow(std::move(bound.plan), kAllRows, block, firstSet);
    PodVector<UInt64> offsets(2, 0);
    const size_t rows = offsets[1] = columns.front()->size();
    const auto names = bound.columns | std::views::transform(&Field::name) | std::ranges::to<std::vector>();
    return makeConstant(DataType::array(DataType::tuple(typesOf(bound.columns), names)),
                        Column::array(std::move(offsets), Column::tuple(columns, rows)));
}

/// The view that `name(a = 1, b = 2)` calls, if it is written so and there is one.
std::optional<ResolvedTable> findParameterizedView(const ast::Expression& call, Block& block) {
    const bool namesArguments = std::ranges::all_of(call.arguments, [](const ast::ExpressionPtr& argument) {
        return argument->isCall("equals") && argument->arguments.size() == 2 && argument->arguments[0]->isSimpleName();
    });
    if (!namesArguments) return std::nullopt;
    const ast::TableName name = ast::splitTableName(call.text);
    BindingEnvironment& environment = block.binding.environment;
    const std::string& database = name.database.empty() ? block.context().currentDatabase : name.database;
    if (!std::ranges::contains(environment.tables(database), name.table)) return std::nullopt;
    ResolvedTable table = environment.table(name, block.context());
    return table.view ? std::optional(std::move(table)) : std::nullopt;
}

Relation readView(const ResolvedTable& view, const ast::TableSource& source, Block& block, ViewParameters parameters) {
    if (source.sample) fail(ErrorCode::BAD_ARGUMENTS, "SAMPLE needs a table, and {} is a view", view.name);
    return toRelation(bindView(view, block, std::move(parameters)),
                      {.database = view.database, .name = view.name, .alias = source.alias}, source);
}

Relation readFunction(const ast::TableSource& source, Scope& scope) {
    const ast::Expression& call = *source.function;
    Block& block = scope.block;
    if (call.text == "merge") return readMerge(call, source, scope);
    if (call.text == "dictionary" && call.arguments.size() == 1) {
        return readResolved(findNamedTable(call.arguments[0], scope), source, block);
    }
    const std::optional<ResolvedTable> view = findParameterizedView(call, block);
    if (!view) return readResolved(callTableFunction(call, scope), source, block);

    Block arguments(scope, Nesting::Table);
    ViewParameters parameters;
    for (const ast::ExpressionPtr& argument : call.arguments) {
        parameters[argument->arguments[0]->names[0]] =
            bindConstant(argument->arguments[1], arguments.scope, "The parameter of a view");
    }
    return readView(*view, source, block, std::move(parameters));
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
        Block own(block.binding, block.context());
        own.editContext().settings.reset(kTableFilters);  // The condition may read the table again.
        own.sources = relation.sources;
        PlanBuilder builder(std::move(relation.plan), own);
        builder.filter({bindNode(parseExpression(map->arguments[i + 1]->text), own.scope).expr});
        relation.plan = builder.release();
        return;
    }
}

}  // namespace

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

Exprs bindTableArguments(const ast::Expression& call, FunctionContext& context, Scope& scope) {
    Block block(scope, Nesting::Table);
    block.scope.declareAliases(call.arguments);
    const ast::Expressions written =
        takesNamedArguments(call.text) ? withNamedArgumentsAsPairs(call.arguments) : call.arguments;
    Exprs arguments;
    for (const ast::ExpressionPtr& argument : expandMatchers(written, block.scope)) {
        if (argument->isCall("SETTINGS")) {
            for (size_t index = 0; index + 1 < argument->arguments.size(); index += 2) {
                context.settings.set(argument->arguments[index]->text, argument->arguments[index + 1]->text);
            }
        } else if (argument->is(Kind::Subquery) && !arguments.empty() &&
                   absl::EqualsIgnoreCase(call.text, "executable")) {
            arguments.push_back(wholeResult(*argument->query, block));
        } else if (arguments.size() == 1 && absl::StartsWithIgnoreCase(call.text, "remote") &&
                   argument->is(Kind::Call) && std::ranges::contains(TableFunction::names(), argument->text)) {
            const ast::ExpressionPtr sql = ast::makeLiteral(Kind::String, ast::toSql(*argument));
            arguments.push_back(bindConstant(makeNamedArgument("function", sql), block.scope, "A table function"));
        } else if (argument->is(Kind::Identifier) && !tryBindName(argument->names, block.scope)) {
            arguments.push_back(makeConstant(TypeId::String, joinPath(argument->names)));
        } else {
            arguments.push_back(bindConstant(argument, block.scope, "An argument of a table function"));
        }
    }
    return arguments;
}

}  // namespace millrace::binder
