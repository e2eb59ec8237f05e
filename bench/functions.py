#!/usr/bin/env python3
"""Times every function and aggregate beside ClickHouse, from the example in its registry entry.

    ./dev bench functions --reuse-peers --only '^array|Strings'

--only matches a case's name or its family. A scalar function is timed with its main argument varying, and with all
of them varying. An aggregate is timed over all rows, and by a thousand keys. The arguments are columns of a Memory
table, which doubles until the query takes ClickHouse a few milliseconds. Each engine has one thread, and the time of
the same query on no rows is taken off. A ratio is ClickHouse's time over ours.

The engines are timed back to back, case by case, so that a machine whose speed drifts slows both. A case that comes
near the floor is timed afresh, even under --reuse-peers: the engines take turns, and each has its best time. If
it was too quick to time well, it then has up to eight times the rows.

The first answers of a scalar function are compared too, though some functions are random, leave an order open or give
an aggregate's state, whose bytes are each engine's own.
"""

import argparse
import json
import os
import re
import sys
import tempfile
import time
from contextlib import closing
from dataclasses import dataclass
from hashlib import sha1
from pathlib import Path

from clickhouse import Connection, QueryError
from engines import Engine, HttpSession, argument_parser, engines, print_mean, print_ratio, serving
from suite import same_answer

from examples import VARIANTS, Entry, Example, Trial

LEAST_RATIO = 0.7
RETIME_BELOW = 0.85
RETIME_ROUNDS = 7
SAMPLE_ROWS = 512
BLOCK_ROWS = 65536
MOST_ROWS = 1 << 20
MOST_RETIMED_ROWS = 1 << 23
ENOUGH_SECONDS = 0.003
# Shorter times than this cannot be told apart.
LEAST_SECONDS = 0.0003
SETTINGS = ["max_threads=1", "min_insert_block_size_rows=0", "min_insert_block_size_bytes=0"]
# ClickHouse compiles an aggregation on its fourth run by default, which would be a timed one.
PEER_SETTINGS = ["session_timezone='UTC'", "min_count_to_compile_aggregate_expression=0"]

type Session = Connection | HttpSession


@dataclass
class PeerResult:
    trial: Trial
    rows: int
    seconds: float
    answer: str


@dataclass
class Case:
    name: str
    entry: Entry
    trials: list[Trial]


def doubling(rows: int) -> str:
    """Drops a few rows, or ClickHouse would share the old ones' memory and read them from its cache."""
    return f"INSERT INTO t SELECT * FROM t WHERE key != {rows.bit_length()}"


