#include "storage/outside/OutsideTable.h"

#include <absl/strings/match.h>

#include "base/Module.h"
#include "base/SettingsTable.h"
#include "sql/Definition.h"
#include "sql/OutsideSystems.h"

namespace millrace {
namespace {

using Kind = ast::Expression::Kind;

ast::ExpressionPtr text(std::string value) { return ast::makeLiteral(Kind::String, std::move(value)); }

/// A bare word stands for itself.
ast::ExpressionPtr spelled(const ast::ExpressionPtr& argument) {
    return argument->is(Kind::Identifier) ? text(fmt::to_string(fmt::join(argument->names, "."))) : argument;
}

bool isAssignment(const ast::Expression& argument) {
    return argument.isCall("equals") && argument.arguments.size() == 2 &&
           (argument.arguments[0]->isSimpleName() || argument.arguments[0]->is(Kind::String));
}

ast::ExpressionPtr asPair(const ast::Expression& assignment, const std::string& prefix = {}) {
    return makeNamedArgument(prefix + spelled(assignment.arguments[0])->text, spelled(assignment.arguments[1]));
}

std::string textOf(const ExprPtr& constant, const OutsideCall& call) {
    const DataType& type = constant->type;
    if (constant->value().isNull() || type.isArray() || type.isTuple() || type.isMap())
        fail(ErrorCode::BAD_ARGUMENTS, "An argument of {} must be a string or a number, not {}", call.name, type);
    return castTo(constant, TypeId::String, {})->value().string();
}

void addArgument(OutsideCall& call, const ExprPtr& argument) {
    const DataType& type = argument->type;
    if (type.isArray() && type.element().isTuple() && !type.element().elementNames().empty()) {
        auto& [header, columns] = call.inputs.emplace_back();
        const ColumnPtr rows = argument->constant->elements();
        for (const auto& [name, element] : std::views::zip(type.element().elementNames(), type.element().children())) {
            columns.push_back(rows->children()[header.size()]);
            header.push_back({.name = name, .type = element});
        }
    } else if (type.isTuple() && type.children().size() == 2 && type.children()[0].isText()) {
        const Value pair = argument->value();
        const std::string& key = pair.list()[0].string();
        if (!call.named.emplace(key, textOf(makeConstant(type.children()[1], pair.list()[1]), call)).second)
            fail(ErrorCode::BAD_ARGUMENTS, "{} is given the argument {} twice", call.name, key);
    } else {
        call.arguments.push_back(textOf(argument, call));
    }
}

TablePtr open(OutsideCall call) {
    const OutsideSystem& system = *findOutsideSystem(call.name);
    return moduleExport<OutsideFactory>(system.module, system.symbol)(std::move(call));
}

struct Registration {
    Registration() noexcept {
        for (const OutsideSystem& system : outsideSystems()) {
            const TableFunction function(system.function,
                                         [](const TableFunctionCall& call) { return open(OutsideCall::of(call)); });
            if (system.engine.empty()) continue;
            // NOLINTNEXTLINE(performance-unnecessary-value-param): an engine's factory has this type.
            const TableEngine engine(system.engine, [](EngineArguments given) { return open(OutsideCall::of(given)); });
        }
    }
};

const Registration kRegistration;

}  // namespace

OutsideCall OutsideCall::of(const TableFunctionCall& call) {
    OutsideCall outside{.name = std::string(call.name), .settings = call.context.settings};
    if (call.insertion) {
        outside.partitionKey = call.insertion->partitionKey;
        outside.inserted = call.insertion->columns;
    }
    for (const ExprPtr& argument : call.arguments) addArgument(outside, argument);
    return outside;
}

OutsideCall OutsideCall::of(const EngineArguments& engine) {
    const ast::Storage& storage = engine.definition.storage;
    OutsideCall call{.name = storage.engine, .declared = engine.schema};
    if (storage.partitionBy) {
        call.partitionKey = [&bind = engine.bind, key = storage.partitionBy](const Header& columns) {
            return std::pair(key, bind(key, columns));
        };
    }
    for (const auto& [name, value] : storage.settings) {
        if (!value) continue;
        if (SettingsTable::forQueries().find(name)) {
            call.settings.set(name, *value);
        } else {
            call.named["settings." + name] = *value;
        }
    }
    for (const ast::ExpressionPtr& argument : withNamedArgumentsAsPairs(storage.engineArguments)) {
        const ExprPtr bound = argument->is(Kind::Subquery) ? nullptr : engine.bind(spelled(argument), {});
        if (!bound || !bound->isConstant())
            fail(ErrorCode::BAD_ARGUMENTS, "The arguments of the engine {} must be constants", call.name);
        addArgument(call, bound);
    }
    return call;
}

std::optional<std::string> OutsideCall::take(std::string_view key) {
    const auto found = named.find(key);
    if (found == named.end()) return std::nullopt;
    return std::move(named.extract(found).mapped());
}

std::optional<std::string> OutsideCall::takeNext(std::string_view key) {
    std::optional<std::string> value = take(key);
    if (value || arguments.empty()) return value;
    value = std::move(arguments.front());
    arguments.erase(arguments.begin());
    return value;
}

std::string OutsideCall::require(std::string_view key) {
    std::optional<std::string> value = takeNext(key);
    if (!value) fail(ErrorCode::NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "{} lacks the argument {}", name, key);
    return std::move(*value);
}

void OutsideCall::finish() const {
    if (!arguments.empty())
        fail(ErrorCode::NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "{} is given {} arguments too many", name, arguments.size());
    if (!named.empty()) fail(ErrorCode::BAD_ARGUMENTS, "{} has no argument or setting {}", name, named.begin()->first);
    if (!inputs.empty()) fail(ErrorCode::BAD_ARGUMENTS, "{} takes no query as its input", name);
}

ast::ExpressionPtr makeNamedArgument(std::string key, ast::ExpressionPtr value) {
    return ast::makeCall("tuple", {text(std::move(key)), std::move(value)});
}

ast::Expressions withNamedArgumentsAsPairs(const ast::Expressions& arguments) {
    ast::Expressions rewritten;
    for (const ast::ExpressionPtr& argument : arguments) {
        const ast::Expressions& parts = argument->arguments;
        if (isAssignment(*argument)) {
            rewritten.push_back(asPair(*argument));
        } else if (argument->isCall("headers")) {
            for (const ast::ExpressionPtr& header : parts) {
                if (!isAssignment(*header)) fail(ErrorCode::BAD_ARGUMENTS, "Write headers('name' = 'value', ...)");
                rewritten.push_back(asPair(*header, "headers."));
            }
        } else if (argument->isCall("SETTINGS")) {
            for (size_t i = 0; i + 1 < parts.size(); i += 2) {
                rewritten.push_back(SettingsTable::forQueries().find(parts[i]->text)
                                        ? ast::makeCall("SETTINGS", {parts[i], parts[i + 1]})
                                        : makeNamedArgument("settings." + parts[i]->text, parts[i + 1]));
            }
        } else {
            rewritten.push_back(argument);
        }
    }
    return rewritten;
}

bool takesNamedArguments(std::string_view function) {
    return findOutsideSystem(function) != nullptr || absl::EqualsIgnoreCase(function, "file");
}

}  // namespace millrace
