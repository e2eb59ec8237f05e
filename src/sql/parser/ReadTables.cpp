#include "sql/Building.h"
#include "sql/parser/Grammar.h"

namespace millrace::sql {
namespace {

using ast::Join;

std::optional<Join::Strictness> tryReadStrictness(TokenStream& in) {
    if (in.accept("ALL")) return Join::Strictness::All;
    if (in.accept("ANY")) return Join::Strictness::Any;
    if (in.accept("SEMI")) return Join::Strictness::Semi;
    if (in.accept("ANTI") || in.accept("ONLY")) return Join::Strictness::Anti;
    if (in.accept("ASOF")) return Join::Strictness::Asof;
    return std::nullopt;
}

std::optional<Join::Kind> tryReadKind(TokenStream& in) {
    if (in.accept("INNER")) return Join::Kind::Inner;
    if (in.accept("LEFT")) return Join::Kind::Left;
    if (in.accept("RIGHT")) return Join::Kind::Right;
    if (in.accept("FULL")) return Join::Kind::Full;
    if (in.accept("CROSS")) return Join::Kind::Cross;
    if (in.accept("PASTE")) return Join::Kind::Paste;
    return std::nullopt;
}

/// The words up to JOIN. The strictness may come before the kind or after it.
void readJoinOperator(TokenStream& in, Join& join) {
    if (!in.accept("GLOBAL")) in.accept("LOCAL");
    join.natural = in.accept("NATURAL");
    std::optional<Join::Strictness> strictness = tryReadStrictness(in);
    const std::optional<Join::Kind> kind = tryReadKind(in);
    in.accept("OUTER");
    if (!strictness) strictness = tryReadStrictness(in);
    in.accept("OUTER");

    join.strictness = strictness.value_or(Join::Strictness::Unspecified);
    const bool needsSide = strictness == Join::Strictness::Semi || strictness == Join::Strictness::Anti;
    join.kind = kind.value_or(needsSide ? Join::Kind::Left : Join::Kind::Inner);
    if (needsSide && join.kind != Join::Kind::Left && join.kind != Join::Kind::Right) {
        in.expected("LEFT or RIGHT for a SEMI or ANTI join");
    }
    if (strictness && (join.kind == Join::Kind::Cross || join.kind == Join::Kind::Paste)) {
        in.expected("no ANY or ALL for a CROSS or PASTE join");
    }
    in.expect("JOIN");
}

Join readJoin(TokenStream& in) {
    Join join;
    if (in.atAny({"ARRAY JOIN", "LEFT ARRAY JOIN", "INNER ARRAY JOIN"})) {
        join.kind = tryReadKind(in) == Join::Kind::Left ? Join::Kind::LeftArray : Join::Kind::Array;
        in.expect("ARRAY JOIN");
        join.arrays = readList(in, readLooselyAliased);
        return join;
    }
    if (in.accept(",")) {
        join.kind = Join::Kind::Comma;
    } else {
        readJoinOperator(in, join);
    }
    join.table = readTableSource(in);
    if (join.natural || join.kind >= Join::Kind::Cross) return join;

    if (in.accept("ON")) {
        join.on = readAliased(in);
    } else if (in.accept("USING (")) {
        join.usingColumns = readList(in, readAliased);
        in.expect(")");
    } else if (in.accept("USING")) {
        join.usingColumns = readList(in, readAliased);
    } else {
        in.expected("ON or USING");
    }
    return join;
}

ast::ExpressionPtr readRatio(TokenStream& in) {
    const auto number = [&] { return ast::makeNumber(readNumber(in)); };
    const ast::ExpressionPtr first = number();
    return in.accept("/") ? makeOperator("divide", {first, number()}) : first;
}

bool atJoin(TokenStream& in) {
    return in.atAny({",", "JOIN", "ARRAY", "INNER", "LEFT", "RIGHT", "FULL", "CROSS", "PASTE", "GLOBAL", "LOCAL",
                     "NATURAL", "ALL", "ANY", "SEMI", "ANTI", "ONLY", "ASOF"});
}

/// `SETTINGS a = 1` among the arguments of a table function, as `SETTINGS('a', '1')`.
ast::ExpressionPtr readSettingsArgument(TokenStream& in) {
    ast::SettingChanges changes;
    readSettings(in, changes);
    ast::Expressions pairs;
    for (const auto& [name, value] : changes) {
        if (!value) continue;
        pairs.push_back(ast::makeString(name));
        pairs.push_back(ast::makeString(*value));
    }
    return ast::makeCall("SETTINGS", std::move(pairs));
}

}  // namespace

ast::TableName readTableName(TokenStream& in) {
    std::string first = in.name();
    if (!in.accept(".")) return {.table = std::move(first)};
    return {.database = std::move(first), .table = in.name()};
}

ast::ExpressionPtr readTableFunction(TokenStream& in) {
    std::string name = in.name();
    in.expect("(");
    ast::Expressions arguments;
    while (!in.accept(")")) {
        if (in.at("=", 2) && in.accept("SETTINGS")) {
            arguments.push_back(readSettingsArgument(in));
        } else {
            arguments.push_back(startsQuery(in) ? readSubquery(in) : readAliased(in));
        }
        if (!in.accept(",") && !in.at(")")) in.expected("an operator, a comma or ')'");
    }
    return ast::makeCall(std::move(name), std::move(arguments));
}

ast::TableSource readTableSource(TokenStream& in) {
    ast::TableSource source;
    if (in.atAny({"( EXPLAIN", "( DESCRIBE", "( SHOW"})) in.notSupported("A statement other than SELECT in FROM");
    if (in.accept("( VALUES")) {
        source.function = ast::makeCall("values", readList(in, readExpression));
        in.expect(")");
    } else if (in.accept("(")) {
        source.query = readQuery(in);
        in.expect(")");
    } else if (in.at(Token::Kind::String)) {
        source.function = ast::makeCall("file", {readOperand(in)});
    } else if (!in.atName()) {
        in.expected("a table, a table function or a subquery");
    } else if (in.at(".", 1) && in.at("(", 3) && in.at("=", 5)) {
        const ast::TableName view = readTableName(in);
        in.next();
        source.function = ast::makeCall(view.database + "." + view.table, readArguments(in));
    } else if (in.at("(", 1)) {
        source.function = readTableFunction(in);
    } else {
        source.name = readTableName(in);
    }
    source.final = in.accept("FINAL");
    source.alias = readAlias(in);
    source.columnAliases = readColumnAliases(in);
    source.final = in.accept("FINAL") || source.final;
    if (in.accept("SAMPLE")) {
        source.sample = readRatio(in);
        if (in.accept("OFFSET")) source.sampleOffset = readRatio(in);
    }
    return source;
}

void readTables(TokenStream& in, ast::Select& select) {
    select.from = readTableSource(in);
    while (atJoin(in)) {
        select.joins.push_back(readJoin(in));
        in.noteDepth(select.joins.size());
    }
}

std::vector<std::string> readColumnAliases(TokenStream& in) {
    if (!in.accept("(")) return {};
    std::vector<std::string> names = readList<std::string>(in, [](TokenStream& names) { return names.name(); });
    in.expect(")");
    return names;
}

}  // namespace millrace::sql
