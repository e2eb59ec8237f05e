#!/usr/bin/env python3
"""Checks that input past each limit of docs/limits.md is refused with its error code, within 1 GB of memory.

bench/limits.py times the same cases.
"""

import argparse
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

CAP = 1_000_000_000
ANY_SIZE = "SET max_query_size = 0;"
ANY_DEPTH = "SET max_parser_depth = 0, max_ast_depth = 0, max_subquery_depth = 0;"


def listed(pattern: str, count: int, separator: str = ", ") -> str:
    """`{0}` counts from 1, and `{1}` from 0."""
    return separator.join(pattern.format(index + 1, index) for index in range(count))


def nested(pattern: str, innermost: str, count: int) -> str:
    """`@` is the level below."""
    before, after = pattern.split("@")
    return before * count + innermost + after * count


def subqueries(select: str, count: int, innermost: str = "number") -> str:
    """Each level computes `x` from that of the level below."""
    return nested(f"SELECT {select} FROM (@)", f"SELECT {innermost} AS x FROM numbers(1)", count)


INSERT = "CREATE TABLE t (x UInt8) ENGINE = Null; INSERT INTO t"
WIDE_TABLE = f"CREATE TABLE w ({listed('c{0} UInt8', 5000)}) ENGINE = Memory;"
DOUBLING_TABLES = listed("t{0} AS (SELECT x FROM t{1} UNION ALL SELECT x FROM t{1})", 40)
DOUBLING_FUNCTIONS = listed("CREATE FUNCTION f{0} AS x -> f{1}(x) + f{1}(x + 1)", 40, ";")
CHAIN_OF_TABLES = listed("t{0} AS (SELECT * FROM t{1})", 5000)
CHAIN_OF_VIEWS = listed("CREATE VIEW v{0} AS SELECT x FROM v{1}", 110, ";")
CHAIN_OF_INSERTS = listed("CREATE MATERIALIZED VIEW v{0} ENGINE = Null AS SELECT x FROM v{1}", 40, ";")

