"""A server that is short of memory: many heavy queries at once, failed allocations, and what becomes of spill files."""

import itertools
import json
import os
import re
import stat
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path
from unittest import mock
from urllib.parse import urlencode

from harness import Server, ServerTest

LIMIT = 300_000_000
ROWS = 1_000_000
# Together they need several times the limit. Each gives the number of rows, and the sum of `n`.
HEAVY = [
    "SELECT sum(c), sum(s) FROM (SELECT count() AS c, sum(n) AS s FROM big GROUP BY id, note)",
    "SELECT sum(length(a)), sum(arraySum(a)) FROM (SELECT groupArray(n) AS a FROM big GROUP BY note)",
    "SELECT uniqExact(id, note), sum(n) FROM big",
    "SELECT count(), sum(n) FROM (SELECT DISTINCT id, n, note FROM big) SETTINGS disabled_optimizer_passes='use_order'",
    f"SELECT count(), sum(n) FROM (SELECT n FROM big ORDER BY note, id LIMIT {ROWS})",
    "SELECT countIf(r > 0), sum(n) FROM (SELECT rank() OVER (PARTITION BY note ORDER BY id) AS r, n FROM big)",
    "SELECT countIf(a.note = b.note), sum(b.n) FROM big AS a JOIN big AS b ON a.id = b.id",
    "SELECT count(), sum(n) FROM big WHERE id IN (SELECT id FROM big)",
]
OPERATORS = [
    "SELECT k, count(), uniqExact(s), arraySort(groupArray(s)), max(s) FROM small GROUP BY k WITH TOTALS ORDER BY k",
    "SELECT DISTINCT s FROM (SELECT s FROM small ORDER BY n)",
    "SELECT n FROM small ORDER BY s, n LIMIT 1 BY k",
    "SELECT count() FROM small WHERE s IN (SELECT s FROM small WHERE k = 1)",
    "SELECT s FROM (SELECT s FROM small EXCEPT SELECT s FROM small WHERE k = 1) ORDER BY s",
    "SELECT count(), max(b.s) FROM small AS a FULL JOIN small AS b ON a.k = b.k + 1",
    "SELECT sum(r * n) FROM (SELECT n, sum(n) OVER (PARTITION BY k ORDER BY n) AS r FROM small)",
]
ENDLESS = "SELECT 'endless', uniqExact(number) FROM system.numbers WHERE NOT ignore(sleep(0.01))"


