#include "base/Suggestions.h"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <vector>

#include <fmt/ranges.h>

namespace millrace {
namespace {

/// Levenshtein's, ignoring case.
size_t editDistance(std::string_view from, std::string_view to) {
    const auto lower = [](char c) { return std::tolower(static_cast<unsigned char>(c)); };
    std::vector<size_t> row(to.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char c : from) {
        size_t diagonal = row[0]++;
        for (size_t i = 1; i < row.size(); ++i) {
            const size_t replaced = diagonal + (lower(c) == lower(to[i - 1]) ? 0 : 1);
            diagonal = row[i];
            row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
        }
    }
    return row.back();
}

}  // namespace

std::string didYouMean(std::string_view name, std::span<const std::string_view> candidates) {
    constexpr size_t kLongestName = 128;
    constexpr size_t kMostShown = 3;
    if (name.size() > kLongestName) return {};
    size_t best = (name.size() + 1) / 3;
    std::vector<std::string_view> nearest;
    for (const std::string_view candidate : candidates) {
        if (candidate.size() > name.size() + best) continue;
        const size_t distance = editDistance(name, candidate);
        if (distance > best) continue;
        if (distance < best) nearest.clear();
        best = distance;
        if (nearest.size() < kMostShown && !std::ranges::contains(nearest, candidate)) nearest.push_back(candidate);
    }
    return nearest.empty() ? "" : fmt::format(". Did you mean '{}'?", fmt::join(nearest, "' or '"));
}

}  // namespace millrace
