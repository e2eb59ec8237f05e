#include "interpreter/SystemTables.h"

#include <absl/strings/str_split.h>

#include "base/Quoting.h"
#include "base/SettingsTable.h"
#include "base/Suggestions.h"
#include "expression/AggregateRegistry.h"
#include "expression/WindowRegistry.h"
#include "formats/FormatRegistry.h"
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

Definitions allDefinitions(const Subject& subject) {
    Definitions definitions;
    for (const std::string& database : subject.catalog().databases()) {
        for (const std::string& name : subject.catalog().tables(database)) {
            if (auto definition = subject.catalog().definition(database, name))
                definitions.push_back(std::move(definition));
        }
    }
    for (const auto& [name, entry] : subject.session.temporaryTables) definitions.push_back(entry.definition);
    return definitions;
}

std::string keyText(const ast::ExpressionPtr& key) {
    if (!key) return {};
    return key->isCall("tuple") ? ast::toSql(key->arguments) : ast::toSql(*key);
}

TablePtr tables(const Subject& subject) {
    const Definitions definitions = allDefinitions(subject);
    Listing rows;
    for (const auto& table : definitions) {
        const ast::Storage& storage = table->storage;
        rows.push_back({table->name.database, table->name.table, table->isView ? "View" : storage.engine,
                        table->temporary, ast::toSql(*table), table->query ? ast::toSql(*table->query) : "",
                        keyText(storage.partitionBy), keyText(storage.orderBy),
                        keyText(storage.primaryKey ? storage.primaryKey : storage.orderBy), table->comment});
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

bool mentions(const ast::ExpressionPtr& key, const std::string& column) {
    if (!key) return false;
    if (key->is(ast::Expression::Kind::Identifier)) return fmt::to_string(fmt::join(key->names, ".")) == column;
    return std::ranges::any_of(key->arguments, [&](const auto& argument) { return mentions(argument, column); });
}

TablePtr columns(const Subject& subject) {
    Listing rows;
    for (const auto& table : allDefinitions(subject)) {
        const ast::Storage& storage = table->storage;
        size_t position = 0;
        for (const TableColumn& column : TableSchema::of(*table).columns) {
            rows.push_back({table->name.database, table->name.table, column.name, column.type.name(), ++position,
                            defaultKindName(column), column.expression ? ast::toSql(*column.expression) : "",
                            column.comment, mentions(storage.partitionBy, column.name),
                            mentions(storage.orderBy, column.name),
                            mentions(storage.primaryKey ? storage.primaryKey : storage.orderBy, column.name)});
        }
    }
    return tableOf(
        "database String, table String, name String, type String, position UInt64, default_kind String,"
        "default_expression String, comment String, is_in_partition_key UInt8, is_in_sorting_key UInt8,"
        "is_in_primary_key UInt8",
        std::move(rows));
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
    {"databases", databases},
    {"formats", formats},
    {"functions", functions},
    {"merge_tree_settings", mergeTreeSettings},
    {"numbers"},
    {"numbers_mt"},
    {"one", one},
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
