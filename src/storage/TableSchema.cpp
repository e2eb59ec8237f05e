#include "storage/TableSchema.h"

#include <unordered_set>

#include "base/Error.h"
#include "sql/Parser.h"
#include "sql/Statement.h"
#include "types/TypeNames.h"

namespace millrace {
namespace {

TableColumn::Kind kindOf(ast::ColumnDefinition::DefaultKind kind) {
    using enum ast::ColumnDefinition::DefaultKind;
    switch (kind) {
        case Materialized: return TableColumn::Kind::Materialized;
        case Alias: return TableColumn::Kind::Alias;
        case Ephemeral: return TableColumn::Kind::Ephemeral;
        default: return TableColumn::Kind::Ordinary;
    }
}

}  // namespace

TableSchema TableSchema::of(const Header& header) {
    TableSchema schema;
    for (const Field& field : header) {
        schema.columns.push_back(
            {.name = field.name, .type = field.type, .storageId = static_cast<UInt32>(schema.columns.size())});
    }
    return schema;
}

TableSchema TableSchema::of(const ast::CreateTable& definition) {
    TableSchema schema;
    schema.columns.reserve(definition.columns.size());
    for (const ast::ColumnDefinition& column : definition.columns) {
        if (!column.type) fail(ErrorCode::LOGICAL_ERROR, "The column {} has no type", column.name);
        schema.columns.push_back({.name = column.name,
                                  .type = resolveType(*column.type),
                                  .kind = kindOf(column.defaultKind),
                                  .expression = column.defaultExpression,
                                  .comment = column.comment,
                                  .storageId = static_cast<UInt32>(schema.columns.size())});
    }
    return schema;
}

const TableColumn* TableSchema::find(std::string_view name) const {
    const auto found = std::ranges::find(columns, name, &TableColumn::name);
    return found == columns.end() ? nullptr : &*found;
}

Header TableSchema::storedColumns() const {
    Header header;
    for (const TableColumn& column : columns) {
        if (column.isStored()) header.push_back({.name = column.name, .type = column.type});
    }
    return header;
}

Header resolveStructure(std::string_view structure) {
    Header header;
    std::unordered_set<std::string> names;
    for (const ast::TypeName& column : parseStructure(structure)) {
        if (!names.insert(column.elementName).second) {
            fail(ErrorCode::DUPLICATE_COLUMN, "The structure has column {} twice", column.elementName);
        }
        header.push_back({.name = column.elementName, .type = resolveType(column)});
    }
    return header;
}

}  // namespace millrace
