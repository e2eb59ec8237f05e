#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

namespace millrace {

struct Arity;

/// "2", "1 to 3" or "2 or more".
std::string describe(Arity arity);

/// The names and aliases of a registry's definitions.
class FunctionNames {
public:
    /// `names` are as in FunctionDefinition, and must outlive the index. Returns the first.
    std::string_view add(std::string_view names, size_t definition);
    /// Keeps a text for as long as the index.
    std::string_view keep(std::string text) { return texts_.emplace_back(std::move(text)); }

    std::optional<size_t> find(std::string_view name) const;
    /// didYouMean() over all the names.
    std::string suggestionsFor(std::string_view name) const;

private:
    std::deque<std::string> texts_;
    std::unordered_map<std::string_view, size_t> exact_;
    std::unordered_map<std::string_view, size_t> lowercase_;
};

}  // namespace millrace
