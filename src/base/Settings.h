#pragma once

#include <map>
#include <string>
#include <string_view>

#include "base/Integers.h"

namespace millrace {

/// The settings of a session or a query: the defaults of the settings table, and what the user changed.
/// Code reads a setting by its name while it plans, never per row, so a new setting recompiles nothing.
class Settings {
public:
    /// Checks the name and the value. Refuses a value that would change results and is not honoured.
    void set(std::string_view name, std::string_view value);
    void reset(std::string_view name);

    bool flag(std::string_view name) const;
    UInt64 number(std::string_view name) const;
    Float64 real(std::string_view name) const;
    std::string text(std::string_view name) const;

    bool isChanged(std::string_view name) const { return changed_.contains(name); }
    const std::map<std::string, std::string, std::less<>>& changed() const { return changed_; }

private:
    std::map<std::string, std::string, std::less<>> changed_;
};

}  // namespace millrace
