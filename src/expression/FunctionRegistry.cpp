#include "expression/FunctionRegistry.h"

#include <deque>

#include "expression/AddedFunctions.h"
#include "expression/FunctionNames.h"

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
    FunctionNames names;
    std::string_view family;
};

FunctionFamily::FunctionFamily(std::string_view title, void (*define)(FunctionRegistry&)) noexcept {
    families().emplace_back(title, define);
}

FunctionRegistry::FunctionRegistry() : contents_(std::make_unique<Contents>()) {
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
    definition.name = contents_->names.add(definition.names, contents_->definitions.size());
    definition.family = contents_->family;
    contents_->definitions.push_back(std::move(definition));
}

std::string_view FunctionRegistry::keep(std::string text) { return contents_->names.keep(std::move(text)); }

const FunctionDefinition* FunctionRegistry::find(std::string_view name) const {
    const std::optional<size_t> found = contents_->names.find(name);
    return found ? &contents_->definitions[*found] : findAddedFunction(name);
}

const FunctionDefinition& FunctionRegistry::get(std::string_view name) const {
    if (const FunctionDefinition* definition = find(name)) return *definition;
    fail(ErrorCode::UNKNOWN_FUNCTION, "Function with name `{}` does not exist{}", name,
         contents_->names.suggestionsFor(name));
}

std::vector<const FunctionDefinition*> FunctionRegistry::all() const {
    std::vector<const FunctionDefinition*> definitions;
    for (const FunctionDefinition& definition : contents_->definitions) definitions.push_back(&definition);
    return definitions;
}

}  // namespace millrace
