#include "sql/Access.h"
#include "sql/Printing.h"

namespace millrace {
namespace {

std::string nameOrStar(const std::string& name) { return name.empty() ? "*" : ast::nameToSql(name); }

std::string listPrivileges(Privileges privileges, Privileges all) {
    if (privileges == all) return "ALL";
    std::vector<std::string_view> names;
    for (size_t bit = 0; bit < privilege::kNames.size(); ++bit) {
        if ((privileges >> bit & 1U) != 0) names.push_back(privilege::kNames.at(bit));
    }
    return ast::commaSeparated(names, std::identity());
}

}  // namespace

std::string privilegesToSql(Privileges privileges, const GrantScope& scope) {
    return fmt::format("{} ON {}.{}", listPrivileges(privileges, scope.applicable()), nameOrStar(scope.database),
                       nameOrStar(scope.table));
}

std::string ast::toSql(const AccessCommand& command) {
    using enum AccessCommand::Kind;
    const std::string names = commaSeparated(
        command.names, [](const std::string& name) { return name.empty() ? "CURRENT_USER" : nameToSql(name); });
    const std::string roles = namesToSql(command.roles, ", ");
    const std::string granted =
        roles + commaSeparated(command.elements, [](const AccessCommand::Element& element) {
            if (!element.inCurrentDatabase) return privilegesToSql(element.privileges, element.scope);
            return fmt::format("{} ON {}", listPrivileges(element.privileges, privilege::kOnTables),
                               nameOrStar(element.scope.table));
        });
    const std::string_view kind = command.isRole ? "ROLE" : "USER";
    const std::string_view ifExists = when(command.conditional, "IF EXISTS ");
    std::string_view identified;
    if (command.identification) {
        identified = command.identification->secret.empty() ? " NOT IDENTIFIED" : " IDENTIFIED BY '[HIDDEN]'";
    }
    switch (command.kind) {
        case Create:
            return fmt::format("CREATE {} {}{}{}{}{}{}", kind, when(command.orReplace, "OR REPLACE "),
                               when(command.conditional, "IF NOT EXISTS "), names, identified,
                               when(!roles.empty(), " DEFAULT ROLE "), roles);
        case Alter: return fmt::format("ALTER {} {}{}{}", kind, ifExists, names, identified);
        case Drop: return fmt::format("DROP {} {}{}", kind, ifExists, names);
        case Grant:
            return fmt::format("GRANT {} TO {}{}", granted, names, when(command.grantOption, " WITH GRANT OPTION"));
        case Revoke:
            return fmt::format("REVOKE {}{} FROM {}", when(command.grantOption, "GRANT OPTION FOR "), granted, names);
        case ShowGrants: return "SHOW GRANTS FOR " + names;
    }
    std::unreachable();
}

}  // namespace millrace
