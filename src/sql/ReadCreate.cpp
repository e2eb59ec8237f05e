#include "sql/Building.h"
#include "sql/Grammar.h"

namespace millrace::sql {
namespace {

using ast::ColumnDefinition;
using ast::CreateTable;
using ast::ExpressionPtr;

ast::Expressions readCodecs(TokenStream& in) {
    ast::Expressions codecs = readList(in, readNameOrCall);
    in.expect(")");
    return codecs;
}

bool atColumnOption(TokenStream& in) {
    return in.atAny({"DEFAULT", "MATERIALIZED", "ALIAS", "EPHEMERAL", "COMMENT", "CODEC (", "TTL", "NOT NULL",
                     "PRIMARY KEY", "STATISTICS (", "SETTINGS (", "COLLATE", "AUTO_INCREMENT"});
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

/// Appends the column to `keyColumns` if it is marked PRIMARY KEY.
ColumnDefinition readColumn(TokenStream& in, ast::Expressions& keyColumns) {
    ColumnDefinition column{.name = in.name()};
    while (in.accept(".")) column.name += "." + in.name();
    if (!atColumnOption(in)) column.type = readType(in);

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
        } else if (in.accept("STATISTICS (") || in.accept("SETTINGS (")) {
            readArguments(in);  // These only tune ClickHouse's own storage.
        } else {
            in.notSupported(fmt::format("{} on a column", toUpperAscii(in.peek().text)));
        }
    }
    if (!column.type && !column.defaultExpression) in.expected("a type or a default for the column");
    return column;
}

ast::IndexDefinition readIndex(TokenStream& in) {
    ast::IndexDefinition index{.name = in.name(), .expression = readExpression(in)};
    in.expect("TYPE");
    index.type = readNameOrCall(in);
    if (in.accept("GRANULARITY")) index.granularity = readOperand(in);
    return index;
}

ast::ConstraintDefinition readConstraint(TokenStream& in) {
    return {.name = in.name(), .assumed = in.next().spells("ASSUME"), .condition = readExpression(in)};
}

void setPrimaryKey(TokenStream& in, ast::Storage& storage, ExpressionPtr key) {
    if (storage.primaryKey) in.refuse(ErrorCode::BAD_ARGUMENTS, "A table has only one primary key");
    storage.primaryKey = std::move(key);
}

void readElements(TokenStream& in, CreateTable& create) {
    ast::Expressions keyColumns;
    while (!in.accept(")")) {
        // A column may be called `index`, and then its type is followed by what cannot begin an index's expression.
        const bool atIndex = in.at("INDEX") && startsExpression(in, 2) &&
                             !in.atAny({"DEFAULT", "MATERIALIZED", "ALIAS", "COMMENT", "CODEC", "NULL", "NOT"}, 2) &&
                             !in.atAny({"NULLABLE (", "ARRAY (", "LOWCARDINALITY (", "FIXEDSTRING ("}, 1);
        if (atIndex) {
            in.next();
            create.indexes.push_back(readIndex(in));
        } else if (in.atAny({"CHECK", "ASSUME"}, 2) && in.accept("CONSTRAINT")) {
            create.constraints.push_back(readConstraint(in));
        } else if (in.accept("PRIMARY KEY")) {
            setPrimaryKey(in, create.storage, readExpression(in));
        } else if (in.at("PROJECTION") && in.atAny({"( SELECT", "( WITH", "INDEX"}, 2)) {
            in.notSupported("PROJECTION");
        } else {
            create.columns.push_back(readColumn(in, keyColumns));
        }
        if (!in.accept(",") && !in.at(")")) in.expected("a comma or ')'");
    }
    if (!keyColumns.empty()) setPrimaryKey(in, create.storage, ast::makeCall("tuple", std::move(keyColumns)));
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
        rule.operands = {ast::makeLiteral(ast::Expression::Kind::String, in.string())};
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

void readStorage(TokenStream& in, ast::Storage& storage, std::string& comment) {
    while (true) {
        if (storage.engine.empty() && in.accept("ENGINE")) {
            in.accept("=");
            storage.engine = in.name();
            if (in.accept("(")) storage.engineArguments = readArguments(in);
        } else if (!storage.partitionBy && in.accept("PARTITION BY")) {
            storage.partitionBy = readExpression(in);
        } else if (in.accept("PRIMARY KEY")) {
            setPrimaryKey(in, storage, readExpression(in));
        } else if (!storage.orderBy && in.accept("ORDER BY")) {
            storage.orderBy = readSortingKey(in);
        } else if (!storage.sampleBy && in.accept("SAMPLE BY")) {
            storage.sampleBy = readExpression(in);
        } else if (storage.ttl.empty() && in.accept("TTL")) {
            storage.ttl = readList(in, readTtlRule);
        } else if (storage.settings.empty() && in.accept("SETTINGS")) {
            readSettings(in, storage.settings);
        } else if (in.accept("COMMENT")) {
            comment = in.string();
        } else {
            return;
        }
    }
}

/// Whether `(a, b)` comes next, and not a list of columns with types.
bool atNamesOnly(TokenStream& in) { return in.at("(") && in.atAny({",", ")"}, 2); }

void readTable(TokenStream& in, CreateTable& create) {
    create.ifNotExists = in.accept("IF NOT EXISTS");
    create.name = readTableName(in);
    if (in.accept("UUID")) in.string();
    refuseCluster(in);

    std::vector<std::string> columnNames;
    if (create.isView && atNamesOnly(in)) columnNames = readColumnAliases(in);
    if (in.accept("(")) readElements(in, create);
    readStorage(in, create.storage, create.comment);

    if (in.at("CLONE AS")) in.notSupported("CLONE AS");
    create.empty = in.accept("EMPTY");
    if (create.isView && !in.at("AS")) in.expected("AS and a query");
    if (!in.accept("AS")) return;
    if (create.isView || in.at("(") || startsQuery(in)) {
        create.query = readQuery(in);
    } else if (in.at("(", 1)) {
        create.asFunction = readTableFunction(in);
    } else {
        create.asTable = readTableName(in);
        readStorage(in, create.storage, create.comment);
    }
    if (in.accept("COMMENT")) create.comment = in.string();

    if (columnNames.empty()) return;
    create.query = ast::selectAllFrom({.query = create.query, .columnAliases = std::move(columnNames)});
}

ast::CreateDatabase readDatabase(TokenStream& in) {
    ast::CreateDatabase create;
    create.ifNotExists = in.accept("IF NOT EXISTS");
    create.name = in.name();
    refuseCluster(in);
    readStorage(in, create.storage, create.comment);
    return create;
}

ast::CreateFunction readFunction(TokenStream& in, bool orReplace) {
    ast::CreateFunction create{.orReplace = orReplace, .ifNotExists = in.accept("IF NOT EXISTS")};
    create.name = in.name();
    refuseCluster(in);
    in.expect("AS");
    create.lambda = readExpression(in);
    if (!create.lambda->is(ast::Expression::Kind::Lambda)) in.expected("-> and the body of the function");
    return create;
}

}  // namespace

void readCreate(TokenStream& in, ast::Statement& statement) {
    const bool mustExist = in.next().spells("REPLACE");
    const bool orReplace = mustExist || in.accept("OR REPLACE");
    const bool temporary = in.accept("TEMPORARY");
    if (in.atAny({"TABLE", "VIEW"})) {
        auto& create = statement.body.emplace<CreateTable>();
        create.isView = in.next().spells("VIEW");
        create.temporary = temporary;
        create.orReplace = orReplace;
        create.mustExist = mustExist;
        readTable(in, create);
    } else if (!orReplace && !temporary && in.accept("DATABASE")) {
        statement.body = readDatabase(in);
    } else if (!mustExist && !temporary && in.accept("FUNCTION")) {
        statement.body = readFunction(in, orReplace);
    } else if (in.atAny({"MATERIALIZED VIEW", "LIVE VIEW", "WINDOW VIEW"})) {
        in.notSupported(fmt::format("CREATE {} VIEW", toUpperAscii(in.peek().text)));
    } else if (in.atAny({"DICTIONARY", "INDEX", "UNIQUE INDEX", "USER", "ROLE", "ROW POLICY", "POLICY", "QUOTA",
                         "SETTINGS PROFILE", "PROFILE", "NAMED COLLECTION", "WORKLOAD", "RESOURCE"})) {
        in.notSupported(fmt::format("CREATE {}", toUpperAscii(in.peek().text)));
    } else {
        in.expected("TABLE, VIEW, DATABASE or FUNCTION");
    }
}

void refuseCluster(TokenStream& in) {
    if (in.at("ON CLUSTER")) in.notSupported("ON CLUSTER");
}

}  // namespace millrace::sql
