#pragma once

#include <array>

#include "sql/Alter.h"

namespace millrace::sql {

struct AlterWords {
    std::string_view words;
    ast::AlterCommand::Kind kind;
};

/// How each command of ALTER TABLE begins. The first entry of a kind is how it is printed.
inline constexpr auto kAlterWords = [] {
    using enum ast::AlterCommand::Kind;
    return std::to_array<AlterWords>({
        {"ADD COLUMN", AddColumn},
        {"MODIFY COLUMN", ModifyColumn},
        {"ALTER COLUMN", ModifyColumn},
        {"MODIFY COLUMN", RemoveColumnProperty},
        {"DROP COLUMN", DropColumn},
        {"RENAME COLUMN", RenameColumn},
        {"COMMENT COLUMN", CommentColumn},
        {"CLEAR COLUMN", ClearColumn},
        {"MATERIALIZE COLUMN", MaterializeColumn},
        {"ADD INDEX", AddIndex},
        {"DROP INDEX", DropIndex},
        {"CLEAR INDEX", ClearIndex},
        {"MATERIALIZE INDEX", MaterializeIndex},
        {"ADD CONSTRAINT", AddConstraint},
        {"DROP CONSTRAINT", DropConstraint},
        {"MODIFY TTL", ModifyTtl},
        {"REMOVE TTL", RemoveTtl},
        {"MATERIALIZE TTL", MaterializeTtl},
        {"MODIFY ORDER BY", ModifyOrderBy},
        {"MODIFY SAMPLE BY", ModifySampleBy},
        {"REMOVE SAMPLE BY", RemoveSampleBy},
        {"MODIFY SETTING", ModifySettings},
        {"MODIFY COMMENT", ModifyComment},
        {"MODIFY QUERY", ModifyQuery},
        {"UPDATE", Update},
        {"DELETE", Delete},
        {"APPLY DELETED MASK", ApplyDeletedMask},
        {"DROP DETACHED", DropDetachedPartition},
        {"DROP", DropPartition},
        {"DETACH", DetachPartition},
        {"ATTACH", AttachPartition},
        {"REPLACE", ReplacePartition},
        {"MOVE", MovePartition},
    });
}();

inline bool adds(ast::AlterCommand::Kind kind) {
    using enum ast::AlterCommand::Kind;
    return kind == AddColumn || kind == AddIndex || kind == AddConstraint;
}

}  // namespace millrace::sql
