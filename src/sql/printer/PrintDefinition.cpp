#include <array>

#include <fmt/ranges.h>

#include "base/Quoting.h"
#include "sql/Definition.h"
#include "sql/Inspecting.h"
#include "sql/printer/Printing.h"

namespace millrace::ast {
namespace {

std::string keyPartToSql(const ExpressionPtr& part) {
    return part->isCall(kDescendingKey) && part->arguments.size() == 1 ? toEnclosedSql(*part->arguments[0]) + " DESC"
                                                                       : toEnclosedSql(*part);
}

std::vector<std::string> elementsToSql(const CreateTable& create) {
    std::vector<std::string> elements;
    elements.reserve(create.columns.size());
    for (const ColumnDefinition& column : create.columns) elements.push_back(toSql(column));
    for (const IndexDefinition& index : create.indexes) elements.push_back("INDEX " + toSql(index));
    for (const ConstraintDefinition& constraint : create.constraints) {
        elements.push_back("CONSTRAINT " + toSql(constraint));
    }
    return elements;
}

std::string choiceToSql(const DictionaryDefinition::Choice& choice) {
    std::string options;
    for (const auto& [key, value] : choice.options) {
        appendClause(options, (options.empty() ? "" : " ") + key + " ", value);
    }
    return choice.name + "(" + options + ")";
}

std::string dictionaryToSql(const DictionaryDefinition& dictionary, const Storage& storage, const std::string& gap) {
    std::string out = gap + "PRIMARY KEY " + keyToSql(storage.primaryKey);
    out += gap + "SOURCE(" + choiceToSql(dictionary.source) + ")";
    out += fmt::format("{}LIFETIME(MIN {} MAX {})", gap, dictionary.minLifetime, dictionary.maxLifetime);
    out += gap + "LAYOUT(" + choiceToSql(dictionary.layout) + ")";
    if (!dictionary.rangeMin.empty()) {
        out +=
            fmt::format("{}RANGE(MIN {} MAX {})", gap, nameToSql(dictionary.rangeMin), nameToSql(dictionary.rangeMax));
    }
    if (!storage.settings.empty()) out += gap + "SETTINGS(" + toSql(storage.settings) + ")";
    return out;
}

std::string headingToSql(const CreateTable& create) {
    std::string_view verb = create.orReplace ? "CREATE OR REPLACE" : "CREATE";
    if (create.mustExist) verb = "REPLACE";
    if (create.attach) verb = "ATTACH";
    std::string_view object = create.isView ? "VIEW" : "TABLE";
    if (create.materialized) object = "MATERIALIZED VIEW";
    if (create.dictionary) object = "DICTIONARY";
    return fmt::format("{} {}{} {}{}{}", verb, when(create.temporary, "TEMPORARY "), object,
                       when(create.ifNotExists, "IF NOT EXISTS "), toSql(create.name),
                       create.target ? " TO " + toSql(*create.target) : "");
}

std::string createToSql(const CreateTable& create, bool multiline) {
    const std::string gap = multiline ? "\n" : " ";
    std::string out = headingToSql(create);
    if (const std::vector<std::string> elements = elementsToSql(create); !elements.empty()) {
        out += multiline ? fmt::format("\n(\n    {}\n)", fmt::join(elements, ",\n    "))
                         : fmt::format(" ({})", fmt::join(elements, ", "));
    }
    if (create.asTable) out += " AS " + toSql(*create.asTable);
    out += create.dictionary ? dictionaryToSql(*create.dictionary, create.storage, gap)
                             : storageToSql(create.storage, gap);
    out += when(create.populate, " POPULATE");
    if (!create.definer.empty()) out += gap + "DEFINER = " + quote(create.definer, '`') + " SQL SECURITY DEFINER";
    if (!create.comment.empty()) out += gap + "COMMENT " + quote(create.comment);
    appendClause(out, gap + "AS ", create.asFunction);
    if (create.query) out += gap + (create.empty ? "EMPTY AS " : "AS ") + toSql(*create.query);
    return out;
}

}  // namespace

std::string keyToSql(const ExpressionPtr& key) { return toSql(partsOfKey(key)); }

std::string_view defaultKindName(const ColumnDefinition& column) {
    static constexpr std::array kNames = {"", "DEFAULT", "MATERIALIZED", "ALIAS", "EPHEMERAL"};
    return kNames.at(std::to_underlying(column.defaultKind));
}

std::string toSql(const ColumnDefinition& column) {
    std::string out = quote(column.name, '`');
    if (column.type) out += " " + toSql(*column.type);
    if (column.nullable) out += *column.nullable ? " NULL" : " NOT NULL";
    if (const std::string_view kind = defaultKindName(column); !kind.empty()) out.append(" ").append(kind);
    appendClause(out, " ", column.defaultExpression);
    if (!column.comment.empty()) out += " COMMENT " + quote(column.comment);
    if (!column.codecs.empty()) out += " CODEC(" + toSql(column.codecs) + ")";
    appendClause(out, " TTL ", column.ttl);
    appendClause(out, " EXPRESSION ", column.sourceExpression);
    return out.append(when(column.hierarchical, " HIERARCHICAL"));
}

std::string toSql(const IndexDefinition& index) {
    std::string out = nameToSql(index.name);
    appendClause(out, " ", index.expression);
    appendClause(out, " TYPE ", index.type);
    appendClause(out, " GRANULARITY ", index.granularity);
    return out;
}

std::string toSql(const ConstraintDefinition& constraint) {
    std::string out = nameToSql(constraint.name);
    appendClause(out, constraint.assumed ? " ASSUME " : " CHECK ", constraint.condition);
    return out;
}

std::string sortingKeyToSql(const ExpressionPtr& key) {
    const bool isList = key->isCall("tuple") && key->isOperator && key->arguments.size() > 1;
    return isList ? "(" + commaSeparated(key->arguments, keyPartToSql) + ")" : keyPartToSql(key);
}

std::string toSql(const TtlRule& rule) {
    static constexpr std::array kActions = {"", " GROUP BY ", " RECOMPRESS CODEC(", " TO DISK ", " TO VOLUME "};
    std::string out = toEnclosedSql(*rule.expression) + kActions.at(std::to_underlying(rule.action));
    out += toSql(rule.operands);
    out += when(rule.action == TtlRule::Action::Recompress, ")");
    if (!rule.assignments.empty()) out += " SET " + toSql(rule.assignments);
    appendClause(out, " WHERE ", rule.where);
    return out;
}

std::string storageToSql(const Storage& storage, const std::string& gap) {
    std::string out;
    if (!storage.engine.empty()) out += gap + "ENGINE = " + storage.engine;
    if (!storage.engineArguments.empty()) out += "(" + toSql(storage.engineArguments) + ")";
    appendClause(out, gap + "PARTITION BY ", storage.partitionBy);
    appendClause(out, gap + "PRIMARY KEY ", storage.primaryKey);
    if (storage.orderBy) out += gap + "ORDER BY " + sortingKeyToSql(storage.orderBy);
    appendClause(out, gap + "SAMPLE BY ", storage.sampleBy);
    if (!storage.ttl.empty()) {
        out += gap + "TTL " + commaSeparated(storage.ttl, [](const TtlRule& rule) { return toSql(rule); });
    }
    if (!storage.settings.empty()) out += gap + "SETTINGS " + toSql(storage.settings);
    return out;
}

std::string toSql(const CreateTable& create) { return createToSql(create, false); }

std::string toMultilineSql(const CreateTable& create) { return createToSql(create, true); }

}  // namespace millrace::ast
