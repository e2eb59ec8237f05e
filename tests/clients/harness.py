"""Starts a server on loopback for a class of tests."""

import http.client
import os
import re
import shutil
import signal
import subprocess
import tempfile
import time
import unittest
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar
from urllib.parse import urlencode

ENGINE = Path(os.environ.get("MILLRACE", Path(__file__).resolve().parents[2] / "build/release/bin/millrace"))
# Seconds. A sanitizer on a busy machine is very slow.
PATIENCE = 300

# A value of every type that the clients have, as a column's type and a literal.
EVERY_TYPE = {
    "UInt8": "255",
    "Int16": "-300",
    "UInt64": "18446744073709551615",
    "Int128": "-170141183460469231731687303715884105727",
    "Float32": "0.5",
    "Float64": "-1e100",
    "Bool": "true",
    "Decimal(9, 2)": "19.99",
    "Decimal(38, 10)": "-1234567890.0123456789",
    "String": "'naïve\\t\\''",
    "FixedString(3)": "'abc'",
    "Date": "'2024-02-29'",
    "Date32": "'1925-01-01'",
    "DateTime('UTC')": "'2024-02-29 23:59:59'",
    "DateTime64(3, 'Asia/Tokyo')": "'2001-02-03 04:05:06.789'",
    "Enum8('a' = -1, 'b' = 2)": "'b'",
    "UUID": "'61f0c404-5cb3-11e7-907b-a6006ad3dba0'",
    "IPv4": "'192.0.2.1'",
    "IPv6": "'2001:db8::1'",
    "Nullable(Int32)": "NULL",
    "LowCardinality(String)": "'low'",
    "LowCardinality(Nullable(String))": "NULL",
    "Array(Array(Nullable(String)))": "[['a', NULL], []]",
    "Tuple(UInt8, String)": "(1, 'x')",
    "Map(String, Array(UInt8))": "{'k': [1, 2]}",
}


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes


class Server:
    """Listens on four free ports, two of them with TLS."""

    def __init__(self, folder: Path, *flags: str, data: str = "data") -> None:
        self.folder = folder
        self.certificate = folder / "certificate.pem"
        key = folder / "key.pem"
        if not key.exists():
            request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost"
            names = ["-addext", "subjectAltName=DNS:localhost,IP:127.0.0.1", "-keyout", key, "-out", self.certificate]
            subprocess.run([*request.split(), *map(str, names)], check=True, capture_output=True)
        options = [f"--{name}=0" for name in ("tcp_port", "http_port", "tcp_port_secure", "https_port")]
        options += [f"--path={folder / data}", f"--certificate_file={self.certificate}", f"--private_key_file={key}"]
        self.process = subprocess.Popen(
            [ENGINE, "server", "--listen_host=127.0.0.1", *options, *flags],
            stderr=subprocess.PIPE,
            text=True,
            env={"TSAN_OPTIONS": "halt_on_error=1", **os.environ, "TZ": "UTC"},
        )
        self.ports: dict[str, int] = {}
        assert self.process.stderr
        while listening := re.search(r"with (\w+) (\d+)$", line := self.process.stderr.readline()):
            self.ports[listening[1]] = int(listening[2])
        assert line.startswith("Ready"), line

    def stop(self) -> None:
        self.process.terminate()
        _, errors = self.process.communicate(timeout=PATIENCE)
        assert self.process.returncode == 0, errors

    def copy_as_if_killed(self, folder: Path) -> Path:
        self.process.send_signal(signal.SIGSTOP)
        os.waitpid(self.process.pid, os.WUNTRACED)
        try:
            return shutil.copytree(self.folder, folder, dirs_exist_ok=True)
        finally:
            self.process.send_signal(signal.SIGCONT)

    def connect(self) -> http.client.HTTPConnection:
        return http.client.HTTPConnection("127.0.0.1", self.ports["http_port"], timeout=PATIENCE)

    def request(self, body: str | bytes | None, headers: dict[str, str] | None = None, **parameters: object) -> Reply:
        """A POST, or a GET if there is no body."""
        connection = self.connect()
        try:
            data = body.encode() if isinstance(body, str) else body
            connection.request("GET" if body is None else "POST", "/?" + urlencode(parameters), data, headers or {})
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read())
        finally:
            connection.close()

    def query(self, sql: str, **parameters: object) -> str:
        reply = self.request(sql, None, **parameters)
        assert reply.status == 200, reply.body
        return reply.body.decode()


class ServerTest(unittest.TestCase):
    server: ClassVar[Server]

    @classmethod
    def setUpClass(cls) -> None:
        cls.server = Server(Path(cls.enterClassContext(tempfile.TemporaryDirectory())))
        cls.addClassCleanup(cls.server.stop)

    def create_every_type(self, name: str) -> None:
        """Makes a table with one row of EVERY_TYPE, and an empty twin whose name ends in `_copy`."""
        columns = ", ".join(f"c{index} {kind}" for index, kind in enumerate(EVERY_TYPE))
        for table in (name, f"{name}_copy"):
            self.server.query(f"CREATE OR REPLACE TABLE {table} ({columns}) ENGINE = MergeTree ORDER BY c0")
        self.server.query(f"INSERT INTO {name} VALUES ({', '.join(EVERY_TYPE.values())})")

    def assert_copied(self, name: str) -> None:
        self.assertEqual(self.server.query(f"SELECT * FROM {name}_copy"), self.server.query(f"SELECT * FROM {name}"))

    def wait_until(self, holds: Callable[[], bool]) -> None:
        for _ in range(1000):
            if holds():
                return
            time.sleep(0.02)
        self.fail("what was awaited did not happen")

    def is_running(self, marker: str) -> bool:
        listed = "SELECT count() FROM system.processes WHERE position(query, {marker:String})"
        return self.server.query(listed, param_marker=marker) != "0\n"
