#include "planner/binder/Scope.h"

namespace millrace::binder {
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

Block::Block(Binding& statement)
    : binding(statement), scope{.block = *this}, context_(&statement.environment.context()) {}

Block::Block(const Block& reader, Sources columns, const std::string& database)
    : binding(reader.binding),
      scope{.block = *this},
      depth(reader.depth),
      sources(std::move(columns)),
      context_(reader.context_) {
    if (!database.empty()) editContext().currentDatabase = database;
}

Block::Block(Scope& parent, Nesting how) : Block(parent.block, Sources()) {
    scope.parent = &parent;
    nesting = how;
    ++depth;
}

ExprPtr Block::call(std::string_view function, Exprs arguments) const {
    return callFunction(function, std::move(arguments), *context_);
}

ExprPtr Block::cast(const ExprPtr& value, const DataType& type) const { return castTo(value, type, *context_); }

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

bool Block::isOuterColumn(ColumnId column) const {
    return std::ranges::any_of(outerColumns, [&](const OuterColumn& outer) { return outer.field.id == column; });
}

void Block::checkStepCount() const {
    constexpr size_t kMostSteps = 256;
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
