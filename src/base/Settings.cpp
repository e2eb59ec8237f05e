#include "base/Settings.h"

#include <charconv>

#include "base/SettingsTable.h"
#include "base/ThreadPool.h"

namespace millrace {
namespace {

template <class T>
T parseNumber(std::string_view text) {
    T number{};
    std::from_chars(text.begin(), text.end(), number);
    return number;
}

}  // namespace

void Settings::set(std::string_view name, std::string_view value) {
    const SettingDefinition setting = SettingsTable::forQueries().get(name);
    changed_.insert_or_assign(std::string(setting.name), setting.accept(value));
}

void Settings::reset(std::string_view name) { changed_.erase(std::string(SettingsTable::forQueries().get(name).name)); }

bool Settings::flag(std::string_view name) const { return text(name) != "0"; }

UInt64 Settings::number(std::string_view name) const {
    const std::string value = text(name);
    if (value != "auto") return parseNumber<UInt64>(value);
    return SettingsTable::forQueries().get(name).type == "MaxThreads" ? coreCount() : 0;
}

Float64 Settings::real(std::string_view name) const { return parseNumber<Float64>(text(name)); }

std::string Settings::text(std::string_view name) const {
    if (const auto changed = changed_.find(name); changed != changed_.end()) return changed->second;
    return SettingsTable::forQueries().get(name).defaultValue;
}

}  // namespace millrace
