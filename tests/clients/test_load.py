"""Many connections at once, with reads, inserts, kills and dropped connections. MILLRACE_LOAD_SECONDS sets how long."""

import os
import random
import re
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import ServerTest

CONNECTIONS = 200
SECONDS = float(os.environ.get("MILLRACE_LOAD_SECONDS", "4"))


class LoadTest(ServerTest):
    def work(self, client):
        """Returns how many of its inserts were acknowledged."""
        choices, connection, inserted = random.Random(client), self.server.connect(), 0

        def ask(sql):
            connection.request("POST", "/", sql)
            response = connection.getresponse()
            body = response.read()
            self.assertEqual(response.status, 200, body)
            return body.decode()

        deadline = time.monotonic() + SECONDS
        while time.monotonic() < deadline:
            action = choices.random()
            if action < 0.45:
                ask(f"INSERT INTO events VALUES ({client}, {inserted})")
                inserted += 1
            elif action < 0.98:
                seen = ask(f"SELECT count(), uniqExact(n) FROM events WHERE client = {client}")
                self.assertEqual(seen, f"{inserted}\t{inserted}\n")
            else:
                dropped = self.server.connect()
                dropped.request(
                    "POST",
                    "/",
                    f"SELECT sleepEachRow(0.01), 'dropped {client}.' FROM system.numbers SETTINGS max_block_size = 1",
                )
                if action < 0.99:
                    ask(f"KILL QUERY WHERE endsWith(extract(query, 'dropped [0-9]+'), ' {client}')")
                dropped.close()
        connection.close()
        return inserted

    def test_no_acknowledged_row_is_lost(self):
        self.server.query("CREATE TABLE events (client UInt16, n UInt32) ENGINE = MergeTree ORDER BY (client, n)")
        with ThreadPoolExecutor(CONNECTIONS) as pool:
            inserted = sum(pool.map(self.work, range(CONNECTIONS)))
        self.assertEqual(self.server.query("SELECT count() FROM events"), f"{inserted}\n")
        self.wait_until(lambda: not self.is_running("sleepEachRow"))
        peak = re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{self.server.process.pid}/status").read_text())[1]
        print(f"{inserted} inserts from {CONNECTIONS} connections, with a peak of {int(peak) // 1024} MB")
