// The statements about users, roles, grants and running queries.

#include "sql/Access.h"
#include "sql/parser/Grammar.h"

namespace millrace::sql {
namespace {

using Command = ast::AccessCommand;

/// CURRENT_USER gives an empty name.
std::string readGrantee(TokenStream& in) {
    if (in.accept("CURRENT_USER")) return {};
    if (in.atAny({"ALL", "NONE"})) in.notSupported("ALL or NONE in place of a list of names");
    std::string name = in.at(Token::Kind::String) && in.peek().text.size() > 2 ? in.string() : in.name();
    if (in.at("@")) in.notSupported("A host in a user's name");
    return name;
}

Command::Identification readIdentification(TokenStream& in) {
    bool isHash = false;
    if (in.accept("WITH")) {
        if (in.accept("NO_PASSWORD")) return {};
        isHash = in.at("PBKDF2_HASH");
        // Whichever of these is asked for, the password is kept as a slow hash.
        if (!isHash &&
            !in.atAny({"SHA256_PASSWORD", "PLAINTEXT_PASSWORD", "DOUBLE_SHA1_PASSWORD", "BCRYPT_PASSWORD"})) {
            in.notSupported("Identifying a user by anything but a password");
        }
        in.next();
    }
    in.expect("BY");
    return {.secret = in.string(), .isHash = isHash};
}

void readUserClauses(TokenStream& in, Command& command) {
    while (true) {
        if (!command.identification && in.accept("NOT IDENTIFIED")) {
            command.identification = Command::Identification();
        } else if (!command.identification && in.accept("IDENTIFIED")) {
            command.identification = readIdentification(in);
        } else if (in.accept("HOST ANY") || in.accept("DEFAULT ROLE ALL")) {
            continue;
        } else if (command.kind == Command::Kind::Create && command.roles.empty() && in.accept("DEFAULT ROLE")) {
            command.roles = readList(in, readGrantee);
        } else {
            return;
        }
    }
}

/// CREATE, ALTER or DROP, of users or roles.
Command readDefinition(TokenStream& in) {
    using enum Command::Kind;
    in.concealText();
    const Token verb = in.next();
    Command command{.orReplace = in.accept("OR REPLACE")};
    if (!verb.spells("CREATE")) command.kind = verb.spells("ALTER") ? Alter : Drop;
    command.isRole = in.next().spells("ROLE");
    command.conditional = in.accept(command.kind == Create ? "IF NOT EXISTS" : "IF EXISTS");
    if (command.kind == Create && in.accept("OR REPLACE")) command.orReplace = true;
    command.names = readList(in, readGrantee);
    refuseCluster(in);
    if (!command.isRole && command.kind != Drop) readUserClauses(in, command);
    for (const char* clause :
         {"HOST", "SETTINGS", "DEFAULT ROLE", "DEFAULT DATABASE", "GRANTEES", "VALID UNTIL", "RENAME"}) {
        if (in.at(clause)) in.notSupported(fmt::format("{} in this statement", clause));
    }
    return command;
}

Privileges readPrivilege(TokenStream& in) {
    if (in.accept("ALL PRIVILEGES") || in.accept("ALL")) return privilege::kAll;
    // From the last, so that a longer name is tried before one that begins it.
    for (size_t bit = privilege::kNames.size(); bit-- > 0;) {
        if (!in.accept(absl::AsciiStrToUpper(privilege::kNames.at(bit)))) continue;
        if (in.at("(")) in.notSupported("A grant on columns");
        if (in.atAny({",", "ON"})) return 1U << bit;
        break;
    }
    in.notSupported(fmt::format("A privilege other than {} and ALL", fmt::join(privilege::kNames, ", ")));
}

Command::Element readElement(TokenStream& in) {
    Command::Element element;
    const std::vector<Privileges> listed = readList(in, readPrivilege);
    in.expect("ON");
    const auto readPart = [&] { return in.accept("*") ? std::string() : in.name(); };
    element.scope.table = readPart();
    element.inCurrentDatabase = !in.accept(".");
    if (!element.inCurrentDatabase) {
        element.scope.database = std::move(element.scope.table);
        if (element.scope.database.empty() && !in.at("*")) in.expected("'*'");
        element.scope.table = readPart();
    }
    const Privileges applicable = element.inCurrentDatabase ? privilege::kOnTables : element.scope.applicable();
    for (const Privileges privileges : listed) {
        if ((privileges & applicable) == 0) {
            fail(ErrorCode::INVALID_GRANT, "{} can be held only on *.*",
                 privilege::kNames.at(std::countr_zero(privileges)));
        }
        element.privileges |= privileges & applicable;
    }
    return element;
}

/// Whether a list of names comes next and ends at `keyword`, as roles do and privileges do not.
bool atRoles(TokenStream& in, std::string_view keyword) {
    size_t last = 0;
    while (in.at(",", last + 1)) last += 2;
    return in.at(keyword, last + 1);
}

Command readGrant(TokenStream& in) {
    const bool revokes = in.next().spells("REVOKE");
    Command command{.kind = revokes ? Command::Kind::Revoke : Command::Kind::Grant};
    refuseCluster(in);
    command.grantOption = revokes && in.accept("GRANT OPTION FOR");
    const std::string_view keyword = revokes ? "FROM" : "TO";
    if (!command.grantOption && atRoles(in, keyword)) {
        command.roles = readList(in, readGrantee);
    } else {
        command.elements = readList(in, readElement);
    }
    in.expect(keyword);
    command.names = readList(in, readGrantee);
    refuseCluster(in);
    if (!revokes && command.roles.empty()) command.grantOption = in.accept("WITH GRANT OPTION");
    if (in.at("WITH")) in.notSupported("This option of GRANT");
    return command;
}

std::optional<Command> tryReadAccessCommand(TokenStream& in) {
    if (in.atAny({"GRANT", "REVOKE"})) return readGrant(in);
    if (in.accept("SHOW GRANTS")) {
        return Command{.kind = Command::Kind::ShowGrants,
                       .names = in.accept("FOR") ? readList(in, readGrantee) : std::vector<std::string>(1)};
    }
    if (in.atAny({"CREATE", "ALTER", "DROP"}) && in.atAny({"USER", "ROLE"}, in.at("CREATE OR REPLACE") ? 3 : 1)) {
        return readDefinition(in);
    }
    return std::nullopt;
}

ast::KillQuery readKill(TokenStream& in) {
    refuseCluster(in);
    in.expect("WHERE");
    ast::KillQuery kill{.where = readExpression(in), .waits = in.accept("SYNC")};
    kill.onlyLists = !kill.waits && !in.accept("ASYNC") && in.accept("TEST");
    return kill;
}

}  // namespace

bool tryReadAccess(TokenStream& in, ast::Statement& statement) {
    if (std::optional<Command> command = tryReadAccessCommand(in)) {
        statement.body = ast::ManageAccess{std::make_shared<const Command>(std::move(*command))};
    } else if (in.accept("KILL QUERY")) {
        statement.body = readKill(in);
    } else if (in.accept("SHOW PROCESSLIST")) {
        statement.body = parseStatement("SELECT * FROM system.processes ORDER BY elapsed DESC")->body;
    } else if (in.accept("SHOW USERS")) {
        statement.body = parseStatement("SELECT name FROM system.users ORDER BY name")->body;
    } else if (in.accept("SHOW ROLES")) {
        statement.body = parseStatement("SELECT name FROM system.roles ORDER BY name")->body;
    } else {
        return false;
    }
    return true;
}

}  // namespace millrace::sql
