#include "sql/Building.h"
#include "sql/parser/Grammar.h"

namespace millrace::sql {
namespace {

using ast::Statement;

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
    } else if (tryReadCommand(in, statement)) {
        return;
    } else if (in.atAny({"ALTER", "BEGIN", "CHECK", "COMMIT", "EXECUTE", "KILL", "MOVE", "ROLLBACK", "SET", "START",
                         "UNDROP", "WATCH"})) {
        in.notSupported(fmt::format("This {} statement", absl::AsciiStrToUpper(in.peek().text)));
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
    file.level = readUnsigned(in, "a level of compression", UINT8_MAX);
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