# By error code, and then by name.
REFUSALS = {
    "SYNTAX_ERROR": {
        "text": f"SELECT '{'x' * 300_000}'",
        "text that is looked ahead in": f"SELECT f({'a,' * 4_000_000} b)",
    },
    "TOO_DEEP_RECURSION": {
        "parentheses": "SELECT " + nested("(@)", "1", 100_000),
        "parentheses, with no setting": ANY_DEPTH + "SELECT " + nested("(@)", "1", 100_000),
        "calls": ANY_DEPTH + "SELECT " + nested("abs(@)", "1", 10_000),
        "arrays": ANY_DEPTH + "SELECT " + nested("[@]", "1", 10_000),
        "CASE": ANY_DEPTH + "SELECT " + nested("CASE WHEN 1 THEN @ END", "1", 10_000),
        "NOT": ANY_DEPTH + "SELECT " + nested("NOT @", "1", 10_000),
        "lambdas": ANY_DEPTH + "SELECT " + nested("x -> @", "1", 10_000),
        "windows": ANY_DEPTH + "SELECT " + nested("sum(1) OVER (ORDER BY @)", "1", 10_000),
        "subqueries": ANY_DEPTH + "SELECT " + nested("(SELECT @)", "1", 10_000),
        "EXPLAIN": ANY_DEPTH + nested("EXPLAIN @", "SELECT 1", 10_000),
        "a type's name": "SELECT CAST([], concat(repeat('Array(', 100000), 'UInt8', repeat(')', 100000)))",
        "an expression in VALUES": f"{INSERT} VALUES " + nested("(@)", "1", 100_000),
        "materialized views": f"CREATE TABLE v0 (x UInt8) ENGINE = Null; {CHAIN_OF_INSERTS}; INSERT INTO v0 VALUES (1)",
        "MsgPack": "SELECT * FROM format(MsgPack, repeat(char(145), 200) || char(1)) "
        "SETTINGS input_format_msgpack_number_of_columns = 1",
        "WITH RECURSIVE": "WITH RECURSIVE t AS (SELECT 1 AS x UNION ALL SELECT x FROM t) SELECT sum(x) FROM t",
    },
    "TOO_DEEP_SUBQUERIES": {
        "subqueries in FROM": subqueries("x", 200),
        "views": f"CREATE VIEW v0 AS SELECT 1 AS x; {CHAIN_OF_VIEWS}",
    },
    "TOO_DEEP_AST": {
        "a chain of operators": ANY_DEPTH + "SELECT " + listed("1", 100_000, "+"),
        "a chain of joins": "SELECT 1 FROM " + listed("system.one", 10_000),
        "a chain of set operations": listed("SELECT 1 UNION ALL SELECT 1", 5000, " UNION DISTINCT "),
        "INTERSECT": listed("SELECT 1", 5000, " INTERSECT "),
        "a chain of aliases": f"WITH 1 AS a0, {listed('a{1} + 1 AS a{0}', 10_000)} SELECT a10000",
        "a chain of WITH tables": f"WITH t0 AS (SELECT 1), {CHAIN_OF_TABLES} FROM t5000 SELECT 1",
        "a chain of APPLY": "SELECT * " + listed(f"APPLY(x -> {nested('-(@)', 'x', 300)})", 200, " "),
        "functions that call each other": "CREATE FUNCTION f AS x -> g(x); CREATE FUNCTION g AS x -> f(x); SELECT f(1)",
        "joins in subqueries": nested(f"SELECT 1 FROM (@) {', numbers(1)' * 200}", "SELECT 1", 90),
        "a type that deepens": subqueries(nested("[@]", "x", 400) + " AS x", 90),
        "a chain of defaults": ANY_SIZE
        + f"CREATE TABLE t (c0 UInt8, {listed('c{0} UInt8 MATERIALIZED c{1} + 1', 5000)}) ENGINE = Memory;"
        + "ALTER TABLE t UPDATE c0 = 1 WHERE 1",
    },
    "TOO_BIG_AST": {
        "aliases that double": f"WITH number AS a0, {listed('a{1} + a{1} AS a{0}', 60)} SELECT a60 FROM numbers(1)",
        "functions that double": f"CREATE FUNCTION f0 AS x -> x; {DOUBLING_FUNCTIONS}; SELECT f40(dummy)",
        "WITH tables that double": f"WITH t0 AS (SELECT 1 AS x), {DOUBLING_TABLES} SELECT x FROM t40",
        "reads of a wide table": f"{WIDE_TABLE} WITH t0 AS (SELECT 1 AS x FROM w), {DOUBLING_TABLES} FROM t40 SELECT x",
        "system tables": f"WITH t0 AS (SELECT 1 AS x FROM system.settings), {DOUBLING_TABLES} FROM t40 SELECT x",
        "subqueries that double": "WITH t0 AS (SELECT 1 AS x), "
        + listed("t{0} AS (SELECT (SELECT x FROM t{1}) + (SELECT -x FROM t{1}) AS x)", 40)
        + " SELECT x FROM t40",
        "columns that double": subqueries("*, *", 60),
        "names that double": subqueries("* APPLY(x -> x + x)", 60),
        "APPLY that doubles": f"SELECT * {'APPLY(x -> x + x) ' * 60} GROUP BY ALL",
        "BETWEEN that doubles": "SELECT " + nested("(@ BETWEEN 1 AND 2)", "1", 60),
        "a type that doubles": subqueries("(x, x) AS x", 60),
        "values in IN": ANY_SIZE + f"SELECT 1 IN ({listed('{0}', 600_000)})",
        "tokens in VALUES": f"{INSERT} VALUES (least({'1,' * 4_000_000} 1))",
        "tokens in a type's name": "SELECT CAST(1, concat('Tuple(', repeat(repeat('UInt8,', 100), 20000), ')'))",
        "sets times columns": "SELECT " + listed("dummy IN (SELECT {0})", 4000),
        "joins": "SELECT 1 FROM " + listed("numbers(1)", 300),
        "windows in one SELECT": "SELECT " + listed("sum(1) OVER (ORDER BY dummy + {0})", 300),
        "ROLLUP": f"SELECT 1 GROUP BY ROLLUP({listed('dummy + {0}', 2000)})",
    },
    "TOO_MANY_COLUMNS": {
        "columns of a text format": "SELECT count() FROM format(CSV, repeat('1,', 100001))",
        "CUBE": f"SELECT 1 GROUP BY CUBE({listed('dummy + {0}', 13)})",
    },
    "TOO_MANY_PARTS": {
        "partitions": "CREATE TABLE t PARTITION BY number ORDER BY () AS SELECT number FROM numbers(101)",
    },
    "TOO_LARGE_STRING_SIZE": {
        "text that a function makes": "SELECT repeat(repeat('x', 1000000), 2000)",
        "levels of a URL": "SELECT URLPathHierarchy('http://a.example' || repeat('/b', 100000))",
        "editDistance": "SELECT editDistance(repeat('a', 70000), 'b')",
    },
    "CANNOT_COMPILE_REGEXP": {
        "wildcards": "SELECT 'a' LIKE repeat('%', 70000)",
    },
    "TOO_LARGE_ARRAY_SIZE": {
        "generateRandom": "SELECT * FROM generateRandom('s String', 1, 16777217)",
    },
    "BAD_ARGUMENTS": {
        "braces in a path": "SELECT * FROM file('{1..1000}{1..1000}.csv')",
    },
    "NOT_IMPLEMENTED": {
        "Decimal": "SELECT CAST(1, 'Decimal(39, 0)')",
    },
    "ARGUMENT_OUT_OF_BOUND": {
        "FixedString": "SELECT CAST('', 'FixedString(16777216)')",
        "array elements": "SELECT range(1000000000)",
        "time slots": "SELECT timeSlots(toDateTime(number), toUInt32(90000000), 1) FROM numbers(10)",
    },
}


