#pragma once

#include <memory>
#include <vector>

#include "sql/Privileges.h"

namespace millrace {

class Grants;

/// The user who may do everything, and who is always there.
inline constexpr std::string_view kDefaultUser = "default";

/// What a user may do, through their own grants and their roles', at the start of one statement.
class Rights {
public:
    /// No privileges at all.
    Rights() = default;
    Rights(std::string user, std::vector<std::shared_ptr<const Grants>> grants)
        : user_(std::move(user)), grants_(std::move(grants)) {}

    const std::string& user() const { return user_; }
    bool isUnlimited() const { return user_ == kDefaultUser; }

    bool holds(Privileges privileges, const GrantScope& scope = {}) const;
    /// Whether the user may know of a table or a database: any privilege within it allows that.
    bool sees(const GrantScope& scope) const;

    /// These fail with ACCESS_DENIED, and name what is missing.
    void require(Privileges privileges, const GrantScope& scope = {}) const;
    void requireGrantOption(Privileges privileges, const GrantScope& scope) const;

private:
    Privileges unite(Privileges (Grants::*held)(const GrantScope&) const, const GrantScope& scope) const;
    void refuseAny(Privileges missing, const GrantScope& scope, std::string_view option) const;

    std::string user_;
    std::vector<std::shared_ptr<const Grants>> grants_;
};

}  // namespace millrace
