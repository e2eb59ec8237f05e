#include "expression/WindowRegistry.h"

#include "expression/FunctionNames.h"

namespace millrace {
namespace {

std::vector<void (*)(std::vector<WindowDefinition>&)>& families() {
    static std::vector<void (*)(std::vector<WindowDefinition>&)> all;
    return all;
}

const WindowDefinition* findDefinition(std::string_view name) {
    static const FunctionNames kNames = [] {
        FunctionNames names;
        for (size_t i = 0; i < windowDefinitions().size(); ++i) names.add(windowDefinitions()[i].names, i);
        return names;
    }();
    const std::optional<size_t> found = kNames.find(name);
    return found ? &windowDefinitions()[*found] : nullptr;
}

}  // namespace

WindowFamily::WindowFamily(void (*define)(std::vector<WindowDefinition>&)) noexcept { families().push_back(define); }

const std::vector<WindowDefinition>& windowDefinitions() {
    static const auto all = [] {
        std::vector<WindowDefinition> definitions;
        for (const auto define : families()) define(definitions);
        return definitions;
    }();
    return all;
}

bool isWindowFunction(std::string_view name) { return findDefinition(name) != nullptr; }

BoundWindow bindWindowFunction(std::string_view name, Exprs parameters, Exprs arguments,
                               const FunctionContext& context) {
    const WindowDefinition* definition = findDefinition(name);
    if (!definition) fail(ErrorCode::UNKNOWN_FUNCTION, "Window function with name `{}` does not exist", name);
    if (parameters.size() != definition->parameters || arguments.size() < definition->arity.least ||
        arguments.size() > definition->arity.most) {
        fail(ErrorCode::NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "Function {0} is called as {0}({1})", definition->name(),
             definition->signature);
    }
    arguments.insert(arguments.begin(), parameters.begin(), parameters.end());
    const FunctionDefinition asScalar{.arity = {arguments.size()}, .nulls = Nulls::Handle, .name = definition->name()};
    Call call(asScalar, std::move(arguments), context);
    return definition->bind(call);
}

BoundWindow windowReturning(const Call& call, const DataType& type, decltype(WindowFunction::compute) compute) {
    return {.function = std::make_shared<WindowFunction>(std::string(call.name()), std::move(compute)),
            .arguments = call.arguments(),
            .resultType = type};
}

}  // namespace millrace
