"""Many connections of both protocols at once, with reads, inserts, cancels and dropped connections.

MILLRACE_LOAD_SECONDS sets how long. From 30 seconds on, the test also checks that memory stays level.
"""

import os
import random
import re
import socket
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from pathlib import Path
from statistics import median

from harness import PATIENCE, Server, ServerTest
from native import NativeConnection

CONNECTIONS = 200
SECONDS = float(os.environ.get("MILLRACE_LOAD_SECONDS", "4"))
ENDLESS = "SELECT toString(sum(sleepEachRow(0.01))) AS endless FROM system.numbers SETTINGS max_block_size = 1"


def megabytes(server, figure):
    return int(re.search(rf"{figure}:\s*(\d+) kB", Path(f"/proc/{server.process.pid}/status").read_text())[1]) // 1024


class Client:
    """Inserts rows numbered from 0, and so knows what it must read back."""

    def __init__(self, server, number):
        self.server, self.number, self.inserted = server, number, 0
        self.choices = random.Random(number)
        self.native = NativeConnection(server.ports["tcp_port"], PATIENCE) if number % 2 else None
        self.http = server.connect()

    def ask(self, sql):
        if self.native:
            self.native.send(sql)
            return self.native.receive()
        self.http.request("POST", "/", sql)
        response = self.http.getresponse()
        body = response.read().decode()
        assert response.status == 200, body
        return body

    def insert(self):
        rows = range(self.inserted, self.inserted + self.choices.choice([1, 1, 1, 5]))
        self.ask("INSERT INTO events VALUES " + ", ".join(f"({self.number}, {n})" for n in rows))
        self.inserted = rows.stop

    def read(self):
        seen = self.ask(f"SELECT concat(count(), ' ', uniqExact(n)) FROM events WHERE client = {self.number}")
        assert seen == f"{self.inserted} {self.inserted}\n", (self.number, self.inserted, seen)

    def browse(self):
        table = self.choices.choice(["processes", "parts", "tables", "query_log"])
        assert self.ask(f"SELECT toString(count() > 0 OR '{table}' = 'parts') FROM system.{table}") == "1\n"

    def cancel(self):
        if self.native:
            self.native.send(ENDLESS)
            self.native.cancel()
            assert self.native.receive() == ""
            return
        name = f"victim-{self.number}"
        with closing(self.server.connect()) as victim:
            victim.request("POST", f"/?query_id={name}", ENDLESS)
            while not self.ask(f"KILL QUERY WHERE query_id = '{name}' SYNC"):
                time.sleep(0.01)
            assert b"QUERY_WAS_CANCELLED" in victim.getresponse().read()

    def drop_a_query(self):
        with closing(NativeConnection(self.server.ports["tcp_port"], PATIENCE)) as dropped:
            dropped.send(ENDLESS)

    def drop_a_result(self):
        with closing(self.server.connect()) as dropped:
            dropped.request("POST", "/", "SELECT number AS endless FROM system.numbers")
            with dropped.getresponse() as response:
                assert response.read(4) == b"0\n1\n"

    def drop_an_insert(self):
        head = "POST /?query=INSERT+INTO+events+FORMAT+CSV HTTP/1.1\r\nContent-Length: 99999\r\n\r\n"
        with socket.create_connection(("127.0.0.1", self.server.ports["http_port"]), PATIENCE) as dropped:
            dropped.sendall(f"{head}{self.number},0\n".encode())

    def run(self):
        weights = {self.insert: 45, self.read: 50, self.browse: 1, self.cancel: 1}
        weights |= {self.drop_a_query: 1, self.drop_a_result: 0.2, self.drop_an_insert: 1}
        deadline = time.monotonic() + SECONDS
        with closing(self.native or self.http):
            while time.monotonic() < deadline:
                self.choices.choices(list(weights), list(weights.values()))[0]()
        return self.inserted


class LoadTest(ServerTest):
    def test_no_acknowledged_row_is_lost_and_memory_stays_level(self):
        server = self.server
        server.query("CREATE TABLE events (client UInt16, n UInt32) ENGINE = MergeTree ORDER BY (client, n)")
        resident = []
        with ThreadPoolExecutor(CONNECTIONS) as pool:
            clients = [pool.submit(lambda n: Client(server, n).run(), number) for number in range(CONNECTIONS)]
            while wait(clients, timeout=SECONDS / 60).not_done:
                resident.append(megabytes(server, "VmRSS"))
        inserted = [client.result() for client in clients]
        self.wait_until(lambda: not self.is_running("AS endless FROM"))

        peak, third = megabytes(server, "VmHWM"), len(resident) // 3
        middle, last = median(resident[third : -third or None]), median(resident[-third:])
        print(f"{sum(inserted)} rows. Resident MB: {middle} in the middle third, {last} in the last, {peak} at most")
        # A sanitizer reserves terabytes, and its own memory says nothing of the server's.
        if megabytes(server, "VmSize") < 1 << 20:
            self.assertLess(peak, 600)
            self.assertTrue(SECONDS < 30 or last < middle * 1.1 + 16)

        # Every row is there, and is still there in a copy of what the running server has on disk.
        counts = "SELECT client, count(), uniqExact(n) FROM events GROUP BY client ORDER BY client"
        expected = "".join(f"{client}\t{rows}\t{rows}\n" for client, rows in enumerate(inserted) if rows)
        self.assertEqual(server.query(counts), expected)
        copy = Server(server.copy_as_if_killed(Path(self.enterContext(tempfile.TemporaryDirectory()))))
        self.addCleanup(copy.stop)
        self.assertEqual(copy.query(counts), expected)
