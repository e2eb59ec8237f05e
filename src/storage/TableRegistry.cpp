#include "storage/TableRegistry.h"

#include <strings.h>

#include "base/Error.h"
#include "base/Suggestions.h"

namespace millrace {
namespace {

template <class Factory>
std::map<std::string_view, Factory>& registered() {
    static std::map<std::string_view, Factory> factories;
    return factories;
}

template <class Factory>
std::vector<std::string_view> registeredNames() {
    return registered<Factory>() | std::views::keys | std::ranges::to<std::vector>();
}

}  // namespace

TableEngine::TableEngine(std::string_view name, Factory factory) noexcept { registered<Factory>()[name] = factory; }

TableEngine::Factory TableEngine::get(std::string_view name) {
    if (const auto found = registered<Factory>().find(name); found != registered<Factory>().end()) return found->second;
    fail(ErrorCode::UNKNOWN_STORAGE, "Unknown table engine {}{}", name, didYouMean(name, names()));
}

std::vector<std::string_view> TableEngine::names() { return registeredNames<Factory>(); }

TableFunction::TableFunction(std::string_view name, Factory factory) noexcept { registered<Factory>()[name] = factory; }

TableFunction::Factory TableFunction::get(std::string_view name) {
    for (const auto& [known, factory] : registered<Factory>()) {
        if (known.size() == name.size() && ::strncasecmp(known.data(), name.data(), name.size()) == 0) return factory;
    }
    fail(ErrorCode::UNKNOWN_FUNCTION, "Unknown table function {}{}", name, didYouMean(name, names()));
}

std::vector<std::string_view> TableFunction::names() { return registeredNames<Factory>(); }

}  // namespace millrace
