#pragma once

#include <map>
#include <vector>

#include "sql/Privileges.h"

namespace millrace {

/// The privileges that one user or role was given. A part of what was granted can be revoked, such as a table of a
/// database.
class Grants {
public:
    /// A step of those that lead from no privileges to these.
    struct Rule {
        GrantScope scope;
        Privileges privileges = 0;
        bool revokes = false;
        /// As in GRANT, it also gives the grant option; as in REVOKE, it takes only that.
        bool grantOption = false;
    };

    void apply(const Rule& rule);
    /// Wider scopes come first.
    std::vector<Rule> rules() const;

    /// What is held on all of the scope.
    Privileges throughout(const GrantScope& scope) const { return fold(scope, true).privileges; }
    Privileges grantableThroughout(const GrantScope& scope) const { return fold(scope, true).grantable; }
    /// What is held on any part of it.
    Privileges somewhere(const GrantScope& scope) const { return fold(scope, false).privileges; }

private:
    struct Held {
        Privileges privileges = 0;
        Privileges grantable = 0;
        bool operator==(const Held&) const = default;
    };

    Held at(const GrantScope& scope) const;
    Held inherited(const GrantScope& scope) const;
    Held fold(const GrantScope& scope, bool intersects) const;

    /// Only the scopes that differ from the one around them.
    std::map<GrantScope, Held> entries_;
};

}  // namespace millrace
