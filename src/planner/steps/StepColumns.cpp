#include "planner/steps/StepColumns.h"

namespace millrace {

Header keptFields(Header fields, const std::optional<ColumnSet>& kept) {
    if (kept) std::erase_if(fields, [&](const Field& field) { return !kept->contains(field.id); });
    return fields;
}

std::string describeOrder(const SortDescription& keys) {
    std::string text;
    for (const SortKey& key : keys) {
        text += fmt::format("{}{} {}{}", text.empty() ? "" : ", ", key.column.name, key.descending ? "DESC" : "ASC",
                            key.nullsFirst ? " NULLS FIRST" : "");
        if (!key.collation.empty()) text += fmt::format(" COLLATE '{}'", key.collation);
    }
    return text;
}

ColumnSet includingKeys(ColumnSet columns, const SortDescription& keys) {
    for (const SortKey& key : keys) columns.insert(key.column.id);
    return columns;
}

}  // namespace millrace
