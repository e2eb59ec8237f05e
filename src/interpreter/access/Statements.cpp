// The statements about users, roles, grants and running queries.

#include <thread>

#include "columns/ColumnOperations.h"
#include "interpreter/Interpreters.h"
#include "interpreter/access/Principals.h"
#include "planner/PlanStep.h"
#include "sql/Building.h"

namespace millrace {
namespace {

using Command = ast::AccessCommand;

QueryPipeline showGrants(const std::vector<std::string>& names, const StatementContext& context) {
    const auto principals = context.session().instance.access.principals();
    const std::set<std::string> own = principals->withRoles(context.rights().user());
    std::vector<Value::List> rows;
    for (const std::string& name : names) {
        if (!own.contains(name)) context.rights().require(privilege::kManageAccess);
        for (const std::string& statement : principals->grantStatements(name)) rows.push_back({statement});
    }
    return constantResult(stringColumns({"GRANTS"}), rows);
}

/// A later user of the same name would take over what the dropped one had defined.
void refuseDefiners(const std::vector<std::string>& users, const Catalog& catalog) {
    for (const auto& table : allDefinitions(catalog)) {
        if (!std::ranges::contains(users, table->definer)) continue;
        fail(ErrorCode::BAD_ARGUMENTS, "User {} is the definer of {}.{}, which must be dropped first", table->definer,
             table->name.database, table->name.table);
    }
}

std::vector<ProcessPtr> matchingProcesses(const ast::ExpressionPtr& where, StatementContext& context) {
    const auto query =
        ast::selectFrom({ast::makeIdentifier("query_id")}, {.name = {.database = "system", .table = "processes"}});
    query->select.where = where;
    // Listed first, so that a query which takes over an id meanwhile is spared.
    std::vector<ProcessPtr> running = context.session().instance.processes.snapshot();
    const ColumnPtr ids = context.run(bindQuery(*query, context), SIZE_MAX, context.context())[0];
    std::set<std::string> matching;
    for (size_t row = 0; row < ids->size(); ++row) matching.insert(valueAt(*ids, row, TypeId::String).string());
    matching.erase(context.session().client.queryId);
    std::erase_if(running, [&](const ProcessPtr& process) { return !matching.contains(process->client.queryId); });
    return running;
}

}  // namespace

QueryPipeline interpret(const ast::ManageAccess& manage, StatementContext& context) {
    const Rights& rights = context.rights();
    Command command = *manage.command;
    std::ranges::replace(command.names, std::string(), rights.user());
    if (command.kind == Command::Kind::ShowGrants) return showGrants(command.names, context);

    if (command.elements.empty()) rights.require(privilege::kManageAccess);
    for (Command::Element& element : command.elements) {
        if (std::exchange(element.inCurrentDatabase, false)) element.scope.database = context.databaseOf({});
        rights.requireGrantOption(element.privileges, element.scope);
    }
    if (command.kind == Command::Kind::Drop) refuseDefiners(command.names, context.catalog());
    if (auto& given = command.identification; given && !given->secret.empty() && !given->isHash) {
        given = {.secret = Password::hash(given->secret), .isHash = true};
    }
    context.session().instance.access.change(command);
    return {};
}

QueryPipeline interpret(const ast::KillQuery& kill, StatementContext& context) {
    const std::vector<ProcessPtr> targets = matchingProcesses(kill.where, context);
    for (const ProcessPtr& target : targets) {
        if (target->client.user != context.rights().user()) context.rights().require(privilege::kKillQuery);
    }
    std::string_view status = kill.waits ? "finished" : "waiting";
    if (kill.onlyLists) status = "unknown_status";
    std::vector<Value::List> rows;
    for (const ProcessPtr& target : targets) {
        if (!kill.onlyLists) target->cancellation->cancel();
        rows.push_back({status, target->client.queryId, target->client.user, target->query});
    }
    while (kill.waits && !std::ranges::all_of(targets, &Process::hasEnded)) {
        checkCancelled();
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
    return constantResult(stringColumns({"kill_status", "query_id", "user", "query"}), rows);
}

}  // namespace millrace
