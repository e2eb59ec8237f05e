#include "interpreter/access/AccessControl.h"

#include "base/Error.h"
#include "interpreter/access/Principals.h"
#include "storage/Catalog.h"
#include "storage/Transaction.h"

namespace millrace {

std::shared_ptr<const Principals> AccessControl::principals() const {
    const std::scoped_lock lock(mutex_);
    if (!principals_) principals_ = std::make_shared<const Principals>(catalog_.accessRules());
    return principals_;
}

void AccessControl::change(const ast::AccessCommand& command) {
    const std::scoped_lock changing(changing_);
    const auto changed = std::make_shared<Principals>(*principals());
    changed->apply(command);
    const std::string sql = changed->toSql();
    // What the next start could not read back would lock everyone out.
    if (Principals(sql).toSql() != sql) fail(ErrorCode::LOGICAL_ERROR, "The users and grants cannot be stored");
    Transaction transaction;
    catalog_.setAccessRules(sql, transaction);
    transaction.commit();
    const std::scoped_lock lock(mutex_);
    principals_ = changed;
}

UInt64 AccessControl::authenticate(const std::string& user, std::string_view password, bool isLocal) const {
    const auto all = principals();
    const Principal* found = all->find(user);
    if (found != nullptr && found->password) {
        if (found->password->matches(password)) return found->serial;
    } else if (found != nullptr && !found->isRole && password.empty() && isLocal) {
        return found->serial;
    } else {
        Password::pretendToCheck(password);
    }
    fail(
        ErrorCode::AUTHENTICATION_FAILED, "{}: the password is wrong, or there is no such user{}", user,
        isLocal ? "" : ". A user with no password can connect only from this machine, and not for another site's page");
}

Rights AccessControl::rightsOf(const std::string& user, std::optional<UInt64> serial) const {
    if (user == kDefaultUser) return {user, {}};
    const auto all = principals();
    const Principal* found = all->find(user);
    if (found == nullptr || found->isRole || found->serial != serial.value_or(found->serial)) {
        fail(ErrorCode::UNKNOWN_USER, "User {} does not exist, or has been dropped", user);
    }
    std::vector<std::shared_ptr<const Grants>> grants;
    for (const std::string& name : all->withRoles(user)) grants.emplace_back(all, &all->find(name)->grants);
    return {user, std::move(grants)};
}

}  // namespace millrace
