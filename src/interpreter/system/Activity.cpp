// The system tables of users and of their queries.

#include "functions/scalar/hash/Algorithms.h"
#include "interpreter/access/Principals.h"
#include "interpreter/system/Listing.h"
#include "sql/Normalization.h"
#include "storage/outside/Secrets.h"
#include "types/TimeZone.h"

namespace millrace::system_tables {
namespace {

using std::chrono::microseconds;
using Processes = std::vector<ProcessPtr>;

struct ProcessColumn {
    const char* name;
    DataType type;
    Value (*of)(const Process&);
};

Value queryIdOf(const Process& process) { return process.client.queryId; }
Value userOf(const Process& process) { return process.client.user; }
Value hashOf(const Process& process) {
    PodVector<char> key;
    sql::appendNormalizedKey(key, process.query);
    return static_cast<UInt64>(sipHash(std::string_view(key), 0, SipOutput::Bits64));
}

/// The columns that running and ended statements have in common, and some more.
TablePtr processTable(const Subject& subject, bool seesAll, Processes listed, std::vector<ProcessColumn> wanted) {
    using enum TypeId;
    std::erase_if(listed,
                  [&](const ProcessPtr& process) { return !seesAll && process->client.user != subject.rights.user(); });
    wanted.append_range(std::to_array<ProcessColumn>({
        {"query_id", String, queryIdOf},
        {"initial_query_id", String, queryIdOf},
        {"user", String, userOf},
        {"initial_user", String, userOf},
        {"address", String, [](const Process& process) -> Value { return process.client.address; }},
        {"read_rows", UInt64, [](const Process& process) -> Value { return process.usage().readRows.load(); }},
        {"read_bytes", UInt64, [](const Process& process) -> Value { return process.usage().readBytes.load(); }},
        {"written_rows", UInt64, [](const Process& process) -> Value { return process.usage().writtenRows.load(); }},
        {"written_bytes", UInt64, [](const Process& process) -> Value { return process.usage().writtenBytes.load(); }},
        {"is_initial_query", UInt8, [](const Process& /*process*/) -> Value { return 1; }},
        {"current_database", String, [](const Process& process) -> Value { return process.database; }},
        {"query", String, [](const Process& process) -> Value { return process.query; }},
        {"query_kind", String, [](const Process& process) -> Value { return process.kind; }},
        {"normalized_query_hash", UInt64, hashOf},
    }));
    const auto rows = std::make_shared<const Processes>(std::move(listed));
    std::vector<ComputedColumn> columns;
    for (const ProcessColumn& column : wanted) {
        columns.push_back({column.name, column.type, [rows, of = column.of](size_t row) { return of(*(*rows)[row]); }});
    }
    return makeComputedTable("System", std::move(columns), rows->size());
}

constexpr Int64 kMicrosecondsPerSecond = 1'000'000;
Int64 startOf(const Process& process) { return process.startTime.time_since_epoch() / microseconds(1); }
Int64 endOf(const Process& process) { return startOf(process) + (process.elapsed() / microseconds(1)); }

Value outcomeOf(const Process& process) {
    if (!process.error) return 2;
    return process.hasBegun ? 4 : 3;
}

/// Calls `visit` for all users and roles, or else for the user who asks and the roles that they have.
Listing listPrincipals(const Subject& subject, void (*visit)(const std::string& name, const Principal&, Listing&)) {
    const auto principals = subject.session.instance.access.principals();
    const std::set<std::string> own = principals->withRoles(subject.rights.user());
    Listing rows;
    for (const auto& [name, principal] : principals->all()) {
        if (own.contains(name) || subject.rights.holds(privilege::kManageAccess)) visit(name, principal, rows);
    }
    return rows;
}

Value valueIf(bool condition, const std::string& text) { return condition ? Value(text) : Value(); }

}  // namespace

TablePtr processes(const Subject& subject) {
    const bool seesAll = subject.rights.holds(privilege::kSelect, {"system", "processes"}) ||
                         subject.rights.holds(privilege::kKillQuery);
    return processTable(
        subject, seesAll, subject.session.instance.processes.snapshot(),
        {{"elapsed", TypeId::Float64,
          [](const Process& process) -> Value { return std::chrono::duration<double>(process.elapsed()).count(); }},
         {"is_cancelled", TypeId::UInt8,
          [](const Process& process) -> Value { return process.cancellation->isCancelled(); }},
         {"total_rows_approx", TypeId::UInt64,
          [](const Process& process) -> Value { return process.usage().totalRows.load(); }},
         {"memory_usage", TypeId::Int64, [](const Process& process) -> Value { return process.memory->used(); }},
         {"peak_memory_usage", TypeId::Int64, [](const Process& process) -> Value { return process.memory->peak(); }}});
}

TablePtr queryLog(const Subject& subject) {
    constexpr Int64 kMicrosecondsPerDay = 86'400 * kMicrosecondsPerSecond;
    const DataType outcome = DataType::enumeration(
        TypeId::Enum8,
        {{"QueryStart", 1}, {"QueryFinish", 2}, {"ExceptionBeforeStart", 3}, {"ExceptionWhileProcessing", 4}});
    return processTable(
        subject, subject.rights.holds(privilege::kSelect, {"system", "query_log"}),
        subject.session.instance.processes.log(),
        {{"type", outcome, outcomeOf},
         {"event_date", TypeId::Date,
          [](const Process& process) -> Value {
              const Int64 offset = TimeZone::system().offsetAt(endOf(process) / kMicrosecondsPerSecond);
              return (endOf(process) + (offset * kMicrosecondsPerSecond)) / kMicrosecondsPerDay;
          }},
         {"event_time", TypeId::DateTime,
          [](const Process& process) -> Value { return endOf(process) / kMicrosecondsPerSecond; }},
         {"event_time_microseconds", DataType::dateTime64(6, ""),
          [](const Process& process) -> Value { return endOf(process); }},
         {"query_start_time", TypeId::DateTime,
          [](const Process& process) -> Value { return startOf(process) / kMicrosecondsPerSecond; }},
         {"query_duration_ms", TypeId::UInt64,
          [](const Process& process) -> Value { return process.elapsed() / std::chrono::milliseconds(1); }},
         {"memory_usage", TypeId::UInt64, [](const Process& process) -> Value { return process.memory->peak(); }},
         {"result_rows", TypeId::UInt64, [](const Process& process) -> Value { return process.resultRows; }},
         {"result_bytes", TypeId::UInt64, [](const Process& process) -> Value { return process.resultBytes; }},
         {"exception_code", TypeId::Int32,
          [](const Process& process) -> Value {
              return process.error ? std::to_underlying(process.error->code()) : 0;
          }},
         {"exception", TypeId::String,
          [](const Process& process) -> Value { return process.error ? hideSecrets(process.error->describe()) : ""; }},
         {"log_comment", TypeId::String, [](const Process& process) -> Value { return process.logComment; }}});
}

TablePtr users(const Subject& subject) {
    return tableOf("name String, auth_type Array(String)",
                   listPrincipals(subject, [](const std::string& name, const Principal& user, Listing& rows) {
                       if (!user.isRole) {
                           rows.push_back({name, Value::List{user.password ? "pbkdf2_hash" : "no_password"}});
                       }
                   }));
}

TablePtr roles(const Subject& subject) {
    return tableOf("name String",
                   listPrincipals(subject, [](const std::string& name, const Principal& role, Listing& rows) {
                       if (role.isRole) rows.push_back({name});
                   }));
}

TablePtr grants(const Subject& subject) {
    const auto list = [](const std::string& name, const Principal& holder, Listing& rows) {
        for (const auto& [scope, privileges, revokes, grantOption] : holder.grants.rules()) {
            for (size_t bit = 0; bit < privilege::kNames.size(); ++bit) {
                if ((privileges >> bit & 1U) == 0) continue;
                rows.push_back({valueIf(!holder.isRole, name), valueIf(holder.isRole, name), privilege::kNames.at(bit),
                                valueIf(!scope.database.empty(), scope.database),
                                valueIf(!scope.table.empty(), scope.table), Value(), revokes, grantOption});
            }
        }
    };
    return tableOf(
        "user_name Nullable(String), role_name Nullable(String), access_type String, database Nullable(String),"
        "table Nullable(String), column Nullable(String), is_partial_revoke UInt8, grant_option UInt8",
        listPrincipals(subject, list));
}

TablePtr roleGrants(const Subject& subject) {
    const auto list = [](const std::string& name, const Principal& holder, Listing& rows) {
        for (const std::string& role : holder.roles) {
            rows.push_back({valueIf(!holder.isRole, name), valueIf(holder.isRole, name), role, true, false});
        }
    };
    return tableOf(
        "user_name Nullable(String), role_name Nullable(String), granted_role_name String,"
        "granted_role_is_default UInt8, with_admin_option UInt8",
        listPrincipals(subject, list));
}

}  // namespace millrace::system_tables
