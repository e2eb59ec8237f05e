// An input is a script. It runs on an empty database in memory, as a user who can reach nothing outside that.

#include <absl/strings/str_split.h>

#include "Harness.h"
#include "formats/FormatPipes.h"
#include "interpreter/ExecuteQuery.h"
#include "pipeline/Executors.h"
#include "sql/Printer.h"
#include "sql/Statement.h"

namespace millrace::fuzz {
namespace {

void execute(const ast::Statement& statement, std::string_view text, Session& session) {
    BlockIO io = executeQuery(statement, text, session);
    std::string output;
    io.process->run([&] {
        if (io.pipeline.isPushing()) return;
        if (io.pipeline.isPulling()) {
            const std::string format = statement.format.empty() ? "TabSeparated" : statement.format;
            io.pipeline.complete(makeOutputFormat(format, stringSink(output), io.pipeline.header(), io.settings));
        }
        if (!io.pipeline.isEmpty()) CompletedExecutor(io.pipeline).execute();
        io.finish();
    });
}

/// With limits that come last, so that none of its own settings lifts them.
ast::Statement limited(ast::Statement statement) {
    statement.settings.append_range(
        ast::SettingChanges{{.name = "max_memory_usage", .value = std::to_string(kMostBytes)},
                            {.name = "max_execution_time", .value = "0.2"},
                            {.name = "max_rows_to_read", .value = "5000"},
                            {.name = "max_threads", .value = "1"}});
    return statement;
}

void addUser(Instance& instance, const std::string& name) {
    Session owner(instance);
    for (const std::string& text :
         {fmt::format("CREATE USER {} IDENTIFIED WITH no_password", name),
          fmt::format("GRANT SHOW, SELECT, INSERT, ALTER, CREATE, DROP, TRUNCATE, OPTIMIZE, dictGet ON *.* TO {}",
                      name)})
        execute(*parseStatement(text), text, owner);
}

void run(std::string_view script) {
    // Most changes spoil the syntax, and it would waste time to run the other statements once more.
    std::vector<std::shared_ptr<const ast::Statement>> statements;
    for (size_t offset = 0; const auto statement = parseStatement(script, offset);) {
        ast::toSql(*statement);
        statements.push_back(statement);
    }
    const std::string user = "fuzzer";
    Instance instance({}, FileSystem::local(), false);
    addUser(instance, user);
    Session session(instance);
    session.client = {.user = user, .userSerial = instance.access.authenticate(user, "", true)};
    for (const auto& statement : statements) {
        checkCancelled();
        allowingErrors([&] { execute(limited(*statement), script, session); });
    }
}

/// Cuts a test into a few queries at a time, each after the statements that set them up.
void addSeeds(std::string_view test, Inputs& seeds) {
    constexpr size_t kQueryBytes = 300;
    constexpr size_t kMostSetUpBytes = 800;
    std::string setUp;
    std::string queries;
    std::string statement;
    for (const std::string_view line : absl::StrSplit(test, '\n', absl::SkipEmpty())) {
        if (line.starts_with("--")) continue;
        statement += fmt::format("{}\n", line);
        if (!line.ends_with(';')) continue;
        if (statement.starts_with("CREATE") && setUp.size() + statement.size() > kMostSetUpBytes) {
            seeds.push_back(std::exchange(setUp, {}) + std::exchange(queries, {}));
        }
        const bool setsUp = (statement.starts_with("CREATE") || statement.starts_with("INSERT")) &&
                            setUp.size() + statement.size() <= kMostSetUpBytes;
        (setsUp ? setUp : queries) += std::exchange(statement, {});
        if (queries.size() >= kQueryBytes) seeds.push_back(setUp + std::exchange(queries, {}));
    }
    seeds.push_back(setUp + queries);
}

Inputs seeds(const std::filesystem::path& tests) {
    Inputs inputs;
    for (const auto& [path, text] : filesUnder(tests / "sql")) {
        if (path.extension() == ".sql") addSeeds(text, inputs);
    }
    return inputs;
}

}  // namespace

const Target kSql{"sql", seeds, run};

}  // namespace millrace::fuzz
