#!/usr/bin/env python3
"""Checks how Millrace's heavy queries use threads, on a machine with at least two cores.

    ./dev bench threads wide path/to/suite.toml

A query is heavy if it takes a tenth of a second on one thread. `speed-up` is of two threads over one, and should be at
least 1.8x. `crowding` is what max_threads = 64 adds to the time of a thread for each core, and should be under 25%.
`serial` is the time for which one of two threads had no work, as a share of the time on one, and should be under 5%.

A virtual core can lose a third of its speed to a neighbour for seconds on end. So every time is the best of the same
number of runs, which take turns and are spread over the whole measurement.
"""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from statistics import geometric_mean

from engines import Engine, Run, argument_parser, engines
from suite import Suite

HEAVY_SECONDS = 0.1
LEAST_SPEED_UP = 1.8
MOST_CROWDING = 0.25
MOST_SERIAL = 0.05
CORES = len(os.sched_getaffinity(0))
TURNS = 3


@dataclass
class Scaling:
    """A query's best seconds so far, by number of threads, and the least that two threads were idle."""

    name: str
    run: Callable[[Sequence[str]], Run]
    sql: str
    seconds: dict[int, float] = field(default_factory=dict)
    idle: float = float("inf")

    def measure(self, thread_counts: Sequence[int]) -> None:
        """Runs the query in a new process: once to warm it, and then on each number of threads."""
        turns = [sql for threads in thread_counts for sql in (f"SET max_threads = {threads}", self.sql)]
        run = self.run([self.sql, *turns])
        if run.error:
            sys.exit(f"{self.name} failed: {run.error}")
        for threads, wall, busy in zip(thread_counts, run.seconds[2::2], run.cpu_seconds[2::2], strict=True):
            self.seconds[threads] = min(self.seconds.get(threads, wall), wall)
            if threads == 2:
                self.idle = min(self.idle, max(2 * wall - busy, 0))

    def figures(self) -> tuple[float, float, float]:
        one = self.seconds[1]
        return one / self.seconds[2], self.seconds[64] / self.seconds[CORES] - 1, self.idle / one

    def misses(self) -> bool:
        speed_up, crowding, serial = self.figures()
        return speed_up < LEAST_SPEED_UP or crowding >= MOST_CROWDING or serial > MOST_SERIAL


def heavy_queries(engine: Engine, suite: Suite, database: Path) -> Iterator[Scaling]:
    for query in suite.queries:
        scaling = Scaling(f"{suite.name} {query.name}", partial(engine.run, database, suite.setup), query.sql)
        scaling.measure([1] * TURNS)
        if scaling.seconds[1] >= HEAVY_SECONDS:
            yield scaling


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("suites", nargs="+", help="a name under bench/suites, or a .toml file")
    parser.add_argument("--passes", type=int, default=6, help="how often to go through the heavy queries")
    options = parser.parse_intermixed_args()
    millrace = engines(options)[0]

    suites = [Suite.read(name, options) for name in options.suites]
    heavy = [query for suite in suites for query in heavy_queries(millrace, suite, suite.database(millrace, options))]
    for query in heavy * options.passes:
        query.measure(sorted({1, 2, CORES, 64}) * TURNS)

    print(f"{'':32}{'one thread':>12}{'speed-up':>10}{'crowding':>10}{'serial':>10}")
    for query in heavy:
        speed_up, crowding, serial = query.figures()
        figures = f"{query.seconds[1] * 1e3:9.0f} ms{speed_up:9.2f}x{crowding:10.0%}{serial:10.1%}"
        print(f"{query.name:32}{figures}{'  MISSED' if query.misses() else ''}")
    misses = sum(query.misses() for query in heavy)
    if heavy:
        mean = geometric_mean(query.figures()[0] for query in heavy)
        print(f"{len(heavy)} heavy queries: mean speed-up {mean:.2f}x, {misses} missed")
    return int(misses > 0)


if __name__ == "__main__":
    sys.exit(main())
