#pragma once

#include <optional>
#include <string_view>
#include <unordered_map>

namespace millrace {

/// Finds items that have a `name`, such as the columns of a header or a schema, in constant time: for code that looks
/// up each column of a wide table. Of namesakes it finds the first. The names must outlive it, and stay where they are.
class NameIndex {
public:
    template <class Items>
    explicit NameIndex(const Items& items) {
        size_t position = 0;
        for (const auto& item : items) positions_.try_emplace(item.name, position++);
    }

    bool contains(std::string_view name) const { return positions_.contains(name); }
    std::optional<size_t> find(std::string_view name) const {
        const auto found = positions_.find(name);
        return found == positions_.end() ? std::nullopt : std::optional(found->second);
    }
    /// For a name that must be there.
    size_t at(std::string_view name) const { return positions_.at(name); }

private:
    std::unordered_map<std::string_view, size_t> positions_;
};

}  // namespace millrace
