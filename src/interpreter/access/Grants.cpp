#include "interpreter/access/Grants.h"

namespace millrace {

Grants::Held Grants::at(const GrantScope& scope) const {
    const auto found = entries_.find(scope);
    return found == entries_.end() ? inherited(scope) : found->second;
}

Grants::Held Grants::inherited(const GrantScope& scope) const {
    if (scope.database.empty()) return {};
    const Held outer = at({.database = scope.table.empty() ? "" : scope.database});
    return {.privileges = outer.privileges & privilege::kOnTables, .grantable = outer.grantable & privilege::kOnTables};
}

Grants::Held Grants::fold(const GrantScope& scope, bool intersects) const {
    Held result = at(scope);
    for (auto inner = entries_.upper_bound(scope); inner != entries_.end() && scope.contains(inner->first); ++inner) {
        const auto& [privileges, grantable] = inner->second;
        result.privileges =
            intersects ? result.privileges & (privileges | ~privilege::kOnTables) : result.privileges | privileges;
        result.grantable =
            intersects ? result.grantable & (grantable | ~privilege::kOnTables) : result.grantable | grantable;
    }
    return result;
}

void Grants::apply(const Rule& rule) {
    const auto first = entries_.emplace(rule.scope, at(rule.scope)).first;
    for (auto entry = first; entry != entries_.end() && rule.scope.contains(entry->first);) {
        Held& held = entry->second;
        const Privileges changed = rule.privileges & entry->first.applicable();
        if (rule.revokes) {
            held.grantable &= ~changed;
            if (!rule.grantOption) held.privileges &= ~changed;
        } else {
            held.privileges |= changed;
            if (rule.grantOption) held.grantable |= changed;
        }
        entry = held == inherited(entry->first) ? entries_.erase(entry) : std::next(entry);
    }
}

std::vector<Grants::Rule> Grants::rules() const {
    std::vector<Rule> rules;
    for (const auto& [scope, held] : entries_) {
        const Held outer = inherited(scope);
        const auto add = [&](Privileges privileges, bool revokes, bool grantOption) {
            if (privileges != 0) rules.push_back({scope, privileges, revokes, grantOption});
        };
        add(held.privileges & ~outer.privileges & ~held.grantable, false, false);
        add(held.grantable & ~outer.grantable, false, true);
        add(outer.privileges & ~held.privileges, true, false);
        add(outer.grantable & ~held.grantable & held.privileges, true, true);
    }
    return rules;
}

}  // namespace millrace
