#include <array>

#include <fmt/ranges.h>

#include "base/Quoting.h"
#include "sql/Access.h"
#include "sql/Statement.h"
#include "sql/printer/Printing.h"

namespace millrace::ast {
namespace {

std::string objectToSql(bool temporary, ObjectKind kind) {
    static constexpr std::array kKinds = {"TABLE ", "VIEW ", "DATABASE ", "FUNCTION "};
    return fmt::format("{}{}", when(temporary, "TEMPORARY "), kKinds.at(std::to_underlying(kind)));
}

/// Prints each kind of statement up to its output clauses.
struct BodyPrinter {
    const SettingChanges& settings;

    std::string operator()(const SelectStatement& select) const { return toSql(*select.query); }

    std::string operator()(const Explain& explain) const {
        static constexpr std::array kKinds = {"PLAN", "AST", "SYNTAX", "PIPELINE", "ANALYZE"};
        return fmt::format("EXPLAIN {} {}{}{}", kKinds.at(std::to_underlying(explain.kind)), toSql(explain.options),
                           when(!explain.options.empty(), " "), toSql(*explain.statement));
    }

    std::string operator()(const CreateTable& create) const { return toSql(create); }

    std::string operator()(const CreateDatabase& create) const {
        return fmt::format("CREATE DATABASE {}{}{}{}", when(create.ifNotExists, "IF NOT EXISTS "),
                           nameToSql(create.name), storageToSql(create.storage, " "),
                           create.comment.empty() ? "" : " COMMENT " + quote(create.comment));
    }

    std::string operator()(const CreateFunction& create) const {
        return fmt::format("CREATE {}FUNCTION {}{} AS {}", when(create.orReplace, "OR REPLACE "),
                           when(create.ifNotExists, "IF NOT EXISTS "), nameToSql(create.name), toSql(*create.lambda));
    }

    std::string operator()(const Drop& drop) const {
        return fmt::format("DROP {}{}{}{}", objectToSql(drop.temporary, drop.kind), when(drop.ifExists, "IF EXISTS "),
                           when(drop.ifEmpty, "IF EMPTY "),
                           commaSeparated(drop.names, [](const TableName& name) { return toSql(name); }));
    }

    std::string operator()(const Exists& exists) const {
        return "EXISTS " + objectToSql(exists.temporary, exists.kind) + toSql(exists.name);
    }

    std::string operator()(const ShowCreate& show) const {
        return "SHOW CREATE " + objectToSql(show.temporary, show.kind) + toSql(show.name);
    }

    std::string operator()(const Truncate& truncate) const {
        return fmt::format("TRUNCATE {}{}{}", objectToSql(truncate.temporary, ObjectKind::Table),
                           when(truncate.ifExists, "IF EXISTS "), toSql(truncate.name));
    }

    std::string operator()(const Insert& insert) const {
        std::string out =
            "INSERT INTO " + (insert.function ? "FUNCTION " + toSql(*insert.function) : toSql(insert.name));
        if (insert.partitionBy) out += " PARTITION BY (" + toSql(*insert.partitionBy) + ")";
        if (!insert.columns.empty()) out += " (" + toSql(insert.columns) + ")";
        if (!insert.inputFile.empty()) out += " FROM INFILE " + quote(insert.inputFile);
        if (!insert.inputFile.empty() && !insert.inputCompression.empty()) {
            out += " COMPRESSION " + quote(insert.inputCompression);
        }
        if (!settings.empty()) out += " SETTINGS " + toSql(settings);
        if (insert.query) out += " " + toSql(*insert.query);
        if (!insert.format.empty()) out += " FORMAT " + quoteIfNeeded(insert.format);
        return out;
    }

    std::string operator()(const Optimize& optimize) const {
        std::string out = "OPTIMIZE TABLE " + toSql(optimize.name);
        appendClause(out, optimize.partitionIsId ? " PARTITION ID " : " PARTITION ", optimize.partition);
        out.append(when(optimize.final, " FINAL")).append(when(optimize.deduplicate, " DEDUPLICATE"));
        if (!optimize.deduplicateBy.empty()) out += " BY " + toSql(optimize.deduplicateBy);
        return out;
    }

    std::string operator()(const Alter& alter) const {
        return "ALTER TABLE " + toSql(alter.name) + " " +
               commaSeparated(alter.commands, [](const AlterCommand& command) { return "(" + toSql(command) + ")"; });
    }

