#include <random>

#include <gtest/gtest.h>

#include "base/Error.h"
#include "sql/Parser.h"
#include "sql/Printer.h"
#include "sql/Statement.h"

namespace millrace {
namespace {

// In these patterns, @ stands for an expression and # for a query.
constexpr auto kAtoms = std::to_array<std::string_view>(
    {"1",    "-1",         "1.5", "-0.", "1e100",  "0xFF",  "nan",    "-inf", "NULL",
     "true", "'it''s\\n'", "a",   "t.a", "`from`", "`a b`", "`null`", "名",   "{p:Array(UInt8)}",
     "()",   "count(*)"});
constexpr auto kExpressions =
    std::to_array<std::string_view>({"@ + @",
                                     "@ - @",
                                     "@ * @",
                                     "- @",
                                     "(NOT @)",
                                     "@ AND @",
                                     "@ OR @",
                                     "@ = @",
                                     "@ || @",
                                     "(@ IS NULL)",
                                     "(@ <=> @)",
                                     "@ NOT LIKE @",
                                     "@ IN (@, @)",
                                     "@ IN (#)",
                                     "(@)",
                                     "(@ AS x)",
                                     "(@,)",
                                     "[@, @]",
                                     "(@)[@]",
                                     "(@).1",
                                     "(@).b",
                                     "(@)::Tuple(a Int8, `b c` Enum8('x' = -1))",
                                     "(@ ? @ : @)",
                                     "((@) BETWEEN 1 AND 2)",
                                     "CASE WHEN @ THEN @ END",
                                     "f(@, @)",
                                     "f(x -> @, @)",
                                     "f((x, y) -> @)",
                                     "q(0.5)(@)",
                                     "sum(DISTINCT (@))",
                                     "any(@) RESPECT NULLS",
                                     "(#)",
                                     "INTERVAL (@) DAY",
                                     "f(t.* EXCEPT (a) APPLY q(1))",
                                     "sum(@) OVER (w PARTITION BY @ ORDER BY @ DESC ROWS 1 PRECEDING)",
                                     "f(COLUMNS('a') REPLACE (@ AS a))"});
constexpr auto kQueries = std::to_array<std::string_view>(
    {"SELECT @", "SELECT DISTINCT @ AS y, @ FROM db.t FINAL WHERE @", "WITH c (a) AS (#), @ AS z SELECT * FROM c",
     "SELECT @ FROM (#) s LEFT SEMI JOIN u ON @, f(@) ARRAY JOIN @ AS e",
     "SELECT @ FROM t FULL JOIN u USING a, b GROUP BY ROLLUP(@) WITH TOTALS HAVING @", "(#) UNION ALL (#)",
     "(#) EXCEPT (#) INTERSECT DISTINCT (#)",
     "SELECT 1 GROUP BY GROUPING SETS ((@, @), (), a) WINDOW w AS () QUALIFY @",
     "SELECT 1 ORDER BY @ NULLS FIRST WITH FILL TO @ INTERPOLATE (a AS @) LIMIT 1, 2 BY @ LIMIT 3 WITH TIES",
     "SELECT 1 OFFSET 2 SETTINGS a = 1, b = 'x', c = DEFAULT"});

class Generator {
public:
    explicit Generator(unsigned seed) : random_(seed) {}

    std::string expand(std::string_view pattern, int depth) {
        std::string text;
        for (const char c : pattern) {
            if (c == '@') {
                text += depth > 0 ? expand(pick(kExpressions), depth - 1) : std::string(pick(kAtoms));
            } else if (c == '#') {
                text += expand(depth > 0 ? pick(kQueries) : kQueries[0], depth - 1);
            } else {
                text += c;
            }
        }
        return text;
    }

private:
    std::string_view pick(std::span<const std::string_view> choices) { return choices[random_() % choices.size()]; }

