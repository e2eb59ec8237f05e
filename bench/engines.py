"""What every benchmark shares: the three engines, timing statements in them, and ratios."""

import argparse
import ctypes
import http.client
import json
import os
import re
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from hashlib import sha1
from pathlib import Path
from statistics import geometric_mean
from uuid import uuid4

from clickhouse import PEERS, QueryError

HERE = Path(__file__).resolve().parent
DUCKDB = PEERS / "duckdb/bin/duckdb"
MARK = "-- next --"
ENVIRONMENT = {**os.environ, "TZ": "UTC"}


@dataclass
class Run:
    """The time and the output of each timed statement, and what became of the process."""

    seconds: list[float] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)
    peak_mb: float = 0
    verified: str = ""
    error: str = ""
    cpu_seconds: list[float] = field(default_factory=list)

    @property
    def first(self) -> float:
        return self.seconds[0]

    @property
    def hot(self) -> float:
        return min(self.seconds[1:])


def cpu_clock(process_id: int) -> int:
    clock = ctypes.c_int()
    ctypes.CDLL(None).clock_getcpuclockid(process_id, ctypes.byref(clock))
    return clock.value


@dataclass
class Engine:
    """Runs statements in a new process whose working directory is `data`. `settings` are NAME=VALUE."""

    name: str
    program: Path
    data: Path
    settings: list[str] = field(default_factory=list)

    def database(self, purpose: str = "db") -> Path:
        return self.data / f"{self.name}.{purpose}"

    def command(self, database: Path | None, statements: Sequence[str]) -> list[str]:
        if self.name == "duckdb":
            flags = [*([str(database)] if database else []), "-bail", "-noheader", "-list", "-separator", "\t"]
            return ["stdbuf", "-oL", str(self.program), *flags, *[part for sql in statements for part in ("-c", sql)]]
        flags = ["local", *(["--path", str(database)] if database else [])]
        if self.name == "clickhouse":  # No engine may keep results or filter matches between runs.
            flags += ["--use_query_condition_cache=0", "--use_cache_for_count_from_files=0"]
        return self.clickhouse_command(flags, statements)

    def clickhouse_command(self, flags: list[str], statements: Sequence[str]) -> list[str]:
        settings = [f"--{setting}" for setting in self.settings]
        return [str(self.program), *flags, *settings, *[part for sql in statements for part in ("--query", sql)]]

    def run(self, database: Path | None, setup: Sequence[str], timed: Sequence[str], limit: float = 120) -> Run:
        """Times are taken from outside, as a mark that follows each statement arrives on standard output."""
        mark = f"SELECT '{MARK}'"
        process = subprocess.Popen(
            self.command(database, [*setup, mark, *[part for sql in timed for part in (sql, mark)]]),
            cwd=self.data,
            env=ENVIRONMENT,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )
        assert process.stdout
        watchdog = threading.Timer(limit, process.kill)
        watchdog.start()
        run, clock = Run(), cpu_clock(process.pid)
        lines: list[str] = []
        began: tuple[float, float] | None = None
        for line in process.stdout:
            if line != MARK + "\n":
                lines.append(line)
                continue
            now = time.perf_counter(), time.clock_gettime(clock)
            if began:
                run.seconds.append(now[0] - began[0])
                run.cpu_seconds.append(now[1] - began[1])
                run.outputs.append("".join(lines))
            lines, began = [], now
        _, status, usage = os.wait4(process.pid, 0)
        watchdog.cancel()
        run.peak_mb = usage.ru_maxrss / 1024
        if status or len(run.seconds) < len(timed):
            run.error = "".join(lines).strip()[:200] or f"ended with status {status}"
        return run

    def remembered(self, key: str, reuse: bool, measure: Callable[[], Run]) -> Run:
        """Keeps a peer's run under `key`, and with `reuse` returns the last one in place of measuring."""
        if self.name == "millrace":
            return measure()
        kept = self.data / "timings" / f"{self.name}-{sha1(key.encode()).hexdigest()}.json"
        if reuse and kept.exists():
            return Run(**json.loads(kept.read_text()))
        run = measure()
        kept.parent.mkdir(exist_ok=True)
        kept.write_text(json.dumps({name: value for name, value in vars(run).items() if name != "cpu_seconds"}))
        return run


