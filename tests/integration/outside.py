"""What the tests of all outside tables check."""

import subprocess
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager

from harness import ENGINE, Reply, ServerTest

QUICK_RETRIES = {"http_max_tries": 3, "http_retry_initial_backoff_ms": 1}


class OutsideTest(ServerTest):
    """Has a Millrace server, whose queries give up on an outside system quickly."""

    def query(self, sql: str, **parameters: object) -> str:
        return self.server.query(sql, **{**QUICK_RETRIES, **parameters})

    def attempt(self, sql: str, **parameters: object) -> Reply:
        return self.server.request(sql, None, **{**QUICK_RETRIES, "wait_end_of_query": 1, **parameters})

    def assert_refusal(self, reply: Reply, *words: str) -> None:
        """Every secret in these tests has `hush` in it, which no error may show."""
        text = reply.body.decode()
        self.assertNotEqual(reply.status, 200, text)
        for word in words:
            self.assertIn(word, text)
        self.assertNotIn("hush", text)

    def assert_fails(self, sql: str, *words: str, **parameters: object) -> None:
        self.assert_refusal(self.attempt(sql, **parameters), *words)

    def local(self, sql: str, env: Mapping[str, str]) -> subprocess.CompletedProcess[str]:
        command = [str(ENGINE), "local", "--query", sql]
        return subprocess.run(command, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)

    @contextmanager
    def running(self, sql: str, **parameters: object) -> Iterator[Future[Reply]]:
        with ThreadPoolExecutor(1) as pool:
            yield pool.submit(self.attempt, sql, **parameters)

    @contextmanager
    def unchanged_table(self) -> Iterator[None]:
        """Makes the table `kept (n UInt64)`, and checks that the block leaves it as it was."""
        self.query("CREATE OR REPLACE TABLE kept (n UInt64) ENGINE = MergeTree ORDER BY n AS SELECT 7")
        yield
        self.assertEqual(self.query("SELECT * FROM kept"), "7\n")

    def assert_import_fails(self, source: str, *words: str, **parameters: object) -> None:
        """`source` has a number `n`."""
        with self.unchanged_table():
            self.assert_fails(f"INSERT INTO kept SELECT n FROM {source}", *words, **parameters)

    def assert_survives_kill(self, source: str, kill: Callable[[], None], *words: str) -> None:
        """Calls `kill` once an import has its first rows. `source` has a number `n`, and more than sockets hold."""
        slowly = f"INSERT INTO kept SELECT n + sleep(0.02) FROM {source}"
        with self.unchanged_table(), self.running(slowly, query_id="import") as reply:
            has_rows = "SELECT count() FROM system.processes WHERE query_id = 'import' AND read_rows > 0"
            self.wait_until(lambda: reply.done() or self.query(has_rows) != "0\n")
            kill()
            self.assert_refusal(reply.result(), *words)

    def assert_stops_on_cancel(self, sql: str, is_waiting: Callable[[], bool]) -> None:
        with self.running(sql, query_id="waiter") as reply:
            self.wait_until(is_waiting)
            self.query("KILL QUERY WHERE query_id = 'waiter' SYNC")
            self.assert_refusal(reply.result(), "QUERY_WAS_CANCELLED")

    def assert_needs_grant(self, grant: str, function: str, engine: str) -> None:
        """`function` and `engine` are whole calls, which work."""
        self.query("CREATE USER OR REPLACE guest")
        self.query("GRANT ALL ON *.* TO guest")
        self.query(f"REVOKE {grant} ON *.* FROM guest")
        allowed = [f"SELECT * FROM {function}", f"CREATE OR REPLACE TABLE granted ENGINE = {engine}"]
        declared = f"CREATE OR REPLACE TABLE granted (n UInt8) ENGINE = {engine}"
        for sql in [*allowed, declared, f"DESCRIBE {function}", f"INSERT INTO FUNCTION {function} SELECT 1"]:
            self.assert_fails(sql, "ACCESS_DENIED", grant, user="guest")
        self.query(f"GRANT {grant} ON *.* TO guest")
        for sql in allowed:
            self.query(sql, user="guest")

    def assert_hides_secrets(self, function: str, engine: str | None) -> None:
        self.query("CREATE OR REPLACE TABLE hidden " + (f"ENGINE = {engine}" if engine else f"AS {function}"))
        self.query(f"CREATE OR REPLACE VIEW hiding AS SELECT (SELECT count() FROM {function})")
        self.assert_fails(f"SELECT * FORM {function}", "SYNTAX_ERROR")
        self.assert_fails(f"SELECT absent FROM {function}", "UNKNOWN_IDENTIFIER")
        shown = ["SHOW CREATE hidden", "SHOW CREATE hiding", "DESCRIBE hiding", "SELECT * FROM system.tables"]
        shown += [f"EXPLAIN {kind} SELECT * FROM {function}" for kind in ("AST", "PLAN", "PIPELINE")]
        shown += [f"SELECT query FROM system.processes, {function} AS outside", "SELECT * FROM system.query_log"]
        for sql in shown:
            self.assertNotIn("hush", self.query(sql), sql)
        self.assertIn("[HIDDEN]", self.query("SHOW CREATE hidden"))
