#include <array>

#include <fmt/ranges.h>

#include "base/Quoting.h"
#include "sql/Printing.h"
#include "sql/Statement.h"

namespace millrace::ast {
namespace {

std::string_view when(bool condition, std::string_view text) { return condition ? text : ""; }

std::string columnToSql(const ColumnDefinition& column) {
    static constexpr std::array kDefaults = {"", " DEFAULT", " MATERIALIZED", " ALIAS", " EPHEMERAL"};
    std::string out = quote(column.name, '`');
    if (column.type) out += " " + toSql(*column.type);
    if (column.nullable) out += *column.nullable ? " NULL" : " NOT NULL";
    out += kDefaults.at(static_cast<size_t>(column.defaultKind));
    appendClause(out, " ", column.defaultExpression);
    if (!column.comment.empty()) out += " COMMENT " + quote(column.comment);
    if (!column.codecs.empty()) out += " CODEC(" + toSql(column.codecs) + ")";
    appendClause(out, " TTL ", column.ttl);
    return out;
}

std::vector<std::string> elementsToSql(const CreateTable& create) {
    std::vector<std::string> elements;
    elements.reserve(create.columns.size());
    for (const ColumnDefinition& column : create.columns) elements.push_back(columnToSql(column));
    for (const IndexDefinition& index : create.indexes) {
        std::string& out = elements.emplace_back("INDEX " + nameToSql(index.name));
        appendClause(out, " ", index.expression);
        appendClause(out, " TYPE ", index.type);
        appendClause(out, " GRANULARITY ", index.granularity);
    }
    for (const ConstraintDefinition& constraint : create.constraints) {
        std::string& out = elements.emplace_back("CONSTRAINT " + nameToSql(constraint.name));
        appendClause(out, constraint.assumed ? " ASSUME " : " CHECK ", constraint.condition);
    }
    return elements;
}

std::string keyPartToSql(const ExpressionPtr& part) {
    return part->isCall(kDescendingKey) && part->arguments.size() == 1 ? toEnclosedSql(*part->arguments[0]) + " DESC"
                                                                       : toEnclosedSql(*part);
}

std::string sortingKeyToSql(const ExpressionPtr& key) {
    const bool isList = key->isCall("tuple") && key->isOperator && key->arguments.size() > 1;
    return isList ? "(" + commaSeparated(key->arguments, keyPartToSql) + ")" : keyPartToSql(key);
}

std::string ttlRuleToSql(const TtlRule& rule) {
    static constexpr std::array kActions = {"", " GROUP BY ", " RECOMPRESS CODEC(", " TO DISK ", " TO VOLUME "};
    std::string out = toEnclosedSql(*rule.expression) + kActions.at(static_cast<size_t>(rule.action));
    out += toSql(rule.operands);
    out += when(rule.action == TtlRule::Action::Recompress, ")");
    if (!rule.assignments.empty()) out += " SET " + toSql(rule.assignments);
    appendClause(out, " WHERE ", rule.where);
    return out;
}

/// Each clause follows `gap`.
std::string storageToSql(const Storage& storage, const std::string& gap) {
    std::string out;
    if (!storage.engine.empty()) out += gap + "ENGINE = " + storage.engine;
    if (!storage.engineArguments.empty()) out += "(" + toSql(storage.engineArguments) + ")";
    appendClause(out, gap + "PARTITION BY ", storage.partitionBy);
    appendClause(out, gap + "PRIMARY KEY ", storage.primaryKey);
    if (storage.orderBy) out += gap + "ORDER BY " + sortingKeyToSql(storage.orderBy);
    appendClause(out, gap + "SAMPLE BY ", storage.sampleBy);
    if (!storage.ttl.empty()) out += gap + "TTL " + commaSeparated(storage.ttl, ttlRuleToSql);
    if (!storage.settings.empty()) out += gap + "SETTINGS " + toSql(storage.settings);
    return out;
}

std::string createToSql(const CreateTable& create, bool multiline) {
    const std::string gap = multiline ? "\n" : " ";
    std::string out =
        fmt::format("{}{} {}{} {}{}", create.mustExist ? "REPLACE" : "CREATE",
                    when(create.orReplace && !create.mustExist, " OR REPLACE"), when(create.temporary, "TEMPORARY "),
                    create.isView ? "VIEW" : "TABLE", when(create.ifNotExists, "IF NOT EXISTS "), toSql(create.name));
    if (const std::vector<std::string> elements = elementsToSql(create); !elements.empty()) {
        out += multiline ? fmt::format("\n(\n    {}\n)", fmt::join(elements, ",\n    "))
                         : fmt::format(" ({})", fmt::join(elements, ", "));
    }
    if (create.asTable) out += " AS " + toSql(*create.asTable);
    out += storageToSql(create.storage, gap);
    if (!create.comment.empty()) out += gap + "COMMENT " + quote(create.comment);
    appendClause(out, gap + "AS ", create.asFunction);
    if (create.query) out += gap + (create.empty ? "EMPTY AS " : "AS ") + toSql(*create.query);
    return out;
}

std::string objectToSql(bool temporary, ObjectKind kind) {
    static constexpr std::array kKinds = {"TABLE ", "VIEW ", "DATABASE ", "FUNCTION "};
    return fmt::format("{}{}", when(temporary, "TEMPORARY "), kKinds.at(static_cast<size_t>(kind)));
}

/// Prints each kind of statement up to its output clauses.
struct BodyPrinter {
    const SettingChanges& settings;

