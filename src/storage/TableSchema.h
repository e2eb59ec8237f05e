#pragma once

#include "columns/Header.h"
#include "sql/Expression.h"

namespace millrace {

namespace ast {
struct CreateTable;
}

struct TableColumn {
    enum class Kind : UInt8 { Ordinary, Materialized, Alias, Ephemeral };

    std::string name;
    DataType type;
    Kind kind = Kind::Ordinary;
    /// What follows DEFAULT, MATERIALIZED, ALIAS or EPHEMERAL, or null.
    ast::ExpressionPtr expression;
    std::string comment;
    /// Stands for the column in stored data, whatever its name and place.
    UInt32 storageId = 0;

    bool isStored() const { return kind == Kind::Ordinary || kind == Kind::Materialized; }
};

struct TableSchema {
    std::vector<TableColumn> columns;

    /// Ordinary columns with no defaults.
    static TableSchema of(const Header& header);
    /// Of a definition in which every column has its whole type.
    static TableSchema of(const ast::CreateTable& definition);

    const TableColumn* find(std::string_view name) const;
    /// The columns that a table reads and writes, in order, with new ids.
    Header storedColumns() const;
};

/// The columns of a structure such as `a UInt8, b String`.
Header resolveStructure(std::string_view structure);

}  // namespace millrace
