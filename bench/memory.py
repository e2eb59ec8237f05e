#!/usr/bin/env python3
"""Loads, merges, sorts, groups and joins a table of 100 million rows, within 1 GB and with no limit.

The time per row with no limit is compared with that of a table a tenth the size. `--scale` scales the rows and the
limit alike. Each step is a new process. The cases are `small`, `large` and `limited`, and `concurrent`, which sends
sixteen heavy queries on the small table at once to a server that has the limit.
"""

import re
import resource
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from engines import Engine, HttpClient, Run, argument_parser, engines, serving

ROWS = 100_000_000
LIMIT = 1_000_000_000
CREATE = "CREATE TABLE events (id UInt64, other UInt64, n UInt32, kind String) ENGINE = MergeTree ORDER BY id"


@dataclass
class Step:
    name: str
    sql: str
    answer: str = ""

    def check(self, run: Run, rows: int) -> None:
        if run.error or run.outputs[0] != self.answer:
            sys.exit(f"{self.name} of {rows} rows: {run.error or 'wrong answer ' + run.outputs[0]}")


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


def heavy_queries(rows: int) -> list[Step]:
    arrays = "SELECT groupArray(n) AS a FROM events GROUP BY id % 50000"
    ranked = "SELECT rank() OVER (PARTITION BY kind ORDER BY n) AS r, n FROM events"
    queries = {
        "arrays": f"SELECT sum(length(a)), sum(arraySum(a)) FROM ({arrays})",
        "unique": "SELECT uniqExact(other, kind), sum(n) FROM events",
        "distinct": "SELECT count(), sum(n) FROM (SELECT DISTINCT other, n FROM events)",
        "window": f"SELECT countIf(r > 0), sum(n) FROM ({ranked})",
        "in": "SELECT count(), sum(n) FROM events WHERE id IN (SELECT other FROM events)",
    }
    answer = f"{rows}\t{rows * (rows - 1) // 2}\n"
    return [*steps(rows)[2:], *(Step(name, sql, answer) for name, sql in queries.items())]


def run_concurrently(engine: Engine, rows: int, limit: int) -> None:
    """Call it before any other process has been run, since it reports the peak of all."""
    queries = 2 * heavy_queries(rows)
    with (
        tempfile.TemporaryDirectory(dir=engine.data) as database,
        serving(engine, Path(database), f"--max_server_memory_usage={limit}") as ports,
        ThreadPoolExecutor(len(queries)) as pool,
    ):
        client = HttpClient(engine.name, engine.program, engine.data, port=ports["http_port"])
        client.run(None, [CREATE, steps(rows)[0].sql], [])
        runs = list(pool.map(lambda query: client.run(None, [], [query.sql], limit=1800), queries))
    peak_mb = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    print(f"concurrent: {len(queries)} queries of {rows:,} rows, and a peak of {peak_mb:.0f} MiB")
    for query, run in zip(queries, runs, strict=True):
        query.check(run, rows)
        print(f"  {query.name:<10}{run.first:8.2f} s")


def run_steps(engine: Engine, rows: int) -> dict[str, Run]:
    database = engine.database("memory")
    shutil.rmtree(database, ignore_errors=True)
    runs = {}
    try:
        engine.run(database, [CREATE], [])
        for step in steps(rows):
            runs[step.name] = engine.run(database, [], [step.sql], limit=1800)
            step.check(runs[step.name], rows)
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
    if re.search(options.only, "concurrent"):
        run_concurrently(millrace, rows // 10, limit)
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
