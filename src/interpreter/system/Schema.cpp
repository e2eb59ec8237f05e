// The system tables of databases, tables and columns.

#include "interpreter/StatementContext.h"
#include "interpreter/SystemTables.h"
#include "interpreter/system/Listing.h"
#include "sql/Inspecting.h"
#include "sql/Printer.h"
#include "storage/outside/Secrets.h"

namespace millrace::system_tables {
namespace {

Definitions visibleDefinitions(const Subject& subject) {
    Definitions definitions = storedDefinitions(subject);
    for (const auto& [name, entry] : subject.session.temporaryTables) definitions.push_back(entry.definition);
    return definitions;
}

std::string engineName(const ast::CreateTable& table) {
    if (!table.isView) return table.storage.engine;
    return table.materialized ? "MaterializedView" : "View";
}

/// Whether its rows are in the data directory.
bool isOnDisk(const ast::Storage& storage) {
    const std::string& engine = storage.engine;
    return ast::isMergeTree(storage) || engine.ends_with("Log") || engine == "Set" || engine == "Join" ||
           engine == "File";
}

/// The databases, and then the names, of the materialized views that each table feeds.
using Dependents = std::map<std::pair<std::string, std::string>, std::array<Value::List, 2>>;

Dependents dependentsAmong(const Definitions& definitions) {
    Dependents dependents;
    for (const auto& view : definitions) {
        if (!view->materialized) continue;
        for (const ast::TableName& source : ast::sourceTables(*view->query)) {
            auto& [databases, names] = dependents[{source.database, source.table}];
            databases.emplace_back(view->name.database);
            names.emplace_back(view->name.table);
        }
    }
    return dependents;
}

/// The octet length, precision, radix, scale and time precision of a type, each NULL unless it applies.
Value::List measuresOf(const DataType& type) {
    if (type.is(TypeId::FixedString)) return {type.bare().width(), {}, {}, {}, {}};
    if (type.isInteger()) return {{}, type.bare().width() * CHAR_BIT, 2, 0, {}};
    if (type.isDecimal()) return {{}, type.precision(), 10, type.scale(), {}};
    return {{}, {}, {}, {}, type.isTemporal() ? Value(type.scale()) : Value()};
}

}  // namespace

Definitions storedDefinitions(const Subject& subject) {
    Definitions definitions = allDefinitions(subject.catalog());
    std::erase_if(definitions, [&](const auto& table) { return !subject.sees(table->name); });
    return definitions;
}

TablePtr databases(const Subject& subject) {
    Listing rows;
    for (const std::string& name : visibleDatabases(subject.catalog(), subject.rights)) {
        const std::string_view engine = isBuiltInDatabase(name) ? "Memory" : "Atomic";
        rows.push_back({name, engine, engine, "", name});
    }
    return tableOf("name String, engine String, engine_full String, comment String, database String", std::move(rows));
}

TablePtr tables(const Subject& subject) {
    const Definitions definitions = visibleDefinitions(subject);
    Dependents dependents = dependentsAmong(definitions);
    Listing rows;
    const auto list = [&](const ast::CreateTable& table, const std::string& createQuery) {
        const auto& [database, name] = table.name;
        const ast::Storage& storage = table.storage;
        const std::string engine = hideSecrets(ast::storageToSql(storage, " "));
        const auto& [viewDatabases, views] = dependents[{database, name}];
        const ast::TableName target = table.target.value_or(ast::TableName());
        rows.push_back({database,
                        name,
                        engineName(table),
                        table.temporary,
                        Value::List(isOnDisk(storage) ? 1 : 0, subject.session.instance.directory),
                        viewDatabases,
                        views,
                        createQuery,
                        storage.engine.empty() ? "" : engine.substr(engine.find('=') + 2),
                        table.query ? hideSecrets(ast::toSql(*table.query)) : "",
                        ast::keyToSql(storage.partitionBy),
                        ast::keyToSql(storage.orderBy),
                        ast::keyToSql(storage.primaryKey ? storage.primaryKey : storage.orderBy),
                        ast::keyToSql(storage.sampleBy),
                        table.comment,
                        isOnDisk(storage),
                        target.database,
                        target.table,
                        table.definer,
                        name});
    };
    for (const auto& table : definitions) list(*table, hideSecrets(ast::toSql(*table)));
    for (const std::string& database : visibleDatabases(subject.catalog(), {})) {
        for (const std::string& name : builtInTables(database)) {
            list({.name = {database, name}, .storage = {.engine = "System"}}, "");
        }
    }
    // These open every table, so they wait until they are read.
    const auto total = [&](const char* name, std::optional<UInt64> TableStatistics::* figure) {
        const auto valueAt = [&session = subject.session, definitions, figure](size_t row) {
            if (row >= definitions.size()) return Value();
            const auto& [database, table] = definitions[row]->name;
            const CatalogEntry entry = definitions[row]->temporary ? session.temporaryTables.at(table)
                                                                   : session.instance.catalog.get(database, table);
            const std::optional<UInt64> known = entry.table ? entry.table->statistics().*figure : std::nullopt;
            return known ? Value(*known) : Value();
        };
        return ComputedColumn{name, DataType(TypeId::UInt64).nullable(), valueAt};
    };
    return tableOf(
        "database String, name String, engine String, is_temporary UInt8, data_paths Array(String),"
        "dependencies_database Array(String), dependencies_table Array(String), create_table_query String,"
        "engine_full String, as_select String, partition_key String, sorting_key String, primary_key String,"
        "sampling_key String, comment String, has_own_data UInt8, target_database String, target_table String,"
        "definer String, table String",
        std::move(rows), {total("total_rows", &TableStatistics::rows), total("total_bytes", &TableStatistics::bytes)});
}

TablePtr columns(const Subject& subject) {
    Listing rows;
    std::vector<ListedColumn> listed;
    for (const auto& table : visibleDefinitions(subject)) {
        const ast::Storage& storage = table->storage;
        size_t position = 0;
        for (const TableColumn& column : TableSchema::of(*table).columns) {
            const ast::ColumnDefinition& declared = table->columns[position];
            const ast::Expressions& codecs = declared.codecs;
            rows.push_back({table->name.database, table->name.table, column.name, column.type.name(), ++position,
                            ast::defaultKindName(declared), column.expression ? ast::toSql(*column.expression) : "",
                            column.comment, ast::mentionsColumn(storage.partitionBy, column.name),
                            ast::mentionsColumn(storage.orderBy, column.name),
                            ast::mentionsColumn(storage.primaryKey ? storage.primaryKey : storage.orderBy, column.name),
                            ast::mentionsColumn(storage.sampleBy, column.name),
                            codecs.empty() ? "" : fmt::format("CODEC({})", ast::toSql(codecs))});
            rows.back().append_range(measuresOf(column.type));
            listed.push_back({.table = table, .name = column.name});
        }
    }
    return tableOf(
        "database String, table String, name String, type String, position UInt64, default_kind String,"
        "default_expression String, comment String, is_in_partition_key UInt8, is_in_sorting_key UInt8,"
        "is_in_primary_key UInt8, is_in_sampling_key UInt8, compression_codec String,"
        "character_octet_length Nullable(UInt64), numeric_precision Nullable(UInt64),"
        "numeric_precision_radix Nullable(UInt64), numeric_scale Nullable(UInt64), datetime_precision Nullable(UInt64)",
        std::move(rows), columnSizes(subject, std::move(listed)));
}

TablePtr mutations(const Subject& subject) {
    Listing rows;
    for (const auto& [number, table, command, time] : subject.session.instance.mutations.entries()) {
        if (!subject.sees(table)) continue;
        rows.push_back({table.database, table.table, fmt::format("mutation_{}", number), command, time, 0, true, ""});
    }
    return tableOf(
        "database String, table String, mutation_id String, command String, create_time DateTime, parts_to_do Int64,"
        "is_done UInt8, latest_fail_reason String",
        std::move(rows));
}

TablePtr skippingIndexes(const Subject& subject) {
    Listing rows;
    for (const auto& table : storedDefinitions(subject)) {
        for (const auto& [name, expression, type, granularity] : table->indexes) {
            rows.push_back({table->name.database, table->name.table, name, ast::wordOf(*type), ast::toSql(*type),
                            ast::keyToSql(expression),
                            granularity ? std::strtoull(granularity->text.c_str(), nullptr, 10) : 1});
        }
    }
    return tableOf(
        "database String, table String, name String, type String, type_full String, expr String, granularity UInt64",
        std::move(rows));
}

TablePtr detachedTables(const Subject& subject) {
    Listing rows;
    for (const std::string& database : subject.catalog().databases()) {
        for (const std::string& name : subject.catalog().detachedTables(database)) {
            if (subject.sees({database, name})) rows.push_back({database, name});
        }
    }
    return tableOf("database String, table String", std::move(rows));
}

}  // namespace millrace::system_tables
