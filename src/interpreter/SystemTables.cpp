#include "interpreter/SystemTables.h"

#include <absl/strings/str_split.h>

#include "base/Quoting.h"
#include "base/SettingsTable.h"
#include "base/Suggestions.h"
#include "expression/AggregateRegistry.h"
#include "expression/WindowRegistry.h"
#include "formats/FormatRegistry.h"
#include "interpreter/AstRewriting.h"
#include "interpreter/StatementContext.h"
#include "sql/Printer.h"
#include "sql/Statement.h"
#include "storage/generated/Arguments.h"
#include "storage/generated/ComputedTable.h"

namespace millrace {
namespace {

using Row = Value::List;
using Listing = std::vector<Row>;

struct Subject {
    const Session& session;
    const FunctionContext& context;

    const Catalog& catalog() const { return session.instance.catalog; }
};

/// `structure` names the values in each row. Further columns may be computed on demand.
TablePtr tableOf(std::string_view structure, Listing listing, std::vector<ComputedColumn> further = {}) {
    const auto rows = std::make_shared<const Listing>(std::move(listing));
    std::vector<ComputedColumn> columns;
    for (const Field& field : resolveStructure(structure)) {
        columns.push_back(
            {field.name, field.type, [rows, index = columns.size()](size_t row) { return (*rows)[row][index]; }});
    }
    columns.append_range(further);
    return makeComputedTable("System", std::move(columns), rows->size());
}

TablePtr one(const Subject& /*subject*/) {
    return makeComputedTable("SystemOne", {{"dummy", TypeId::UInt8, [](size_t /*row*/) { return Value(0); }}}, 1);
}

TablePtr databases(const Subject& subject) {
    Listing rows;
    for (const std::string& name : subject.catalog().databases()) rows.push_back({name, "Atomic"});
    rows.push_back({kSystemDatabase, "Memory"});
    return tableOf("name String, engine String", std::move(rows));
}

using Definitions = std::vector<std::shared_ptr<const ast::CreateTable>>;

Definitions visibleDefinitions(const Subject& subject) {
    Definitions definitions = allDefinitions(subject.catalog());
    for (const auto& [name, entry] : subject.session.temporaryTables) definitions.push_back(entry.definition);
    return definitions;
}

std::string engineName(const ast::CreateTable& table) {
    if (!table.isView) return table.storage.engine;
    return table.materialized ? "MaterializedView" : "View";
}

std::string keyText(const ast::ExpressionPtr& key) {
    if (!key) return {};
    return key->isCall("tuple") ? ast::toSql(key->arguments) : ast::toSql(*key);
}

TablePtr tables(const Subject& subject) {
    const Definitions definitions = visibleDefinitions(subject);
    Listing rows;
    for (const auto& table : definitions) {
        const ast::Storage& storage = table->storage;
        rows.push_back({table->name.database, table->name.table, engineName(*table), table->temporary,
                        ast::toSql(*table), table->query ? ast::toSql(*table->query) : "", keyText(storage.partitionBy),
                        keyText(storage.orderBy), keyText(storage.primaryKey ? storage.primaryKey : storage.orderBy),
                        table->comment});
    }
    for (const std::string_view name : systemTableNames()) {
        rows.push_back({kSystemDatabase, name, "System", false, "", "", "", "", "", ""});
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
        "database String, name String, engine String, is_temporary UInt8, create_table_query String, as_select String,"
        "partition_key String, sorting_key String, primary_key String, comment String",
        std::move(rows), {total("total_rows", &TableStatistics::rows), total("total_bytes", &TableStatistics::bytes)});
}

TablePtr columns(const Subject& subject) {
    Listing rows;
    for (const auto& table : visibleDefinitions(subject)) {
        const ast::Storage& storage = table->storage;
        size_t position = 0;
        for (const TableColumn& column : TableSchema::of(*table).columns) {
            rows.push_back({table->name.database, table->name.table, column.name, column.type.name(), ++position,
                            defaultKindName(column), column.expression ? ast::toSql(*column.expression) : "",
                            column.comment, mentionsColumn(storage.partitionBy, column.name),
                            mentionsColumn(storage.orderBy, column.name),
                            mentionsColumn(storage.primaryKey ? storage.primaryKey : storage.orderBy, column.name)});
        }
    }
    return tableOf(
        "database String, table String, name String, type String, position UInt64, default_kind String,"
        "default_expression String, comment String, is_in_partition_key UInt8, is_in_sorting_key UInt8,"
        "is_in_primary_key UInt8",
        std::move(rows));
}

/// Calls `visit` with each table that has parts.
void forEachTablesParts(const Subject& subject,
                        const std::function<void(const ast::CreateTable&, const std::vector<PartInfo>&)>& visit) {
    for (const auto& table : allDefinitions(subject.catalog())) {
        if (!table->storage.engine.ends_with("MergeTree")) continue;
        visit(*table, subject.catalog().get(table->name.database, table->name.table).table->parts());
    }
}

TablePtr partsThatAre(const Subject& subject, bool detached) {
    Listing rows;
    forEachTablesParts(subject, [&](const ast::CreateTable& table, const std::vector<PartInfo>& parts) {
        for (const PartInfo& part : parts) {
            if (part.detached != detached) continue;
            rows.push_back({part.partition, part.name, !detached, part.rows, part.bytes, part.bytes,
                            part.uncompressedBytes, part.partitionId, part.firstInsert, part.lastInsert, part.level,
                            table.name.database, table.name.table, table.storage.engine, part.deletedRows != 0});
        }
    });
    return tableOf(
        "partition String, name String, active UInt8, rows UInt64, bytes_on_disk UInt64, data_compressed_bytes UInt64,"
        "data_uncompressed_bytes UInt64, partition_id String, min_block_number Int64, max_block_number Int64,"
        "level UInt32, database String, table String, engine String, has_lightweight_delete UInt8",
        std::move(rows));
}

TablePtr parts(const Subject& subject) { return partsThatAre(subject, false); }
TablePtr detachedParts(const Subject& subject) { return partsThatAre(subject, true); }

TablePtr merges(const Subject& subject) {
    Listing rows;
    forEachTablesParts(subject, [&](const ast::CreateTable& table, const std::vector<PartInfo>& parts) {
        std::map<std::string, Value::List> sources;
        for (const PartInfo& part : parts) {
            if (part.merging) sources[part.partitionId].emplace_back(part.name);
        }
        for (const auto& [partition, names] : sources)
            rows.push_back({table.name.database, table.name.table, partition, names.size(), names});
    });
    return tableOf(
        "database String, table String, partition_id String, num_parts UInt64, source_part_names Array(String)",
        std::move(rows));
}

TablePtr mutations(const Subject& subject) {
    Listing rows;
    for (const auto& [number, table, command, time] : subject.session.instance.mutations.entries()) {
        rows.push_back({table.database, table.table, fmt::format("mutation_{}", number), command, time, 0, true, ""});
    }
    return tableOf(
        "database String, table String, mutation_id String, command String, create_time DateTime, parts_to_do Int64,"
        "is_done UInt8, latest_fail_reason String",
        std::move(rows));
}

TablePtr skippingIndexes(const Subject& subject) {
    Listing rows;
    for (const auto& table : allDefinitions(subject.catalog())) {
        for (const auto& [name, expression, type, granularity] : table->indexes) {
            rows.push_back({table->name.database, table->name.table, name,
                            type->names.empty() ? type->text : type->names[0], ast::toSql(*type), keyText(expression),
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
        for (const std::string& name : subject.catalog().detachedTables(database)) rows.push_back({database, name});
    }
    return tableOf("database String, table String", std::move(rows));
}

TablePtr settingsIn(const SettingsTable& table, const Settings& current) {
    constexpr auto kSupportNames = std::to_array<std::string_view>({"honoured", "ignored", "refused"});
    Listing rows;
    for (const SettingDefinition& listed : table.all()) {
        const SettingDefinition setting = table.get(listed.name);
        const bool changed = current.isChanged(setting.name);
        rows.push_back({listed.name, changed ? current.text(setting.name) : setting.defaultValue, changed, setting.type,
                        setting.defaultValue, listed.name == setting.name ? "" : setting.name,
                        kSupportNames.at(std::to_underlying(setting.support))});
    }
    return tableOf(
        "name String, value String, changed UInt8, type String, `default` String, alias_for String, support String",
        std::move(rows));
}

TablePtr settings(const Subject& subject) { return settingsIn(SettingsTable::forQueries(), subject.context.settings); }
TablePtr mergeTreeSettings(const Subject& /*subject*/) { return settingsIn(SettingsTable::forMergeTree(), {}); }

/// A row for the function, and one for each of its aliases.
template <class Definition>
void listFunction(const Definition& function, std::string_view kind, std::string_view family, Listing& rows) {
    const std::string_view mainName = function.names.substr(0, function.names.find_first_of("* "));
    for (std::string_view name : absl::StrSplit(function.names, ' ')) {
        const bool anyCase = name.ends_with('*');
        if (anyCase) name.remove_suffix(1);
        rows.push_back({name, kind != "Scalar", anyCase, name == mainName ? "" : mainName, "", "System",
                        function.summary, fmt::format("{}({})", name, function.signature), function.example, family,
                        kind});
    }
}

TablePtr functions(const Subject& subject) {
    Listing rows;
    for (const FunctionDefinition* function : FunctionRegistry::instance().all()) {
        listFunction(*function, "Scalar", function->family, rows);
    }
    for (const AggregateDefinition* function : AggregateRegistry::instance().all()) {
        listFunction(*function, "Aggregate", function->family, rows);
    }
    for (const WindowDefinition& function : windowDefinitions()) listFunction(function, "Window", "Windows", rows);
    for (const std::string& name : subject.catalog().functions()) {
        const ast::ExpressionPtr lambda = subject.catalog().function(name);
        if (!lambda) continue;
        const auto statement = fmt::format("CREATE FUNCTION {} AS {}", quoteIfNeeded(name), ast::toSql(*lambda));
        rows.push_back({name, false, false, "", statement, "SQLUserDefined", "", "", "", "", "Scalar"});
    }
    return tableOf(
        "name String, is_aggregate UInt8, case_insensitive UInt8, alias_to String, create_query String, origin String,"
        "description String, syntax String, examples String, categories String, kind String",
        std::move(rows));
}

TablePtr combinators(const Subject& /*subject*/) {
    Listing rows;
    for (const CombinatorDefinition& combinator : AggregateRegistry::instance().combinators()) {
        rows.push_back({combinator.suffix, combinator.summary, combinator.example});
    }
    return tableOf("name String, description String, examples String", std::move(rows));
}

TablePtr formats(const Subject& /*subject*/) {
    Listing rows;
    for (const FormatDefinition& format : allFormats()) {
        rows.push_back({format.name, format.read != nullptr, format.write != nullptr});
    }
    return tableOf("name String, is_input UInt8, is_output UInt8", std::move(rows));
}

TablePtr processes(const Subject& subject) {
    Listing rows;
    for (const ProcessPtr& process : subject.session.instance.processes.snapshot()) {
        const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - process->start;
        rows.push_back({elapsed.count(), process->memory->used(), process->memory->peak(), process->query});
    }
    return tableOf("elapsed Float64, memory_usage Int64, peak_memory_usage Int64, query String", std::move(rows));
}

struct SystemTable {
    std::string_view name;
    /// Null for a table that is the table function of the same name, with no arguments.
    TablePtr (*open)(const Subject&) = nullptr;
};

constexpr auto kTables = std::to_array<SystemTable>({
    {"aggregate_function_combinators", combinators},
    {"columns", columns},
    {"data_skipping_indices", skippingIndexes},
    {"databases", databases},
    {"detached_parts", detachedParts},
    {"detached_tables", detachedTables},
    {"formats", formats},
    {"functions", functions},
    {"merge_tree_settings", mergeTreeSettings},
    {"merges", merges},
    {"mutations", mutations},
    {"numbers"},
    {"numbers_mt"},
    {"one", one},
    {"parts", parts},
    {"processes", processes},
    {"settings", settings},
    {"tables", tables},
    {"zeros"},
    {"zeros_mt"},
});

}  // namespace

std::vector<std::string_view> systemTableNames() {
    std::vector<std::string_view> names;
    for (const SystemTable& table : kTables) names.push_back(table.name);
    return names;
}

TablePtr openSystemTable(std::string_view name, const Session& session, const FunctionContext& context) {
    const auto* table = std::ranges::find(kTables, name, &SystemTable::name);
    if (table == kTables.end()) {
        fail(ErrorCode::UNKNOWN_TABLE, "There is no table system.{}{}", name, didYouMean(name, systemTableNames()));
    }
    if (table->open == nullptr) return TableFunction::get(name)({.name = name, .context = context});
    return table->open({.session = session, .context = context});
}

bool hasDatabase(const Catalog& catalog, std::string_view name) {
    return name == kSystemDatabase || catalog.hasDatabase(name);
}

void requireDatabase(const Catalog& catalog, std::string_view name) {
    if (!hasDatabase(catalog, name)) fail(ErrorCode::UNKNOWN_DATABASE, "There is no database {}", name);
}

void refuseSystemDatabase(std::string_view name) {
    if (name == kSystemDatabase) fail(ErrorCode::DATABASE_ACCESS_DENIED, "Database system cannot be changed");
}

std::string_view defaultKindName(const TableColumn& column) {
    switch (column.kind) {
        case TableColumn::Kind::Ordinary: return column.expression ? "DEFAULT" : "";
        case TableColumn::Kind::Materialized: return "MATERIALIZED";
        case TableColumn::Kind::Alias: return "ALIAS";
        case TableColumn::Kind::Ephemeral: return "EPHEMERAL";
    }
    std::unreachable();
}

}  // namespace millrace
