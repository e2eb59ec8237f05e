"""Starts other systems' servers on loopback, for the integration tests and the benchmarks."""

import os
import re
import signal
import socket
import subprocess
import threading
import time
import urllib.request
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Self
from urllib.parse import unquote, urlsplit

LOOPBACK = "127.0.0.1"
TEST_PROGRAMS = Path(f"{os.environ.get('MILLRACE_ENV', Path.home() / '.cache/millrace/env')}-tests/bin")

# Nothing that is started from here may use a proxy, the owner's credentials, or a cloud's metadata service.
for variable in [name for name in os.environ if name.startswith("AWS_") or name.lower().endswith("_proxy")]:
    del os.environ[variable]
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"


def free_ports(count: int) -> list[int]:
    probes = [socket.create_server((LOOPBACK, 0)) for _ in range(count)]
    ports = [probe.getsockname()[1] for probe in probes]
    for probe in probes:
        probe.close()
    return ports


def accepts_connections(port: int) -> bool:
    with suppress(OSError), socket.create_connection((LOOPBACK, port), timeout=1):
        return True
    return False


class Daemon:
    """A server's process, as a context manager. `is_ready` is asked until it holds, and `log` takes its output."""

    def __init__(
        self, command: Sequence[str | Path], log: Path, is_ready: Callable[[], bool], env: Mapping[str, str] = {}
    ) -> None:
        self.command, self.log, self.is_ready, self.env = command, log, is_ready, env

    def start(self) -> None:
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                self.command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env={**os.environ, **self.env}
            )
        deadline = time.monotonic() + 120
        while not self.is_ready():
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.kill()
                raise RuntimeError(f"{self.command[0]} did not start:\n{self.log.read_text()}")
            time.sleep(0.05)

    def kill(self) -> None:
        """Ends it as a crash would. It can then be started again."""
        self.process.kill()
        self.process.wait()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()


class Minio(Daemon):
    """An S3 store with one bucket."""

    KEY, SECRET = "test-key", "hush-secret"

    def __init__(self, folder: Path) -> None:
        port, console_port = free_ports(2)
        self.endpoint = f"http://{LOOPBACK}:{port}"
        self.data = folder / "minio"
        (self.data / "bucket").mkdir(parents=True)
        addresses = ["--address", f"{LOOPBACK}:{port}", "--console-address", f"{LOOPBACK}:{console_port}"]
        env = {"MINIO_ROOT_USER": self.KEY, "MINIO_ROOT_PASSWORD": self.SECRET, "HOME": str(folder)}
        env |= {"MINIO_UPDATE": "off", "MINIO_CALLHOME_ENABLE": "off", "MINIO_BROWSER": "off"}
        command = [str(TEST_PROGRAMS / "minio"), "server", "--quiet", *addresses, str(self.data)]
        super().__init__(command, folder / "minio.log", self.is_healthy, env)

    def is_healthy(self) -> bool:
        with suppress(OSError), urllib.request.urlopen(f"{self.endpoint}/minio/health/cluster", timeout=5):
            return True
        return False

    def place(self, key: str) -> str:
        """The arguments that name an object, with credentials."""
        return f"'{self.endpoint}/bucket/{key}', '{self.KEY}', '{self.SECRET}'"


class Database(Daemon):
    """A SQL server that has a user and a database named `tester`. `login` is the arguments that reach a table."""

    PASSWORD = "hush-password"
    port: int
    client: Sequence[str | Path]

    def sql(self, text: str) -> str:
        """Runs statements with the server's own client."""
        environment = {**os.environ, "PGPASSWORD": self.PASSWORD}
        result = subprocess.run(self.client, input=text, capture_output=True, text=True, env=environment, check=False)
        if result.returncode:
            raise RuntimeError(result.stderr)
        return result.stdout

    def answers(self) -> bool:
        with suppress(RuntimeError):
            return bool(self.sql("SELECT 1"))
        return False

    def login(self, table: str, password: str = PASSWORD) -> str:
        return f"'{LOOPBACK}:{self.port}', 'tester', '{table}', 'tester', '{password}'"


