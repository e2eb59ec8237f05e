
#include "sql/Building.h"
#include "sql/OutsideSystems.h"
#include "sql/parser/Grammar.h"

namespace millrace::sql {
namespace {

using ast::ColumnDefinition;
using ast::ExpressionPtr;

ast::Expressions readCodecs(TokenStream& in) {
    ast::Expressions codecs = readList(in, readNameOrCall);
    in.expect(")");
    return codecs;
}

bool atColumnOption(TokenStream& in) {
    return in.atAny({"DEFAULT", "MATERIALIZED", "ALIAS", "EPHEMERAL", "COMMENT", "CODEC (", "TTL", "NOT NULL",
                     "PRIMARY KEY", "STATISTICS (", "SETTINGS (", "COLLATE", "AUTO_INCREMENT", "EXPRESSION",
                     "HIERARCHICAL", "BIDIRECTIONAL", "INJECTIVE", "IS_OBJECT_ID"});
}

void readDefault(TokenStream& in, ColumnDefinition& column) {
    using enum ColumnDefinition::DefaultKind;
    const Token keyword = in.next();
    if (keyword.spells("EPHEMERAL")) {
        column.defaultKind = Ephemeral;
        if (!startsExpression(in) || atColumnOption(in)) return;
    } else if (keyword.spells("DEFAULT")) {
        column.defaultKind = Default;
    } else {
        column.defaultKind = keyword.spells("ALIAS") ? Alias : Materialized;
    }
    column.defaultExpression = readExpression(in);
}

ExpressionPtr readKeyPart(TokenStream& in) {
    const ExpressionPtr part = readExpression(in);
    return !in.accept("ASC") && in.accept("DESC") ? ast::makeCall(std::string(ast::kDescendingKey), {part}) : part;
}

/// Whether the parentheses that come next give a direction to any of their items.
bool atDirectedKey(TokenStream& in) {
    size_t open = 0;
    for (size_t ahead = 0; ahead == 0 || (open > 0 && !in.peek(ahead).is(Token::Kind::End)); ++ahead) {
        if (in.at("(", ahead)) ++open;
        if (in.at(")", ahead)) --open;
        if (open == 1 && in.atAny({"ASC", "DESC"}, ahead)) return true;
    }
    return false;
}

/// `NAME(KEY value KEY value ...))`
ast::DictionaryDefinition::Choice readChoice(TokenStream& in) {
    ast::DictionaryDefinition::Choice choice{.name = absl::AsciiStrToUpper(in.name())};
    if (in.accept("(")) {
        while (!in.accept(")")) {
            std::string key = absl::AsciiStrToUpper(in.name());
            if (key == "PASSWORD") in.concealText();
            ast::ExpressionPtr value = readOperators(in, Precedence::Postfix);
            // Nothing needs the password of a source that is in this database.
            if (key == "PASSWORD" && findOutsideSystem(choice.name) == nullptr) value = ast::makeString("[HIDDEN]");
            choice.options.emplace_back(std::move(key), std::move(value));
        }
    }
    in.expect(")");
    return choice;
}

UInt64 readSeconds(TokenStream& in) { return readUnsigned(in, "a number of seconds"); }

/// `MIN a MAX b)`, in either order.
template <class T>
void readBounds(TokenStream& in, T& least, T& greatest, T (*read)(TokenStream&)) {
    while (!in.accept(")")) {
        if (!in.atAny({"MIN", "MAX"})) in.expected("MIN or MAX");
        T& bound = in.next().spells("MIN") ? least : greatest;
        bound = read(in);
    }
}

}  // namespace

std::string readColumnName(TokenStream& in) {
    std::string name = in.name();
    while (in.accept(".")) name += "." + in.name();
    return name;
}

ColumnDefinition readColumn(TokenStream& in, ast::Expressions& keyColumns) {
    ColumnDefinition column{.name = readColumnName(in)};
    if (in.atName() && !atColumnOption(in) && !in.atAny({"FIRST", "AFTER", "REMOVE", "SETTINGS", "NULL"})) {
        column.type = readType(in);
    }

    while (atColumnOption(in) || in.at("NULL")) {
        if (in.atAny({"DEFAULT", "MATERIALIZED", "ALIAS", "EPHEMERAL"})) {
            if (column.defaultKind != ColumnDefinition::DefaultKind::None) in.expected("only one default for a column");
            readDefault(in, column);
        } else if (in.atAny({"NULL", "NOT NULL"})) {
            column.nullable = !in.accept("NOT");
            in.next();
        } else if (in.accept("COMMENT")) {
            column.comment = in.string();
        } else if (in.accept("CODEC (")) {
            column.codecs = readCodecs(in);
        } else if (in.accept("TTL")) {
            column.ttl = readExpression(in);
        } else if (in.accept("PRIMARY KEY")) {
            keyColumns.push_back(ast::makeIdentifier(column.name));
        } else if (in.accept("EXPRESSION")) {
            column.sourceExpression = readExpression(in);
        } else if (in.atAny({"HIERARCHICAL", "BIDIRECTIONAL", "INJECTIVE", "IS_OBJECT_ID"})) {
            column.hierarchical = in.next().spells("HIERARCHICAL") || column.hierarchical;
        } else if (in.accept("STATISTICS (") || in.accept("SETTINGS (")) {
            readArguments(in);  // These only tune ClickHouse's own storage.
        } else {
            in.notSupported(fmt::format("{} on a column", absl::AsciiStrToUpper(in.peek().text)));
        }
    }
    return column;
}

ast::IndexDefinition readIndex(TokenStream& in, std::string name) {
    ast::IndexDefinition index{.name = std::move(name), .expression = readExpression(in)};
    in.expect("TYPE");
    index.type = readNameOrCall(in);
    if (in.accept("GRANULARITY")) index.granularity = readOperand(in);
    return index;
}

ast::ConstraintDefinition readConstraint(TokenStream& in) {
    return {.name = in.name(), .assumed = in.next().spells("ASSUME"), .condition = readExpression(in)};
}

ExpressionPtr readSortingKey(TokenStream& in) {
    if (!in.at("(") || !atDirectedKey(in)) return readKeyPart(in);
    in.next();
    ast::Expressions parts = readList(in, readKeyPart);
    in.expect(")");
    return makeOperator("tuple", std::move(parts));
}

ast::TtlRule readTtlRule(TokenStream& in) {
    using enum ast::TtlRule::Action;
    ast::TtlRule rule{.expression = readExpression(in)};
    if (in.atAny({"TO DISK", "TO VOLUME"})) {
        in.next();
        rule.action = in.next().spells("DISK") ? ToDisk : ToVolume;
        in.accept("IF EXISTS");
        rule.operands = {ast::makeString(in.string())};
    } else if (in.accept("RECOMPRESS CODEC (")) {
        rule.action = Recompress;
        rule.operands = readCodecs(in);
    } else if (in.accept("GROUP BY")) {
        rule.action = GroupBy;
        rule.operands = readList(in, readExpression);
        if (in.accept("SET")) rule.assignments = {readExpression(in)};
        while (!rule.assignments.empty() && in.at("=", 2) && in.accept(",")) {
            rule.assignments.push_back(readExpression(in));
        }
    } else {
        in.accept("DELETE");
    }
    if (in.accept("WHERE")) rule.where = readExpression(in);
    return rule;
}

void readDictionaryClauses(TokenStream& in, ast::CreateTable& create) {
    ast::DictionaryDefinition& dictionary = create.dictionary.emplace();
    create.storage.engine = "Dictionary";
    while (true) {
        if (in.accept("PRIMARY KEY")) {
            const ast::Expressions key = readList(in, readExpression);
            create.storage.primaryKey = key.size() == 1 ? key[0] : makeOperator("tuple", key);
        } else if (in.accept("SOURCE (")) {
            dictionary.source = readChoice(in);
        } else if (in.accept("LAYOUT (")) {
            dictionary.layout = readChoice(in);
        } else if (in.accept("LIFETIME (")) {
            if (in.at(Token::Kind::Number)) dictionary.maxLifetime = readSeconds(in);
            readBounds(in, dictionary.minLifetime, dictionary.maxLifetime, readSeconds);
        } else if (in.accept("RANGE (")) {
            readBounds(in, dictionary.rangeMin, dictionary.rangeMax, readColumnName);
        } else if (in.at("DEFINER")) {
            readSecurity(in, create);
        } else if (in.accept("SETTINGS (")) {
            readSettings(in, create.storage.settings);
            in.expect(")");
        } else if (in.accept("COMMENT")) {
            create.comment = in.string();
        } else {
            break;
        }
    }
    if (!create.storage.primaryKey || dictionary.source.name.empty() || dictionary.layout.name.empty()) {
        in.expected("PRIMARY KEY, SOURCE and LAYOUT for the dictionary");
    }
}

}  // namespace millrace::sql
