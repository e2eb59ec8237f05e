#include "interpreter/access/Principals.h"

#include "base/Error.h"
#include "base/Quoting.h"
#include "interpreter/access/Rights.h"
#include "sql/Parser.h"
#include "sql/Statement.h"

namespace millrace {
namespace {

using Command = ast::AccessCommand;

void identify(Principal& user, const Command& command) {
    if (!command.identification) return;
    const std::string& hash = command.identification->secret;
    user.password = hash.empty() ? nullptr : std::make_shared<const Password>(hash);
}

void refuseDefault(std::string_view name) {
    if (name == kDefaultUser) fail(ErrorCode::ACCESS_DENIED, "Only the password of the default user can be changed");
}

[[noreturn]] void refuseUnknown(std::string_view name) {
    fail(ErrorCode::UNKNOWN_ROLE, "There is no user or role {}", name);
}

}  // namespace

Principals::Principals(std::string_view sql) {
    byName_[std::string(kDefaultUser)].grants.apply({.privileges = privilege::kAll, .grantOption = true});
    size_t offset = 0;
    while (const auto statement = parseStatement(sql, offset, {})) {
        apply(*std::get<ast::ManageAccess>(statement->body).command);
    }
}

std::string Principals::toSql() const {
    std::string definitions;
    std::string grants;
    for (const auto& [name, principal] : byName_) {
        definitions += ast::toSql(Command{.kind = name == kDefaultUser ? Command::Kind::Alter : Command::Kind::Create,
                                          .isRole = principal.isRole,
                                          .names = {name}});
        if (principal.password) definitions += " IDENTIFIED WITH pbkdf2_hash BY " + quote(principal.password->text());
        definitions += ";\n";
        if (name == kDefaultUser) continue;
        for (const std::string& statement : grantStatements(name)) grants += statement + ";\n";
    }
    return definitions + grants;
}

const Principal* Principals::find(std::string_view name) const {
    const auto found = byName_.find(name);
    return found == byName_.end() ? nullptr : &found->second;
}

std::set<std::string> Principals::withRoles(const std::string& name) const {
    std::set<std::string> reached;
    for (std::vector<std::string> waiting{name}; !waiting.empty();) {
        const std::string next = std::move(waiting.back());
        waiting.pop_back();
        const Principal* principal = find(next);
        if (principal != nullptr && reached.insert(next).second) waiting.append_range(principal->roles);
    }
    return reached;
}

std::vector<std::string> Principals::grantStatements(const std::string& name) const {
    const Principal* principal = find(name);
    if (principal == nullptr) refuseUnknown(name);
    std::vector<std::string> statements;
    for (const Grants::Rule& rule : principal->grants.rules()) {
        statements.push_back(ast::toSql(Command{.kind = rule.revokes ? Command::Kind::Revoke : Command::Kind::Grant,
                                                .names = {name},
                                                .elements = {{.privileges = rule.privileges, .scope = rule.scope}},
                                                .grantOption = rule.grantOption}));
    }
    if (principal->roles.empty()) return statements;
    statements.push_back(ast::toSql(Command{
        .kind = Command::Kind::Grant, .names = {name}, .roles = {principal->roles.begin(), principal->roles.end()}}));
    return statements;
}

void Principals::apply(const Command& command) {
    using enum Command::Kind;
    for (const std::string& name : command.names) {
        const auto found = byName_.find(name);
        if (command.kind == Create) {
            create(name, command);
        } else if (command.kind == Grant || command.kind == Revoke) {
            refuseDefault(name);
            if (found == byName_.end()) refuseUnknown(name);
            grant(found->second, command);
        } else if (found == byName_.end() || found->second.isRole != command.isRole) {
            if (command.conditional) continue;
            if (command.isRole) fail(ErrorCode::UNKNOWN_ROLE, "There is no role {}", name);
            fail(ErrorCode::UNKNOWN_USER, "There is no user {}", name);
        } else if (command.kind == Alter) {
            identify(found->second, command);
        } else {
            drop(name);
        }
    }
}

void Principals::create(const std::string& name, const Command& command) {
    if (const Principal* namesake = find(name)) {
        if (namesake->isRole != command.isRole || (!command.conditional && !command.orReplace)) {
            fail(ErrorCode::ACCESS_ENTITY_ALREADY_EXISTS, "There is already a {} {}",
                 namesake->isRole ? "role" : "user", name);
        }
        if (command.conditional) return;
        drop(name);
    }
    Principal created{.isRole = command.isRole, .serial = ++lastSerial_};
    identify(created, command);
    grant(created, command);
    byName_.emplace(name, std::move(created));
}

void Principals::drop(const std::string& name) {
    refuseDefault(name);
    byName_.erase(name);
    for (auto& [other, principal] : byName_) principal.roles.erase(name);
}

void Principals::grant(Principal& grantee, const Command& command) const {
    const bool revokes = command.kind == Command::Kind::Revoke;
    for (const Command::Element& element : command.elements) {
        grantee.grants.apply({element.scope, element.privileges, revokes, command.grantOption});
    }
    for (const std::string& name : command.roles) {
        const Principal* role = find(name);
        if (role == nullptr || !role->isRole) fail(ErrorCode::UNKNOWN_ROLE, "There is no role {}", name);
        if (revokes) {
            grantee.roles.erase(name);
        } else {
            grantee.roles.insert(name);
        }
    }
}

}  // namespace millrace
