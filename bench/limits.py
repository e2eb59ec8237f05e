#!/usr/bin/env python3
"""Times each refusal of tests/cli/limits.py, and large statements at two sizes, all within 1 GB.

A refusal should take under a second. A statement four times the size should take about four times as long.
The names of the cases begin with `refuse` or `scale`. A process's peak memory is never shown as less than this one's.
"""

import os
import re
import runpy
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from engines import HERE, argument_parser

TEST = runpy.run_path(str(HERE.parent / "tests/cli/limits.py"))
listed: Callable[..., str] = TEST["listed"]

LONGEST_REFUSAL = 1.0
# Linear growth is 4, and quadratic 16. Shorter times than this one are mostly noise.
STEEPEST_GROWTH = 6.5
SHORTEST_JUDGED = 0.1


@dataclass
class Outcome:
    seconds: float
    peak_bytes: int
    error: str


@dataclass
class Large:
    """`setup` and `timed` make SQL of a size, which is at most `size`."""

    size: int
    timed: Callable[[int], str]
    setup: Callable[[int], str] = lambda size: ""


def run(engine: Path, folder: Path, sql: str, patience: float, *flags: str) -> Outcome:
    script = folder / "script.sql"
    script.write_text(sql)
    began = time.perf_counter()
    arguments = [*TEST["command"](engine, script), *flags]
    process = subprocess.Popen(arguments, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    assert process.stderr
    watchdog = threading.Timer(patience, process.kill)
    watchdog.start()
    error = process.stderr.read()
    _, status, usage = os.wait4(process.pid, 0)
    watchdog.cancel()
    return Outcome(time.perf_counter() - began, usage.ru_maxrss * 1024, error or (f"status {status}" if status else ""))


def columns(count: int, definition: str = "UInt32", engine: str = "MergeTree ORDER BY c0") -> str:
    return f"CREATE TABLE w (c0 UInt32, {listed('c{0} ' + definition, count)}) ENGINE = {engine};"


def filled(count: int) -> str:
    return columns(count) + "INSERT INTO w (c0) SELECT * FROM numbers(10);"


def tables(count: int) -> str:
    return listed("CREATE TABLE t{0} (x UInt32) ENGINE = Memory;", count, "")


def partitions(count: int) -> str:
    return f"""CREATE TABLE p (x UInt32, y UInt32) PARTITION BY x ORDER BY y;
        INSERT INTO p SELECT number, number FROM numbers({count}) SETTINGS max_partitions_per_insert_block = 0;"""


def string(size: int) -> str:
    return f"CREATE TABLE s (x String) ORDER BY (); INSERT INTO s VALUES ('{'ab' * (size // 2)}');"


def over_columns(pattern: str, item: str = "c{0}", separator: str = ", ") -> Large:
    """A statement on a wide table, with `@` for a list of all its columns."""
    return Large(10_000, lambda count: pattern.replace("@", listed(item, count, separator)), filled)


def over_values(size: int, pattern: str, item: str, separator: str = ", ") -> Large:
    return Large(size, lambda count: pattern.replace("@", listed(item, count, separator)))


LARGE = {
    "columns: create and insert": Large(10_000, filled),
    "columns: defaults": Large(10_000, lambda n: columns(n, "UInt32 DEFAULT c0 + 1") + "INSERT INTO w (c0) VALUES (1)"),
    "columns: inferred types": Large(10_000, lambda n: columns(n, "DEFAULT c0 + 1")),
    "columns: aliases": Large(10_000, lambda n: "SELECT * FROM w", lambda n: columns(n, "UInt32 ALIAS c0 + 1")),
    "columns: VALUES": over_columns("INSERT INTO w VALUES (0, @)", "{0}"),
    "columns: listed in INSERT": over_columns("INSERT INTO w (@) SELECT @ FROM w"),
    "columns: select": over_columns("SELECT * FROM w"),
    "columns: expressions": over_columns("SELECT @ FROM w", "c{0} + 1"),
    "columns: EXCEPT": over_columns("SELECT * EXCEPT (@) FROM w"),
    "columns: REPLACE": over_columns("SELECT * REPLACE (@) FROM w", "1 AS c{0}"),
    "columns: WHERE": over_columns("SELECT c0 FROM w WHERE @", "c{0} = c0", " AND "),
    "columns: aggregates": over_columns("SELECT c0, @ FROM w GROUP BY ALL", "sum(c{0})"),
    "columns: GROUP BY": over_columns("SELECT @ FROM w GROUP BY ALL"),
    "columns: DISTINCT and ORDER BY": over_columns("SELECT DISTINCT * FROM w ORDER BY ALL"),
    "columns: windows": over_columns("SELECT @ FROM w", "sum(c{0} + 1) OVER ()"),
    "columns: join": over_columns("SELECT * FROM w AS a JOIN w AS b ON a.c0 = b.c0"),
    "columns: USING": over_columns("SELECT * FROM w AS a JOIN w AS b USING (@)"),
    "columns: UNION": over_columns("SELECT * FROM w UNION ALL SELECT * FROM w"),
    "columns: scalar subquery": over_columns("SELECT (SELECT * FROM w LIMIT 1)"),
    "columns: view": over_columns("CREATE VIEW v AS SELECT * FROM w; SELECT * FROM v"),
    "columns: materialized view": over_columns(
        "CREATE MATERIALIZED VIEW v ENGINE = Memory AS SELECT * FROM w; INSERT INTO w SELECT * FROM w"
    ),
    "columns: merge()": over_columns("SELECT * FROM merge('^w$')"),
    "columns: ADD COLUMN": over_columns("ALTER TABLE w ADD COLUMN extra UInt8"),
    "columns: UPDATE": over_columns("ALTER TABLE w UPDATE @ WHERE 1", "c{0} = c0"),
    "columns: describe": over_columns("DESCRIBE w; SHOW CREATE w; SELECT * FROM system.columns"),
    "IN: numbers": over_values(100_000, "SELECT count() FROM numbers(1000) WHERE number IN (@)", "{0}"),
    "IN: strings": over_values(100_000, "SELECT count() FROM numbers(1000) WHERE toString(number) IN (@)", "'{0}'"),
    "IN: tuples": over_values(100_000, "SELECT count() FROM numbers(1000) WHERE (number, 1) IN (@)", "({0}, 1)"),
    "IN: array": over_values(100_000, "SELECT count() FROM numbers(1000) WHERE number IN [@]", "{0}"),
    "IN: primary key": Large(
        100_000,
        lambda count: f"SELECT count() FROM k WHERE x IN ({listed('{0}0', count)})",
        lambda count: "CREATE TABLE k ORDER BY x AS SELECT number AS x FROM numbers(1000000)",
    ),
    "lists: OR": over_values(10_000, "SELECT count() FROM numbers(1000) WHERE @", "number = {0}", " OR "),
    "lists: AND": over_values(10_000, "SELECT count() FROM numbers(1000) WHERE @", "number + 1 != {0}0", " AND "),
    "lists: CASE": over_values(10_000, "SELECT CASE @ END FROM numbers(1000)", "WHEN number = {0} THEN {1}", " "),
    "lists: simple CASE": over_values(10_000, "SELECT CASE number @ END FROM numbers(1000)", "WHEN {0} THEN {1}", " "),
    "lists: UNION ALL": over_values(10_000, "@", "SELECT {0}", " UNION ALL "),
    "lists: subqueries": over_values(4000, "SELECT * FROM numbers(1) WHERE @", "number IN (SELECT {0})", " OR "),
    "tables: create": Large(1000, tables),
    "tables: insert": Large(1000, lambda count: listed("INSERT INTO t{0} VALUES (1);", count, ""), tables),
    "tables: read": Large(1000, lambda count: "SELECT sum(x) FROM merge('^t'); SELECT * FROM system.tables", tables),
    "tables: drop": Large(1000, lambda count: listed("DROP TABLE t{0};", count, ""), tables),
    "partitions: insert": Large(10_000, partitions),
    "partitions: read": Large(10_000, lambda count: "SELECT sum(y) FROM p; SELECT * FROM system.parts", partitions),
    "partitions: delete": Large(10_000, lambda count: "DELETE FROM p WHERE y % 2 = 0", partitions),
    "string: literal": Large(100_000_000, lambda size: f"SELECT length('{'ab' * (size // 2)}') AS n"),
    "string: insert": Large(100_000_000, string),
    "string: read": Large(100_000_000, lambda size: "SELECT upper(x), x LIKE '%c%' FROM s GROUP BY x", string),
}


def report(name: str, figures: str, outcome: Outcome, fault: str) -> bool:
    if not fault and outcome.peak_bytes > TEST["CAP"]:
        fault = "too much memory"
    print(f"{name:44}{figures}{outcome.peak_bytes / 1e6:7.0f} MB  {fault.strip()[:100]}".rstrip(), flush=True)
    return not fault


def time_refusal(engine: Path, name: str, sql: str, code: str, patience: float) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        outcome = run(engine, Path(folder), sql, patience)
    fault = "slow" if outcome.seconds > LONGEST_REFUSAL else ""
    if f"({code})" not in outcome.error:
        fault = outcome.error or "not refused"
    return report(name, f"{outcome.seconds:8.3f} s", outcome, fault)


def run_large(engine: Path, case: Large, size: int, patience: float) -> Outcome:
    flags = "--path=data", "--max_query_size=0"
    with tempfile.TemporaryDirectory() as folder:
        prepared = run(engine, Path(folder), case.setup(size), patience, *flags)
        return prepared if prepared.error else run(engine, Path(folder), case.timed(size), patience, *flags)


def time_growth(engine: Path, name: str, case: Large, patience: float) -> bool:
    small, large = (run_large(engine, case, size, patience) for size in (case.size // 4, case.size))
    if large.seconds > STEEPEST_GROWTH * small.seconds and not large.error:
        # Memory that the system has not handed out before can make one run slow.
        large = min(large, run_large(engine, case, case.size, patience), key=lambda outcome: outcome.seconds)
    growth = large.seconds / small.seconds
    is_steep = growth > STEEPEST_GROWTH and large.seconds > SHORTEST_JUDGED
    fault = small.error or large.error or ("superlinear" if is_steep else "")
    return report(name, f"{small.seconds:8.3f} s{large.seconds:8.3f} s{growth:6.1f}x", large, fault)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--patience", type=float, default=30, metavar="SECONDS", help="when to give a process up")
    options = parser.parse_args()
    passed = []
    for code, cases in TEST["REFUSALS"].items():
        for name, sql in cases.items():
            if re.search(options.only, label := f"refuse {name}"):
                passed.append(time_refusal(options.engine, label, sql, code, options.patience))
    for name, case in LARGE.items():
        if re.search(options.only, label := f"scale {name}"):
            passed.append(time_growth(options.engine, label, case, options.patience))
    print(f"{sum(passed)} of {len(passed)} are within their bounds")
    sys.exit(0 if all(passed) else 1)


if __name__ == "__main__":
    main()
