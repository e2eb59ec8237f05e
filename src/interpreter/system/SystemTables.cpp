#include "interpreter/SystemTables.h"

#include <absl/strings/str_split.h>

#include "base/Quoting.h"
#include "base/SettingsTable.h"
#include "base/Suggestions.h"
#include "expression/AggregateRegistry.h"
#include "expression/WindowRegistry.h"
#include "formats/FormatRegistry.h"
#include "interpreter/system/Listing.h"
#include "sql/Printer.h"
#include "storage/TableSchema.h"
#include "storage/outside/Secrets.h"
#include "types/TypeNames.h"

namespace millrace {
namespace system_tables {

TablePtr tableOf(std::string_view structure, Listing listing, std::vector<ComputedColumn> further) {
    const auto rows = std::make_shared<const Listing>(std::move(listing));
    std::vector<ComputedColumn> columns;
    for (const Field& field : resolveStructure(structure)) {
        columns.push_back(
            {field.name, field.type, [rows, index = columns.size()](size_t row) { return (*rows)[row][index]; }});
    }
    columns.append_range(further);
    return makeComputedTable("System", std::move(columns), rows->size());
}

namespace {

TablePtr one(const Subject& /*subject*/) {
    return makeComputedTable("SystemOne", {{"dummy", TypeId::UInt8, [](size_t /*row*/) { return Value(0); }}}, 1);
}

TablePtr settingsIn(const SettingsTable& table, const Settings& current) {
    const UInt64 readonly = current.number("readonly");
    constexpr auto kSupportNames = std::to_array<std::string_view>({"honoured", "ignored", "refused"});
    Listing rows;
    for (const SettingDefinition& listed : table.all()) {
        const SettingDefinition setting = table.get(listed.name);
        const bool changed = current.isChanged(setting.name);
        rows.push_back({listed.name, changed ? current.text(setting.name) : setting.defaultValue, changed,
                        readonly == 1 || (readonly != 0 && setting.name == "readonly"), setting.type,
                        setting.defaultValue, listed.name == setting.name ? "" : setting.name,
                        kSupportNames.at(std::to_underlying(setting.support))});
    }
    return tableOf(
        "name String, value String, changed UInt8, readonly UInt8, type String, `default` String,"
        "alias_for String, support String",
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
                        function.summary, fmt::format("{}({})", name, function.signature), function.signature, "",
                        function.example, family, kind});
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
        const auto statement =
            fmt::format("CREATE FUNCTION {} AS {}", quoteIfNeeded(name), hideSecrets(ast::toSql(*lambda)));
        rows.push_back({name, false, false, "", statement, "SQLUserDefined", "", "", "", "", "", "", "Scalar"});
    }
    return tableOf(
        "name String, is_aggregate UInt8, case_insensitive UInt8, alias_to String, create_query String, origin String,"
        "description String, syntax String, arguments String, returned_value String,"
        "examples String, categories String, kind String",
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

TablePtr dataTypeFamilies(const Subject& /*subject*/) {
    Listing rows;
    for (const auto& [name, caseInsensitive, aliasTo] : typeFamilies()) {
        rows.push_back({name, caseInsensitive, aliasTo});
    }
    return tableOf("name String, case_insensitive UInt8, alias_to String", std::move(rows));
}

TablePtr tableOfNames(const std::vector<std::string_view>& names) {
    Listing rows;
    for (const std::string_view name : names) rows.push_back({name});
    return tableOf("name String", std::move(rows));
}

TablePtr tableEngines(const Subject& /*subject*/) { return tableOfNames(TableEngine::names()); }
TablePtr tableFunctions(const Subject& /*subject*/) { return tableOfNames(TableFunction::names()); }

struct SystemTable {
    std::string_view name;
    /// Null for a table that is the table function of the same name, with no arguments.
    TablePtr (*open)(const Subject&) = nullptr;
};

constexpr auto kTables = std::to_array<SystemTable>({
    {"aggregate_function_combinators", combinators},
    {"columns", columns},
    {"data_skipping_indices", skippingIndexes},
    {"data_type_families", dataTypeFamilies},
    {"databases", databases},
    {"detached_parts", detachedParts},
    {"detached_tables", detachedTables},
    {"dictionaries", dictionaries},
    {"disks", disks},
    {"formats", formats},
    {"functions", functions},
    {"grants", grants},
    {"merge_tree_settings", mergeTreeSettings},
    {"merges", merges},
    {"mutations", mutations},
    {"numbers"},
    {"numbers_mt"},
    {"one", one},
    {"parts", parts},
    {"processes", processes},
    {"query_log", queryLog},
    {"role_grants", roleGrants},
    {"roles", roles},
    {"settings", settings},
    {"table_engines", tableEngines},
    {"table_functions", tableFunctions},
    {"tables", tables},
    {"users", users},
    {"zeros"},
    {"zeros_mt"},
});

std::vector<std::string_view> systemTableNames() {
    std::vector<std::string_view> names;
    for (const SystemTable& table : kTables) names.push_back(table.name);
    return names;
}

constexpr auto kBuiltInDatabases =
    std::to_array<std::string_view>({"INFORMATION_SCHEMA", "information_schema", kSystemDatabase});

}  // namespace
}  // namespace system_tables

bool isBuiltInDatabase(std::string_view name) { return std::ranges::contains(system_tables::kBuiltInDatabases, name); }

std::vector<std::string> builtInTables(std::string_view database) {
    const auto names = database == kSystemDatabase ? system_tables::systemTableNames() : informationSchemaNames();
    return {names.begin(), names.end()};
}

std::vector<std::string> visibleDatabases(const Catalog& catalog, const Rights& rights) {
    std::vector<std::string> names = catalog.databases();
    std::erase_if(names, [&](const std::string& name) { return !rights.sees({.database = name}); });
    for (const std::string_view name : system_tables::kBuiltInDatabases) {
        names.emplace(std::ranges::lower_bound(names, name), name);
    }
    return names;
}

TablePtr openSystemTable(std::string_view name, const Session& session, const Rights& rights,
                         const FunctionContext& context) {
    using namespace system_tables;
    const auto* table = std::ranges::find(kTables, name, &SystemTable::name);
    if (table == kTables.end()) {
        fail(ErrorCode::UNKNOWN_TABLE, "There is no table system.{}{}", name, didYouMean(name, systemTableNames()));
    }
    if (table->open == nullptr) return TableFunction::get(name)({.name = name, .context = context});
    return table->open({.session = session, .rights = rights, .context = context});
}

bool hasDatabase(const Catalog& catalog, std::string_view name) {
    return isBuiltInDatabase(name) || catalog.hasDatabase(name);
}

void requireDatabase(const Catalog& catalog, std::string_view name) {
    if (!hasDatabase(catalog, name)) fail(ErrorCode::UNKNOWN_DATABASE, "There is no database {}", name);
}

void refuseSystemDatabase(std::string_view name) {
    if (isBuiltInDatabase(name)) fail(ErrorCode::DATABASE_ACCESS_DENIED, "Database {} cannot be changed", name);
}

}  // namespace millrace
