#include "base/Quoting.h"
#include "sql/Access.h"
#include "sql/printer/Printing.h"

namespace millrace {
namespace {

std::string nameOrStar(const std::string& name) { return name.empty() ? "*" : ast::nameToSql(name); }

std::string granteeToSql(const std::string& name) {
    constexpr auto kKeywords =
        std::to_array<std::string_view>({"ALL", "CURRENT_USER", "GRANT", "IF", "NONE", "ON", "OR"});
    if (name.empty()) return "CURRENT_USER";
    return std::ranges::contains(kKeywords, absl::AsciiStrToUpper(name)) ? quote(name, '`') : ast::nameToSql(name);
}

std::string listPrivileges(Privileges privileges, Privileges all) {
    if (privileges == all) return "ALL";
    std::vector<std::string_view> names;
    for (size_t bit = 0; bit < privilege::kNames.size(); ++bit) {
        if ((privileges >> bit & 1U) != 0) names.push_back(privilege::kNames.at(bit));
    }
    return ast::commaSeparated(names, std::identity());
}

std::string elementToSql(const ast::AccessCommand::Element& element) {
    if (!element.inCurrentDatabase) return privilegesToSql(element.privileges, element.scope);
    return fmt::format("{} ON {}", listPrivileges(element.privileges, privilege::kOnTables),
                       nameOrStar(element.scope.table));
}

}  // namespace

std::string privilegesToSql(Privileges privileges, const GrantScope& scope) {
    return fmt::format("{} ON {}.{}", listPrivileges(privileges, scope.applicable()), nameOrStar(scope.database),
                       nameOrStar(scope.table));
}

std::string ast::toSql(const AccessCommand& command) {
    using enum AccessCommand::Kind;
    const std::string names = commaSeparated(command.names, granteeToSql);
    const std::string roles = commaSeparated(command.roles, granteeToSql);
    const std::string granted = roles + commaSeparated(command.elements, elementToSql);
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