    std::string operator()(const SelectStatement& select) const { return toSql(*select.query); }

    std::string operator()(const Explain& explain) const {
        static constexpr std::array kKinds = {"PLAN", "AST", "SYNTAX", "PIPELINE", "ANALYZE"};
        return fmt::format("EXPLAIN {} {}{}{}", kKinds.at(static_cast<size_t>(explain.kind)), toSql(explain.options),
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
        if (!insert.columns.empty()) out += " (" + toSql(insert.columns) + ")";
        if (!insert.inputFile.empty()) out += " FROM INFILE " + quote(insert.inputFile);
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

    std::string operator()(const Set& set) const { return "SET " + toSql(set.changes); }
    std::string operator()(const Use& use) const { return "USE " + nameToSql(use.database); }
    std::string operator()(const Describe& describe) const { return "DESCRIBE TABLE " + toSql(describe.source); }

    std::string operator()(const ShowList& show) const {
        std::string out = fmt::format("SHOW {}{}", when(show.temporary, "TEMPORARY "),
                                      show.kind == ObjectKind::Database ? "DATABASES" : "TABLES");
        if (!show.database.empty()) out += " FROM " + nameToSql(show.database);
        appendClause(out, " WHERE ", show.where);
        appendClause(out, " LIMIT ", show.limit);
        return out;
    }

    std::string operator()(const SystemMerges& merges) const {
        return fmt::format("SYSTEM {} MERGES{}", merges.start ? "START" : "STOP",
                           merges.name ? " " + toSql(*merges.name) : "");
    }
};

}  // namespace

std::string toSql(const CreateTable& create) { return createToSql(create, false); }

std::string toMultilineSql(const CreateTable& create) { return createToSql(create, true); }

std::string toSql(const Statement& statement) {
    std::string out = std::visit(BodyPrinter{statement.settings}, statement.body);
    if (statement.outputFile) {
        static constexpr std::array kModes = {"", " APPEND", " TRUNCATE"};
        out += " INTO OUTFILE " + quote(statement.outputFile->path) +
               kModes.at(static_cast<size_t>(statement.outputFile->mode));
    }
    if (!statement.format.empty()) out += " FORMAT " + quoteIfNeeded(statement.format);
    if (statement.settings.empty() || std::holds_alternative<Insert>(statement.body)) return out;
    const std::string clause = " SETTINGS " + toSql(statement.settings);
    return out.contains(clause) ? out : out + clause;
}

}  // namespace millrace::ast
