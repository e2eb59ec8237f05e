#include "interpreter/ExecuteQuery.h"

#include "base/MemoryPressure.h"
#include "interpreter/Interpreters.h"
#include "interpreter/access/Checks.h"
#include "pipeline/OutputFormat.h"
#include "sql/Access.h"
#include "sql/Printer.h"
#include "storage/outside/Secrets.h"

namespace millrace {
namespace {

/// The process list keeps this much of a statement, which may carry an INSERT's data.
constexpr size_t kListedQueryBytes = 4096;

template <class... Kinds>
bool isAnyOf(const ast::Statement& statement) {
    return (std::holds_alternative<Kinds>(statement.body) || ...);
}

/// Whether the statement changes nothing but a temporary table, which is the session's own.
bool isPrivate(const ast::Statement& statement, const Session& session) {
    const auto isTemporary = [&](const ast::TableName& name) {
        return name.database.empty() && session.temporaryTables.contains(name.table);
    };
    if (const auto* create = std::get_if<ast::CreateTable>(&statement.body)) return create->temporary;
    if (const auto* insert = std::get_if<ast::Insert>(&statement.body)) return isTemporary(insert->name);
    const auto* drop = std::get_if<ast::Drop>(&statement.body);
    return drop != nullptr && drop->kind == ast::ObjectKind::Table &&
           (drop->temporary || std::ranges::all_of(drop->names, isTemporary));
}

void checkPermitted(const ast::Statement& statement, const Session& session) {
    using namespace ast;
    const auto* access = std::get_if<ManageAccess>(&statement.body);
    const bool defines =
        (access != nullptr && access->command->kind != AccessCommand::Kind::ShowGrants) ||
        isAnyOf<CreateTable, CreateDatabase, CreateFunction, Drop, Truncate, Alter, Rename, Attachment>(statement);
    const bool writes = defines || isAnyOf<Insert, Optimize, SystemMerges, Backup, ReloadDictionaries>(statement);
    const UInt64 readonly = session.settings.number("readonly");
    if (writes && readonly != 0 && (readonly == 1 || !isPrivate(statement, session))) {
        fail(ErrorCode::READONLY, "The statement changes data, and the session is in readonly mode");
    }
    if (defines && !session.settings.flag("allow_ddl")) {
        fail(ErrorCode::QUERY_IS_PROHIBITED, "The statement changes a definition, and allow_ddl is off");
    }
}

bool mayHoldPassword(const ast::Statement& statement) {
    if (const auto* explain = std::get_if<ast::Explain>(&statement.body)) return mayHoldPassword(*explain->statement);
    const auto* create = std::get_if<ast::CreateTable>(&statement.body);
    return isAnyOf<ast::ManageAccess>(statement) || (create != nullptr && create->dictionary);
}

/// Whether it is one of those that it takes to relieve a server that is full.
bool isUrgent(const ast::Statement& statement) {
    const auto* select = std::get_if<ast::SelectStatement>(&statement.body);
    if (select == nullptr) return isAnyOf<ast::KillQuery>(statement);
    const auto& from = select->query->select.from;
    return from && from->name.database == "system" && from->name.table == "processes";
}

/// As system.query_log names it.
std::string_view kindOf(const ast::Statement& statement) {
    using namespace ast;
    if (isAnyOf<SelectStatement>(statement)) return "Select";
    if (isAnyOf<Insert>(statement)) return "Insert";
    if (isAnyOf<CreateTable, CreateDatabase, CreateFunction>(statement)) return "Create";
    if (isAnyOf<Drop, Truncate>(statement)) return "Drop";
    if (isAnyOf<Alter>(statement)) return "Alter";
    if (isAnyOf<Rename>(statement)) return "Rename";
    if (isAnyOf<Optimize>(statement)) return "Optimize";
    if (isAnyOf<Explain>(statement)) return "Explain";
    if (isAnyOf<Describe>(statement)) return "Describe";
    if (isAnyOf<ShowList, ShowCreate>(statement)) return "Show";
    if (isAnyOf<Exists>(statement)) return "Exists";
    if (isAnyOf<Set>(statement)) return "Set";
    if (isAnyOf<Use>(statement)) return "Use";
    if (isAnyOf<KillQuery>(statement)) return "KillQuery";
    return isAnyOf<SystemMerges, SystemHint, ReloadDictionaries>(statement) ? "System" : "";
}

ProcessPtr startProcess(const ast::Statement& statement, std::string_view text, const Session& session,
                        const Settings& settings) {
    std::string listed = hideSecrets(mayHoldPassword(statement) ? ast::toSql(statement).substr(0, kListedQueryBytes)
                                                                : text.substr(0, kListedQueryBytes));
    return session.instance.processes.add(
        std::make_shared<Process>(std::move(listed), kindOf(statement), session.client, session.database, settings),
        settings, isUrgent(statement));
}

}  // namespace

void BlockIO::sendResultTo(std::unique_ptr<OutputFormat> format) {
    finish = [commit = std::move(finish), &output = *format, &counted = *process] {
        counted.resultRows = output.input().rows();
        counted.resultBytes = output.input().bytes();
        commit();
    };
    pipeline.complete(std::move(format));
}

BlockIO executeQuery(const ast::Statement& statement, std::string_view text, Session& session, const InsertData& data) {
    BlockIO io{.settings = withChanges(session.settings, statement.settings)};
    io.process = startProcess(statement, text, session, io.settings);
    io.process->run([&] {
        if (!isUrgent(statement)) awaitMemoryForQuery();
        checkPermitted(statement, session);
        const auto context = std::make_shared<StatementContext>(
            session, io.settings, session.instance.access.rightsOf(session.client.user, session.client.userSerial));
        checkStatement(statement, *context);
        io.finish = [context, &process = *io.process] {
            process.run([&] { context->transaction().commit(); });
            process.succeed();
        };
        io.pipeline = std::visit(
            [&]<class Body>(const Body& body) {
                if constexpr (std::is_same_v<Body, ast::Insert>) {
                    return interpret(body, *context, data);
                } else {
                    return interpret(body, *context);
                }
            },
            statement.body);
    });
    io.process->hasBegun = true;
    return io;
}

ParseOptions parseOptionsOf(const Session& session) {
    const auto limit = [&](std::string_view name) {
        const UInt64 value = session.settings.number(name);
        return value == 0 ? ~UInt64{0} : value;
    };
    return {.maxQuerySize = session.settings.number("max_query_size"),
            .maxDepth = std::min(limit("max_parser_depth"), limit("max_ast_depth")),
            .parameters = &session.parameters};
}

}  // namespace millrace
