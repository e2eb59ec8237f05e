#!/usr/bin/env python3
"""Times FINAL, a merge, an aggregating view, DELETE and UPDATE beside ClickHouse, on 10 million rows.

Each statement runs once on a new table, and each engine has the better of two such runs. What the table then holds is
compared.
"""

import re
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from engines import Engine, Run, argument_parser, engines, print_mean, print_ratio

ROWS = 10_000_000
PARTS = 20
ATTEMPTS = 2
COLUMNS = "(id UInt64, version UInt32, kind UInt32, amount UInt64, note String)"
TOTALS = "SELECT count(), sum(version), sum(amount), sum(length(note)) FROM t"


@dataclass
class Case:
    setup: list[str]
    timed: str
    check: str = TOTALS


def insert(rows: int, key: str = "number", version: int = 0) -> str:
    values = f"{key}, {version}, intHash32(number) % 1000, intHash64(number) % 100000, toString(number % 5000)"
    return f"INSERT INTO t SELECT {values} FROM numbers({rows})"


# Each part spans all the keys, and each key is in two parts.
OVERLAPPING = [
    f"CREATE TABLE t {COLUMNS} ENGINE = ReplacingMergeTree(version) ORDER BY id",
    "SYSTEM STOP MERGES t",
    *[insert(ROWS // PARTS, f"number * {PARTS // 2} + {part // 2}", part) for part in range(PARTS)],
]
EMPTY = [f"CREATE TABLE t {COLUMNS} ENGINE = MergeTree ORDER BY id"]
MERGED = [*EMPTY, insert(ROWS), "OPTIMIZE TABLE t FINAL"]
VIEW = """CREATE MATERIALIZED VIEW v ENGINE = AggregatingMergeTree ORDER BY kind
    AS SELECT kind, sumState(amount) AS total, uniqState(note) AS notes FROM t GROUP BY kind"""

CASES = {
    "FINAL over overlapping parts": Case(OVERLAPPING, f"{TOTALS} FINAL", f"{TOTALS} FINAL"),
    "merge of those parts": Case(OVERLAPPING, "SYSTEM START MERGES t; OPTIMIZE TABLE t FINAL"),
    "insert through an aggregating view": Case([*EMPTY, VIEW], insert(ROWS), "SELECT sumMerge(total) FROM v"),
    "DELETE of 1%": Case(MERGED, "DELETE FROM t WHERE kind < 10"),
    "UPDATE of a column": Case(MERGED, "ALTER TABLE t UPDATE amount = amount + 1 WHERE 1 SETTINGS mutations_sync = 1"),
}


def run_once(engine: Engine, case: Case) -> Run:
    with tempfile.TemporaryDirectory(dir=engine.data) as folder:
        run = engine.run(Path(folder), case.setup, [case.timed, case.check])
    if run.error:
        sys.exit(f"{engine.name} failed: {run.error}")
    return run


def main() -> int:
    options = argument_parser(__doc__).parse_args()
    print(f"{'':48}{'millrace':>13}{'clickhouse':>13}")
    ratios, wrong = [], 0
    for name, case in CASES.items():
        if not re.search(options.only, name):
            continue
        ours, theirs = (
            min((run_once(engine, case) for _ in range(ATTEMPTS)), key=lambda run: run.first)
            for engine in engines(options)[:2]
        )
        differs = ours.outputs != theirs.outputs
        wrong += differs
        ratios.append(print_ratio(name, ours.first * 1e3, theirs.first * 1e3, "the answers differ" if differs else ""))
    print_mean("clickhouse", ratios)
    return int(wrong > 0 or min(ratios) < 1)


if __name__ == "__main__":
    sys.exit(main())
