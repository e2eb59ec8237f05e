#include "expression/AggregateRegistry.h"
#include "expression/WindowRegistry.h"
#include "planner/binder/Expressions.h"
#include "planner/binder/Literals.h"
#include "planner/binder/Tables.h"
#include "sql/Building.h"
#include "sql/Printer.h"

namespace millrace::binder {
namespace {

using Kind = ast::Expression::Kind;

void requireArguments(const ast::Expression& call, size_t given, size_t wanted) {
    if (given == wanted) return;
    fail(ErrorCode::NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "Function {} takes {} arguments, and is given {}", call.text,
         wanted, given);
}

/// The lambda that has this alias, itself or through further aliases.
ast::ExpressionPtr findAliasedLambda(const std::string& name, Scope& scope) {
    const ast::ExpressionPtr aliased = findAlias(name, scope);
    if (!aliased || !aliased->isSimpleName()) return aliased && aliased->is(Kind::Lambda) ? aliased : nullptr;
    const Binding::Visit visit(scope.block.binding);
    const Binding::Expansion expansion(scope.block.binding, aliased.get());
    return findAliasedLambda(aliased->names[0], scope);
}

/// The lambda that a name stands for: an alias, or a function made by CREATE FUNCTION.
ast::ExpressionPtr findLambda(const std::string& name, Scope& scope) {
    if (ast::ExpressionPtr aliased = findAliasedLambda(name, scope)) return aliased;
    if (FunctionRegistry::instance().find(name) != nullptr || AggregateRegistry::instance().contains(name)) {
        return nullptr;
    }
    return scope.block.binding.environment.userFunction(name);
}

Bound bindBody(const ast::Expression& lambda, const Bounds& arguments, Scope& outer, size_t lambdaDepth) {
    if (arguments.size() != lambda.names.size()) {
        fail(ErrorCode::BAD_ARGUMENTS, "The lambda {} is given {} arguments", ast::toSql(lambda), arguments.size());
    }
    Scope scope{.block = outer.block, .parent = &outer, .lambdaDepth = lambdaDepth};
    for (size_t index = 0; index < arguments.size(); ++index) {
        if (!scope.parameters.emplace(lambda.names[index], arguments[index]).second) {
            fail(ErrorCode::BAD_ARGUMENTS, "The lambda {} names a parameter twice", ast::toSql(lambda));
        }
    }
    scope.declareAliases(lambda.arguments);
    const Binding::Expansion expansion(outer.block.binding, &lambda);
    return bindNode(lambda.arguments[0], scope);
}

/// The lambda that a function's first argument is or names. The name of a function stands for a call of it.
ast::ExpressionPtr asLambda(const ast::Expression& call, Scope& scope) {
    const ast::ExpressionPtr& first = call.arguments[0];
    if (first->is(Kind::Lambda)) return first;
    if (!first->isSimpleName() || call.arguments.size() < 2) return nullptr;
    const std::string& name = first->names[0];
    if (findAlias(name, scope)) return findAliasedLambda(name, scope);
    if (scope.block.matched.contains(first) || tryBindName(first->names, scope)) return nullptr;
    if (FunctionRegistry::instance().find(name) == nullptr) return findLambda(name, scope);

    ast::Expression lambda{.kind = Kind::Lambda};
    ast::Expressions arguments;
    for (size_t index = 1; index < call.arguments.size(); ++index) {
        arguments.push_back(ast::makeIdentifier(lambda.names.emplace_back(fmt::format("x{}", index))));
    }
    lambda.arguments = {ast::makeCall(name, std::move(arguments))};
    return ast::finish(std::move(lambda));
}

Bound bindHigherOrder(const FunctionDefinition& function, const ast::Expression& lambda, const ast::Expression& call,
                      Scope& scope) {
    Bounds arguments = bindAll({call.arguments.begin() + 1, call.arguments.end()}, scope);
    DataTypes types;
    for (const Bound& argument : arguments) types.push_back(argument.expr->type);
    types = function.lambdaParameters(types);

    // With several parameters and one array of tuples, each parameter is an element of the tuple.
    const bool unpacks = types.size() == 1 && types[0].isTuple() && lambda.names.size() > 1;
    Binding& binding = scope.block.binding;
    Header parameters;
    Bounds values;
    for (size_t index = 0; index < types.size(); ++index) {
        parameters.push_back({.name = index < lambda.names.size() ? lambda.names[index] : "", .type = types[index]});
        const std::string signature = fmt::format("->{} {} {}", scope.lambdaDepth, index, types[index]);
        values.push_back(
            {.expr = makeColumn(parameters.back()), .identity = binding.identify(signature), .isLocal = true});
    }
    if (unpacks) {
        const Bound tuple = std::exchange(values, {}).front();
        for (size_t position = 1; position <= types[0].children().size(); ++position) {
            const Bound number = bindNode(ast::makeNumber(std::to_string(position)), scope);
            values.push_back(applyFunction("tupleElement", {tuple, number}, scope));
        }
    }
    const Bound body = bindBody(lambda, values, scope, scope.lambdaDepth + 1);
    arguments.insert(arguments.begin(), {.expr = makeLambda(std::move(parameters), body.expr),
                                         .identity = binding.identify("->", {body}),
                                         .isLocal = scope.lambdaDepth > 0 && body.isLocal});
    return applyFunction(function.name, arguments, scope);
}

Bound bindArrayJoinCall(const ast::Expression& call, Scope& scope) {
    const Bounds arguments = bindAll(call.arguments, scope);
    requireArguments(call, arguments.size(), 1);
    Block& block = scope.block;
    // One that the rows have already been through is not repeated after their aggregation.
    const auto before = block.known[0].find(block.binding.identify("arrayJoin", arguments));
    return bindOnce("arrayJoin", arguments, scope, [&] {
        if (before != block.known[0].end()) return before->second;
        const ExprPtr& array = arguments[0].expr;
        if (!array->type.isArray() && !array->type.isMap()) {
            fail(ErrorCode::TYPE_MISMATCH, "arrayJoin needs an array or a map, and is given {}", array->type);
        }
        const Field element{.name = ast::columnName(call), .type = array->type.element()};
        block.postponed.arrayJoins.push_back(
            {.array = array, .element = element, .afterGrouping = block.afterGrouping});
        return makeColumn(element);
    });
}

Bound bindGetSubcolumn(const ast::Expression& call, Scope& scope) {
    requireArguments(call, call.arguments.size(), 2);
    const Bound whole = bindNode(call.arguments[0], scope);
    const ExprPtr name = bindConstant(call.arguments[1], scope, "The name of a subcolumn");
    std::vector<std::string> path;
    if (name->type == TypeId::String) {
        const Value text = name->value();
        for (const auto part : std::views::split(text.string(), '.')) path.emplace_back(part.begin(), part.end());
    }
    std::optional<Bound> part = path.empty() ? std::nullopt : tryBindSubcolumn(whole, path, scope);
    if (!part) fail(ErrorCode::ILLEGAL_COLUMN, "Type {} has no subcolumn {}", whole.expr->type, describe(*name));
    return std::move(*part);
}

/// Whether the error is about the statement as a whole, and so stands whichever part of it came upon it.
bool endsStatement(const Error& error) {
    using enum ErrorCode;
    constexpr std::array kCodes = {TOO_BIG_AST, TOO_DEEP_AST, TOO_DEEP_RECURSION, QUERY_WAS_CANCELLED,
                                   TIMEOUT_EXCEEDED};
    return std::ranges::contains(kCodes, error.code());
}

/// With a constant condition, the branch that is not taken need not make sense.
std::optional<Bound> tryBindDecidedIf(const Bound& condition, const ast::Expression& call, Scope& scope) {
    const Expr& expr = *condition.expr;
    if (!expr.isConstant() || !expr.type.isInteger()) return std::nullopt;
    const Value value = expr.value();
    const bool holds = !value.isNull() && value != Value(0);
    Bound taken = bindNode(call.arguments[holds ? 1 : 2], scope);
    Bound other;
    try {
        other = bindNode(call.arguments[holds ? 2 : 1], scope);
    } catch (const Error& error) {
        if (endsStatement(error)) throw;
        return taken;
    }
    return applyFunction("if", {condition, holds ? taken : other, holds ? other : taken}, scope);
}

Bound bindIf(const ast::Expression& call, Scope& scope) {
    const Bound condition = bindNode(call.arguments[0], scope);
    if (std::optional<Bound> decided = tryBindDecidedIf(condition, call, scope)) return std::move(*decided);
    return applyFunction("if", {condition, bindNode(call.arguments[1], scope), bindNode(call.arguments[2], scope)},
                         scope);
}

/// A format shows its values' names, so those go to the function as a last argument.
Bound bindFormatRow(const ast::Expression& call, Scope& scope) {
    Bounds arguments;
    ast::Expressions names;
    for (const ast::ExpressionPtr& node : expandMatchers(call.arguments, scope)) {
        arguments.push_back(bindNode(node, scope));
        names.push_back(ast::makeString(node->alias.empty() ? resultName(*node, scope) : node->alias));
    }
    arguments.push_back(bindNode(ast::makeCall("array", std::move(names)), scope));
    return applyFunction(call.text, arguments, scope);
}

/// The calls that are not functions of their arguments' values.
std::optional<Bound> tryBindSpecial(const ast::Expression& call, Scope& scope) {
    if (call.isOperator && call.text == "array") return tryBindLiteralArray(call.arguments, scope.block.binding);
    if (call.text == "arrayJoin") return bindArrayJoinCall(call, scope);
    if (call.text == "getSubcolumn") return bindGetSubcolumn(call, scope);
    if (call.text == "formatRow" || call.text == "formatRowNoNewline") return bindFormatRow(call, scope);
    const auto isNamed = [&](std::string_view name) { return absl::EqualsIgnoreCase(call.text, name); };
    if (isNamed("if") && call.arguments.size() == 3) return bindIf(call, scope);
    if (isNamed("grouping")) return bindGrouping(call, scope);
    if (isNamed("exists") && call.arguments.size() == 1 && call.arguments[0]->is(Kind::Subquery)) {
        return bindExists(*call.arguments[0]->query, scope);
    }
    if (std::optional<Bound> lookup = tryBindLookupCall(call, scope)) return lookup;
    return tryBindIn(call, scope);
}

}  // namespace

Bound applyFunction(std::string_view function, const Bounds& arguments, Scope& scope) {
    const Block& block = scope.block;
    return bindOnce(function, arguments, scope, [&] {
        Exprs exprs = exprsOf(arguments);
        for (ExprPtr& expr : exprs) {
            const auto constant = block.constants.find(expr->column);
            if (expr->isColumn() && constant != block.constants.end()) expr = constant->second;
        }
        return block.call(function, std::move(exprs));
    });
}

Bound bindCall(const ast::Expression& call, Scope& scope) {
    if (call.window) return bindWindowCall(call, scope);
    if (std::optional<Bound> special = tryBindSpecial(call, scope)) return std::move(*special);
    if (const ast::ExpressionPtr lambda = call.isOperator ? nullptr : findLambda(call.text, scope)) {
        return bindBody(*lambda, bindAll(call.arguments, scope), scope, scope.lambdaDepth);
    }
    if (FunctionRegistry::instance().find(call.text) == nullptr) {
        if (AggregateRegistry::instance().contains(call.text)) return bindAggregateCall(call, scope);
        if (isWindowFunction(call.text)) {
            fail(ErrorCode::BAD_ARGUMENTS, "{} is a window function, and needs an OVER clause", call.text);
        }
    }
    const FunctionDefinition& function = FunctionRegistry::instance().get(call.text);
    if (!call.parameters.empty() || call.nulls != ast::Expression::Nulls::Unspecified) {
        fail(ErrorCode::BAD_ARGUMENTS, "{} is not an aggregate function: it takes one list of arguments", call.text);
    }
    if (function.lambdaParameters != nullptr && !call.arguments.empty()) {
        if (const ast::ExpressionPtr lambda = asLambda(call, scope)) {
            return bindHigherOrder(function, *lambda, call, scope);
        }
    }
    return applyFunction(function.name, bindAll(call.arguments, scope), scope);
}

}  // namespace millrace::binder
