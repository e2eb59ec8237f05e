#!/usr/bin/env python3
"""Checks how Millrace's heavy queries use threads, on a machine with at least two cores.

    ./dev bench threads wide path/to/suite.toml

A query is heavy if it takes a tenth of a second on one thread. `speed-up` is of two threads over one, and should be at
least 1.8x. `crowding` is what max_threads = 64 adds to the time of a thread for each core, and should be under 25%.
`serial` is the time for which one of two threads had no work, as a share of the time on one, and should be under 5%.
"""

import os
import sys
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from statistics import geometric_mean

from engines import Engine, argument_parser, engines
from suite import Query, Suite

HEAVY_SECONDS = 0.1
LEAST_SPEED_UP = 1.8
MOST_CROWDING = 0.25
MOST_SERIAL = 0.05
CORES = len(os.sched_getaffinity(0))
ATTEMPTS = 3


@dataclass
class Scaling:
    """The best seconds seen so far, by number of threads, and the least that two threads were idle."""

    seconds: dict[int, float] = field(default_factory=dict)
    idle: float = float("inf")

    def measure(self, engine: Engine, database: Path, suite: Suite, query: Query, threads: int) -> float:
        limited = replace(engine, settings=[*engine.settings, f"max_threads={threads}"])
        run = limited.run(database, suite.setup, [query.sql] * 4)
        if run.error:
            sys.exit(f"{query.name} failed on {threads} threads: {run.error}")
        self.seconds[threads] = min(self.seconds.get(threads, run.hot), run.hot)
        if threads == 2:
            times = zip(run.seconds[1:], run.cpu_seconds[1:], strict=True)
            self.idle = min(self.idle, *(max(2 * wall - busy, 0) for wall, busy in times))
        return run.hot

    def figures(self) -> tuple[float, float, float]:
        one = self.seconds[1]
        return one / self.seconds[2], self.seconds[64] / self.seconds[CORES] - 1, self.idle / one

    def misses(self) -> bool:
        speed_up, crowding, serial = self.figures()
        return speed_up < LEAST_SPEED_UP or crowding >= MOST_CROWDING or serial > MOST_SERIAL


def scaling_of(engine: Engine, database: Path, suite: Suite, query: Query) -> Scaling | None:
    """None for a query that is not heavy. A miss is measured again, since any other process causes one."""
    scaling = Scaling()
    measure = partial(scaling.measure, engine, database, suite, query)
    if 2 * measure(2) < HEAVY_SECONDS or measure(1) < HEAVY_SECONDS:
        return None
    for attempt in range(ATTEMPTS):
        for threads in {1, 2, CORES, 64} - (set() if attempt else {1, 2}):
            measure(threads)
        if not scaling.misses():
            break
    return scaling


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("suites", nargs="+", help="a name under bench/suites, or a .toml file")
    options = parser.parse_intermixed_args()
    millrace = engines(options)[0]

    print(f"{'':32}{'one thread':>12}{'speed-up':>10}{'crowding':>10}{'serial':>10}")
    speed_ups, misses = [], 0
    for suite in [Suite.read(name, options) for name in options.suites]:
        database = suite.database(millrace, options)
        for query in suite.queries:
            if not (scaling := scaling_of(millrace, database, suite, query)):
                continue
            speed_up, crowding, serial = scaling.figures()
            figures = f"{scaling.seconds[1] * 1e3:9.0f} ms{speed_up:9.2f}x{crowding:10.0%}{serial:10.1%}"
            print(f"{suite.name + ' ' + query.name:32}{figures}{'  MISSED' if scaling.misses() else ''}", flush=True)
            speed_ups.append(speed_up)
            misses += scaling.misses()
    if speed_ups:
        print(f"{len(speed_ups)} heavy queries: mean speed-up {geometric_mean(speed_ups):.2f}x, {misses} missed")
    return int(misses > 0)


if __name__ == "__main__":
    sys.exit(main())
