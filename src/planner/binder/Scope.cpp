#include "planner/binder/Scope.h"

namespace millrace::binder {
namespace {

/// Keeps the binder's recursion inside a thread's stack.
constexpr size_t kDeepestVisit = 2500;
constexpr size_t kMostSteps = 256;

}  // namespace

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
        signature.append_range(std::bit_cast<std::array<char, sizeof(Identity)>>(part.identity));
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

Binding::Visit::Visit(Binding& binding, size_t weight) : binding_(binding) {
    binding.visits_ += weight;
    if (binding.visits_ > binding.maxSize_) {
        fail(ErrorCode::TOO_BIG_AST, "Expanded, the query has more than {} elements (max_expanded_ast_elements)",
             binding.maxSize_);
    }
    if (binding.depth_ == kDeepestVisit) {
        fail(ErrorCode::TOO_DEEP_AST, "Expanded, the query is more than {} levels deep", kDeepestVisit);
    }
    ++binding.depth_;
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

void Scope::declareAliases(const ast::ExpressionPtr& expression) {
    if (!expression) return;
    if (!expression->alias.empty() && aliases.try_emplace(expression->alias, expression).first->second != expression) {
        repeatedAliases.insert(expression.get());
    }
    if (!expression->is(ast::Expression::Kind::Call)) return;
    declareAliases(expression->parameters);
    declareAliases(expression->arguments);
    if (expression->window) declareAliases(*expression->window);
}

void Scope::declareAliases(const ast::Expressions& expressions) {
    for (const ast::ExpressionPtr& expression : expressions) declareAliases(expression);
}

void Scope::declareAliases(const ast::Window& window) {
    declareAliases(window.partitionBy);
    for (const ast::OrderItem& item : window.orderBy) declareAliases(item.expression);
}

Block::Block(Binding& statement, const FunctionContext& settings)
    : binding(statement), scope{.block = *this}, context_(&settings) {}

Block::Block(Scope& parent, Nesting how) : Block(parent.block.binding, parent.block.context()) {
    scope.parent = &parent;
    nesting = how;
    depth = parent.block.depth + 1;
}

FunctionContext& Block::editContext() {
    if (!ownContext_) ownContext_ = std::make_unique<FunctionContext>(*context_);
    context_ = ownContext_.get();
    return *ownContext_;
}

void Block::applySettings(const ast::SettingChanges& changes) {
    for (const auto& [name, value] : changes) {
        if (name.starts_with("param_")) continue;
        if (value) {
            editContext().settings.set(name, *value);
        } else {
            editContext().settings.reset(name);
        }
    }
}

void Block::declareWith(const ast::Select& query) {
    scope.declareAliases(query.with);
    for (const ast::CommonTable& table : query.commonTables) {
        if (!commonTables.try_emplace(table.name, &table, query.recursive).second) {
            fail(ErrorCode::MULTIPLE_EXPRESSIONS_FOR_ALIAS, "WITH defines the table `{}` twice", table.name);
        }
    }
}

void Block::checkStepCount() const {
    const size_t joins = select != nullptr ? select->joins.size() : 0;
    if (joins + postponed.windowOrders.size() + postponed.arrayJoins.size() + postponed.subqueries.size() >
        kMostSteps) {
        fail(ErrorCode::TOO_BIG_AST,
             "One SELECT may have at most {} joins, windows, arrayJoin calls and correlated subqueries in all",
             kMostSteps);
    }
}

void Block::setSources(Sources replacement) {
    sources = std::move(replacement);
    scope.boundAliases = {};
}

}  // namespace millrace::binder
