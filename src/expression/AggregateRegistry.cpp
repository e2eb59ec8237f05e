#include "expression/AggregateRegistry.h"

#include "expression/FunctionNames.h"

namespace millrace {
namespace {

constexpr size_t kMostCombinators = 32;

auto& aggregateFamilies() {
    static std::vector<std::pair<std::string_view, void (*)(AggregateRegistry&)>> families;
    return families;
}

}  // namespace

struct AggregateRegistry::Contents {
    std::deque<AggregateDefinition> definitions;
    std::vector<CombinatorDefinition> combinators;
    FunctionNames names;
    std::string_view family;

    /// The combinator with the longest suffix that ends the name.
    const CombinatorDefinition* endingOf(std::string_view name) const {
        const CombinatorDefinition* longest = nullptr;
        for (const CombinatorDefinition& combinator : combinators) {
            if (name.ends_with(combinator.suffix) && (!longest || combinator.suffix.size() > longest->suffix.size())) {
                longest = &combinator;
            }
        }
        return longest;
    }
};

AggregateFamily::AggregateFamily(std::string_view title, void (*define)(AggregateRegistry&)) noexcept {
    aggregateFamilies().emplace_back(title, define);
}

AggregateRegistry::AggregateRegistry() : contents_(std::make_unique<Contents>()) {
    for (const auto& [title, define] : aggregateFamilies()) {
        contents_->family = title;
        define(*this);
    }
}

AggregateRegistry::~AggregateRegistry() = default;

const AggregateRegistry& AggregateRegistry::instance() {
    static const AggregateRegistry registry;
    return registry;
}

void AggregateRegistry::add(AggregateDefinition definition) {
    definition.family = contents_->family;
    definition.name = contents_->names.add(definition.names, contents_->definitions.size());
    contents_->definitions.push_back(std::move(definition));
}

void AggregateRegistry::addCombinator(CombinatorDefinition definition) {
    contents_->combinators.push_back(std::move(definition));
}

std::string_view AggregateRegistry::keep(std::string text) { return contents_->names.keep(std::move(text)); }

const AggregateDefinition* AggregateRegistry::find(std::string_view name) const {
    const std::optional<size_t> found = contents_->names.find(name);
    return found ? &contents_->definitions[*found] : nullptr;
}

const AggregateDefinition* AggregateRegistry::findStem(std::string_view name) const {
    for (size_t removed = 0; removed <= kMostCombinators; ++removed) {
        if (const AggregateDefinition* definition = find(name)) return definition;
        const CombinatorDefinition* combinator = contents_->endingOf(name);
        if (!combinator) break;
        name.remove_suffix(combinator->suffix.size());
    }
    return nullptr;
}

bool AggregateRegistry::contains(std::string_view name) const { return findStem(name) != nullptr; }

const CombinatorDefinition* AggregateRegistry::lastCombinator(std::string_view name) const {
    return find(name) || !contains(name) ? nullptr : contents_->endingOf(name);
}

std::string AggregateRegistry::suggestionsFor(std::string_view name) const {
    return contents_->names.suggestionsFor(name);
}

std::vector<const AggregateDefinition*> AggregateRegistry::all() const {
    std::vector<const AggregateDefinition*> all(contents_->definitions.size());
    std::ranges::transform(contents_->definitions, all.begin(), [](const auto& definition) { return &definition; });
    return all;
}

const std::vector<CombinatorDefinition>& AggregateRegistry::combinators() const { return contents_->combinators; }

}  // namespace millrace
