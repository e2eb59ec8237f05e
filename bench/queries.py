#!/usr/bin/env python3
"""Times suites of queries in Millrace, ClickHouse and DuckDB, and checks Millrace's answers against ClickHouse's.

    ./dev bench wide shapes files load startup --json results.json
    ./dev bench --only 'sort' --reuse-peers path/to/suite.toml

Every query gets a new process in each engine, which runs it four times with the files in the page cache. `first` is
the first run, and `hot` the best of the other three. A ratio is the peer's figure over ours, so above 1 is better.
`hot` and `first` are geometric means with 10 ms added to both sides, as in ClickBench, and `worst` is the lowest hot
ratio. `total` compares summed hot times, and `memory` is the geometric mean for peak resident memory. The `faster
peer` is chosen for each query. suite.py describes a suite's file.
"""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any

import datasets
from engines import Engine, HttpClient, NativeClient, Run, argument_parser, engines, serving
from suite import Query, Suite

ADDED_SECONDS = 0.01
type Summary = dict[str, Any]


def measure(engine: Engine, database: Path, suite: Suite, query: Query, checker: Engine, reuse: bool) -> Run | None:
    is_duckdb = engine.name == "duckdb"
    if is_duckdb and query.duckdb is False:
        return None
    sql, setup = (query.duckdb or query.sql, []) if is_duckdb else (query.sql, suite.setup)

    def afresh() -> Run:
        run = engine.run(database, setup, [sql] * 4)
        if query.check and not run.error:
            run.outputs = checker.run(None, [], [query.check]).outputs or ["unreadable\n"]
            for written in engine.data.glob("out.*"):
                written.unlink()
        if query.verify and not is_duckdb:
            run.verified = "".join(engine.run(database, setup, [query.verify]).outputs)
        return run

    return engine.remembered(suite.script + sql, reuse, afresh)


@contextmanager
def reached_through(way: str, engine: Engine, database: Path) -> Iterator[Engine]:
    if way == "local":
        yield engine
        return
    with serving(engine, database) as ports:
        client, port = (HttpClient, "http_port") if way == "http" else (NativeClient, "tcp_port")
        yield client(engine.name, engine.program, engine.data, port=ports[port])


def compare(pairs: list[tuple[Run, Run]], with_memory: bool) -> dict[str, float]:
    hot = [(theirs.hot + ADDED_SECONDS) / (ours.hot + ADDED_SECONDS) for ours, theirs in pairs]
    figures = {
        "hot": geometric_mean(hot),
        "first": geometric_mean(
            (theirs.first + ADDED_SECONDS) / (ours.first + ADDED_SECONDS) for ours, theirs in pairs
        ),
        "total": sum(theirs.hot for _, theirs in pairs) / sum(ours.hot for ours, _ in pairs),
        "worst": min(hot),
    }
    if with_memory:
        figures["memory"] = geometric_mean(theirs.peak_mb / ours.peak_mb for ours, theirs in pairs)
    return figures


def summarise(results: list[dict[str, Run]], peers: list[str], with_memory: bool) -> Summary:
    groups = {peer: [peer] for peer in peers} | ({"faster peer": peers} if len(peers) > 1 else {})
    summary = {}
    for label, names in groups.items():
        pairs = [
            (runs["millrace"], min((runs[name] for name in names if name in runs), key=lambda run: run.hot))
            for runs in results
            if "millrace" in runs and runs.keys() & names
        ]
        if pairs:
            summary[label] = compare(pairs, with_memory)
            figures = "  ".join(f"{name} {value:.2f}x" for name, value in summary[label].items())
            print(f"millrace vs {label:12} {figures}  ({len(pairs)} queries)")
    return summary