@contextmanager
def serving(engine: Engine, database: Path, *flags: str) -> Iterator[dict[str, int]]:
    """Runs Millrace's server on loopback, and gives its ports by name: `tcp_port` and `http_port`."""
    listen = ["--listen_host=127.0.0.1", "--tcp_port=0", "--http_port=0"]
    command = engine.clickhouse_command(["server", f"--path={database}", *listen, *flags], [])
    with subprocess.Popen(command, cwd=engine.data, env=ENVIRONMENT, stderr=subprocess.PIPE, text=True) as server:
        assert server.stderr
        try:
            ports = {}
            while listening := re.search(r"with (\w+) (\d+)$", line := server.stderr.readline()):
                ports[listening[1]] = int(listening[2])
            if not line.startswith("Ready"):
                raise RuntimeError(f"The server did not start: {line}")
            threading.Thread(target=server.stderr.read, daemon=True).start()  # A full pipe would stall it.
            yield ports
        finally:
            server.terminate()


@dataclass
class NativeClient(Engine):
    """Millrace's own client, on a server that is `serving` its database."""

    port: int = 0

    def command(self, database: Path | None, statements: Sequence[str]) -> list[str]:
        return self.clickhouse_command(["client", "--host=127.0.0.1", f"--port={self.port}"], statements)


class HttpSession:
    """One connection and one session, on a server that is `serving`."""

    def __init__(self, port: int, limit: float = 120) -> None:
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=limit)
        self.target = f"/?session_id={uuid4()}&wait_end_of_query=1"

    def query(self, sql: str) -> bytes:
        self.connection.request("POST", self.target, sql.encode())
        response = self.connection.getresponse()
        if response.status != http.HTTPStatus.OK:
            raise QueryError(response.read().decode(errors="replace").strip())
        return response.read()

    def close(self) -> None:
        self.connection.close()


@dataclass
class HttpClient(Engine):
    """An HttpSession for each run."""

    port: int = 0

    def run(self, database: Path | None, setup: Sequence[str], timed: Sequence[str], limit: float = 120) -> Run:
        run = Run()
        with closing(HttpSession(self.port, limit)) as session:
            try:
                for sql in setup:
                    session.query(sql)
                for sql in timed:
                    began = time.perf_counter()
                    run.outputs.append(session.query(sql).decode(errors="replace"))
                    run.seconds.append(time.perf_counter() - began)
            except QueryError as error:
                run.error = str(error)[:200]
        return run


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    """A parser with the flags that `engines` reads."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--engine", type=Path, default=HERE.parent / "build/release/bin/millrace")
    parser.add_argument("--only", default="", metavar="REGEX", help="time only the cases whose names match")
    parser.add_argument("--reuse-peers", action="store_true", help="use the peers' last timings, while tuning")
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE", help="a setting for Millrace")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--scale", type=float, default=1.0)
    parser.add_argument("--work", type=Path, default=Path.home() / ".cache/millrace-bench", help="where data is kept")
    return parser


def engines(options: argparse.Namespace) -> tuple[Engine, Engine, Engine]:
    """Millrace, ClickHouse and DuckDB."""
    data = options.work.resolve() / f"seed{options.seed}-scale{options.scale:g}"
    data.mkdir(parents=True, exist_ok=True)
    return (
        Engine("millrace", options.engine.resolve(), data, options.set),
        Engine("clickhouse", HERE / "clickhouse.py", data),
        Engine("duckdb", DUCKDB, data),
    )


def print_ratio(name: str, ours: float, theirs: float, note: str = "", unit: str = "ms") -> float:
    """Prints two costs and returns the peer's over ours, so that above 1 is better."""
    ratio = theirs / ours
    print(f"{name:48}{ours:10.1f} {unit}{theirs:10.1f} {unit}{ratio:8.2f}x  {note}".rstrip(), flush=True)
    return ratio


def print_mean(peer: str, ratios: Sequence[float]) -> None:
    print(
        f"millrace vs {peer}: geometric mean {geometric_mean(ratios):.2f}x, worst {min(ratios):.2f}x of {len(ratios)}"
    )
