#include "base/SettingsTable.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <charconv>
#include <cmath>
#include <limits>

#include <absl/strings/escaping.h>
#include <absl/strings/match.h>

#include "base/Error.h"
#include "base/Quoting.h"
#include "base/Suggestions.h"

namespace millrace {
namespace {

#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wc23-extensions"
constexpr char kQuerySettings[] = {
#embed "Settings.tsv"
};
constexpr char kMergeTreeSettings[] = {
#embed "MergeTreeSettings.tsv"
};
#pragma clang diagnostic pop

/// The values of the enumerated types that have a setting which is not ignored.
constexpr auto kChoices = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"DateTimeInputFormat", "basic,best_effort,best_effort_us"},
    {"DateTimeOutputFormat", "simple,iso,unix_timestamp"},
    {"DateTimeOverflowBehavior", "ignore,throw,saturate"},
    {"DefaultTableEngine", "None,Log,StripeLog,MergeTree,ReplacingMergeTree,Memory"},
    {"JoinStrictness", ",ALL,ANY"},
    {"OverflowMode", "throw,break"},
    {"OverflowModeGroupBy", "throw,break,any"},
    {"SetOperationMode", ",ALL,DISTINCT"},
    {"TotalsAndUnits", "refuse,skip,keep"},
    {"TotalsMode", "before_having,after_having_exclusive,after_having_inclusive,after_having_auto"},
});

/// Removes the text up to and including `separator`, and returns what came before it.
std::string_view takeUntil(std::string_view& text, char separator) {
    const std::string_view head = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(head.size() + 1, text.size()));
    return head;
}

SettingDefinition parseLine(std::string_view line) {
    using enum SettingDefinition::Support;
    const std::string_view name = takeUntil(line, '\t');
    const std::string_view word = takeUntil(line, '\t');
    const std::string_view type = takeUntil(line, '\t');
    auto support = Ignored;
    if (word == "honoured") support = Honoured;
    if (word == "refused") support = Refused;
    if (word == "alias") support = Alias;
    SettingDefinition setting{.name = name, .support = support, .type = type, .defaultValue = std::string(line)};
    if (line.contains('\\')) absl::CUnescape(line, &setting.defaultValue);
    return setting;
}

std::optional<std::string> spellReal(std::string_view text) {
    Float64 number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    if (error != std::errc() || end != text.end() || !std::isfinite(number)) return {};
    return fmt::to_string(number);
}

/// Takes a number of any notation, and a suffix such as `k`, `G` or `Mi`.
std::optional<std::string> spellUnsigned(std::string_view text) {
    UInt64 whole = 0;
    if (const auto [end, error] = std::from_chars(text.begin(), text.end(), whole);
        error == std::errc() && end == text.end()) {
        return fmt::to_string(whole);
    }
    Float64 number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    if (error != std::errc()) return {};
    if (const std::string_view suffix(end, text.end()); !suffix.empty()) {
        const size_t power = std::string_view("kMGT").find(suffix[0] == 'K' ? 'k' : suffix[0]);
        if (power == std::string_view::npos || (suffix.size() > 1 && suffix.substr(1) != "i")) return {};
        number *= std::pow(suffix.size() > 1 ? 1024 : 1000, power + 1);
    }
    if (std::isnan(number) || number < 0 || number >= 0x1p64) return {};
    return fmt::to_string(static_cast<UInt64>(number));
}

std::optional<std::string> spell(std::string_view type, std::string_view value) {
    if (type == "MaxThreads" || type.ends_with("Auto")) {
        if (value.starts_with("auto") || (type == "MaxThreads" && value == "0")) return "auto";
    }
    const bool isBool = type.starts_with("Bool");
    if (isBool || type.contains("Int")) {
        if (absl::EqualsIgnoreCase(value, "true")) return "1";
        if (absl::EqualsIgnoreCase(value, "false")) return "0";
    }
    if (isBool) return value == "0" || value == "1" ? std::optional<std::string>(value) : std::nullopt;
    if (type.starts_with("Float") || type == "Double" || type == "Seconds" || type == "Int32" || type == "Int64") {
        return spellReal(value);
    }
    if (type.contains("UInt") || type == "MaxThreads" || type == "Milliseconds") {
        auto number = spellUnsigned(value);
        return type.starts_with("NonZero") && number == "0" ? std::nullopt : number;
    }
    if (type == "Char" && value.size() != 1) return {};
    for (auto [name, choices] : kChoices) {
        if (name != type) continue;
        while (!choices.empty()) {
            const std::string_view choice = takeUntil(choices, ',');
            if (absl::EqualsIgnoreCase(choice, value)) return std::string(choice);
        }
        return {};
    }
    return std::string(value);
}

}  // namespace

std::string SettingDefinition::accept(std::string_view value) const {
    std::optional<std::string> spelled = spell(type, value);
    if (!spelled) fail(ErrorCode::BAD_ARGUMENTS, "Setting {} is of type {} and cannot be {}", name, type, quote(value));
    if (support == Support::Refused && *spelled != defaultValue) {
        fail(ErrorCode::NOT_IMPLEMENTED, "Setting {} is supported only at its default, {}", name, quote(defaultValue));
    }
    return *std::move(spelled);
}

SettingsTable SettingsTable::forQueries() { return SettingsTable({kQuerySettings, sizeof(kQuerySettings)}); }

SettingsTable SettingsTable::forMergeTree() { return SettingsTable({kMergeTreeSettings, sizeof(kMergeTreeSettings)}); }

std::optional<SettingDefinition> SettingsTable::find(std::string_view name) const {
    // Where a name of each hash was last found. Every statement reads the same few dozen settings.
    static constinit std::array<std::atomic<UInt32>, 4096> hints{};
    std::atomic<UInt32>& hint = hints[std::hash<std::string_view>()(name) % hints.size()];
    size_t start = hint.load(std::memory_order_relaxed);
    if (start >= lines_.size() || (start != 0 && lines_[start - 1] != '\n')) start = 0;

    for (std::string_view candidates = lines_; !candidates.empty();) {
        std::string_view later = candidates.substr(start);
        const std::string_view line = takeUntil(later, '\n');
        const auto order = name <=> line.substr(0, line.find('\t'));
        if (order == 0) {
            if (candidates.size() != lines_.size()) hint.store(line.data() - lines_.data(), std::memory_order_relaxed);
            return parseLine(line);
        }
        candidates = order < 0 ? candidates.substr(0, start) : later;
        start = candidates.substr(0, candidates.size() / 2).rfind('\n') + 1;
    }
    return {};
}

SettingDefinition SettingsTable::get(std::string_view name) const {
    if (auto found = find(name)) {
        return found->support == SettingDefinition::Support::Alias ? get(found->defaultValue) : *std::move(found);
    }
    std::vector<std::string_view> names;
    for (const SettingDefinition& setting : all()) names.push_back(setting.name);
    fail(ErrorCode::UNKNOWN_SETTING, "Unknown setting {}{}", quote(name), didYouMean(name, names));
}

std::vector<SettingDefinition> SettingsTable::all() const {
    std::vector<SettingDefinition> settings;
    for (std::string_view rest = lines_; !rest.empty();) settings.push_back(parseLine(takeUntil(rest, '\n')));
    return settings;
}

}  // namespace millrace
