#include "sql/Grammar.h"

namespace millrace::sql {
namespace {

using ast::ObjectKind;

ObjectKind readKind(TokenStream& in) {
    if (in.accept("DATABASE")) return ObjectKind::Database;
    in.accept("MATERIALIZED");
    if (!in.atAny({"TABLE", "TABLES", "VIEW", "DICTIONARY", "DICTIONARIES"}))
        in.expected("TABLE, DICTIONARY or DATABASE");
    in.next();
    return ObjectKind::Table;
}

ast::Backup::Item readBackupItem(TokenStream& in) {
    ast::Backup::Item item{.kind = readKind(in), .name = readTableName(in)};
    if (in.accept("AS")) item.as = readTableName(in);
    if (in.atAny({"PARTITION", "PARTITIONS", "EXCEPT"})) in.notSupported("A backup of part of a table or a database");
    return item;
}

}  // namespace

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

}  // namespace millrace::sql
