#include "formats/ColumnMatching.h"

#include <unordered_map>

#include <absl/strings/ascii.h>
#include <fmt/ranges.h>

#include "base/Error.h"

namespace millrace {
namespace {

/// Its control character sets it apart from the names that users give.
constexpr std::string_view kOmissionPrefix = "\1omitted ";

}  // namespace

Field omissionFlag(std::string_view name) {
    return {.name = std::string(kOmissionPrefix).append(name), .type = TypeId::UInt8};
}

std::optional<std::string> flaggedName(const Field& field) {
    if (!field.name.starts_with(kOmissionPrefix)) return std::nullopt;
    return field.name.substr(kOmissionPrefix.size());
}

ColumnPtr omissionsOf(const ColumnPtr& stored, const DataType& wanted, size_t rows) {
    PodVector<UInt8> flags(rows, stored ? 0 : 1);
    if (stored && !wanted.isNullable()) {
        for (size_t row = 0; row < rows; ++row) flags[row] = stored->isNullAt(row) ? 1 : 0;
    }
    return Column::fixed(std::move(flags));
}

std::vector<std::string> columnNames(const Header& header) {
    return header | std::views::transform(&Field::name) | std::ranges::to<std::vector>();
}

Header declaredColumns(std::span<const std::string> names, const DataTypes& types) {
    Header header;
    for (const auto& [name, type] : std::views::zip(names, types)) header.push_back({.name = name, .type = type});
    return header;
}

std::string looseName(std::string_view name) {
    std::string loose;
    for (const char letter : name) {
        if (!std::string_view(" _-").contains(letter)) loose += absl::ascii_tolower(letter);
    }
    return loose;
}

std::vector<std::optional<size_t>> matchColumns(const Header& schema, std::span<const std::string> names,
                                                std::string_view inputName) {
    std::vector<std::optional<size_t>> positions(schema.size());
    std::vector<bool> taken(names.size());
    for (const bool exact : {true, false}) {
        const auto keyOf = [&](const std::string& name) { return exact ? name : looseName(name); };
        std::unordered_map<std::string, size_t> free;
        for (size_t i = 0; i < names.size(); ++i) {
            if (!taken[i]) free.emplace(keyOf(names[i]), i);
        }
        for (size_t i = 0; i < schema.size(); ++i) {
            if (positions[i]) continue;
            if (const auto found = free.extract(keyOf(schema[i].name))) {
                positions[i] = found.mapped();
                taken[found.mapped()] = true;
            }
        }
    }
    if (!names.empty() && !std::ranges::contains(taken, true)) {
        fail(ErrorCode::THERE_IS_NO_COLUMN, "None of the columns ({}) is in {}, which has: {}", describe(schema),
             inputName, fmt::join(names, ", "));
    }
    return positions;
}

}  // namespace millrace
