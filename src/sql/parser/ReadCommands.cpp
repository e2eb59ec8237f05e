// The statements that are a few keywords and names: DROP, SET, SHOW, SYSTEM, RENAME, BACKUP and their kin.

#include "sql/Building.h"
#include "sql/parser/Grammar.h"

namespace millrace::sql {
namespace {

using ast::ObjectKind;
using ast::Statement;

/// Takes a keyword such as TABLE, unless it is the last word and so the name of a table.
bool acceptBeforeName(TokenStream& in, std::string_view keyword) {
    return (in.peek(1).isName() || in.atAny({"{", "("}, 1)) && in.accept(keyword);
}

std::optional<ObjectKind> tryReadObjectKind(TokenStream& in) {
    if (acceptBeforeName(in, "TABLE") || acceptBeforeName(in, "DICTIONARY")) return ObjectKind::Table;
    if (acceptBeforeName(in, "VIEW")) return ObjectKind::View;
    if (acceptBeforeName(in, "DATABASE")) return ObjectKind::Database;
    if (acceptBeforeName(in, "FUNCTION")) return ObjectKind::Function;
    return std::nullopt;
}

/// What follows EXISTS or SHOW CREATE.
template <class Body>
Body readObjectReference(TokenStream& in) {
    const bool temporary = acceptBeforeName(in, "TEMPORARY");
    const ObjectKind kind = tryReadObjectKind(in).value_or(ObjectKind::Table);
    return {.kind = kind, .name = readTableName(in), .temporary = temporary};
}

ast::Drop readDrop(TokenStream& in) {
    ast::Drop drop{.temporary = in.accept("TEMPORARY")};
    const std::optional<ObjectKind> kind = tryReadObjectKind(in);
    if (!kind) refuseVariant(in, "DROP");
    drop.kind = *kind;
    drop.ifExists = in.accept("IF EXISTS");
    drop.ifEmpty = in.accept("IF EMPTY");
    drop.names = readList(in, readTableName);
    refuseCluster(in);
    if (!in.accept("SYNC")) in.accept("NO DELAY");
    return drop;
}

ast::Truncate readTruncate(TokenStream& in) {
    if (in.atAny({"DATABASE", "ALL TABLES", "TABLES FROM"})) refuseVariant(in, "TRUNCATE");
    ast::Truncate truncate{.temporary = acceptBeforeName(in, "TEMPORARY")};
    acceptBeforeName(in, "TABLE");
    truncate.ifExists = in.accept("IF EXISTS");
    truncate.name = readTableName(in);
    refuseCluster(in);
    in.accept("SYNC");
    return truncate;
}

ast::Optimize readOptimize(TokenStream& in) {
    ast::Optimize optimize{.name = readTableName(in)};
    refuseCluster(in);
    if (in.accept("PARTITION")) {
        optimize.partitionIsId = in.accept("ID");
        optimize.partition = readExpression(in);
    }
    optimize.final = in.accept("FINAL") || in.accept("FORCE");
    optimize.deduplicate = in.accept("DEDUPLICATE");
    if (optimize.deduplicate && in.accept("BY")) optimize.deduplicateBy = readList(in, readExpression);
    if (in.at("CLEANUP")) in.notSupported("CLEANUP");
    return optimize;
}

ast::Describe readDescribe(TokenStream& in) {
    if (!in.peek(1).is(Token::Kind::End) && !in.at(";", 1)) in.accept("TABLE");
    if (startsQuery(in)) return {.source = {.query = readQuery(in)}};
    return {.source = readTableSource(in)};
}

ast::ShowList readShowList(TokenStream& in) {
    ast::ShowList show{.temporary = in.accept("TEMPORARY"), .onlyDictionaries = in.at("DICTIONARIES")};
    if (in.accept("DATABASES")) {
        show.kind = ObjectKind::Database;
    } else if (!in.accept("TABLES") && !in.accept("DICTIONARIES")) {
        refuseVariant(in, "SHOW");
    } else if (in.accept("FROM") || in.accept("IN")) {
        show.database = in.name();
    }
    for (const Operator& op : operators()) {
        if (!op.spelling.ends_with("LIKE") || !in.accept(op.spelling)) continue;
        show.where = makeOperator(std::string(op.function), {ast::makeIdentifier("name"), readOperand(in)});
        break;
    }
    if (!show.where && in.accept("WHERE")) show.where = readExpression(in);
    if (in.accept("LIMIT")) show.limit = readExpression(in);
    return show;
}

/// `FLUSH LOGS`, or `DROP name CACHE`.
bool atHint(TokenStream& in) {
    if (in.atAny({"FLUSH LOGS", "FLUSH ASYNC INSERT QUEUE", "RELOAD CONFIG", "SYNC FILE CACHE"})) return true;
    size_t last = 0;
    while (in.peek(last + 1).is(Token::Kind::Word)) ++last;
    return in.atAny({"DROP", "CLEAR"}) && in.at("CACHE", last);
}

void readSystem(TokenStream& in, Statement& statement) {
    if (in.atAny({"START MERGES", "STOP MERGES", "START TTL MERGES", "STOP TTL MERGES"})) {
        ast::SystemMerges merges{.start = in.next().spells("START"), .onlyTtl = in.accept("TTL")};
        in.next();
        refuseCluster(in);
        if (in.atName()) merges.name = readTableName(in);
        statement.body = std::move(merges);
    } else if (in.accept("RELOAD DICTIONARIES")) {
        statement.body = ast::ReloadDictionaries{};
    } else if (in.accept("RELOAD DICTIONARY")) {
        const std::string text = in.at(Token::Kind::String) ? in.string() : "";
        statement.body = ast::ReloadDictionaries{text.empty() ? readTableName(in) : ast::splitTableName(text)};
    } else if (atHint(in)) {
        std::string words = absl::AsciiStrToUpper(in.next().text);
        while (in.at(Token::Kind::Word) || in.atAny({",", "."})) words += fmt::format(" {}", in.next().text);
        statement.body = ast::SystemHint{std::move(words)};
    } else {
        refuseVariant(in, "SYSTEM");
    }
}

ObjectKind readKind(TokenStream& in) {
    if (in.accept("DATABASE")) return ObjectKind::Database;
    in.accept("MATERIALIZED");
    if (!in.atAny({"TABLE", "TABLES", "VIEW", "DICTIONARY", "DICTIONARIES"})) {
        in.expected("TABLE, DICTIONARY or DATABASE");
    }
    in.next();
    return ObjectKind::Table;
}

ast::Backup::Item readBackupItem(TokenStream& in) {
    ast::Backup::Item item{.kind = readKind(in), .name = readTableName(in)};
    if (in.accept("AS")) item.as = readTableName(in);
    if (in.atAny({"PARTITION", "PARTITIONS", "EXCEPT"})) in.notSupported("A backup of part of a table or a database");
    return item;
}

ast::Rename readRename(TokenStream& in) {
    ast::Rename rename{.exchange = in.next().spells("EXCHANGE")};
    if (!in.at("TO", 1) && !in.at(".", 1)) rename.kind = readKind(in);
    while (rename.pairs.empty() || in.accept(",")) {
        ast::Rename::Pair& pair = rename.pairs.emplace_back();
        pair.ifExists = in.accept("IF EXISTS");
        pair.from = readTableName(in);
        in.expect(rename.exchange ? "AND" : "TO");
        pair.to = readTableName(in);
    }
    refuseCluster(in);
    return rename;
}

/// The table that an ATTACH defines, or else what an ATTACH or a DETACH names.
std::variant<ast::CreateTable, ast::Attachment> readAttachment(TokenStream& in) {
    ast::Attachment attachment{.attach = in.next().spells("ATTACH")};
    if (ast::CreateTable create{.attach = true}; attachment.attach && tryReadTableDefinition(in, create)) {
        if (!create.columns.empty() || !create.storage.engine.empty() || create.query) return create;
        attachment.names = {create.name};
        attachment.conditional = create.ifNotExists;
        return attachment;
    }
    attachment.kind = readKind(in);
    attachment.conditional = in.accept(attachment.attach ? "IF NOT EXISTS" : "IF EXISTS");
    attachment.names = readList(in, readTableName);
    refuseCluster(in);
    attachment.permanently = in.accept("PERMANENTLY");
    if (!in.accept("SYNC")) in.accept("NO DELAY");
    return attachment;
}

ast::CheckTable readCheckTable(TokenStream& in) {
    in.expect("CHECK TABLE");
    ast::CheckTable check{.name = readTableName(in)};
    if (in.atAny({"PARTITION", "PART"})) check.partition = readPartition(in);
    return check;
}

ast::Backup readBackup(TokenStream& in) {
    ast::Backup backup{.restore = in.next().spells("RESTORE")};
    if (!in.accept("ALL")) backup.items = readList(in, readBackupItem);
    refuseCluster(in);
    in.expect(backup.restore ? "FROM" : "TO");
    backup.place = readTableFunction(in);
    if (in.accept("SETTINGS")) readSettings(in, backup.settings);
    if (in.at("ASYNC")) in.notSupported("ASYNC");
    in.accept("SYNC");
    return backup;
}

}  // namespace

void refuseVariant(TokenStream& in, std::string_view keyword) {
    if (!in.at(Token::Kind::Word)) in.expected(fmt::format("a keyword after {}", keyword));
    in.notSupported(fmt::format("{} {}", keyword, absl::AsciiStrToUpper(in.peek().text)));
}

bool tryReadCommand(TokenStream& in, Statement& statement) {
    if (in.accept("DROP")) {
        statement.body = readDrop(in);
    } else if (in.accept("TRUNCATE")) {
        statement.body = readTruncate(in);
    } else if (in.accept("OPTIMIZE TABLE")) {
        statement.body = readOptimize(in);
    } else if (in.accept("SET TIME ZONE")) {
        in.accept("=");
        statement.body = ast::Set{.changes = {{.name = "session_timezone", .value = in.string()}}};
    } else if (!in.atAny({"SET ROLE", "SET DEFAULT ROLE", "SET TRANSACTION"}) && in.accept("SET")) {
        readSettings(in, statement.body.emplace<ast::Set>().changes);
    } else if (in.accept("USE")) {
        acceptBeforeName(in, "DATABASE");
        statement.body = ast::Use{.database = in.name()};
    } else if (in.accept("DESCRIBE") || in.accept("DESC")) {
        statement.body = readDescribe(in);
    } else if (in.accept("EXISTS")) {
        statement.body = readObjectReference<ast::Exists>(in);
    } else if (in.accept("SHOW CREATE") || (in.atAny({"TABLE", "VIEW", "DATABASE"}, 1) && in.accept("SHOW"))) {
        statement.body = readObjectReference<ast::ShowCreate>(in);
    } else if (in.accept("SHOW")) {
        statement.body = readShowList(in);
    } else if (in.accept("SYSTEM")) {
        readSystem(in, statement);
    } else if (in.atAny({"RENAME", "EXCHANGE"})) {
        statement.body = readRename(in);
    } else if (in.atAny({"ATTACH", "DETACH"})) {
        std::visit([&](auto body) { statement.body = std::move(body); }, readAttachment(in));
    } else if (in.at("CHECK TABLE")) {
        statement.body = readCheckTable(in);
    } else if (in.atAny({"BACKUP", "RESTORE"})) {
        statement.body = readBackup(in);
    } else {
        return false;
    }
    return true;
}

}  // namespace millrace::sql
