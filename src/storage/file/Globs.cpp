#include "storage/file/Globs.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fnmatch.h>

#include "base/Error.h"

namespace millrace {
namespace {

constexpr size_t kMaxChoices = 100'000;

void checkChoices(size_t count) {
    if (count > kMaxChoices) fail(ErrorCode::BAD_ARGUMENTS, "The braces in a path give over {} choices", kMaxChoices);
}

/// What stands between two braces.
std::vector<std::string> choicesOf(std::string_view list) {
    const std::pair<std::string_view, std::string_view> ends = absl::StrSplit(list, absl::MaxSplits("..", 1));
    UInt32 first = 0;
    UInt32 last = 0;
    if (!absl::SimpleAtoi(ends.first, &first) || !absl::SimpleAtoi(ends.second, &last))
        return absl::StrSplit(list, ',');
    if (first > last) std::swap(first, last);
    checkChoices(last - first);
    const size_t digits = ends.first.starts_with('0') ? ends.first.size() : 1;
    std::vector<std::string> numbers;
    for (UInt64 number = first; number <= last; ++number) numbers.push_back(fmt::format("{:0{}}", number, digits));
    return numbers;
}

}  // namespace

bool hasGlobs(std::string_view pattern) { return pattern.contains('{') || hasWildcards(pattern); }

bool hasWildcards(std::string_view pattern) { return pattern.find_first_of("*?") != std::string_view::npos; }

std::vector<std::string> expandBraces(std::string_view pattern) {
    std::vector<std::string> patterns(1);
    while (!pattern.empty()) {
        const size_t open = pattern.find('{');
        const size_t close = pattern.find('}', open);
        const bool found = close != std::string_view::npos;
        const auto choices =
            found ? choicesOf(pattern.substr(open + 1, close - open - 1)) : std::vector<std::string>(1);
        checkChoices(patterns.size() * choices.size());
        std::vector<std::string> longer;
        for (const std::string& start : patterns) {
            for (const std::string& choice : choices) {
                longer.push_back(fmt::format("{}{}{}", start, found ? pattern.substr(0, open) : pattern, choice));
            }
        }
        patterns = std::move(longer);
        pattern.remove_prefix(found ? close + 1 : pattern.size());
    }
    return patterns;
}

std::vector<std::string> splitPattern(std::string_view pattern) {
    std::vector<std::string> parts;
    for (std::string_view part : absl::StrSplit(pattern, '/', absl::SkipEmpty())) {
        if (part.starts_with("**")) {
            if (parts.empty() || parts.back() != "**") parts.emplace_back("**");
            if (part == "**") continue;
            part.remove_prefix(1);
        }
        parts.emplace_back(part);
    }
    if (!parts.empty() && parts.back() == "**") parts.emplace_back("*");
    return parts;
}

bool matchesName(const std::string& part, const std::string& name) {
    const std::string pattern = absl::StrReplaceAll(part, {{"[", "[[]"}});
    return fnmatch(pattern.c_str(), name.c_str(), FNM_NOESCAPE | FNM_PERIOD) == 0;
}

bool matchesPath(const std::vector<std::string>& parts, std::string_view path) {
    const std::vector<std::string> names = absl::StrSplit(path, '/', absl::SkipEmpty());
    // Whether the parts so far can match exactly the first `i` names.
    std::vector<UInt8> reached(names.size() + 1);
    reached[0] = 1;
    for (const std::string& part : parts) {
        const bool descends = part == "**";
        std::vector<UInt8> next = descends ? reached : std::vector<UInt8>(reached.size());
        for (size_t i = 0; i < names.size(); ++i) {
            if ((descends ? next : reached)[i] != 0 && matchesName(part, names[i])) next[i + 1] = 1;
        }
        reached = std::move(next);
    }
    return reached.back() != 0;
}

}  // namespace millrace
