#include "sql/AlterWords.h"
#include "sql/parser/Grammar.h"

namespace millrace::sql {
namespace {

using ast::AlterCommand;
using enum AlterCommand::Kind;

void readPlace(TokenStream& in, AlterCommand& command) {
    command.first = in.accept("FIRST");
    if (in.accept("AFTER")) command.after = readColumnName(in);
}

void readScope(TokenStream& in, AlterCommand& command) {
    if (in.at("PARTITION", 1) && in.accept("IN")) command.partition = readPartition(in);
}

void readColumnChange(TokenStream& in, AlterCommand& command) {
    ast::Expressions keyColumns;
    const bool isStandard = command.kind == ModifyColumn && in.at("TYPE", 1);
    if (isStandard) {
        command.name = in.name();
        in.next();
        command.column = {.name = command.name, .type = readType(in)};
    } else {
        command.column = readColumn(in, keyColumns);
        command.name = command.column.name;
    }
    if (!keyColumns.empty()) in.refuse(ErrorCode::BAD_ARGUMENTS, "ALTER cannot add a column to the primary key");
    if (command.kind == AddColumn && !command.column.type && !command.column.defaultExpression) {
        in.expected("a type or a default for the column");
    }
    if (command.kind == ModifyColumn && in.accept("REMOVE")) {
        if (!in.atAny({"DEFAULT", "MATERIALIZED", "ALIAS", "EPHEMERAL", "CODEC", "COMMENT", "TTL"})) {
            in.expected("a property of the column, such as DEFAULT");
        }
        command.kind = RemoveColumnProperty;
        command.text = absl::AsciiStrToUpper(in.next().text);
    }
    readPlace(in, command);
}

ast::Assignment readAssignment(TokenStream& in) {
    std::string column = readColumnName(in);
    in.expect("=");
    return {.column = std::move(column), .value = readExpression(in)};
}

/// What follows UPDATE, SET or DELETE.
void readMutation(TokenStream& in, AlterCommand& command) {
    if (command.kind == Update) command.assignments = readList(in, readAssignment);
    readScope(in, command);
    in.expect("WHERE");
    command.expression = readExpression(in);
}

/// A comma may also start the next command, so a list goes on only while `name =` or a name alone follows it.
void readSettingList(TokenStream& in, AlterCommand& command, bool resets) {
    while (true) {
        ast::SettingChange& change = command.settings.emplace_back(in.name());
        if (!resets) in.expect("=");
        if (!resets && !in.accept("DEFAULT")) change.value = readSettingValue(in);
        if (in.peek(2).isName() || in.at("(", 1) || !in.accept(",")) return;
    }
}

bool atCommand(TokenStream& in, size_t ahead) {
    return std::ranges::any_of(kAlterWords, [&](const AlterWords& entry) { return in.at(entry.words, ahead); }) ||
           in.at("RESET SETTING", ahead);
}

void readTtlRules(TokenStream& in, AlterCommand& command) {
    command.ttl = {readTtlRule(in)};
    while (!atCommand(in, 1) && in.accept(",")) command.ttl.push_back(readTtlRule(in));
}

void readPartitionChange(TokenStream& in, AlterCommand& command) {
    if (!in.atAny({"PARTITION", "PART"})) in.notSupported("This ALTER command");
    command.partition = readPartition(in);
    if (command.kind == MovePartition && !in.accept("TO TABLE")) in.notSupported("MOVE to a disk or a volume");
    if (command.kind == ReplacePartition) in.expect("FROM");
    if (command.kind == MovePartition || command.kind == ReplacePartition ||
        (command.kind == AttachPartition && in.accept("FROM"))) {
        command.table = readTableName(in);
    }
}

void readOperands(TokenStream& in, AlterCommand& command) {
    switch (command.kind) {
        case AddColumn:
        case ModifyColumn:
        case RemoveColumnProperty: return readColumnChange(in, command);
        case DropColumn:
        case DropIndex:
        case DropConstraint: command.name = readColumnName(in); return;
        case RenameColumn:
            command.name = readColumnName(in);
            in.expect("TO");
            command.text = readColumnName(in);
            return;
        case CommentColumn: command.name = readColumnName(in); [[fallthrough]];
        case ModifyComment: command.text = in.string(); return;
        case ClearColumn:
        case MaterializeColumn:
        case ClearIndex:
        case MaterializeIndex: command.name = readColumnName(in); [[fallthrough]];
        case MaterializeTtl:
        case ApplyDeletedMask: return readScope(in, command);
        case AddIndex:
            command.name = in.name();
            command.index = readIndex(in, command.name);
            return readPlace(in, command);
        case AddConstraint:
            command.constraint = readConstraint(in);
            command.name = command.constraint.name;
            return;
        case ModifyTtl: return readTtlRules(in, command);
        case RemoveTtl:
        case RemoveSampleBy: return;
        case ModifyOrderBy: command.expression = readSortingKey(in); return;
        case ModifySampleBy: command.expression = readExpression(in); return;
        case ModifySettings: return readSettingList(in, command, false);
        case ModifyQuery: command.query = readQuery(in); return;
        case Update:
        case Delete: return readMutation(in, command);
        case DropPartition:
        case DetachPartition:
        case DropDetachedPartition:
        case AttachPartition:
        case ReplacePartition:
        case MovePartition: return readPartitionChange(in, command);
    }
}

void readCondition(TokenStream& in, AlterCommand& command) {
    command.conditional = in.accept(adds(command.kind) ? "IF NOT EXISTS" : "IF EXISTS");
}

AlterCommand readCommand(TokenStream& in) {
    const bool parenthesized = in.accept("(");
    AlterCommand command{.kind = ModifySettings};
    if (in.accept("RESET SETTING")) {
        readSettingList(in, command, true);
    } else {
        const auto* found =
            std::ranges::find_if(kAlterWords, [&](const auto& entry) { return in.accept(entry.words); });
        if (found == kAlterWords.end() && in.at(Token::Kind::Word)) in.notSupported("This ALTER command");
        if (found == kAlterWords.end()) in.expected("a command, such as ADD COLUMN");
        command.kind = found->kind;
        readCondition(in, command);
        readOperands(in, command);
    }
    if (parenthesized) in.expect(")");
    return command;
}

ast::TableName readTarget(TokenStream& in) {
    ast::TableName name = readTableName(in);
    refuseCluster(in);
    return name;
}

}  // namespace

ast::Partition readPartition(TokenStream& in) {
    using Kind = ast::Partition::Kind;
    if (in.accept("PART")) return {.kind = Kind::Part, .value = readOperand(in)};
    in.expect("PARTITION");
    if (in.accept("ALL")) return {.kind = Kind::All};
    const Kind kind = in.accept("ID") ? Kind::Id : Kind::Value;
    return {.kind = kind, .value = readExpression(in)};
}

std::optional<ast::Alter> tryReadAlter(TokenStream& in) {
    if (in.accept("ALTER TABLE") || in.accept("ALTER TEMPORARY TABLE")) {
        return ast::Alter{.name = readTarget(in), .commands = readList(in, readCommand)};
    }
    ast::Alter alter;
    AlterCommand& command = alter.commands.emplace_back();
    if (in.atAny({"DELETE FROM", "UPDATE"})) {
        command.kind = in.next().spells("UPDATE") ? Update : Delete;
        if (command.kind == Delete) in.next();
        alter.name = readTarget(in);
        if (command.kind == Update) in.expect("SET");
        readMutation(in, command);
    } else if (in.atAny({"CREATE INDEX", "DROP INDEX"})) {
        command.kind = in.next().spells("CREATE") ? AddIndex : DropIndex;
        in.next();
        readCondition(in, command);
        command.name = in.name();
        in.expect("ON");
        alter.name = readTarget(in);
        if (command.kind == AddIndex) command.index = readIndex(in, command.name);
    } else {
        return std::nullopt;
    }
    return alter;
}

}  // namespace millrace::sql
