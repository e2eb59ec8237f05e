#!/usr/bin/env python3
"""Kills processes at random moments of their writes, and checks what the next process finds.

Each round sends inserts, merges, mutations and ALTERs. The tables must then be as a model says they are after all
the acknowledged statements, with the next one either whole or absent.
"""

import argparse
import copy
import random
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

STATEMENTS_PER_ROUND = 30
MOST_BATCHES = 4
CREATE = [
    "CREATE TABLE t (batch UInt32, n UInt64, v UInt64) ENGINE = MergeTree PARTITION BY n % 3 ORDER BY n",
    "CREATE TABLE inserted (rows UInt64) ENGINE = SummingMergeTree ORDER BY ()",
    "CREATE MATERIALIZED VIEW counting TO inserted AS SELECT count() AS rows FROM t",
]
OBSERVE = [
    "SELECT batch, count(), sum(v - intHash64(n)) FROM t GROUP BY batch ORDER BY batch",
    "SELECT sum(rows) FROM inserted",
    "SELECT count() FROM system.columns WHERE table = 't' AND name = 'extra'",
]


@dataclass
class Model:
    rows: dict[int, int] = field(default_factory=dict)
    updates: dict[int, int] = field(default_factory=dict)
    inserted: int = 0
    is_wide: bool = False

    def describe(self) -> str:
        """What OBSERVE should print."""
        batches = [f"{batch}\t{rows}\t{rows * self.updates[batch]}\n" for batch, rows in sorted(self.rows.items())]
        return f"{''.join(batches)}{self.inserted}\n{int(self.is_wide)}\n"

    def advance(self, chance: random.Random) -> str:
        """Applies a random statement, and returns it."""
        if len(self.rows) > MOST_BATCHES:
            oldest = min(self.rows)
            del self.rows[oldest], self.updates[oldest]
            return f"DELETE FROM t WHERE batch = {oldest}"
        kind = chance.choice(["insert", "insert", "insert", "merge", "update", "alter"]) if self.rows else "insert"
        if kind == "merge":
            return "OPTIMIZE TABLE t FINAL"
        if kind == "update":
            self.updates = {batch: count + 1 for batch, count in self.updates.items()}
            return "ALTER TABLE t UPDATE v = v + 1 WHERE 1"
        if kind == "alter":
            self.is_wide = not self.is_wide
            return f"ALTER TABLE t {'ADD COLUMN extra UInt64 DEFAULT n' if self.is_wide else 'DROP COLUMN extra'}"
        batch, rows = self.inserted, chance.choice([5, 40_000])
        self.rows[batch], self.updates[batch] = rows, 0
        self.inserted += rows
        return f"INSERT INTO t (batch, n, v) SELECT {batch}, number, intHash64(number) FROM numbers({rows})"


def command(engine: Path, directory: str, statements: list[str]) -> list[str]:
    return [str(engine), "local", "--path", directory, *[part for sql in statements for part in ("--query", sql)]]


def run(engine: Path, directory: str, statements: list[str]) -> str:
    return subprocess.check_output(command(engine, directory, statements), stdin=subprocess.DEVNULL, text=True)


def write_until_killed(engine: Path, directory: str, statements: list[str], chance: random.Random) -> int:
    """Returns how many of the statements were acknowledged."""
    marked = [sql for statement in statements for sql in (statement, "SELECT 1")]
    with subprocess.Popen(
        command(engine, directory, marked), stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True
    ) as process:
        assert process.stdout is not None
        # The first statement shows how long one takes here, so that the kill falls inside one of the next few.
        started = time.monotonic()
        printed = process.stdout.readline()
        time.sleep(chance.uniform(0, time.monotonic() - started))
        process.kill()
        printed += process.stdout.read()
        if process.wait() > 0:
            raise RuntimeError("A statement failed before the kill")
        return len(printed.splitlines())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--engine", type=Path, default=Path(__file__).parents[2] / "build/release/bin/millrace")
    parser.add_argument("--rounds", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    chance = random.Random(options.seed)
    model = Model()
    interrupted = 0

    with tempfile.TemporaryDirectory() as directory:
        run(options.engine, directory, CREATE)
        for number in range(options.rounds):
            states, statements = [model], []
            for _ in range(STATEMENTS_PER_ROUND):
                states.append(copy.deepcopy(states[-1]))
                statements.append(states[-1].advance(chance))
            acknowledged = write_until_killed(options.engine, directory, statements, chance)
            interrupted += acknowledged < len(statements)
            allowed = {state.describe(): state for state in states[acknowledged : acknowledged + 2]}
            found = run(options.engine, directory, OBSERVE)
            if found not in allowed:
                print(f"Round {number}, after {statements[:acknowledged]}: found {found!r}, not one of {list(allowed)}")
                return 1
            model = allowed[found]
    print(f"{options.rounds} kills, {interrupted} of them among the writes: nothing was lost or torn")
    return 0


if __name__ == "__main__":
    sys.exit(main())