class Postgres(Database):
    def __init__(self, folder: Path, *settings: str) -> None:
        (self.port,) = free_ports(1)
        # PostgreSQL refuses to run as root, so root runs it under another id in a namespace of its own.
        as_user = ["unshare", "--map-user=1", "--map-group=1"] if os.geteuid() == 0 else []
        data = f"{folder}/postgres"
        (folder / "password").write_text(self.PASSWORD)
        flags = ["--username=tester", f"--pwfile={folder}/password", "--auth=scram-sha-256", "--encoding=UTF8"]
        initdb = [*as_user, str(TEST_PROGRAMS / "initdb"), "-D", data, *flags, "--no-locale", "--no-sync"]
        subprocess.run(initdb, check=True, capture_output=True)
        postgres = [*as_user, str(TEST_PROGRAMS / "postgres")]
        alone = [*postgres, "--single", "-F", "-D", data, "postgres"]
        subprocess.run(alone, input=b"CREATE DATABASE tester", check=True, capture_output=True)
        self.client = [TEST_PROGRAMS / "psql", f"--host={LOOPBACK}", f"--port={self.port}", "--username=tester"]
        self.client += ["--no-psqlrc", "--quiet", "--tuples-only", "--no-align", "--set=ON_ERROR_STOP=1"]
        options = ["-h", LOOPBACK, "-p", str(self.port), "-k", "", "-F", *settings]
        super().__init__([*postgres, "-D", data, *options], folder / "postgres.log", self.answers)

    def kill(self) -> None:
        """Each connection has a process of its own, which this ends too."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()


class MariaDb(Database):
    def __init__(self, folder: Path) -> None:
        (self.port,) = free_ports(1)
        options = ["--no-defaults", f"--datadir={folder}/mariadb", "--innodb-log-file-size=16M", "--skip-name-resolve"]
        options += ["--user=root"] if os.geteuid() == 0 else []
        subprocess.run(["mariadb-install-db", *options, "--skip-test-db"], check=True, capture_output=True)
        (folder / "first.sql").write_text(
            "CREATE DATABASE IF NOT EXISTS tester CHARACTER SET utf8mb4;\n"
            f"GRANT ALL ON *.* TO tester@'%' IDENTIFIED BY '{self.PASSWORD}';\n"
        )
        self.client = ["mariadb", "--no-defaults", f"--host={LOOPBACK}", f"--port={self.port}", "--user=tester"]
        self.client += [f"--password={self.PASSWORD}", "--default-character-set=utf8mb4", "-sN", "tester"]
        options += [f"--bind-address={LOOPBACK}", f"--port={self.port}", f"--socket={folder}/socket"]
        options += [f"--init-file={folder}/first.sql", "--default-time-zone=+09:00"]
        super().__init__(["/usr/sbin/mariadbd", *options], folder / "mariadb.log", self.answers)


class ClickHouse(Database):
    """Debian's server, with its defaults but for the addresses, the folders and the users."""

    def __init__(self, folder: Path) -> None:
        self.port, self.http_port = free_ports(2)
        home = folder / "clickhouse"
        (home / "metadata/tester").mkdir(parents=True)
        (home / "config.xml").write_text(f"""<yandex>
            <logger><level>warning</level><console>1</console></logger>
            <listen_host>{LOOPBACK}</listen_host><http_port>{self.http_port}</http_port><tcp_port>{self.port}</tcp_port>
            <path>{home}/</path><users_config>users.xml</users_config>
            <max_connections>4096</max_connections><keep_alive_timeout>3</keep_alive_timeout>
            <max_concurrent_queries>100</max_concurrent_queries><mark_cache_size>5368709120</mark_cache_size>
            </yandex>""")
        rest = f"<networks><ip>{LOOPBACK}</ip></networks><profile>default</profile><quota>default</quota>"
        (home / "users.xml").write_text(f"""<yandex>
            <profiles><default/></profiles><quotas><default/></quotas>
            <users><default><password/>{rest}</default><tester><password>{self.PASSWORD}</password>{rest}</tester></users>
            </yandex>""")
        self.client = ["clickhouse-client", f"--host={LOOPBACK}", f"--port={self.port}", "--database=tester", "-n"]
        command = ["/usr/sbin/clickhouse-server", f"--config-file={home}/config.xml"]
        super().__init__(command, folder / "clickhouse.log", self.answers)


@dataclass
class Visit:
    method: str
    path: str
    headers: Message
    body: bytes
    sent: int = 0


class WebHandler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: "WebServer"
    visit: Visit

    def answer(self, status: int, body: bytes = b"", headers: Mapping[str, str] = {}) -> None:
        self.begin(status, {"Content-Length": str(len(body)), **headers})
        self.wfile.write(b"" if self.command == "HEAD" else body)

    def begin(self, status: int, headers: Mapping[str, str]) -> None:
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def send_file(self, *, most: int | None = None, ranges: bool = True, tagged: bool = True) -> None:
        """With `most`, the connection breaks after that many bytes."""
        file = self.server.folder / unquote(urlsplit(self.path).path).lstrip("/")
        if not file.is_file():
            return self.answer(HTTPStatus.NOT_FOUND, b"no such page")
        size = file.stat().st_size
        headers = {"ETag": f'"{file.stat().st_mtime_ns}-{size}"'} if tagged else {}
        headers |= {"Accept-Ranges": "bytes"} if ranges else {}
        begin, end = 0, size
        if asked := ranges and re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", "")):
            begin, end = int(asked[1]), min(int(asked[2] or size) + 1, size)
            headers["Content-Range"] = f"bytes {begin}-{end - 1}/{size}"
        self.begin(
            HTTPStatus.PARTIAL_CONTENT if asked else HTTPStatus.OK, {"Content-Length": str(end - begin), **headers}
        )
        self.visit.sent = 0 if self.command == "HEAD" else min(end - begin, size if most is None else most)
        self.close_connection = most is not None
        with file.open("rb") as source:
            if self.visit.sent:
                self.connection.sendfile(source, begin, self.visit.sent)

    def serve(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.visit = Visit(self.command, self.path, self.headers, body)
        self.server.visits.append(self.visit)
        if self.server.script:
            self.server.script.pop(0)(self)
        elif self.command in ("GET", "HEAD"):
            self.send_file()
        else:
            self.answer(HTTPStatus.OK)

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = serve  # noqa: N815

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        """`visits` is the log."""


class WebServer(ThreadingHTTPServer):
    """Serves a folder, in ranges too. The functions in `script` answer the next requests in its place, one each."""

    request_queue_size = 128

    def __init__(self, folder: Path) -> None:
        super().__init__((LOOPBACK, 0), WebHandler)
        self.folder = folder
        self.url = f"http://{LOOPBACK}:{self.server_port}"
        self.visits: list[Visit] = []
        self.script: list[Callable[[WebHandler], object]] = []

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()
