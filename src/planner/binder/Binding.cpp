#include "planner/binder/Binding.h"

#include "base/Cancellation.h"
#include "base/Stack.h"

namespace millrace::binder {

Exprs exprsOf(const Bounds& bounds) {
    Exprs exprs;
    exprs.reserve(bounds.size());
    for (const Bound& bound : bounds) exprs.push_back(bound.expr);
    return exprs;
}

Binding::Binding(BindingEnvironment& session)
    : environment(session), maxSize_(session.context().settings.number("max_expanded_ast_elements")) {
    if (maxSize_ == 0) maxSize_ = ~size_t{0};
}

Identity Binding::identify(std::string signature) {
    const auto [entry, isNew] = identities_.try_emplace(std::move(signature), static_cast<Identity>(sizes_.size()));
    if (isNew) sizes_.push_back(1);
    return entry->second;
}

Identity Binding::identify(std::string_view head, const Bounds& parts) {
    std::string signature = fmt::format("({}:{}", head.size(), head);
    size_t size = 1;
    for (const Bound& part : parts) {
        signature.append(reinterpret_cast<const char*>(&part.identity), sizeof(Identity));
        size += sizes_[part.identity];
    }
    if (size > maxSize_) {
        fail(ErrorCode::TOO_BIG_AST, "Expanded, an expression has more than {} elements (max_expanded_ast_elements)",
             maxSize_);
    }
    const Identity identity = identify(std::move(signature));
    sizes_[identity] = size;
    return identity;
}

void Binding::count(size_t elements) {
    checkCancelled();
    elements_ += elements;
    if (elements_ <= maxSize_) return;
    fail(ErrorCode::TOO_BIG_AST, "Expanded, the query has more than {} elements (max_expanded_ast_elements)", maxSize_);
}

Binding::Visit::Visit(Binding& binding, Weight weight) : binding_(binding), levels_(weight.levels) {
    constexpr size_t kMostLevels = 2500;
    binding.count(weight.elements);
    if (binding.depth_ + levels_ > kMostLevels) {
        fail(ErrorCode::TOO_DEEP_AST, "Expanded, the query is more than {} levels deep", kMostLevels);
    }
    checkStack();
    binding.depth_ += levels_;
}

Binding::Expansion::Expansion(Binding& binding, const void* definition)
    : binding_(binding),
      definition_(definition),
      cyclesBefore_(binding.cycles_),
      isFirst_(binding.expansionLevels_.try_emplace(definition, binding.expansionLevels_.size()).second) {}

Binding::Expansion::~Expansion() {
    if (isFirst_) binding_.expansionLevels_.erase(definition_);
}

bool Binding::hides(const void* definition) {
    const auto found = expansionLevels_.find(definition);
    if (found == expansionLevels_.end()) return false;
    if (found->second + 1 < expansionLevels_.size()) ++cycles_;
    return true;
}

}  // namespace millrace::binder