class MemoryTest(ServerTest):
    @classmethod
    def setUpClass(cls):
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory())).resolve()
        cls.spill_folder = folder / "spill"
        cls.spill_folder.mkdir()
        with mock.patch.dict(os.environ, TMPDIR=str(cls.spill_folder)):
            cls.server = Server(folder, f"--max_server_memory_usage={LIMIT}")
        cls.addClassCleanup(cls.server.stop)
        rows = "SELECT number AS n, n % 3 AS k, concat('some text ', toString(n % 5)) AS s FROM numbers(300)"
        cls.server.query(f"CREATE TABLE small ENGINE = Memory AS {rows}")

    def spill_files(self):
        found = []
        for descriptor in Path(f"/proc/{self.server.process.pid}/fd").iterdir():
            with suppress(FileNotFoundError):
                if descriptor.readlink().is_relative_to(self.spill_folder):
                    found.append(descriptor.stat())
        return found

    def held_bytes(self):
        with closing(self.server.connect()) as connection:
            connection.request("GET", "/metrics")
            return int(re.search(rb"^ClickHouseMetrics_MemoryTracking (\d+)", connection.getresponse().read(), re.M)[1])

    def fail_each_allocation(self, sql, **settings):
        """Returns what the statement gives once it has run out of allocations to fail."""
        with closing(self.server.connect()) as connection:
            for number in itertools.count(1):
                connection.request("POST", "/?" + urlencode({**settings, "fail_allocation_number": number}), sql)
                response = connection.getresponse()
                body = response.read().decode()
                if response.status == 200:
                    self.assertGreater(number, 1, sql)
                    return body
                self.assertIn("as fail_allocation_number asks", body, f"allocation {number} of {sql}")

    def test_a_failed_allocation_fails_only_its_query(self):
        expected = [self.server.query(sql) for sql in OPERATORS]
        before = self.held_bytes()
        for forced, (sql, answer) in itertools.product((0, 1), zip(OPERATORS, expected, strict=True)):
            with self.subTest(sql=sql, forced=forced):
                self.assertEqual(self.fail_each_allocation(sql, force_spilling=forced), answer)
        self.wait_until(lambda: self.held_bytes() <= before and not self.spill_files())

    def test_a_failed_allocation_leaves_a_table_as_it_was(self):
        before = self.held_bytes()
        self.server.query("CREATE TABLE stored (n UInt64, k UInt8, s String) ENGINE = MergeTree ORDER BY (s, n)")
        self.server.query("INSERT INTO stored SELECT * FROM small")
        self.fail_each_allocation("INSERT INTO stored SELECT * FROM small")
        self.fail_each_allocation("OPTIMIZE TABLE stored FINAL")
        self.fail_each_allocation("ALTER TABLE stored UPDATE k = k + 1 WHERE n < 100")
        self.assertEqual(self.fail_each_allocation("SELECT count(), sum(k), uniqExact(s) FROM stored"), "600\t800\t5\n")
        self.server.query("DROP TABLE stored")
        self.wait_until(lambda: self.held_bytes() <= before)

    def test_sixteen_heavy_queries_finish_together(self):
        columns = "intHash64(number) AS id, toUInt32(number) AS n, concat('a note ', toString(number % 50000)) AS note"
        self.server.query(f"CREATE TABLE big ENGINE = MergeTree ORDER BY n AS SELECT {columns} FROM numbers({ROWS})")
        self.addCleanup(self.server.query, "DROP TABLE big")

        def ask(sql):
            with closing(self.server.connect()) as connection:
                connection.timeout = 600
                connection.request("POST", "/", sql)
                return connection.getresponse().read().decode()

        with ThreadPoolExecutor(16) as pool:
            self.assertEqual(list(pool.map(ask, 2 * HEAVY)), 16 * [f"{ROWS}\t{ROWS * (ROWS - 1) // 2}\n"])
        # A sanitizer's own memory is many times the program's.
        if os.environ.get("MILLRACE_PRESET", "release") == "release":
            peak = re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{self.server.process.pid}/status").read_text())[1]
            self.assertLess(int(peak) * 1024, LIMIT + 60_000_000)

    def test_spill_files_are_private_nameless_and_gone_after_a_cancel(self):
        with ThreadPoolExecutor(1) as pool:
            reply = pool.submit(self.server.request, ENDLESS, force_spilling=1, query_id="endless")
            self.wait_until(lambda: any(file.st_size > 0 for file in self.spill_files()))
            files, names = self.spill_files(), list(self.spill_folder.iterdir())
            self.server.query("KILL QUERY WHERE query_id = 'endless'")
            self.assertIn(b"QUERY_WAS_CANCELLED", reply.result().body)
        self.assertEqual([(stat.S_IMODE(file.st_mode), file.st_nlink) for file in files], [(0o600, 0)])
        self.assertEqual(names, [])
        self.wait_until(lambda: not self.spill_files())

    def test_explain_analyze_shows_what_spilled(self):
        sql = "SELECT DISTINCT count() FROM small GROUP BY n"
        self.assertNotIn("Spilled", self.server.query(f"EXPLAIN ANALYZE {sql}"))
        report = self.server.query(f"EXPLAIN ANALYZE {sql}", force_spilling=1)
        self.assertEqual(re.findall(r"Spilled: (.*) wrote", report), ["DISTINCT", "GROUP BY"])
        report = self.server.query(
            f"EXPLAIN ANALYZE json = 1 {sql} FORMAT TSVRaw", max_bytes_before_external_group_by=1
        )
        self.assertGreater(json.loads(report)["spilled"]["GROUP BY"], 0)

    def test_what_cannot_be_split_is_refused_by_name(self):
        reply = self.server.request("SELECT groupArray(number) FROM numbers(3000000)", max_memory_usage=20_000_000)
        self.assertRegex(reply.body.decode(), "while executing Aggregating.*MEMORY_LIMIT_EXCEEDED")
        self.wait_until(lambda: not self.spill_files())