def command(engine: Path, script: Path) -> list[str]:
    return [str(engine.resolve()), "local", f"--max_server_memory_usage={CAP}", "--queries-file", str(script)]


class LimitsTest(unittest.TestCase):
    engine = Path(__file__).parents[2] / "build/release/bin/millrace"

    def setUp(self) -> None:
        self.script = Path(self.enterContext(tempfile.TemporaryDirectory())) / "script.sql"

    def attempt(self, sql: str, *wrapper: str) -> subprocess.CompletedProcess[str]:
        self.script.write_text(sql)
        arguments = [*wrapper, *command(self.engine, self.script)]
        return subprocess.run(arguments, cwd=self.script.parent, capture_output=True, text=True, timeout=300)

    def test_input_past_a_limit_is_refused(self) -> None:
        for code, cases in REFUSALS.items():
            for name, sql in cases.items():
                with self.subTest(name):
                    self.assertIn(f"({code})", self.attempt(sql).stderr)

    def test_long_lists_are_not_nesting(self) -> None:
        answers = {
            f"SELECT {listed('number != {0}', 5000, ' AND ')} FROM numbers(1)": "1\n",
            f"SELECT CASE {listed('WHEN number + 77 = {0} THEN {1}', 5000, ' ')} END FROM numbers(1)": "76\n",
            f"SELECT sum(x) FROM ({listed('SELECT 1 AS x', 5000, ' UNION ALL ')})": "5000\n",
        }
        for sql, answer in answers.items():
            with self.subTest(sql[:40]):
                self.assertEqual(self.attempt(sql).stdout, answer)

    def test_nesting_that_a_small_stack_cannot_hold_is_refused(self) -> None:
        for sql in "SELECT " + nested("abs(@)", "dummy", 990), ANY_DEPTH + subqueries("x", 300):
            self.assertIn("(TOO_DEEP_RECURSION)", self.attempt(sql, "prlimit", "--stack=400000").stderr)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--engine", type=Path, default=LimitsTest.engine)
    options, rest = parser.parse_known_args()
    LimitsTest.engine = options.engine
    unittest.main(argv=[sys.argv[0], *rest])