    std::string operator()(const Rename& rename) const {
        const auto pairToSql = [&](const Rename::Pair& pair) {
            return fmt::format("{}{} {} {}", when(pair.ifExists, "IF EXISTS "), toSql(pair.from),
                               rename.exchange ? "AND" : "TO", toSql(pair.to));
        };
        return (rename.exchange ? "EXCHANGE TABLES " : "RENAME " + objectToSql(false, rename.kind)) +
               commaSeparated(rename.pairs, pairToSql);
    }

    std::string operator()(const Attachment& attachment) const {
        return fmt::format("{} {}{}{}{}", attachment.attach ? "ATTACH" : "DETACH", objectToSql(false, attachment.kind),
                           when(attachment.conditional, attachment.attach ? "IF NOT EXISTS " : "IF EXISTS "),
                           commaSeparated(attachment.names, [](const TableName& name) { return toSql(name); }),
                           when(attachment.permanently, " PERMANENTLY"));
    }

    std::string operator()(const CheckTable& check) const {
        return "CHECK TABLE " + toSql(check.name) + (check.partition ? " " + toSql(*check.partition) : "");
    }

    std::string operator()(const Backup& backup) const {
        const std::string items = commaSeparated(backup.items, [](const Backup::Item& item) {
            return objectToSql(false, item.kind) + toSql(item.name) + (item.as ? " AS " + toSql(*item.as) : "");
        });
        return fmt::format("{} {} {} {}{}{}", backup.restore ? "RESTORE" : "BACKUP", items.empty() ? "ALL" : items,
                           backup.restore ? "FROM" : "TO", toSql(*backup.place),
                           when(!backup.settings.empty(), " SETTINGS "), toSql(backup.settings));
    }

    std::string operator()(const ReloadDictionaries& reload) const {
        return reload.name ? "SYSTEM RELOAD DICTIONARY " + toSql(*reload.name) : "SYSTEM RELOAD DICTIONARIES";
    }

    std::string operator()(const KillQuery& kill) const {
        return fmt::format("KILL QUERY WHERE {}{}{}", toEnclosedSql(*kill.where), when(kill.waits, " SYNC"),
                           when(kill.onlyLists, " TEST"));
    }

    std::string operator()(const ManageAccess& manage) const { return toSql(*manage.command); }
    std::string operator()(const SystemHint& hint) const { return "SYSTEM " + hint.words; }
    std::string operator()(const Set& set) const { return "SET " + toSql(set.changes); }
    std::string operator()(const Use& use) const { return "USE " + nameToSql(use.database); }
    std::string operator()(const Describe& describe) const { return "DESCRIBE TABLE " + toSql(describe.source); }

    std::string operator()(const ShowList& show) const {
        const std::string_view tables = show.onlyDictionaries ? "DICTIONARIES" : "TABLES";
        std::string out = fmt::format("SHOW {}{}", when(show.temporary, "TEMPORARY "),
                                      show.kind == ObjectKind::Database ? "DATABASES" : tables);
        if (!show.database.empty()) out += " FROM " + nameToSql(show.database);
        appendClause(out, " WHERE ", show.where);
        appendClause(out, " LIMIT ", show.limit);
        return out;
    }

    std::string operator()(const SystemMerges& merges) const {
        return fmt::format("SYSTEM {} {}MERGES{}", merges.start ? "START" : "STOP", when(merges.onlyTtl, "TTL "),
                           merges.name ? " " + toSql(*merges.name) : "");
    }
};

}  // namespace

std::string toSql(const Statement& statement) {
    std::string out = std::visit(BodyPrinter{statement.settings}, statement.body);
    if (statement.outputFile) {
        static constexpr std::array kModes = {"", " APPEND", " TRUNCATE"};
        const OutputFile& file = *statement.outputFile;
        out += fmt::format(" INTO OUTFILE {}{}{}", quote(file.path), kModes.at(std::to_underlying(file.mode)),
                           when(file.andStdout, " AND STDOUT"));
        if (!file.compression.empty()) out += " COMPRESSION " + quote(file.compression);
        if (file.level) out += fmt::format(" LEVEL {}", *file.level);
    }
    if (!statement.format.empty()) out += " FORMAT " + quoteIfNeeded(statement.format);
    if (statement.settings.empty() || std::holds_alternative<Insert>(statement.body)) return out;
    const std::string clause = " SETTINGS " + toSql(statement.settings);
    return out.contains(clause) ? out : out + clause;
}

}  // namespace millrace::ast
