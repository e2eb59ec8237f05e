// The statements that report on definitions.

#include "base/Quoting.h"
#include "interpreter/Interpreters.h"
#include "interpreter/SystemTables.h"
#include "planner/PlanStep.h"
#include "sql/Building.h"
#include "sql/Printer.h"
#include "storage/outside/Secrets.h"
#include "types/TypeNames.h"

namespace millrace {
namespace {

std::string defaultText(const TableColumn& column) {
    if (column.expression) return ast::toSql(*column.expression);
    return column.kind == TableColumn::Kind::Ephemeral
               ? fmt::format("defaultValueOfTypeName({})", quote(column.type.name()))
               : "";
}

const CatalogEntry& requireTemporary(const ast::TableName& name, const StatementContext& context) {
    const CatalogEntry* entry = context.temporaryTable(name);
    if (entry == nullptr) fail(ErrorCode::UNKNOWN_TABLE, "There is no temporary table {}", name.table);
    return *entry;
}

bool objectExists(const ast::Exists& exists, const StatementContext& context) {
    using enum ast::ObjectKind;
    const std::string& name = exists.name.table;
    if (exists.kind == Database) return hasDatabase(context.catalog(), name);
    if (exists.kind == Function) return context.catalog().function(name) != nullptr;
    if (exists.temporary) return context.temporaryTable(exists.name) != nullptr;
    const std::string& database = context.databaseOf(exists.name);
    if (isBuiltInDatabase(database)) {
        return exists.kind == Table && std::ranges::contains(builtInTables(database), name);
    }
    const auto definition = context.catalog().definition(database, name);
    return definition && (exists.kind == Table || definition->isView);
}

std::string createStatement(const ast::ShowCreate& show, StatementContext& context) {
    using enum ast::ObjectKind;
    const std::string& name = show.name.table;
    if (show.kind == Database) {
        requireDatabase(context.catalog(), name);
        return fmt::format("CREATE DATABASE {}\nENGINE = Atomic", quoteIfNeeded(name));
    }
    if (show.kind == Function) fail(ErrorCode::NOT_IMPLEMENTED, "A function's definition is in system.functions");
    const auto definition =
        (show.temporary ? requireTemporary(show.name, context) : context.open(show.name)).definition;
    if (!definition) fail(ErrorCode::BAD_ARGUMENTS, "Table {} is built in, and has no definition", name);
    if (show.kind == View && !definition->isView) fail(ErrorCode::BAD_ARGUMENTS, "{} is not a view", name);
    return hideSecrets(ast::toMultilineSql(*definition));
}

}  // namespace

QueryPipeline interpret(const ast::Describe& describe, StatementContext& context) {
    const ast::TableSource& source = describe.source;
    auto definition = source.query || source.function ? nullptr : context.open(source.name).definition;
    if (definition && isBuiltInDatabase(definition->name.database)) definition = nullptr;
    const TableSchema schema = definition ? TableSchema::of(*definition)
                                          : TableSchema::of(bindQuery(*ast::selectAllFrom(source), context)->header());

    std::vector<Value::List> rows;
    for (const TableColumn& column : schema.columns) {
        const ast::ColumnDefinition declared = definition ? definition->columns[rows.size()] : ast::ColumnDefinition();
        std::string type =
            context.settings().flag("print_pretty_type_names") ? multilineName(column.type) : column.type.name();
        if (declared.type && declared.type->text == "Nested") type = ast::toSql(*declared.type);
        rows.push_back({column.name, type, ast::defaultKindName(declared), defaultText(column), column.comment,
                        ast::toSql(declared.codecs), declared.ttl ? ast::toSql(*declared.ttl) : ""});
    }
    Header header = stringColumns(
        {"name", "type", "default_type", "default_expression", "comment", "codec_expression", "ttl_expression"});
    if (context.settings().flag("describe_compact_output")) header.resize(2);
    return constantResult(header, rows);
}

QueryPipeline interpret(const ast::Exists& exists, StatementContext& context) {
    return constantResult({{.name = "result", .type = TypeId::UInt8}}, {{Value(objectExists(exists, context))}});
}

QueryPipeline interpret(const ast::ShowCreate& show, StatementContext& context) {
    return constantResult(stringColumns({"statement"}), {{Value(createStatement(show, context))}});
}

QueryPipeline interpret(const ast::ShowList& show, StatementContext& context) {
    const auto equals = [](std::string column, std::string text) {
        return ast::makeCall("equals", {ast::makeIdentifier(std::move(column)), ast::makeString(std::move(text))});
    };
    const bool listsTables = show.kind == ast::ObjectKind::Table;
    ast::Expressions conditions;
    if (listsTables) {
        const std::string database = context.databaseOf({.database = show.database});
        requireDatabase(context.catalog(), database);
        conditions.push_back(show.temporary ? ast::makeIdentifier("is_temporary") : equals("database", database));
    }
    if (show.onlyDictionaries) conditions.push_back(equals("engine", "Dictionary"));
    if (show.where) conditions.push_back(show.where);

    const ast::ExpressionPtr name = ast::makeIdentifier("name");
    const auto query =
        ast::selectFrom({name}, {.name = {std::string(kSystemDatabase), listsTables ? "tables" : "databases"}});
    if (!conditions.empty()) {
        query->select.where = conditions.size() == 1 ? conditions[0] : ast::makeCall("and", conditions);
    }
    query->select.orderBy = {{.expression = name}};
    query->select.limit.count = show.limit;
    return interpret(ast::SelectStatement{query}, context);
}

}  // namespace millrace