def fill(trial: Trial, rows: int) -> list[str]:
    """The statements that make the tables `t` and `nothing`."""
    variant = f"intHash32(n) % {VARIANTS} + 1 AS variant"
    numbers = f"SELECT toUInt64(intHash32(n + 1) % 1000000) AS number, toUInt32(intHash64(n) % 1000) AS key, {variant}"
    source = f"{numbers} FROM (SELECT number AS n FROM numbers({min(rows, BLOCK_ROWS)}))"
    columns = ", ".join(["number", "key", *trial.columns])
    return [
        "DROP TABLE IF EXISTS t",
        "DROP TABLE IF EXISTS nothing",
        f"CREATE TEMPORARY TABLE t ENGINE = Memory AS SELECT {columns} FROM ({source})",
        "CREATE TEMPORARY TABLE nothing ENGINE = Memory AS SELECT * FROM t LIMIT 0",
        *[doubling(BLOCK_ROWS << step) for step in range(1, (rows // BLOCK_ROWS).bit_length())],
    ]


def execute(session: Session, statements: list[str]) -> None:
    for sql in statements:
        session.query(sql)


def seconds(session: Session, trial: Trial, table: str, runs: int) -> float:
    times = []
    for _ in range(runs):
        began = time.perf_counter()
        session.query(f"SELECT {trial.select} FROM {table}{trial.tail} FORMAT Null")
        times.append(time.perf_counter() - began)
    return min(times)


def sample_answer(session: Session, trial: Trial, entry: Entry) -> str:
    if entry.kind != "Scalar":
        return ""
    return session.query(f"SELECT {trial.select} FROM t LIMIT {VARIANTS}").decode(errors="replace")


def time_in_peer(peer: Connection, trial: Trial, entry: Entry) -> PeerResult:
    rows = SAMPLE_ROWS
    execute(peer, fill(trial, rows))
    answer, fixed = sample_answer(peer, trial, entry), seconds(peer, trial, "nothing", 2)
    while rows < MOST_ROWS:
        taken = seconds(peer, trial, "t", 1) - fixed
        if taken >= ENOUGH_SECONDS and (taken := min(taken, seconds(peer, trial, "t", 2) - fixed)) >= ENOUGH_SECONDS:
            return PeerResult(trial, rows, taken, answer)
        if rows < BLOCK_ROWS:
            rows = BLOCK_ROWS if taken < ENOUGH_SECONDS / 8 else min(rows * 8, BLOCK_ROWS)
            execute(peer, fill(trial, rows))
        else:
            rows *= 2
            peer.query(doubling(rows))
    return PeerResult(trial, rows, max(seconds(peer, trial, "t", 3) - fixed, LEAST_SECONDS), answer)


def ask_peer(peer: Connection, case: Case, folder: Path, reuse: bool) -> PeerResult | None:
    """The first of a case's trials that ClickHouse accepts, if there is one."""
    kept = folder / f"{sha1(repr((case.trials, MOST_ROWS, ENOUGH_SECONDS)).encode()).hexdigest()}.json"
    if not (reuse and kept.exists()):
        found = None
        for index, trial in enumerate(case.trials):
            try:
                result = time_in_peer(peer, trial, case.entry)
            except QueryError:
                continue
            found = [index, result.rows, result.seconds, result.answer]
            break
        kept.write_text(json.dumps(found))
    found = json.loads(kept.read_text())
    return PeerResult(case.trials[found[0]], *found[1:]) if found else None


def time_in_turns(sessions: list[Session], trial: Trial) -> list[float]:
    """Each engine's best time on its table `t`."""
    rounds = [
        [(seconds(session, trial, "t", 2), seconds(session, trial, "nothing", 1)) for session in sessions]
        for _ in range(RETIME_ROUNDS)
    ]
    return [
        max(min(whole for whole, _ in times) - min(fixed for _, fixed in times), LEAST_SECONDS)
        for times in zip(*rounds, strict=True)
    ]


def compare(port: int, peer: Connection, case: Case, known: PeerResult) -> tuple[float, float, bool]:
    """Our seconds for a row, ClickHouse's, and whether the answers agree."""
    with closing(HttpSession(port)) as session:
        try:
            execute(session, fill(known.trial, known.rows))
            agrees = same_answer(sample_answer(session, known.trial, case.entry), known.answer, tolerance=1e-6)
            ours = seconds(session, known.trial, "t", 3) - seconds(session, known.trial, "nothing", 2)
            ours, theirs, rows = max(ours, LEAST_SECONDS), known.seconds, known.rows
            if theirs / ours < RETIME_BELOW:
                execute(peer, fill(known.trial, rows))
                while rows < MOST_RETIMED_ROWS and theirs * rows / known.rows < ENOUGH_SECONDS:
                    rows *= 2
                    session.query(doubling(rows))
                    peer.query(doubling(rows))
                ours, theirs = time_in_turns([session, peer], known.trial)
            return ours / rows, theirs / rows, agrees
        finally:
            session.query("DROP TABLE IF EXISTS t")


def read_cases(engine: Engine, only: str) -> list[Case]:
    queries = [
        "SELECT name, kind, categories, arguments, examples FROM system.functions WHERE alias_to = ''",
        "SELECT name, 'Combinator', 'Combinators', '', examples FROM system.aggregate_function_combinators",
    ]
    rows = "".join(engine.run(None, [], [f"{sql} FORMAT JSONCompactEachRow" for sql in queries]).outputs)
    entries = {entry.name: entry for row in rows.splitlines() if (entry := Entry(*json.loads(row)))}
    return [
        Case(name, entry, trials)
        for entry in sorted(entries.values(), key=lambda entry: (entry.family, entry.name))
        if (re.search(only, entry.name) or re.search(only, entry.family)) and (example := Example.of(entry, entries))
        for name, trials in example.forms()
    ]


def report(cases: list[Case], port: int, peer: Connection, folder: Path, options: argparse.Namespace) -> bool:
    """Times the cases, and returns whether all ran and reached the floor."""
    print(f"{'for each row':48}{'millrace':>13}{'clickhouse':>13}")
    ratios, refused, failures = [], [], 0
    for case in cases:
        if not (known := ask_peer(peer, case, folder, options.reuse_peers)):
            refused.append(case.name)
            continue
        try:
            ours, theirs, agrees = compare(port, peer, case, known)
        except QueryError as error:
            failures += 1
            print(f"{case.name:48}FAILED: {str(error)[:200]}")
            continue
        ratios.append(theirs / ours)
        if ratios[-1] < options.below or not agrees:
            note = "" if agrees else "the answers differ"
            print_ratio(case.name, ours * 1e9, theirs * 1e9, note, "ns")
    print_mean("clickhouse", ratios)
    slow = sum(ratio < LEAST_RATIO for ratio in ratios)
    print(f"{slow} are under {LEAST_RATIO}x, {failures} failed, and ClickHouse refused {len(refused)} more")
    if untimed := [name for name in refused if " " not in name]:
        print(f"Not timed: {', '.join(untimed)}")
    return slow + failures == 0


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("--below", type=float, default=float("inf"), help="show only the ratios below this")
    options = parser.parse_args()
    millrace = engines(options)[0]
    millrace.settings += SETTINGS
    cases = read_cases(millrace, options.only)
    folder = millrace.data / "timings/functions"
    folder.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory() as scratch,
        serving(millrace, Path(scratch, "millrace")) as ports,
        closing(Connection(f"{scratch}/clickhouse")) as peer,
    ):
        execute(peer, [f"SET {setting}" for setting in [*SETTINGS, *PEER_SETTINGS]])
        return int(not report(cases, ports["http_port"], peer, folder, options))


if __name__ == "__main__":
    status = main()
    sys.stdout.flush()
    os._exit(status)  # Skips the slow teardown of ClickHouse's library.
