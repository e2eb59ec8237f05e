#include "expression/AddedFunctions.h"

#include <shared_mutex>

#include "expression/AggregateRegistry.h"

namespace millrace {
namespace {

std::shared_mutex mutex;
std::map<std::string, FunctionDefinition, std::less<>> added;

}  // namespace

void addFunction(const std::string& name, Arity arity, std::function<ExprPtr(Call&)> bind) {
    const bool isTaken = FunctionRegistry::instance().find(name) || AggregateRegistry::instance().contains(name);
    const std::scoped_lock lock(mutex);
    if (isTaken || added.contains(name)) fail(ErrorCode::FUNCTION_ALREADY_EXISTS, "Function {} already exists", name);
    auto& [kept, definition] = *added.try_emplace(name).first;
    definition = {.names = kept, .arity = arity, .bind = std::move(bind), .name = kept};
}

const FunctionDefinition* findAddedFunction(std::string_view name) {
    const std::shared_lock lock(mutex);
    const auto found = added.find(name);
    return found == added.end() ? nullptr : &found->second;
}

}  // namespace millrace
