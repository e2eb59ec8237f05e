#include "sql/Building.h"
#include "sql/parser/Grammar.h"

namespace millrace::sql {
namespace {

using ast::CreateTable;
using ast::ExpressionPtr;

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
            create.indexes.push_back(readIndex(in, in.name()));
        } else if (in.atAny({"CHECK", "ASSUME"}, 2) && in.accept("CONSTRAINT")) {
            create.constraints.push_back(readConstraint(in));
        } else if (in.accept("PRIMARY KEY")) {
            setPrimaryKey(in, create.storage, readExpression(in));
        } else if (in.at("PROJECTION") && in.atAny({"( SELECT", "( WITH", "INDEX"}, 2)) {
            in.notSupported("PROJECTION");
        } else {
            const ast::ColumnDefinition& column = create.columns.emplace_back(readColumn(in, keyColumns));
            if (!column.type && !column.defaultExpression) in.expected("a type or a default for the column");
        }
        if (!in.accept(",") && !in.at(")")) in.expected("a comma or ')'");
    }
    if (!keyColumns.empty()) setPrimaryKey(in, create.storage, ast::makeCall("tuple", std::move(keyColumns)));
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
    if (create.materialized && in.at("REFRESH")) in.notSupported("REFRESH");
    if (create.materialized && in.accept("TO")) create.target = readTableName(in);
    std::vector<std::string> columnNames;
    if (create.isView && atNamesOnly(in)) columnNames = readColumnAliases(in);
    if (in.accept("(")) readElements(in, create);
    readStorage(in, create.storage, create.comment);

    create.populate = create.materialized && in.accept("POPULATE");
    readSecurity(in, create);
    if (in.accept("COMMENT")) create.comment = in.string();
    if (in.at("CLONE AS")) in.notSupported("CLONE AS");
    create.empty = in.accept("EMPTY");
    if (create.isView && !create.attach && !in.at("AS")) in.expected("AS and a query");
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

bool tryReadTableDefinition(TokenStream& in, CreateTable& create) {
    if (!in.atAny({"TABLE", "VIEW", "MATERIALIZED VIEW", "DICTIONARY"})) return false;
    create.materialized = in.accept("MATERIALIZED");
    const Token keyword = in.next();
    create.isView = keyword.spells("VIEW");
    create.ifNotExists = in.accept("IF NOT EXISTS");
    create.name = readTableName(in);
    if (in.accept("UUID")) in.string();
    refuseCluster(in);
    if (!keyword.spells("DICTIONARY")) {
        readTable(in, create);
    } else if (!create.attach || in.at("(")) {
        in.expect("(");
        readElements(in, create);
        readDictionaryClauses(in, create);
    }
    return true;
}

void readCreate(TokenStream& in, ast::Statement& statement) {
    const bool mustExist = in.next().spells("REPLACE");
    const bool orReplace = mustExist || in.accept("OR REPLACE");
    const bool temporary = in.accept("TEMPORARY");
    CreateTable create{.temporary = temporary, .orReplace = orReplace, .mustExist = mustExist};
    if (tryReadTableDefinition(in, create)) {
        statement.body = std::move(create);
    } else if (!orReplace && !temporary && in.accept("DATABASE")) {
        statement.body = readDatabase(in);
    } else if (!mustExist && !temporary && in.accept("FUNCTION")) {
        statement.body = readFunction(in, orReplace);
    } else if (in.atAny({"LIVE VIEW", "WINDOW VIEW"})) {
        in.notSupported(fmt::format("CREATE {} VIEW", absl::AsciiStrToUpper(in.peek().text)));
    } else if (in.atAny({"UNIQUE INDEX", "ROW POLICY", "POLICY", "QUOTA", "SETTINGS PROFILE", "PROFILE",
                         "NAMED COLLECTION", "WORKLOAD", "RESOURCE"})) {
        in.notSupported(fmt::format("CREATE {}", absl::AsciiStrToUpper(in.peek().text)));
    } else {
        in.expected("TABLE, VIEW, DICTIONARY, DATABASE or FUNCTION");
    }
}

void readSecurity(TokenStream& in, CreateTable& create) {
    if (!create.materialized && !create.dictionary) {
        in.accept("SQL SECURITY INVOKER");
    } else {
        if (in.accept("DEFINER =") && !in.accept("CURRENT_USER")) create.definer = in.name();
        in.accept("SQL SECURITY DEFINER");
    }
    if (in.atAny({"DEFINER", "SQL SECURITY"})) in.notSupported("This SQL SECURITY for this kind of view");
}

void refuseCluster(TokenStream& in) {
    if (in.at("ON CLUSTER")) in.notSupported("ON CLUSTER");
}

}  // namespace millrace::sql
