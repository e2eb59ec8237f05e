#!/usr/bin/env python3
"""Times `millrace server` beside Debian's clickhouse-server, each started on loopback with a folder of its own.

It needs Debian's packages clickhouse-server, clickhouse-client, clickhouse-tools, wrk and curl. Both servers are driven
by the same clients. A ratio above 1 means that Millrace is better.
"""

import argparse
import json
import os
import random
import re
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from typing import IO
from urllib.parse import quote

from servers import LOOPBACK, ClickHouse, Daemon, accepts_connections, free_ports

CONNECTIONS = 16
ROWS = 10_000_000
COLUMNS = "(id UInt64, amount UInt32, label String) ENGINE = MergeTree ORDER BY id"
GENERATED = (
    f"SELECT number, intHash32(number), concat('item ', toString(intHash32(number) % 1000000)) FROM numbers({ROWS})"
)
LOOKUP = "SELECT amount, label FROM items WHERE id = {}"
HEAVY = "SELECT uniqExact(cityHash64(label, amount)), sum(length(replaceAll(label, '1', '22'))) FROM items"

# wrk sends the statements of a file in turn. They are made into requests beforehand, so that it costs little.
WRK_SCRIPT = """
local requests, sent = {}, 0
function init(arguments)
  for statement in io.lines(arguments[1]) do requests[#requests + 1] = wrk.format("POST", "/", nil, statement) end
end
function request()
  sent = sent + 1
  return requests[sent % #requests + 1]
end
function done(summary)
  print("rate " .. (summary.requests - summary.errors.status) / summary.duration * 1e6)
end
"""


def run(*command: object, stdin: IO[bytes] | int = subprocess.DEVNULL) -> str:
    result = subprocess.run([str(word) for word in command], stdin=stdin, capture_output=True, text=True, check=False)
    if result.returncode:
        sys.exit(f"{command[0]} failed: {result.stderr}")
    return result.stdout


def best_seconds(action: Callable[[], object], prepare: Callable[[], object] = lambda: None) -> float:
    times = []
    for _ in range(2):
        prepare()
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return min(times)