def run_suite(suite: Suite, options: argparse.Namespace) -> Summary:
    millrace, clickhouse, duckdb = engines(options)
    peers = [clickhouse] if suite.script else [clickhouse, duckdb]
    databases = {engine.name: suite.database(engine, options) for engine in (millrace, *peers)}
    print(f"\n{suite.name:24}" + "".join(f"{name + ' hot/first ms, MB':>30}" for name in databases))
    results: dict[str, dict[str, Run]] = {}
    with reached_through(options.through, millrace, databases["millrace"]) as ours:
        for query in suite.queries:
            runs = {
                engine.name: run
                for engine in (ours, *peers)
                if (run := measure(engine, databases[engine.name], suite, query, clickhouse, options.reuse_peers))
            }
            notes = [f"{name} FAILED: {run.error}" for name, run in runs.items() if run.error]
            results[query.name] = good = {name: run for name, run in runs.items() if not run.error}
            if "millrace" in good and not ("clickhouse" in good and query.agrees(good["millrace"], good["clickhouse"])):
                notes.append("millrace's answer is NOT ClickHouse's")
                del good["millrace"]
            cells = {
                name: f"{run.hot * 1e3:.1f} / {run.first * 1e3:.1f}, {run.peak_mb:5.0f}" for name, run in good.items()
            }
            print(f"{query.name:24}" + "".join(f"{cells.get(name, '-'):>30}" for name in databases), *notes, flush=True)
    return {
        "failures": sum("millrace" not in runs for runs in results.values()),
        **summarise(list(results.values()), [peer.name for peer in peers], with_memory=options.through == "local"),
        "queries": {query: {name: run.hot for name, run in runs.items()} for query, runs in results.items()},
    }


def size_on_disk(engine: Engine, database: Path) -> int:
    if engine.name == "clickhouse":  # It leaves merged parts on disk for some minutes.
        return int(engine.run(database, [], ["SELECT sum(bytes_on_disk) FROM system.parts WHERE active"]).outputs[0])
    return sum(file.stat().st_size for file in (database, *database.rglob("*")) if file.is_file())


def run_load(options: argparse.Namespace) -> Summary:
    summary: Summary = {"failures": 0}
    print()
    for tables in (["hits"], ["orders", "lineitem"]):
        for engine in engines(options):
            datasets.generate(engine.data, options.seed, options.scale)
            database = engine.database("scratch")
            datasets.remove(database)
            run = datasets.load(engine, database, tables)
            size = size_on_disk(engine, database)
            datasets.remove(database)
            inserted, merged = run.seconds
            print(
                f"load {tables[0]:7}{engine.name:11}{inserted:7.1f} s {merged:7.1f} s merged",
                f"{size / 1e6:7.0f} MB on disk {run.peak_mb:7.0f} MB peak {run.error}",
            )
            summary["failures"] += bool(run.error)
            figures = {"seconds": inserted, "merged": merged, "bytes": size, "peak_mb": run.peak_mb}
            summary[f"{tables[0]} {engine.name}"] = figures
    return summary


def run_startup(contestants: Sequence[Engine]) -> Summary:
    summary: Summary = {"failures": 0}
    print()
    for engine in contestants:
        times = []
        for _ in range(11):
            began = time.perf_counter()
            result = subprocess.run(engine.command(None, ["SELECT 1"]), stdin=subprocess.DEVNULL, capture_output=True)
            times.append(time.perf_counter() - began)
            summary["failures"] += result.stdout != b"1\n"
        summary[engine.name] = median(times)
        print(f"startup {engine.name:11}{median(times) * 1e3:7.1f} ms for a whole `SELECT 1` process")
    return summary


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("suites", nargs="+", help="a name under bench/suites, a .toml file, `load` or `startup`")
    parser.add_argument("--through", choices=["local", "http", "native"], default="local", help="the way to Millrace")
    parser.add_argument("--reload", action="store_true", help="load Millrace's tables again, after a storage change")
    parser.add_argument("--json", type=Path, help="write the results here, for `./dev bench chart`")
    options = parser.parse_intermixed_args()

    if options.reload:
        for path in engines(options)[0].data.glob("millrace.*"):
            datasets.remove(path)
    summaries = {}
    for name in options.suites:
        if name == "load":
            summaries[name] = run_load(options)
        elif name == "startup":
            summaries[name] = run_startup(engines(options))
        else:
            suite = Suite.read(name, options)
            summaries[suite.name] = run_suite(suite, options)
    if options.json:
        options.json.write_text(json.dumps(summaries, indent=1))
    return int(any(summary["failures"] for summary in summaries.values()))


if __name__ == "__main__":
    sys.exit(main())
