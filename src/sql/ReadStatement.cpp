#include "sql/Building.h"
#include "sql/Grammar.h"

namespace millrace::sql {
namespace {

using ast::ObjectKind;
using ast::Statement;

/// Refuses a statement of ClickHouse's, named by the keyword already read and the next word.
[[noreturn]] void refuseVariant(TokenStream& in, std::string_view keyword) {
    if (!in.at(Token::Kind::Word)) in.expected(fmt::format("a keyword after {}", keyword));
    in.notSupported(fmt::format("{} {}", keyword, toUpperAscii(in.peek().text)));
}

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

void readInsert(TokenStream& in, Statement& statement) {
    auto& insert = statement.body.emplace<ast::Insert>();
    if (!in.atAny({"TABLE VALUES", "TABLE FORMAT", "TABLE SELECT", "TABLE ("})) in.accept("TABLE");
    if (in.at("(", 2) && in.accept("FUNCTION")) {
        insert.function = readTableFunction(in);
        if (in.accept("PARTITION BY")) insert.partitionBy = readExpression(in);
    } else {
        insert.name = readTableName(in);
    }
    if (!startsQuery(in, 1) && !in.at("( (") && in.accept("(")) insert.columns = readArguments(in);
    if (in.accept("FROM INFILE")) insert.inputFile = in.string();
    if (!insert.inputFile.empty() && in.accept("COMPRESSION")) insert.inputCompression = in.string();
    if (in.accept("SETTINGS")) readSettings(in, statement.settings);

    if (in.accept("VALUES")) {
        insert.format = "Values";
        return;
    }
    if (in.at("(") || startsQuery(in)) insert.query = readQuery(in);
    if (in.accept("FORMAT")) {
        insert.format = in.name();
    } else if (!insert.query && insert.inputFile.empty()) {
        in.expected("VALUES, FORMAT or SELECT");
    }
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
        std::string words = toUpperAscii(in.next().text);
        while (in.at(Token::Kind::Word) || in.atAny({",", "."})) words += fmt::format(" {}", in.next().text);
        statement.body = ast::SystemHint{std::move(words)};
    } else {
        refuseVariant(in, "SYSTEM");
    }
}

ast::Explain::Kind readExplainKind(TokenStream& in) {
    using enum ast::Explain::Kind;
    if (in.atAny({"QUERY TREE", "ESTIMATE", "TABLE OVERRIDE", "CURRENT TRANSACTION"})) refuseVariant(in, "EXPLAIN");
    if (in.accept("AST")) return Ast;
    if (in.accept("SYNTAX")) return Syntax;
    if (in.accept("PIPELINE")) return Pipeline;
    if (in.accept("ANALYZE")) return Analyze;
    in.accept("PLAN");
    return Plan;
}

void readBody(TokenStream& in, Statement& statement);

/// The settings that end a query apply to its whole statement.
void adoptSettings(const ast::Query* query, Statement& statement) {
    while (query != nullptr && query->kind != ast::Query::Kind::Select) query = query->operands.back().get();
    if (query != nullptr) statement.settings.append_range(query->select.settings);
}

void readExplain(TokenStream& in, Statement& statement) {
    const TokenStream::Nesting nesting(in);
    auto& explain = statement.body.emplace<ast::Explain>();
    explain.kind = readExplainKind(in);
    if (in.at("=", 1)) readSettings(in, explain.options);
    const auto inner = std::make_shared<Statement>();
    readBody(in, *inner);
    statement.settings = inner->settings;
    explain.statement = inner;
}

/// Either may start with a WITH clause.
void readQueryOrInsert(TokenStream& in, Statement& statement) {
    const auto first = std::make_shared<ast::Query>();
    const bool hasWith = in.at("WITH");
    readWith(in, first->select);
    if (!in.accept("INSERT INTO")) {
        if (hasWith) readSelect(in, first->select);
        const ast::QueryPtr query = readQuery(in, hasWith ? first : nullptr);
        statement.body = ast::SelectStatement{query};
        return adoptSettings(query.get(), statement);
    }
    readInsert(in, statement);
    ast::QueryPtr& query = std::get<ast::Insert>(statement.body).query;
    adoptSettings(query.get(), statement);
    if (!hasWith) return;
    if (!query) in.expected("SELECT in an INSERT that follows WITH");
    first->select.columns = {ast::makeAsterisk()};
    first->select.from = {.query = query};
    query = first;
}

void readBody(TokenStream& in, Statement& statement) {
    if (in.atAny({"SELECT", "WITH", "FROM", "(", "INSERT INTO"})) {
        readQueryOrInsert(in, statement);
    } else if (tryReadAccess(in, statement)) {
        return;
    } else if (std::optional<ast::Alter> alter = tryReadAlter(in)) {
        statement.body = std::move(*alter);
    } else if (in.atAny({"CREATE", "REPLACE"})) {
        readCreate(in, statement);
    } else if (in.accept("EXPLAIN")) {
        readExplain(in, statement);
    } else if (in.accept("DROP")) {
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
    } else if (in.atAny({"ALTER", "BEGIN", "CHECK", "COMMIT", "EXECUTE", "KILL", "MOVE", "ROLLBACK", "SET", "START",
                         "UNDROP", "WATCH"})) {
        in.notSupported(fmt::format("This {} statement", toUpperAscii(in.peek().text)));
    } else {
        in.expected("a statement, such as SELECT, INSERT or CREATE");
    }
}

ast::OutputFile readOutputFile(TokenStream& in) {
    ast::OutputFile file{.path = in.string()};
    file.andStdout = in.accept("AND STDOUT");
    if (in.accept("APPEND")) {
        file.mode = ast::OutputFile::Mode::Append;
    } else if (in.accept("TRUNCATE")) {
        file.mode = ast::OutputFile::Mode::Truncate;
    }
    file.andStdout = file.andStdout || in.accept("AND STDOUT");
    if (!in.accept("COMPRESSION")) return file;
    file.compression = in.string();
    if (!in.accept("LEVEL")) return file;
    const std::string_view level = in.peek().text;
    const auto [end, error] = std::from_chars(level.begin(), level.end(), file.level.emplace());
    if (error != std::errc() || end != level.end()) in.expected("a level of compression");
    in.next();
    return file;
}

}  // namespace

Statement readStatement(TokenStream& in) {
    Statement statement;
    readBody(in, statement);
    if (std::holds_alternative<ast::Insert>(statement.body)) return statement;

    if (in.accept("INTO OUTFILE")) statement.outputFile = readOutputFile(in);
    if (in.accept("SETTINGS")) readSettings(in, statement.settings);
    if (in.accept("FORMAT")) statement.format = in.name();
    if (in.accept("SETTINGS")) readSettings(in, statement.settings);
    return statement;
}

}  // namespace millrace::sql
