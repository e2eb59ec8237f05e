#!/usr/bin/env python3
"""Loads, merges, sorts, groups and joins a table of 100 million rows, within 1 GB and with no limit.

The time per row with no limit is compared with that of a table a tenth the size. `--scale` scales the rows and the
limit alike. Each step is a new process. The cases are `small`, `large` and `limited`.
"""

import re
import shutil
import sys
from dataclasses import dataclass, replace

from engines import Engine, Run, argument_parser, engines

ROWS = 100_000_000
LIMIT = 1_000_000_000


@dataclass
class Step:
    name: str
    sql: str
    answer: str = ""


def steps(rows: int) -> list[Step]:
    """`id` is unique and scattered, `other` is the id of another row, and `n` counts the rows."""
    values = f"intHash64(number), intHash64((number + 1) % {rows}), number, concat('kind ', toString(number % 1000))"
    total = rows * (rows - 1) // 2
    return [
        Step("load", f"INSERT INTO events SELECT {values} FROM numbers_mt({rows})"),
        Step("merge", "OPTIMIZE TABLE events FINAL"),
        Step(
            "sort",
            f"SELECT count(), sum(n) FROM (SELECT n, kind FROM events ORDER BY other LIMIT {rows}) WHERE kind != ''",
            f"{rows}\t{total}\n",
        ),
        Step(
            "group",
            "SELECT count(), sum(s) FROM (SELECT sum(n) AS s FROM events GROUP BY other)",
            f"{rows}\t{total}\n",
        ),
        Step(
            "join",
            f"SELECT countIf((a.n + 1) % {rows} = b.n), count() FROM events AS a JOIN events AS b ON a.other = b.id",
            f"{rows}\t{rows}\n",
        ),
    ]


def run_steps(engine: Engine, rows: int) -> dict[str, Run]:
    database = engine.database("memory")
    shutil.rmtree(database, ignore_errors=True)
    create = "CREATE TABLE events (id UInt64, other UInt64, n UInt32, kind String) ENGINE = MergeTree ORDER BY id"
    runs = {}
    try:
        engine.run(database, [create], [])
        for step in steps(rows):
            run = runs[step.name] = engine.run(database, [], [step.sql], limit=1800)
            if run.error or run.outputs[0] != step.answer:
                sys.exit(f"{step.name} of {rows} rows: {run.error or 'wrong answer ' + run.outputs[0]}")
    finally:
        shutil.rmtree(database, ignore_errors=True)
    return runs


def report(case: str, rows: int, runs: dict[str, Run]) -> float:
    """Returns the nanoseconds for each row, over all steps."""
    print(f"{case}: {rows:,} rows")
    for name, run in runs.items():
        print(f"  {name:<6}{run.first:8.2f} s{run.first * 1e9 / rows:8.1f} ns a row{run.peak_mb:8.0f} MiB", flush=True)
    return sum(run.first for run in runs.values()) * 1e9 / rows


def main() -> None:
    options = argument_parser(__doc__).parse_args()
    millrace = engines(options)[0]
    rows, limit = int(ROWS * options.scale), int(LIMIT * options.scale)
    limits = [f"max_memory_usage={limit}", f"max_server_memory_usage={limit}"]
    cases = {
        "small": (millrace, rows // 10),
        "large": (millrace, rows),
        "limited": (replace(millrace, settings=[*limits, *millrace.settings]), rows),
    }
    per_row = {
        case: report(case, count, run_steps(engine, count))
        for case, (engine, count) in cases.items()
        if re.search(options.only, case)
    }
    if "small" in per_row and "large" in per_row:
        print(f"Time per row, large over small: {per_row['large'] / per_row['small']:.2f}x")


if __name__ == "__main__":
    main()
