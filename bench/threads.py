#!/usr/bin/env python3
"""Checks how Millrace's heavy queries use threads, on a machine with at least two cores.

    ./dev bench threads wide path/to/suite.toml

A query is heavy if it takes a tenth of a second on one thread. `speed-up` is of two threads over one, and should be at
least 1.8x. `crowding` is what max_threads = 64 adds to the time of a thread for each core, and should be under 25%.
`serial` is the time for which one of two threads had no work, as a share of the time on one, and should be under 5%.
"""

import os
import sys
from dataclasses import replace
from pathlib import Path
from statistics import geometric_mean

from engines import Engine, Run, argument_parser, engines
from suite import Query, Suite

HEAVY_SECONDS = 0.1
LEAST_SPEED_UP = 1.8
MOST_CROWDING = 0.25
MOST_SERIAL = 0.05


def on_threads(engine: Engine, database: Path, suite: Suite, query: Query, threads: int) -> Run:
    limited = replace(engine, settings=[*engine.settings, f"max_threads={threads}"])
    run = limited.run(database, suite.setup, [query.sql] * 4)
    if run.error:
        sys.exit(f"{query.name} failed on {threads} threads: {run.error}")
    return run


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("suites", nargs="+", help="a name under bench/suites, or a .toml file")
    options = parser.parse_intermixed_args()
    millrace, cores = engines(options)[0], len(os.sched_getaffinity(0))

    print(f"{'':32}{'one thread':>12}{'speed-up':>10}{'crowding':>10}{'serial':>10}")
    speed_ups, misses = [], 0
    for suite in [Suite.read(name, options) for name in options.suites]:
        database = suite.database(millrace, options)
        for query in suite.queries:
            two = on_threads(millrace, database, suite, query, 2)
            if (
                2 * two.hot < HEAVY_SECONDS
                or (one := on_threads(millrace, database, suite, query, 1)).hot < HEAVY_SECONDS
            ):
                continue
            fitting = two if cores == 2 else on_threads(millrace, database, suite, query, cores)
            crowding = on_threads(millrace, database, suite, query, 64).hot / fitting.hot - 1
            idle = min(2 * wall - busy for wall, busy in zip(two.seconds[1:], two.cpu_seconds[1:], strict=True))
            speed_up, serial = one.hot / two.hot, max(idle, 0) / one.hot
            missed = speed_up < LEAST_SPEED_UP or crowding >= MOST_CROWDING or serial > MOST_SERIAL
            figures = f"{one.hot * 1e3:9.0f} ms{speed_up:9.2f}x{crowding:10.0%}{serial:10.1%}"
            print(f"{suite.name + ' ' + query.name:32}{figures}{'  MISSED' if missed else ''}", flush=True)
            speed_ups.append(speed_up)
            misses += missed
    if speed_ups:
        print(f"{len(speed_ups)} heavy queries: mean speed-up {geometric_mean(speed_ups):.2f}x, {misses} missed")
    return int(misses > 0)


if __name__ == "__main__":
    sys.exit(main())
