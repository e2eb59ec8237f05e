#pragma once

#include <mutex>
#include <optional>

#include "interpreter/access/Rights.h"

namespace millrace {

namespace ast {
struct AccessCommand;
}
class Catalog;
class Principals;

/// The users and roles of one catalog, which are read on first use. Thread-safe.
class AccessControl {
public:
    explicit AccessControl(Catalog& catalog) : catalog_(catalog) {}

    /// As they are now.
    std::shared_ptr<const Principals> principals() const;
    /// Makes a change, as Principals::apply does. When it returns, the change is durable.
    void change(const ast::AccessCommand& command);

    /// Returns the user's serial. One who has no password must be local. Fails with AUTHENTICATION_FAILED.
    UInt64 authenticate(const std::string& user, std::string_view password, bool isLocal) const;
    /// Fails with UNKNOWN_USER if there is no such user, or if `serial` is that of one who was dropped.
    Rights rightsOf(const std::string& user, std::optional<UInt64> serial = {}) const;

private:
    Catalog& catalog_;
    /// Held through the whole of a change, which readers need not wait for.
    std::mutex changing_;
    mutable std::mutex mutex_;
    mutable std::shared_ptr<const Principals> principals_;
};

}  // namespace millrace
