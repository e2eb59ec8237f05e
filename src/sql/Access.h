#pragma once

#include <optional>
#include <vector>

#include "sql/Privileges.h"

namespace millrace::ast {

/// A statement about users, roles or grants.
struct AccessCommand {
    enum class Kind : UInt8 { Create, Alter, Drop, Grant, Revoke, ShowGrants };

    struct Identification {
        /// Empty for no password.
        std::string secret;
        /// The secret is a hash, as the catalog keeps it.
        bool isHash = false;
    };

    /// `SELECT, INSERT ON db.*`
    struct Element {
        Privileges privileges = 0;
        /// The database is also empty where the statement leaves it out.
        GrantScope scope;
        bool inCurrentDatabase = false;
    };

    Kind kind = Kind::Create;
    /// Create, Alter and Drop: of a role, and not of a user.
    bool isRole = false;
    /// IF EXISTS, or for Create, IF NOT EXISTS.
    bool conditional = false;
    bool orReplace = false;
    /// The users or roles that it changes or shows. An empty name stands for CURRENT_USER.
    std::vector<std::string> names;
    std::optional<Identification> identification;

    std::vector<Element> elements;
    /// Those granted or revoked, or for Create, those of DEFAULT ROLE.
    std::vector<std::string> roles;
    /// WITH GRANT OPTION, or for Revoke, GRANT OPTION FOR.
    bool grantOption = false;
};

/// With `[HIDDEN]` in place of any password.
std::string toSql(const AccessCommand& command);

}  // namespace millrace::ast