    std::mt19937 random_;
};

void expectRoundTrip(std::string_view text) {
    SCOPED_TRACE(text);
    const auto first = parseStatement(text);
    const std::string printed = ast::toSql(*first);
    const auto second = parseStatement(printed);
    EXPECT_EQ(ast::toSql(*second), printed);
    EXPECT_EQ(ast::explainAst(*second), ast::explainAst(*first));
}

TEST(Printer, RandomQueriesParseBackToTheSameTree) {
    for (unsigned seed = 0; seed < 2000 && !HasFailure(); ++seed) {
        expectRoundTrip(Generator(seed).expand("#", 1 + static_cast<int>(seed % 4)));
    }
}

TEST(Printer, StatementsPrintAsTheyAreWritten) {
    // NOLINTBEGIN(bugprone-suspicious-missing-comma)
    for (const std::string_view text : {
             "CREATE OR REPLACE TABLE db.t (`a` Int8 NOT NULL DEFAULT 1 COMMENT 'x' CODEC(Delta, ZSTD(1)), `b` ALIAS a "
             "+ 1, `c` String EPHEMERAL, INDEX i a TYPE set(3) GRANULARITY 2, CONSTRAINT k CHECK a > 0) ENGINE = "
             "ReplacingMergeTree(a) PARTITION BY a % 2 PRIMARY KEY a ORDER BY (a, b DESC) SAMPLE BY a TTL d WHERE a, "
             "d GROUP BY a SET b = max(b) SETTINGS index_granularity = 8 COMMENT 'y'",
             "CREATE TEMPORARY TABLE IF NOT EXISTS t ENGINE = Memory EMPTY AS SELECT 1",
             "CREATE TABLE t AS db.u ENGINE = Null",
             "CREATE VIEW v AS SELECT 1",
             "CREATE DATABASE IF NOT EXISTS d ENGINE = Atomic",
             "CREATE FUNCTION f AS (x, y) -> (x + y)",
             "DROP TABLE IF EXISTS a, d.b",
             "TRUNCATE TABLE t",
             "INSERT INTO FUNCTION file('a.csv') (a, b) SETTINGS x = 1 FORMAT CSV",
             "OPTIMIZE TABLE t PARTITION ID 'all' FINAL DEDUPLICATE BY a",
             "EXPLAIN PIPELINE header = 1 SELECT 1 INTO OUTFILE 'a' APPEND FORMAT TSV",
             "SHOW TABLES FROM d WHERE name LIKE 'a%' LIMIT 1",
             "SHOW CREATE DATABASE d",
             "EXISTS TEMPORARY TABLE t",
             "DESCRIBE TABLE numbers(1)",
             "SYSTEM STOP MERGES t",
             "SET a = 1, b = 'x'",
             "USE d",
             "CREATE MATERIALIZED VIEW v TO d.t (`a` Int8) AS SELECT 1",
             "CREATE MATERIALIZED VIEW v ENGINE = Memory POPULATE AS SELECT * FROM t SAMPLE 1 / 2 OFFSET 0.5",
             "CREATE DICTIONARY d (`a` UInt64, `b` UInt64 DEFAULT 1 EXPRESSION a + 1 HIERARCHICAL) PRIMARY KEY a, b "
             "SOURCE(CLICKHOUSE(TABLE 't' DB currentDatabase())) LIFETIME(MIN 1 MAX 2) LAYOUT(HASHED()) RANGE(MIN a "
             "MAX b)",
             "ALTER TABLE t (ADD COLUMN IF NOT EXISTS `n.a` Array(Int8) AFTER b), (MODIFY COLUMN `a` DEFAULT 1 FIRST), "
             "(MODIFY COLUMN a REMOVE TTL), (RENAME COLUMN a TO b), (CLEAR COLUMN a IN PARTITION ID '1')",
             "ALTER TABLE t (UPDATE a = 1, b = 2 IN PARTITION 3 WHERE c), (DELETE WHERE a), (MODIFY TTL a, b WHERE c), "
             "(MODIFY SETTING a = 1, b = DEFAULT), (ADD INDEX i a TYPE minmax), (ADD CONSTRAINT c CHECK a)",
             "ALTER TABLE t (DROP PARTITION (1, 2)), (DETACH PART 'p'), (ATTACH PARTITION ALL FROM u), "
             "(MOVE PARTITION 1 TO TABLE u)",
             "RENAME TABLE a TO b, IF EXISTS c TO d.c",
             "EXCHANGE TABLES a AND b",
             "DETACH TABLE IF EXISTS t PERMANENTLY",
             "ATTACH TABLE t",
             "CHECK TABLE t PART 'p'",
             "RESTORE TABLE t AS u, DATABASE d FROM File('b') SETTINGS allow_non_empty_tables = 1",
             "SYSTEM RELOAD DICTIONARY d",
             "SYSTEM DROP MARK CACHE",
         }) {
        EXPECT_EQ(ast::toSql(*parseStatement(text)), text);
    }
    // NOLINTEND(bugprone-suspicious-missing-comma)
}

}  // namespace
}  // namespace millrace
