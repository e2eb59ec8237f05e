#pragma once

#include "sql/Definition.h"

namespace millrace::ast {

/// `PARTITION value`, `PARTITION ID 'id'`, `PARTITION ALL` or `PART 'name'`.
struct Partition {
    enum class Kind : UInt8 { Value, Id, All, Part };
    Kind kind = Kind::Value;
    /// Null for All.
    ExpressionPtr value;
};

struct Assignment {
    std::string column;
    ExpressionPtr value;
};

/// One command of an ALTER TABLE. Beside each kind are the fields that it uses.
struct AlterCommand {
    enum class Kind : UInt8 {
        AddColumn,              ///< name, column, first, after
        ModifyColumn,           ///< name, column (only what is to change), first, after
        RemoveColumnProperty,   ///< name; text is DEFAULT, MATERIALIZED, ALIAS, EPHEMERAL, CODEC, COMMENT or TTL
        DropColumn,             ///< name
        RenameColumn,           ///< name; text is the new name
        CommentColumn,          ///< name, text
        ClearColumn,            ///< name, partition
        MaterializeColumn,      ///< name, partition
        AddIndex,               ///< name, index, first, after
        DropIndex,              ///< name
        ClearIndex,             ///< name, partition
        MaterializeIndex,       ///< name, partition
        AddConstraint,          ///< name, constraint
        DropConstraint,         ///< name
        ModifyTtl,              ///< ttl
        RemoveTtl,              ///< nothing
        MaterializeTtl,         ///< partition
        ModifyOrderBy,          ///< expression
        ModifySampleBy,         ///< expression
        RemoveSampleBy,         ///< nothing
        ModifySettings,         ///< settings; those of RESET SETTING have no value
        ModifyComment,          ///< text
        ModifyQuery,            ///< query
        Update,                 ///< assignments, partition; expression is the condition
        Delete,                 ///< partition; expression is the condition
        ApplyDeletedMask,       ///< partition
        DropPartition,          ///< partition
        DetachPartition,        ///< partition
        DropDetachedPartition,  ///< partition
        AttachPartition,        ///< partition; table, if it is FROM one
        ReplacePartition,       ///< partition, table
        MovePartition,          ///< partition, table
    };

    Kind kind = Kind::AddColumn;
    /// IF EXISTS, or for the kinds that add, IF NOT EXISTS.
    bool conditional = false;
    std::string name;
    std::string text;

    ColumnDefinition column;
    IndexDefinition index;
    ConstraintDefinition constraint;
    bool first = false;
    std::string after;

    ExpressionPtr expression;
    std::vector<Assignment> assignments;
    std::vector<TtlRule> ttl;
    SettingChanges settings;
    QueryPtr query;

    std::optional<Partition> partition;
    std::optional<TableName> table;
};

/// ALTER TABLE. DELETE FROM, UPDATE, CREATE INDEX and DROP INDEX are each one command of it.
struct Alter {
    TableName name;
    std::vector<AlterCommand> commands;
};

}  // namespace millrace::ast
