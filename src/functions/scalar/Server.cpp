// What tools ask of a server: who and where it is, how the session is set up, and which of its queries are alike.

#include <sys/utsname.h>

#include "base/SettingsTable.h"
#include "base/Version.h"
#include "expression/RowKernel.h"
#include "functions/scalar/Composition.h"
#include "sql/Normalization.h"

namespace millrace {
namespace {

const auto kStart = std::chrono::steady_clock::now();

utsname systemNames() {
    utsname names{};
    uname(&names);
    return names;
}

ExprPtr bindGetSetting(Call& call) {
    const std::string name = call.constantString(0);
    const std::string_view type = SettingsTable::forQueries().get(name).type;
    const Settings& settings = call.settings();
    if (type == "Bool") return makeConstant(TypeId::Bool, settings.flag(name));
    if (type.contains("UInt") || type == "MaxThreads") return unsignedLiteral(settings.number(name));
    return stringLiteral(settings.text(name));
}

void defineSession(FunctionRegistry& registry) {
    registry.add({"currentDatabase current_database* DATABASE* SCHEMA*",
                  "",
                  "The database that names are looked up in.",
                  "currentDatabase() => default",
                  {0},
                  [](Call& call) { return stringLiteral(call.context().currentDatabase); }});
    registry.add({"getSetting",
                  "name",
                  "The value of a setting.",
                  "getSetting('max_block_size') > 0 => 1",
                  {1},
                  bindGetSetting,
                  Nulls::Handle});
    registry.add({"currentUser current_user* user*",
                  "",
                  "The user who sent the query.",
                  "currentUser() => default",
                  {0},
                  [](Call& call) { return stringLiteral(call.context().user); }});
    registry.add({"queryID query_id* initialQueryID initial_query_id*",
                  "",
                  "The id that the query has on a server.",
                  "toTypeName(queryID()) => String",
                  {0},
                  [](Call& call) { return stringLiteral(call.context().queryId); }});
    registry.add({"version*",
                  "",
                  "The version of ClickHouse that Millrace matches.",
                  "version() LIKE '26.%' => 1",
                  {0},
                  [](Call& /*call*/) { return stringLiteral(fmt::to_string(fmt::join(kMatchedVersion, "."))); }});
    registry.add(
        {"hostName hostname", "", "The name of the machine.", "notEmpty(hostName()) => 1", {0}, [](Call& /*call*/) {
             return stringLiteral(systemNames().nodename);
         }});
    registry.add({"getOSKernelVersion",
                  "",
                  "The name and release of the kernel.",
                  "notEmpty(getOSKernelVersion()) => 1",
                  {0},
                  [](Call& /*call*/) {
                      return stringLiteral(fmt::format("{} {}", systemNames().sysname, systemNames().release));
                  }});
    registry.add({"currentSchemas* current_schemas*",
                  "implicit",
                  "The current database in an array, as PostgreSQL's clients expect.",
                  "currentSchemas(true) => ['default']",
                  {1},
                  [](Call& call) { return call.apply("array", {call.apply("currentDatabase", {})}); },
                  Nulls::Handle});
}

void define(FunctionRegistry& registry) {
    defineSession(registry);
    registry.add({"displayName",
                  "",
                  "The name by which clients show the server.",
                  "displayName() => millrace",
                  {0},
                  [](Call& /*call*/) { return stringLiteral(kDisplayName); }});
    registry.add({"revision",
                  "",
                  "The revision of the native protocol that the server speaks.",
                  "revision() => 54460",
                  {0},
                  [](Call& /*call*/) { return makeConstant(TypeId::UInt32, kProtocolRevision); }});
    registry.add(
        {"uptime", "", "The seconds since the program started.", "uptime() >= 0 => 1", {0}, [](Call& /*call*/) {
             return makeConstant(TypeId::UInt32, (std::chrono::steady_clock::now() - kStart) / std::chrono::seconds(1));
         }});
    registry.add({"normalizeQuery",
                  "sql",
                  "A query with placeholders for its values and its generated names.",
                  "normalizeQuery('SELECT 1, 2 FROM t') => SELECT ?.. FROM t",
                  {1},
                  perRow([](Text& out, std::string_view query) { sql::appendNormalizedText(out, query); })});
    registry.add({"normalizedQueryHash",
                  "sql",
                  "A hash that queries share if they differ only in those.",
                  "normalizedQueryHash('SELECT 1') = normalizedQueryHash('SELECT 2') => 1",
                  {1},
                  [](Call& call) {
                      return call.apply("sipHash64", {bindRows(call, [](Text& out, std::string_view query) {
                                            sql::appendNormalizedKey(out, query);
                                        })});
                  }});
}

const FunctionFamily kFamily("Utilities", define);

}  // namespace
}  // namespace millrace
