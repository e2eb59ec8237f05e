#include "interpreter/access/Rights.h"

#include "base/Error.h"
#include "interpreter/access/Grants.h"

namespace millrace {

Privileges Rights::unite(Privileges (Grants::*held)(const GrantScope&) const, const GrantScope& scope) const {
    Privileges united = isUnlimited() ? privilege::kAll : 0;
    for (const auto& grants : grants_) united |= (*grants.*held)(scope);
    return united;
}

bool Rights::holds(Privileges privileges, const GrantScope& scope) const {
    return (privileges & ~unite(&Grants::throughout, scope)) == 0;
}

bool Rights::sees(const GrantScope& scope) const { return unite(&Grants::somewhere, scope) != 0; }

void Rights::require(Privileges privileges, const GrantScope& scope) const {
    refuseAny(privileges & ~unite(&Grants::throughout, scope), scope, "");
}

void Rights::requireGrantOption(Privileges privileges, const GrantScope& scope) const {
    refuseAny(privileges & ~unite(&Grants::grantableThroughout, scope), scope, " WITH GRANT OPTION");
}

void Rights::refuseAny(Privileges missing, const GrantScope& scope, std::string_view option) const {
    if (missing == 0) return;
    if (user_.empty()) fail(ErrorCode::ACCESS_DENIED, "A key, an index or a TTL cannot read another table or a file");
    fail(ErrorCode::ACCESS_DENIED,
         "{}: Not enough privileges. To execute this query, it's necessary to have the grant {}{}", user_,
         privilegesToSql(missing, scope), option);
}

}  // namespace millrace
