#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/Integers.h"

namespace millrace {

struct SettingDefinition {
    enum class Support : UInt8 {
        Honoured,
        Ignored,  ///< It only tunes ClickHouse's internals.
        Refused,  ///< It would change results and is not built, so it must stay at its default.
        Alias,    ///< Another name for the setting in `defaultValue`.
    };

    std::string_view name;
    Support support;
    std::string_view type;
    std::string defaultValue;

    /// The one spelling of a value: `1` for `true`, `1000` for `1k`. Fails if this setting cannot take it.
    std::string accept(std::string_view value) const;
};

/// The known settings. A table is a TSV file that is compiled into the program and searched where it lies, so it costs
/// nothing at start-up. Its lines hold the fields of SettingDefinition, with C's escapes, and are sorted by name.
class SettingsTable {
public:
    static SettingsTable forQueries();
    static SettingsTable forMergeTree();

    std::optional<SettingDefinition> find(std::string_view name) const;
    /// Follows an alias. Fails with UNKNOWN_SETTING and the nearest names.
    SettingDefinition get(std::string_view name) const;
    std::vector<SettingDefinition> all() const;

private:
    explicit SettingsTable(std::string_view lines) : lines_(lines) {}

    std::string_view lines_;
};

}  // namespace millrace
