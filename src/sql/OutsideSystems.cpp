#include "sql/OutsideSystems.h"

#include <absl/strings/match.h>

#include "sql/Lexer.h"

namespace millrace {
namespace {

using enum OutsideSystem::Secrets;

constexpr auto kSystems = std::to_array<OutsideSystem>({
    {"url", "URL", privilege::kUrl, "http", "kUrlTable", None},
    {"s3", "S3", privilege::kS3, "http", "kS3Table", S3Keys},
    {"executable", "Executable", privilege::kExecutable, "executable", "kExecutableTable", None},
    {"sqlite", "SQLite", privilege::kSqlite, "sqlite", "kSqliteTable", None},
    {"postgresql", "PostgreSQL", privilege::kPostgres, "postgresql", "kPostgresqlTable", Password},
    {"mysql", "MySQL", privilege::kMysql, "mysql", "kMysqlTable", Password},
    {"remote", "", privilege::kRemote, "remote", "kRemoteTable", Password},
    {"remoteSecure", "", privilege::kRemote, "remote", "kRemoteTable", Password},
});

}  // namespace

std::span<const OutsideSystem> outsideSystems() { return kSystems; }

const OutsideSystem* findOutsideSystem(std::string_view name) {
    const auto* found = std::ranges::find_if(kSystems, [&](const OutsideSystem& system) {
        return absl::EqualsIgnoreCase(name, system.function) || absl::EqualsIgnoreCase(name, system.engine);
    });
    return name.empty() || found == kSystems.end() ? nullptr : found;
}

bool callsOutsideSystem(std::string_view text) {
    for (sql::Token token = sql::scanToken(text, 0); !token.is(sql::Token::Kind::End);) {
        const sql::Token name = std::exchange(token, sql::scanToken(text, token.end));
        if (name.isName() && token.spells("(") && findOutsideSystem(sql::decode(name)) != nullptr) return true;
    }
    return false;
}

}  // namespace millrace
