

#include "base/Quoting.h"
#include "columns/ColumnBuilder.h"
#include "columns/text/ValueReader.h"
#include "expression/Evaluator.h"
#include "planner/binder/Expressions.h"
#include "planner/binder/Literals.h"
#include "sql/Printer.h"
#include "types/TypeNames.h"

namespace millrace::binder {
namespace {

using Kind = ast::Expression::Kind;

ExprPtr parameterValue(const ast::Expression& node, const Block& block) {
    const DataType type = parseType(node.names[0]);
    const Block* outermost = &block;
    while (outermost->scope.parent != nullptr) outermost = &outermost->scope.parent->block;
    if (const auto given = outermost->viewParameters.find(node.text); given != outermost->viewParameters.end()) {
        return block.cast(given->second, type);
    }
    const std::optional<std::string> text = block.binding.environment.parameter(node.text);
    if (!text) fail(ErrorCode::UNKNOWN_QUERY_PARAMETER, "Query parameter {} is not set", quote(node.text));
    try {
        ColumnBuilder value(type);
        ValueReader(type, TextStyle::Escaped, TextOptions::fromSettings(block.settings())).read(*text, value);
        return makeConstant(type, value.finish());
    } catch (const Error& error) {
        fail(ErrorCode::BAD_QUERY_PARAMETER, "Query parameter {} is {}, which is not of type {}: {}", quote(node.text),
             quote(*text), type, error.message());
    }
}

Bound bindUnaliased(const ast::ExpressionPtr& node, Scope& scope) {
    Block& block = scope.block;
    switch (node->kind) {
        case Kind::Identifier: {
            if (const auto found = block.matched.find(node); found != block.matched.end()) {
                return boundColumn(found->second, scope);
            }
            std::optional<Bound> bound = tryBindName(node->names, scope);
            if (!bound) failUnknownName(node->names, scope);
            return std::move(*bound);
        }
        case Kind::Call: return bindCall(*node, scope);
        case Kind::Subquery: return bindScalarSubquery(*node->query, scope);
        case Kind::Parameter:
            return bindOnce("{" + ast::toSql(*node), {}, scope, [&] { return parameterValue(*node, block); });
        case Kind::Lambda:
            fail(ErrorCode::BAD_ARGUMENTS, "The lambda {} may only be the first argument of a function that takes one",
                 ast::toSql(*node));
        case Kind::Matcher: {
            const ast::Expressions columns = expandMatchers({ast::withAlias(node, "")}, scope);
            if (columns.size() == 1) return bindNode(columns[0], scope);
            fail(ErrorCode::UNSUPPORTED_METHOD, "{} stands for {} columns where one is needed", ast::toSql(*node),
                 columns.size());
        }
        default:
            return {.expr = bindLiteral(*node),
                    .identity = block.binding.identify(static_cast<char>(node->kind) + node->text)};
    }
}

/// An alias stands for its expression wherever it is used, so each is bound once for each scope that uses it.
Bound bindAliased(const ast::ExpressionPtr& node, Scope& scope) {
    auto& cache = scope.boundAliases[scope.block.version()];
    if (const auto found = cache.find(node); found != cache.end()) return found->second;

    // Every expression that has this alias is hidden at once, under the first of them.
    const ast::ExpressionPtr first = scope.repeatedAliases.contains(node.get()) ? scope.aliases.at(node->alias) : node;
    const Binding::Expansion expansion(scope.block.binding, first.get());
    Bound bound = bindUnaliased(node, scope);
    if (node != first && !first->is(Kind::Lambda)) {
        const Bound earlier = bindUnaliased(first, scope);
        if (earlier.identity != bound.identity && !sameExpr(*earlier.expr, *bound.expr)) {
            fail(ErrorCode::MULTIPLE_EXPRESSIONS_FOR_ALIAS, "Two different expressions have one alias: {} and {}",
                 ast::toSql(*first), ast::toSql(*node));
        }
    }
    if (expansion.isSelfContained()) cache.emplace(node, bound);
    return bound;
}

/// A use of what is already bound must not draw another random number.
void noteReuse(const ExprPtr& expr, Block& block) {
    if (!expr->deterministic && expr->isCall()) block.postponed.sharedVolatiles.insert(expr.get());
}

}  // namespace

Bound bindNode(const ast::ExpressionPtr& node, Scope& scope) {
    const Binding::Visit visit(scope.block.binding);
    if (node->alias.empty()) return bindUnaliased(node, scope);
    const bool wasBound = scope.boundAliases[scope.block.version()].contains(node);
    Bound bound = bindAliased(node, scope);
    if (wasBound && !bound.isLocal) noteReuse(bound.expr, scope.block);
    return bound;
}

Bounds bindAll(const ast::Expressions& nodes, Scope& scope) {
    Bounds bounds;
    for (const ast::ExpressionPtr& node : expandMatchers(nodes, scope)) bounds.push_back(bindNode(node, scope));
    return bounds;
}

ExprPtr bindConstant(const ast::ExpressionPtr& node, Scope& scope, std::string_view what) {
    const bool filledNow = std::exchange(scope.block.fillsSetsNow, true);
    ExprPtr expr = substitute(bindNode(node, scope).expr, scope.block.constants);
    scope.block.fillsSetsNow = filledNow;
    if (expr->isConstant()) return expr;
    if (!columnsOf(expr).empty()) {
        fail(ErrorCode::BAD_ARGUMENTS, "{} must be a constant, and {} is not", what, ast::toSql(*node));
    }
    return makeConstant(expr->type, evaluateConstant(expr));
}

Bound boundColumn(const Field& field, Scope& scope) {
    const Identity identity = scope.block.binding.identify(fmt::format("@{}", field.id));
    return asKey({.expr = makeColumn(field), .identity = identity}, scope.block);
}

ExprPtr nullConstant() { return makeConstant(DataType::null(), Value()); }

ExprPtr withElementNames(const ExprPtr& tuple, std::vector<std::string> names) {
    const bool areDistinct = std::unordered_set<std::string_view>(names.begin(), names.end()).size() == names.size();
    return areDistinct ? relabel(tuple, DataType::tuple(tuple->type.children(), std::move(names))) : tuple;
}

Bound asKey(Bound bound, const Block& block) {
    if (block.version() == 0) return bound;
    if (const auto key = block.keys.find(bound.identity); key != block.keys.end()) bound.expr = makeColumn(key->second);
    return bound;
}

Bound bindOnce(std::string_view head, const Bounds& parts, Scope& scope, const std::function<ExprPtr()>& make) {
    Block& block = scope.block;
    Bound bound =
        asKey({.identity = block.binding.identify(head, parts), .isLocal = std::ranges::any_of(parts, &Bound::isLocal)},
              block);
    if (bound.expr) return bound;

    auto& known = block.known[block.version()];
    const auto& beforeGrouping = block.known[0];
    if (const auto found = known.find(bound.identity); found != known.end()) {
        bound.expr = found->second;
        noteReuse(bound.expr, block);
    } else if (const auto before = beforeGrouping.find(bound.identity);
               before != beforeGrouping.end() && before->second->isConstant() && parts.empty()) {
        bound.expr = before->second;
    } else {
        bound.expr = make();
        block.checkStepCount();
        if (!bound.isLocal) known.emplace(bound.identity, bound.expr);
    }
    return bound;
}

}  // namespace millrace::binder
