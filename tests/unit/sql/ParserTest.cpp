#include <gmock/gmock.h>

#include "base/Error.h"
#include "sql/Parser.h"
#include "sql/Printer.h"
#include "sql/Statement.h"

namespace millrace {
namespace {

using testing::HasSubstr;

Error errorOf(std::string_view text, const ParseOptions& options = {}) {
    try {
        parseStatement(text, options);
    } catch (const Error& error) {
        return error;
    }
    return {ErrorCode::LOGICAL_ERROR, "it parsed"};
}

std::string repeated(std::string_view text, size_t times) {
    std::string result;
    for (size_t index = 0; index < times; ++index) result += text;
    return result;
}

std::string_view dataOf(const ast::Statement& statement) { return std::get<ast::Insert>(statement.body).data; }

TEST(Parser, ErrorNamesLineAndColumnInCharacters) {
    EXPECT_THAT(errorOf("SELECT 1,\n  '数' + )").message(), HasSubstr("line 2, column 9, near ')'"));
    EXPECT_THAT(errorOf("SELECT 'open").message(), HasSubstr("never closed"));
}

TEST(Parser, InlineDataIsLeftAsText) {
    const std::string_view text = "INSERT INTO t VALUES (';'), (2); INSERT INTO t FORMAT CSV\n a;b\n1\n\nSELECT 1;;";
    size_t offset = 0;
    EXPECT_EQ(dataOf(*parseStatement(text, offset)), "(';'), (2)");
    EXPECT_EQ(dataOf(*parseStatement(text, offset)), " a;b\n1");
    EXPECT_EQ(ast::toSql(*parseStatement(text, offset)), "SELECT 1");
    EXPECT_EQ(parseStatement(text, offset), nullptr);
}

TEST(Parser, GoesOnAfterAnError) {
    const std::string_view text = "SELECT ) ';'; SELECT 2";
    size_t offset = 0;
    EXPECT_THROW(parseStatement(text, offset), Error);
    EXPECT_EQ(ast::toSql(*parseStatement(text, offset)), "SELECT 2");
}

TEST(Parser, SizeLimitLeavesOutInlineData) {
    const ParseOptions options{.maxQuerySize = 40};
    EXPECT_THAT(errorOf("SELECT 1" + repeated(", 1", 20), options).message(), HasSubstr("max_query_size"));
    EXPECT_NO_THROW(parseStatement("INSERT INTO t VALUES " + repeated("(1)", 100), options));
}

TEST(Parser, RefusesEveryKindOfDeepNesting) {
    const ParseOptions unlimited{.maxDepth = 0};
    for (const std::string_view opening : {"(", "[", "f(", "NOT ", "- ", "(SELECT ", "x -> ", "CASE WHEN ", "1 ? ",
                                           "* FROM (SELECT ", "INTERVAL (", "f() OVER (ORDER BY "}) {
        EXPECT_EQ(errorOf("SELECT " + repeated(opening, 5000), unlimited).code(), ErrorCode::TOO_DEEP_RECURSION)
            << opening;
    }
    for (const std::string_view link : {" + 1", "[1]", "::Int8", " IS NULL", " UNION ALL SELECT 1 EXCEPT SELECT 1"}) {
        EXPECT_EQ(errorOf("SELECT x" + repeated(link, 5000), unlimited).code(), ErrorCode::TOO_DEEP_AST) << link;
    }
    EXPECT_EQ(errorOf("SELECT x::" + repeated("Array(", 5000)).code(), ErrorCode::TOO_DEEP_RECURSION);
    EXPECT_EQ(errorOf("SELECT x" + repeated(" BETWEEN 1 AND 2", 100)).code(), ErrorCode::TOO_BIG_AST);
}

TEST(Parser, LongFlatListsAreNotNesting) {
    EXPECT_EQ(parseExpression("a" + repeated(" OR a", 20'000))->arguments.size(), 20'001);
    EXPECT_NO_THROW(parseStatement("SELECT 1" + repeated(" UNION ALL SELECT 1", 5000)));
}

TEST(Parser, IdentifierParameterIsOneName) {
    const QueryParameters parameters = {{"t", "x; DROP"}};
    EXPECT_EQ(ast::toSql(*parseStatement("SELECT {n:UInt8} FROM db.{t:Identifier}", {.parameters = &parameters})),
              "SELECT {n:UInt8} FROM db.`x; DROP`");
    EXPECT_EQ(errorOf("SELECT {c:Identifier}").code(), ErrorCode::UNKNOWN_QUERY_PARAMETER);
}

TEST(Parser, ExpressionStopsAtADelimiter) {
    size_t offset = 1;
    EXPECT_EQ(ast::toSql(*parseExpressionAt("(1 + f(2, 3) , 4)", offset)), "1 + f(2, 3)");
    EXPECT_EQ(offset, 13);
}

}  // namespace
}  // namespace millrace
