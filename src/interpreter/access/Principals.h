#pragma once

#include <set>

#include "interpreter/access/Grants.h"
#include "interpreter/access/Password.h"
#include "sql/Access.h"

namespace millrace {

/// A user or a role.
struct Principal {
    bool isRole = false;
    /// Tells it from any that had the name earlier in this process.
    UInt64 serial = 0;
    /// Null for none.
    std::shared_ptr<const Password> password;
    Grants grants;
    std::set<std::string> roles;
};

/// All users and roles. No two have the same name.
class Principals {
public:
    /// Reads what toSql() gave. With no text there is only the default user.
    explicit Principals(std::string_view sql);
    /// The statements that make them all, with the hashes of their passwords.
    std::string toSql() const;

    const std::map<std::string, Principal, std::less<>>& all() const { return byName_; }
    /// Null if there is none.
    const Principal* find(std::string_view name) const;
    /// The name, and those of all the roles that it has, directly or through others.
    std::set<std::string> withRoles(const std::string& name) const;
    /// The lines of SHOW GRANTS. Fails with UNKNOWN_ROLE.
    std::vector<std::string> grantStatements(const std::string& name) const;

    /// The command must name every user and database, and give any password as a hash.
    void apply(const ast::AccessCommand& command);

private:
    void create(const std::string& name, const ast::AccessCommand& command);
    void drop(const std::string& name);
    void grant(Principal& grantee, const ast::AccessCommand& command) const;

    std::map<std::string, Principal, std::less<>> byName_;
    UInt64 lastSerial_ = 0;
};

}  // namespace millrace
