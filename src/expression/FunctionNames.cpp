#include "expression/FunctionNames.h"

#include <ranges>

#include <absl/strings/ascii.h>

#include "base/Error.h"
#include "base/Suggestions.h"
#include "expression/FunctionRegistry.h"

namespace millrace {

std::string describe(Arity arity) {
    if (arity.most == arity.least) return std::to_string(arity.least);
    return arity.most == kAny ? fmt::format("{} or more", arity.least)
                              : fmt::format("{} to {}", arity.least, arity.most);
}

std::string_view FunctionNames::add(std::string_view names, size_t definition) {
    std::string_view first;
    for (const auto word : std::views::split(names, ' ')) {
        std::string_view name(word);
        if (name.ends_with('*')) {
            name.remove_suffix(1);
            lowercase_.emplace(keep(absl::AsciiStrToLower(name)), definition);
        }
        if (first.empty()) first = name;
        if (!exact_.emplace(name, definition).second) {
            fail(ErrorCode::LOGICAL_ERROR, "Function {} is defined twice", name);
        }
    }
    return first;
}

std::optional<size_t> FunctionNames::find(std::string_view name) const {
    if (const auto found = exact_.find(name); found != exact_.end()) return found->second;
    const auto found = lowercase_.find(absl::AsciiStrToLower(name));
    return found == lowercase_.end() ? std::nullopt : std::optional(found->second);
}

std::string FunctionNames::suggestionsFor(std::string_view name) const {
    auto names = std::ranges::to<std::vector>(std::views::keys(exact_));
    std::ranges::sort(names);
    return didYouMean(name, names);
}

}  // namespace millrace
