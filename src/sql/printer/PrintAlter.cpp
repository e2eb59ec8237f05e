#include <algorithm>

#include "base/Quoting.h"
#include "sql/AlterWords.h"
#include "sql/printer/Printing.h"

namespace millrace::ast {
namespace {

using enum AlterCommand::Kind;

/// What the command acts on, and how.
std::string operandsToSql(const AlterCommand& command) {
    std::string name = command.name.empty() ? "" : nameToSql(command.name);
    switch (command.kind) {
        case AddColumn:
        case ModifyColumn: return toSql(command.column);
        case RemoveColumnProperty: return name + " REMOVE " + command.text;
        case RenameColumn: return name + " TO " + nameToSql(command.text);
        case CommentColumn: return name + " " + quote(command.text);
        case AddIndex: return toSql(command.index);
        case AddConstraint: return toSql(command.constraint);
        case ModifyTtl: return commaSeparated(command.ttl, [](const TtlRule& rule) { return toSql(rule); });
        case ModifyOrderBy:
        case ModifySampleBy: return sortingKeyToSql(command.expression);
        case ModifySettings: return toSql(command.settings);
        case ModifyComment: return quote(command.text);
        case ModifyQuery: return toSql(*command.query);
        case Update:
            return commaSeparated(command.assignments, [](const Assignment& assignment) {
                return nameToSql(assignment.column) + " = " + toEnclosedSql(*assignment.value);
            });
        default: return name;
    }
}

}  // namespace

std::string toSql(const Partition& partition) {
    static constexpr std::array kWords = {"PARTITION ", "PARTITION ID ", "PARTITION ALL", "PART "};
    return kWords.at(std::to_underlying(partition.kind)) + (partition.value ? toEnclosedSql(*partition.value) : "");
}

std::string toSql(const AlterCommand& command) {
    std::string out(std::ranges::find(sql::kAlterWords, command.kind, &sql::AlterWords::kind)->words);
    if (command.conditional) out += sql::adds(command.kind) ? " IF NOT EXISTS" : " IF EXISTS";
    if (const std::string operands = operandsToSql(command); !operands.empty()) out += " " + operands;
    out += when(command.first, " FIRST");
    if (!command.after.empty()) out += " AFTER " + nameToSql(command.after);
    if (command.partition) out += (command.kind < DropPartition ? " IN " : " ") + toSql(*command.partition);
    if (command.table) out += (command.kind == MovePartition ? " TO TABLE " : " FROM ") + toSql(*command.table);
    if (command.kind == Update || command.kind == Delete) appendClause(out, " WHERE ", command.expression);
    return out;
}

}  // namespace millrace::ast
