#pragma once

#include "storage/Table.h"

namespace millrace {

/// Some of a table's parts. With no field set, all of them.
struct PartSelector {
    std::optional<std::string> partitionId;
    /// A value of the partition key: a Constant.
    ExprPtr partition;
    /// One part, which must exist.
    std::optional<std::string> partName;
};

/// One command of an ALTER, or a DELETE or an UPDATE. Each sees the table as those before it have left it.
struct Alteration {
    enum class Kind : UInt8 {
        /// Takes `definition`. Every stored column that is new, or whose values need converting, has an assignment.
        Redefine,
        Update,
        Delete,
        /// Applies the table's TTL rules now.
        Expire,
        DropParts,
        DetachParts,
        AttachParts,
        DropDetachedParts,
    };

    struct Assignment {
        /// A stored column, by its name afterwards.
        std::string column;
        /// Of exactly the column's type. All assignments read the values from before any of them.
        ExprPtr value;
    };

    Kind kind = Kind::Update;
    /// Redefine: complete, as for Catalog::create, with the same engine, partition key and primary key.
    std::shared_ptr<const ast::CreateTable> definition;
    /// Redefine: the name that each column had, by its name now. A column that is not here is new.
    std::map<std::string, std::string, std::less<>> formerNames;

    /// The stored and virtual columns that the expressions may read, by their names beforehand.
    Header inputs;
    /// Update and Delete: the rows to change; null for all. An assignment raises no error for another row.
    ExprPtr where;
    std::vector<Assignment> assignments;
    /// For all kinds but Redefine.
    PartSelector parts;

    /// Set by the catalog for Redefine: an empty table of the new definition, to which the engine gives the rows.
    TablePtr successor;
};

/// The column with row i of `values` in place of row `rows[i]`, in any encoding.
ColumnPtr overwrite(const ColumnPtr& column, Rows rows, const ColumnPtr& values);

}  // namespace millrace
