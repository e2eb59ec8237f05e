#!/usr/bin/env python3
"""Kills processes at random moments of their inserts and merges, and checks what the next process finds.

Every acknowledged insert must be whole, and any other whole or absent.
"""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROWS = 20_000
INSERTS_PER_ROUND = 12
CREATE = "CREATE TABLE t (batch UInt32, n UInt64, text String) ENGINE = MergeTree PARTITION BY n % 3 ORDER BY n"
CHECK = "SELECT batch, count(), sum(n), countIf(text = toString(n)) FROM t GROUP BY batch"


def command(engine: Path, directory: str, statements: list[str]) -> list[str]:
    return [str(engine), "local", "--path", directory, *[part for sql in statements for part in ("--query", sql)]]


def run(engine: Path, directory: str, sql: str) -> str:
    return subprocess.check_output(command(engine, directory, [sql]), stdin=subprocess.DEVNULL, text=True)


def write_until_killed(engine: Path, directory: str, batches: range, chance: random.Random) -> set[int]:
    """Returns the batches that were acknowledged."""
    statements = []
    for batch in batches:
        statements += [f"INSERT INTO t SELECT {batch}, number, toString(number) FROM numbers({ROWS})", f"SELECT {batch}"]
        if chance.random() < 0.2:
            statements.append("OPTIMIZE TABLE t FINAL")
    with subprocess.Popen(
        command(engine, directory, statements), stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True
    ) as process:
        assert process.stdout is not None
        # The first insert shows how long one takes here, so that the kill falls inside one of the next few.
        started = time.monotonic()
        printed = process.stdout.readline()
        time.sleep(chance.uniform(0, 2 * (time.monotonic() - started)))
        process.kill()
        return {int(line) for line in (printed + process.stdout.read()).splitlines()}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--engine", type=Path, default=Path(__file__).parents[2] / "build/release/bin/millrace")
    parser.add_argument("--rounds", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    chance = random.Random(options.seed)
    whole = [ROWS, ROWS * (ROWS - 1) // 2, ROWS]

    with tempfile.TemporaryDirectory() as directory:
        run(options.engine, directory, CREATE)
        required: set[int] = set()
        for number in range(options.rounds):
            batches = range(number * INSERTS_PER_ROUND, (number + 1) * INSERTS_PER_ROUND)
            acknowledged = write_until_killed(options.engine, directory, batches, chance)
            rows = [list(map(int, line.split())) for line in run(options.engine, directory, CHECK).splitlines()]
            present = {row[0] for row in rows}
            lost = (required | acknowledged) - present
            torn = [row for row in rows if row[1:] != whole]
            if lost or torn or not acknowledged:
                print(f"round {number}: acknowledged {sorted(acknowledged)}, lost {sorted(lost)}, torn {torn}")
                return 1
            required = present
    print(f"{options.rounds} kills: all {len(required)} inserts that remain are whole")
    return 0


if __name__ == "__main__":
    sys.exit(main())
