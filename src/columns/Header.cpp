#include "columns/Header.h"

#include <algorithm>
#include <atomic>

#include "base/Error.h"

namespace millrace {
namespace {

std::optional<size_t> positionAt(const Header& header, Header::const_iterator found) {
    if (found == header.end()) return std::nullopt;
    return found - header.begin();
}

}  // namespace

ColumnId newColumnId() {
    static std::atomic<ColumnId> last = 0;
    return last.fetch_add(1, std::memory_order_relaxed) + 1;
}

std::optional<size_t> findColumn(const Header& header, ColumnId id) {
    return positionAt(header, std::ranges::find(header, id, &Field::id));
}

size_t positionOf(const Header& header, ColumnId id) {
    if (const auto position = findColumn(header, id)) return *position;
    fail(ErrorCode::LOGICAL_ERROR, "Column #{} is not among ({})", id, describe(header));
}

std::optional<size_t> findColumnNamed(const Header& header, std::string_view name) {
    return positionAt(header, std::ranges::find(header, name, &Field::name));
}

DataTypes typesOf(const Header& header) {
    DataTypes types;
    types.reserve(header.size());
    for (const Field& field : header) types.push_back(field.type);
    return types;
}

bool sameLayout(const Header& left, const Header& right) {
    return std::ranges::equal(left, right, [](const Field& a, const Field& b) {
        return a.type == b.type || a.type.plain() == b.type.plain();
    });
}

std::string describe(const Header& header) {
    std::string text;
    for (const Field& field : header) text += fmt::format("{}{} {}", text.empty() ? "" : ", ", field.name, field.type);
    return text;
}

}  // namespace millrace
