#include "storage/file/Globs.h"

#include <filesystem>

#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fnmatch.h>

#include "base/Error.h"
#include "base/FileSystem.h"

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

void collect(const std::string& path, std::span<const std::string> parts, std::vector<std::string>& found) {
    const std::string where = path.empty() ? "." : path;
    const std::optional<FileStatus> status = FileSystem::local().status(where);
    if (!status || status->isDirectory == parts.empty()) return;
    if (parts.empty()) {
        found.push_back(path);
        return;
    }
    const auto inside = [&](const std::string& name) { return (std::filesystem::path(path) / name).string(); };
    const std::string& part = parts.front();
    if (!hasGlobs(part)) {
        collect(inside(part), parts.subspan(1), found);
        return;
    }
    const bool descends = part == "**";
    if (descends && parts.size() > 1) collect(path, parts.subspan(1), found);
    const std::string pattern = absl::StrReplaceAll(part, {{"[", "[[]"}});
    for (const std::string& name : FileSystem::local().list(where)) {
        if (fnmatch(pattern.c_str(), name.c_str(), FNM_NOESCAPE | FNM_PERIOD) != 0) continue;
        if (!descends || parts.size() == 1) collect(inside(name), parts.subspan(1), found);
        if (descends && !std::filesystem::is_symlink(inside(name))) collect(inside(name), parts, found);
    }
}

}  // namespace

bool hasGlobs(std::string_view path) { return path.find_first_of("*?{") != std::string_view::npos; }

std::vector<std::string> expandGlobs(const std::string& pattern) {
    std::vector<std::string> found;
    for (const std::string& choice : expandBraces(pattern)) {
        const std::vector<std::string> parts = absl::StrSplit(choice, '/', absl::SkipEmpty());
        collect(choice.starts_with('/') ? "/" : "", parts, found);
    }
    return found;
}

}  // namespace millrace
