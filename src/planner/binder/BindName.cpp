#include "base/Suggestions.h"
#include "planner/binder/Expressions.h"
#include "sql/Building.h"
#include "sql/Printer.h"

namespace millrace::binder {
namespace {

using Kind = ast::Expression::Kind;

/// `arrayMap(x -> inside(x), array)`, for a part of each element.
std::optional<Bound> tryMapSubcolumn(const Bound& array, Path path, Scope& scope) {
    Binding& binding = scope.block.binding;
    const Field parameter{.name = "x", .type = array.expr->type.element()};
    const Bound element{.expr = makeColumn(parameter), .identity = binding.identify("element"), .isLocal = true};
    const std::optional<Bound> part = tryBindSubcolumn(element, path, scope);
    if (!part) return std::nullopt;
    return applyFunction("arrayMap", {{.expr = makeLambda({parameter}, part->expr), .identity = part->identity}, array},
                         scope);
}

std::optional<Bound> tryBindElement(const Bound& tuple, Path path, Scope& scope) {
    const DataType& type = tuple.expr->type;
    for (size_t index = 0; index < type.children().size(); ++index) {
        const std::string number = std::to_string(index + 1);
        const std::string& name = type.elementNames().empty() ? number : type.elementNames()[index];
        const size_t parts = static_cast<size_t>(std::ranges::count(name, '.')) + 1;
        const size_t length = name == path[0] ? 1 : parts;
        if (length > path.size() || name != joinPath(path.first(length))) continue;
        const Bound position = bindNode(ast::makeNumber(number), scope);
        return tryBindSubcolumn(applyFunction("tupleElement", {tuple, position}, scope), path.subspan(length), scope);
    }
    return std::nullopt;
}

/// The columns `n.a` and `n.b` as one value: an array of named tuples, or a tuple once they are unnested.
Bound bindNested(const std::vector<size_t>& positions, Scope& scope) {
    Bounds members;
    std::vector<std::string> names;
    for (const size_t position : positions) {
        const Field& field = scope.block.sources.columns()[position].field;
        members.push_back(boundColumn(field, scope));
        names.push_back(field.name.substr(field.name.find('.') + 1));
    }
    const bool areArrays =
        std::ranges::all_of(members, [](const Bound& member) { return member.expr->type.isArray(); });
    Bound whole = applyFunction(areArrays ? "arrayZip" : "tuple", members, scope);
    const DataType& unnamed = areArrays ? whole.expr->type.element() : whole.expr->type;
    const DataType named = DataType::tuple(unnamed.children(), std::move(names));
    return bindOnce("nested", {whole}, scope,
                    [&] { return relabel(whole.expr, areArrays ? DataType::array(named) : named); });
}

std::vector<Sources::Match> findColumns(Path path, const Block& block) {
    const bool preferLeft =
        block.sources.tables().size() != 2 || block.settings().flag("single_join_prefer_left_table");
    return block.sources.find(path, preferLeft);
}

/// Among the columns of the scope's own block.
std::optional<Bound> tryBindColumn(Path path, Scope& scope) {
    const Sources& sources = scope.block.sources;
    for (const Sources::Match& match : findColumns(path, scope.block)) {
        if (match.isNested) return bindNested(match.columns, scope);
        const Bound column = boundColumn(sources.columns()[match.columns[0]].field, scope);
        if (std::optional<Bound> part = tryBindSubcolumn(column, path.subspan(match.length), scope)) return part;
    }
    return std::nullopt;
}

/// Makes something bound in an outer block usable in `scope`, and notes the columns that the blocks between now read.
Bound reachOut(const Bound& bound, Block& owner, Scope& scope) {
    if (&owner == &scope.block) return bound;
    const ExprPtr expr = substitute(bound.expr, owner.constants);
    const ColumnSet columns = columnsOf(expr);
    rewrite(expr, [&](const ExprPtr& node) -> ExprPtr {
        if (!node->isColumn() || !columns.contains(node->column)) return nullptr;
        const Field field{.name = node->columnName, .type = node->type, .id = node->column};
        for (Block* block = &scope.block; block != &owner; block = &block->scope.parent->block) {
            if (!block->isOuterColumn(field.id)) block->outerColumns.push_back({field, &owner});
        }
        return nullptr;
    });
    return asKey({.expr = expr, .identity = bound.identity}, scope.block);
}

ast::ExpressionPtr findOwnAlias(const std::string& name, Scope& scope) {
    const auto found = scope.aliases.find(name);
    if (found == scope.aliases.end() || scope.block.binding.hides(found->second.get())) return nullptr;
    return found->second;
}

/// An alias that `definer` has, as seen from `scope`.
std::optional<Bound> tryBindAlias(Path path, Scope& definer, Scope& scope) {
    if (definer.aliases.empty()) return std::nullopt;
    for (const size_t length : {path.size(), size_t{1}}) {
        const ast::ExpressionPtr node = findOwnAlias(joinPath(path.first(length)), definer);
        if (!node || node->is(Kind::Lambda)) continue;
        // `t.x` with an alias `t` that is still a table's name.
        if (length < path.size() && scope.block.sources.findTable(path.first(1))) {
            if (std::optional<Bound> column = tryBindColumn(path, scope)) return column;
        }
        // An alias is bound where it is used. A subquery is not, so that it runs once.
        const Bound whole =
            node->is(Kind::Subquery) ? reachOut(bindNode(node, definer), definer.block, scope) : bindNode(node, scope);
        if (std::optional<Bound> part = tryBindSubcolumn(whole, path.subspan(length), scope)) return part;
    }
    return std::nullopt;
}

std::optional<Bound> tryBindParameter(Path path, Scope& definer, Scope& scope) {
    const auto found = definer.parameters.find(path[0]);
    if (found == definer.parameters.end()) return std::nullopt;
    return tryBindSubcolumn(reachOut(found->second, definer.block, scope), path.subspan(1), scope);
}

std::optional<Bound> tryBindSourceOf(Block& owner, Path path, Scope& scope) {
    if (&owner == &scope.block) return tryBindColumn(path, scope);
    const std::optional<Bound> column = tryBindColumn(path, owner.scope);
    return column ? std::optional(reachOut(*column, owner, scope)) : std::nullopt;
}

/// Functions that standard SQL writes with no parentheses.
bool isBareFunction(const std::string& name) {
    const FunctionDefinition* function = FunctionRegistry::instance().find(name);
    return function != nullptr && function->arity.least == 0 &&
           (name.starts_with("current_") || name.starts_with("CURRENT_"));
}

}  // namespace

std::optional<Bound> tryBindSubcolumn(const Bound& whole, Path path, Scope& scope) {
    if (path.empty()) return whole;
    const Binding::Visit visit(scope.block.binding);
    const DataType& type = whole.expr->type;
    const std::string& name = path[0];
    if (type.isTuple()) return tryBindElement(whole, path, scope);

    std::string_view function;
    if (type.isNullable() && name == "null") function = "isNull";
    if ((type.isArray() || type.isMap()) && name == "size0") function = "length";
    if (type.isString() && name == "size") function = "length";
    if (type.isMap() && name == "keys") function = "mapKeys";
    if (type.isMap() && name == "values") function = "mapValues";
    if (!function.empty()) return tryBindSubcolumn(applyFunction(function, {whole}, scope), path.subspan(1), scope);
    if (!type.isArray()) return std::nullopt;

    // The sizes one level down are `size0` of each element.
    std::vector<std::string> inner(path.begin(), path.end());
    for (std::string& part : inner) {
        if (part.size() == 5 && part.starts_with("size") && part[4] > '0' && part[4] <= '9') --part[4];
    }
    return tryMapSubcolumn(whole, inner, scope);
}

std::optional<Bound> tryBindName(Path path, Scope& scope) {
    bool seesColumns = true;
    for (Scope* current = &scope; current != nullptr; current = current->parent) {
        if (std::optional<Bound> bound = tryBindParameter(path, *current, scope)) return bound;

        Block& block = current->block;
        const bool hasColumns = seesColumns && current == &block.scope;
        const bool columnsFirst = hasColumns && block.settings().isChanged("prefer_column_name_to_alias") &&
                                  block.settings().flag("prefer_column_name_to_alias");
        std::optional<Bound> bound;
        if (columnsFirst) bound = tryBindSourceOf(block, path, scope);
        if (!bound) bound = tryBindAlias(path, *current, scope);
        if (!bound && hasColumns && !columnsFirst) bound = tryBindSourceOf(block, path, scope);
        if (bound) return bound;
        if (current == &block.scope) seesColumns = block.nesting == Nesting::Expression;
    }
    if (path.size() == 1 && isBareFunction(path[0])) return applyFunction(path[0], {}, scope);
    return std::nullopt;
}

void failUnknownName(Path path, const Scope& scope) {
    std::vector<std::string_view> candidates;
    for (const SourceColumn& column : scope.block.sources.columns()) candidates.push_back(column.field.name);
    for (const Scope* current = &scope; current != nullptr; current = current->parent) {
        for (const auto& [name, bound] : current->parameters) candidates.push_back(name);
        for (const auto& [name, node] : current->aliases) {
            if (!scope.block.binding.hides(node.get())) candidates.push_back(name);
        }
    }
    fail(ErrorCode::UNKNOWN_IDENTIFIER, "Unknown identifier `{}`{}", joinPath(path),
         didYouMean(path.back(), candidates));
}

ast::ExpressionPtr findAlias(const std::string& name, Scope& scope) {
    for (Scope* current = &scope; current != nullptr; current = current->parent) {
        if (current->parameters.contains(name)) break;
        if (ast::ExpressionPtr node = findOwnAlias(name, *current)) return node;
    }
    return nullptr;
}

std::string resultName(const ast::Expression& node, Scope& scope) {
    const Sources& sources = scope.block.sources;
    return ast::columnName(node, [&](const ast::Expression& identifier) {
        const Path path = identifier.names;
        if (path.size() == 1) return path[0];
        const std::vector<Sources::Match> matches = findColumns(path, scope.block);
        if (matches.empty() || matches[0].isNested) return joinPath(path);
        const Path rest = path.subspan(matches[0].length);
        return sources.displayName(matches[0].columns[0]) + (rest.empty() ? "" : "." + joinPath(rest));
    });
}

}  // namespace millrace::binder
