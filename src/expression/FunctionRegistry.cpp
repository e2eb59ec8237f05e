#include "expression/FunctionRegistry.h"

#include <deque>
#include <ranges>

#include <absl/strings/ascii.h>

#include "base/Suggestions.h"

namespace millrace {
namespace {

using Families = std::vector<std::pair<std::string_view, void (*)(FunctionRegistry&)>>;

Families& families() {
    static Families all;
    return all;
}

}  // namespace

struct FunctionRegistry::Contents {
    std::deque<FunctionDefinition> definitions;
    std::deque<std::string> texts;
    std::unordered_map<std::string_view, const FunctionDefinition*> byName;
    std::unordered_map<std::string_view, const FunctionDefinition*> byLowercaseName;
    std::string_view family;
};

FunctionFamily::FunctionFamily(std::string_view title, void (*define)(FunctionRegistry&)) noexcept {
    families().emplace_back(title, define);
}

FunctionRegistry::FunctionRegistry() : contents_(std::make_unique<Contents>()) {
    contents_->byName.reserve(2048);
    for (const auto& [title, define] : families()) {
        contents_->family = title;
        define(*this);
    }
}

FunctionRegistry::~FunctionRegistry() = default;

const FunctionRegistry& FunctionRegistry::instance() {
    static const FunctionRegistry registry;
    return registry;
}

void FunctionRegistry::add(FunctionDefinition definition) {
    FunctionDefinition& kept = contents_->definitions.emplace_back(std::move(definition));
    kept.family = contents_->family;
    for (const auto word : std::views::split(kept.names, ' ')) {
        std::string_view name(word);
        if (name.ends_with('*')) {
            name.remove_suffix(1);
            contents_->byLowercaseName.emplace(keep(absl::AsciiStrToLower(name)), &kept);
        }
        if (kept.name.empty()) kept.name = name;
        if (!contents_->byName.emplace(name, &kept).second) {
            fail(ErrorCode::LOGICAL_ERROR, "Function {} is defined twice", name);
        }
    }
}

std::string_view FunctionRegistry::keep(std::string text) { return contents_->texts.emplace_back(std::move(text)); }

const FunctionDefinition* FunctionRegistry::find(std::string_view name) const {
    if (const auto found = contents_->byName.find(name); found != contents_->byName.end()) return found->second;
    const auto found = contents_->byLowercaseName.find(absl::AsciiStrToLower(name));
    return found == contents_->byLowercaseName.end() ? nullptr : found->second;
}

const FunctionDefinition& FunctionRegistry::get(std::string_view name) const {
    if (const FunctionDefinition* definition = find(name)) return *definition;
    auto names = std::ranges::to<std::vector>(std::views::keys(contents_->byName));
    std::ranges::sort(names);
    fail(ErrorCode::UNKNOWN_FUNCTION, "Function with name `{}` does not exist{}", name, didYouMean(name, names));
}

std::vector<const FunctionDefinition*> FunctionRegistry::all() const {
    std::vector<const FunctionDefinition*> definitions;
    for (const FunctionDefinition& definition : contents_->definitions) definitions.push_back(&definition);
    return definitions;
}

}  // namespace millrace