@dataclass
class Server:
    pid: int
    http: int
    tcp: int
    folder: Path
    seconds: int

    @property
    def url(self) -> str:
        return f"http://{LOOPBACK}:{self.http}/"

    def query(self, sql: str) -> str:
        connection = HTTPConnection(LOOPBACK, self.http)
        connection.request("POST", "/", sql)
        response = connection.getresponse()
        body = response.read().decode()
        connection.close()
        if response.status != 200:
            sys.exit(body)
        return body.strip()

    def client(self, sql: str, stdin: IO[bytes] | int = subprocess.DEVNULL) -> None:
        run("clickhouse-client", "--host", LOOPBACK, "--port", self.tcp, "--query", sql, stdin=stdin)

    def curl(self, sql: str, *options: object) -> None:
        run("curl", "--silent", "--show-error", "--fail", *options, f"{self.url}?query={quote(sql)}")

    def create(self, table: str) -> None:
        self.query(f"DROP TABLE IF EXISTS {table}")
        self.query(f"CREATE TABLE {table} {COLUMNS}")

    def fill(self) -> None:
        if self.query("EXISTS TABLE items") == "0":
            self.create("items")
            self.query(f"INSERT INTO items {GENERATED}")
            self.query("OPTIMIZE TABLE items FINAL")

    def statements(self, template: str) -> Path:
        path = self.folder / "statements.sql"
        path.write_text("".join(template.format(key) + "\n" for key in random.Random(1).sample(range(ROWS), 50_000)))
        return path

    def http_rate(self, template: str) -> float:
        script = self.folder / "wrk.lua"
        script.write_text(WRK_SCRIPT)
        options = ["-t1", f"-c{CONNECTIONS}", f"-d{self.seconds}s", "--timeout=30s", "-s", script]
        return float(run("wrk", *options, self.url, "--", self.statements(template)).rpartition("rate ")[2])

    def native_rate(self, template: str) -> float:
        report = self.folder / "report.json"
        options = [
            "--host",
            LOOPBACK,
            "--port",
            self.tcp,
            "-c",
            CONNECTIONS,
            "-t",
            self.seconds,
            "-d",
            0,
            "--json",
            report,
        ]
        with self.statements(template).open("rb") as statements:
            run("clickhouse-benchmark", *options, stdin=statements)
        return float(json.loads(report.read_text())["statistics"]["QPS"])

    def lookup_times(self) -> list[float]:
        """Sorted milliseconds, from one connection. A bare socket keeps this client's own time out of them."""
        times, keys = [], random.Random(2)
        with socket.create_connection((LOOPBACK, self.http)) as peer:
            deadline = time.monotonic() + self.seconds
            while time.monotonic() < deadline:
                request = (
                    f"GET /?query={quote(LOOKUP.format(keys.randrange(ROWS)))} HTTP/1.1\r\nHost: {LOOPBACK}\r\n\r\n"
                )
                start = time.perf_counter()
                peer.sendall(request.encode())
                reply = peer.recv(4096)
                while not (reply.endswith(b"0\r\n\r\n") if b"chunked" in reply else b"\titem " in reply):
                    reply += peer.recv(4096) or sys.exit(f"A lookup got only {reply!r}")
                times.append((time.perf_counter() - start) * 1000)
        return sorted(times)

    def cpu_seconds(self) -> float:
        return (
            sum(int(path.read_text().split()[0]) for path in Path(f"/proc/{self.pid}/task").glob("*/schedstat")) / 1e9
        )

    def resident_megabytes(self) -> float:
        return int(re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{self.pid}/status").read_text())[0]) / 1024


# Each measurement gives figures by their names. More is better only of those in "a second".
Figures = Iterator[tuple[str, float]]


def idle(server: Server) -> Figures:
    server.query("SELECT 1")
    time.sleep(0.5)
    before = server.cpu_seconds()
    time.sleep(server.seconds)
    yield "idle, % of a core", (server.cpu_seconds() - before) / server.seconds * 100
    yield "idle, MB", server.resident_megabytes()


def lookups(server: Server) -> Figures:
    server.fill()
    yield "lookups a second, HTTP", server.http_rate(LOOKUP)
    yield "lookups a second, native", server.native_rate(LOOKUP)


def inserts(server: Server) -> Figures:
    server.create("singles")
    yield "one-row inserts a second, HTTP", server.http_rate("INSERT INTO singles VALUES ({}, 1, 'item')")
    server.query("DROP TABLE singles")


def results(server: Server) -> Figures:
    server.fill()
    sql = "SELECT * FROM items FORMAT "
    yield "result in TSV, HTTP, s", best_seconds(lambda: server.curl(sql + "TabSeparated", "-o", os.devnull))
    yield "result in Native, HTTP, s", best_seconds(lambda: server.curl(sql + "Native", "-o", os.devnull))
    yield "result, native, s", best_seconds(lambda: server.client(sql + "Null"))


def bulk(server: Server) -> Figures:
    server.fill()
    data = server.folder / "rows"

    def over_http(format_name: str) -> None:
        # curl would add the file's name to a URL that ends in a slash.
        sql = f"INSERT INTO loaded FORMAT {format_name}"
        server.curl(sql, "-X", "POST", "-T", data, "--request-target", f"/?query={quote(sql)}")

    def over_native(format_name: str) -> None:
        with data.open("rb") as rows:
            server.client(f"INSERT INTO loaded FORMAT {format_name}", rows)

    def load(send: Callable[[str], None], format_name: str) -> float:
        server.curl(f"SELECT * FROM items ORDER BY id FORMAT {format_name}", "-o", data)
        seconds = best_seconds(lambda: send(format_name), lambda: server.create("loaded"))
        if server.query("SELECT count() FROM loaded") != str(ROWS):
            sys.exit("Rows are missing")
        server.query("DROP TABLE loaded")
        return seconds

    yield "insert of TSV, HTTP, s", load(over_http, "TabSeparated")
    yield "insert of Native, HTTP, s", load(over_http, "Native")
    yield "insert, native, s", load(over_native, "Native")


def latency(server: Server) -> Figures:
    server.fill()
    server.query(HEAVY)
    alone = server.lookup_times()
    heavy = ["clickhouse-benchmark", "--host", LOOPBACK, "--port", str(server.tcp), "-d", "0"]
    with subprocess.Popen(heavy, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as repeater:
        with suppress(subprocess.TimeoutExpired):
            repeater.communicate(HEAVY + "\n", timeout=0.5)
        beside = server.lookup_times()
        if repeater.poll() is not None:
            sys.exit("The heavy query has stopped")
        repeater.kill()
    median, p99 = alone[len(alone) // 2], beside[len(beside) * 99 // 100]
    yield "lookup alone, median, ms", median
    yield "lookup alone, p99, ms", alone[len(alone) * 99 // 100]
    yield "lookup beside a heavy query, p99, ms", p99
    yield "  as a multiple of the median alone", p99 / median


MEASUREMENTS = {measure.__name__: measure for measure in (idle, lookups, inserts, results, bulk, latency)}


@contextmanager
def started(engine: Path | None, seconds: int) -> Iterator[Server]:
    """Millrace, or with no engine ClickHouse."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if engine:
            http, tcp = free_ports(2)
            flags = [f"--path={folder}/data", f"--listen_host={LOOPBACK}", f"--http_port={http}", f"--tcp_port={tcp}"]
            daemon = Daemon([engine, "server", *flags], folder / "log", lambda: accepts_connections(http))
        else:
            daemon = clickhouse = ClickHouse(folder)
            http, tcp = clickhouse.http_port, clickhouse.port
        with daemon:
            yield Server(daemon.process.pid, http, tcp, folder, seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", choices=MEASUREMENTS, help="what to measure; by default everything")
    parser.add_argument("--engine", type=Path, default=Path(__file__).parents[1] / "build/release/bin/millrace")
    parser.add_argument("--seconds", type=int, default=5, help="how long each rate is measured for")
    parser.add_argument("--alone", action="store_true", help="leave ClickHouse out")
    options = parser.parse_args()

    engines = [options.engine] if options.alone else [options.engine, None]
    with ExitStack() as stack:
        servers = [stack.enter_context(started(engine, options.seconds)) for engine in engines]
        print(f"{'':38}{'Millrace':>12}" + ("" if options.alone else f"{'ClickHouse':>12}{'ratio':>8}"))
        for measurement in options.names or MEASUREMENTS:
            figures = [dict(MEASUREMENTS[measurement](server)) for server in servers]
            for name in figures[0]:
                values = [figure[name] for figure in figures]
                more, less = (values[0], values[-1]) if "a second" in name else (values[-1], values[0])
                ratio = f"{more / less:8.1f}" if less and not options.alone else ""
                print(f"{name:38}" + "".join(f"{value:12.5g}" for value in values) + ratio, flush=True)


if __name__ == "__main__":
    main()
