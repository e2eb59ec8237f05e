#!/usr/bin/env python3
"""The real ClickHouse engine, through chDB's library, behind the flags of `clickhouse local`.

Each --query holds one statement, and any other --NAME=VALUE is a setting.
"""

import argparse
import ctypes
import os
import sys
import tempfile
from pathlib import Path

PEERS = Path(os.environ.get("MILLRACE_PEERS", Path.home() / ".cache/millrace-peers"))


class QueryError(Exception):
    pass


class Connection:
    """A process can have only one."""

    def __init__(self, path: str) -> None:
        self.library = library = ctypes.CDLL(PEERS / "node_modules/@chdb/lib-linux-x64-gnu/libchdb.so")
        library.chdb_connect.restype = ctypes.POINTER(ctypes.c_void_p)
        sized_text = ctypes.c_char_p, ctypes.c_size_t
        library.chdb_query_n.argtypes = [ctypes.c_void_p, *sized_text, *sized_text]
        library.chdb_query_n.restype = ctypes.c_void_p
        for function, result in [
            (library.chdb_result_buffer, ctypes.c_void_p),
            (library.chdb_result_length, ctypes.c_size_t),
            (library.chdb_result_error, ctypes.c_char_p),
            (library.chdb_destroy_query_result, None),
        ]:
            function.argtypes = [ctypes.c_void_p]
            function.restype = result
        self.handle = library.chdb_connect(2, (ctypes.c_char_p * 2)(b"clickhouse", f"--path={path}".encode()))
        if not self.handle:
            sys.exit(f"ClickHouse cannot open {path}")

    def query(self, sql: str, output_format: str = "TabSeparated") -> bytes:
        text, library = os.fsencode(sql), self.library
        result = library.chdb_query_n(self.handle[0], text, len(text), output_format.encode(), len(output_format))
        try:
            if error := library.chdb_result_error(result):
                raise QueryError(error.decode(errors="replace"))
            size = library.chdb_result_length(result)
            return ctypes.string_at(library.chdb_result_buffer(result), size) if size else b""
        finally:
            library.chdb_destroy_query_result(result)

    def close(self) -> None:
        self.library.chdb_close_conn(self.handle)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("mode", choices=["local"])
    parser.add_argument("--path")
    parser.add_argument("--format", default="TabSeparated")
    parser.add_argument("--ignore-error", action="store_true")
    parser.add_argument("-q", "--query", action="append", required=True)
    options, settings = parser.parse_known_args()

    status = 0
    with tempfile.TemporaryDirectory() as scratch:
        connection = Connection(options.path or scratch)
        for setting in settings:
            name, _, value = setting.removeprefix("--").partition("=")
            connection.query(f"SET {name} = '{value}'")
        for sql in options.query:
            try:
                sys.stdout.buffer.write(connection.query(sql, options.format))
                sys.stdout.buffer.flush()
            except QueryError as error:
                print(error, file=sys.stderr, flush=True)
                if not options.ignore_error:
                    status = 1
                    break
        connection.close()
    return status


if __name__ == "__main__":
    os._exit(main())  # Skips the library's slow teardown.
