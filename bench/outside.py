#!/usr/bin/env python3
"""Times reading a million rows from each kind of outside table, beside ClickHouse. All servers are on loopback."""

import re
import sqlite3
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import replace
from pathlib import Path

from engines import Engine, argument_parser, engines, print_mean, print_ratio, serving
from servers import MariaDb, Minio, Postgres, WebServer

RUNS = 4
STRUCTURE = "id UInt64, day Date, price Float64, city String, note String"
SQL_TABLE = "CREATE TABLE sample (id bigint, day date, price double precision, city text, note text)"
CHECKSUM = "SELECT count(), sum(id), max(day), round(sum(price)), uniqExact(city), sum(length(note)) FROM {}"
FILES = {"csv": "CSVWithNames", "jsonl": "JSONEachRow", "parquet": "Parquet"}

# Starts a system with the rows of a query in it, and gives the tables to time, by name.
Source = Callable[[Engine, str], AbstractContextManager[dict[str, str]]]


def rows_query(count: int) -> str:
    return (
        "SELECT number AS id, toDate('2020-01-01') + number % 1500 AS day, intHash32(number) % 100000 / 100 AS price, "
        "concat('city ', toString(intHash32(number) % 500)) AS city, hex(intHash64(number)) AS note "
        f"FROM numbers({count})"
    )


def fill(millrace: Engine, tables: list[str], rows: str) -> None:
    if error := millrace.run(None, [], [f"INSERT INTO FUNCTION {table} {rows}" for table in tables]).error:
        sys.exit(error)


@contextmanager
def url(millrace: Engine, rows: str) -> Iterator[dict[str, str]]:
    fill(millrace, [f"file('rows.{extension}', {name})" for extension, name in FILES.items()], rows)
    with WebServer(millrace.data) as web:
        yield {name: f"url('{web.url}/rows.{extension}', {name}, '{STRUCTURE}')" for extension, name in FILES.items()}


@contextmanager
def s3(millrace: Engine, rows: str) -> Iterator[dict[str, str]]:
    with Minio(millrace.data) as minio:

        def table(key: str, name: str) -> str:
            return f"s3({minio.place(key)}, {name}, '{STRUCTURE}')"

        tables = {name: table(f"rows.{extension}", name) for extension, name in FILES.items()}
        parts = table("parts/{_partition_id}.parquet", "Parquet") + " PARTITION BY id % 50"
        fill(millrace, [*tables.values(), parts], rows)
        yield {**tables, "50 Parquet objects": table("parts/*.parquet", "Parquet")}


@contextmanager
def executable(millrace: Engine, rows: str) -> Iterator[dict[str, str]]:
    fill(millrace, ["file('rows.tsv')"], rows)
    # Millrace looks in its working directory, and ClickHouse in the user_scripts under its path.
    for script in (millrace.data / "rows.sh", millrace.data / "user_scripts/rows.sh"):
        script.parent.mkdir(exist_ok=True)
        script.write_text(f"#!/bin/sh\nexec cat {millrace.data}/rows.tsv\n")
        script.chmod(0o700)
    yield {"TabSeparated": f"executable('./rows.sh', TabSeparated, '{STRUCTURE}')"}


@contextmanager
def sqlite(millrace: Engine, rows: str) -> Iterator[dict[str, str]]:
    with closing(sqlite3.connect(millrace.data / "rows.db")) as database:
        database.execute(SQL_TABLE)
    table = f"sqlite('{millrace.data}/rows.db', 'sample')"
    fill(millrace, [table], rows)
    yield {"table": table}


def in_server(kind: type[Postgres | MariaDb], function: str) -> Source:
    @contextmanager
    def source(millrace: Engine, rows: str) -> Iterator[dict[str, str]]:
        with kind(millrace.data) as server:
            server.sql(SQL_TABLE)
            table = f"{function}({server.login('sample')})"
            fill(millrace, [table], rows)
            yield {"table": table}

    return source


@contextmanager
def remote(millrace: Engine, rows: str) -> Iterator[dict[str, str]]:
    """Both read a Millrace server, since ClickHouse sends settings that Debian's old one refuses."""
    served = millrace.data / "served"
    if error := millrace.run(served, [], [f"CREATE TABLE sample ORDER BY id AS {rows}"]).error:
        sys.exit(error)
    with serving(millrace, served) as ports:
        table = f"remote('127.0.0.1:{ports['tcp_port']}', default.sample)"
        # Without the LIMIT, ClickHouse would send the whole query there and read one row.
        yield {"table": f"(SELECT * FROM {table} LIMIT 1000000000)"}


SOURCES: dict[str, Source] = {
    "url": url,
    "s3": s3,
    "executable": executable,
    "sqlite": sqlite,
    "postgresql": in_server(Postgres, "postgresql"),
    "mysql": in_server(MariaDb, "mysql"),
    "remote": remote,
}


def main() -> int:
    options = argument_parser(__doc__).parse_args()
    ratios = []
    for kind, source in SOURCES.items():
        if not re.search(options.only, kind):
            continue
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            millrace, clickhouse = (replace(engine, data=folder) for engine in engines(options)[:2])
            with source(millrace, rows_query(int(1_000_000 * options.scale))) as tables:
                for name, table in tables.items():
                    queries = [CHECKSUM.format(table)] * RUNS
                    ours = millrace.run(None, [], queries)
                    theirs = clickhouse.run(folder, [], queries)
                    if ours.error or theirs.error or ours.outputs != theirs.outputs:
                        sys.exit(f"{kind} {name}: {ours} differs from {theirs}")
                    ratios.append(print_ratio(f"{kind} {name}", ours.hot * 1000, theirs.hot * 1000))
    print_mean("clickhouse", ratios)
    return int(min(ratios) < 1)


if __name__ == "__main__":
    sys.exit(main())
