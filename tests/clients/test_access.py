"""Users, grants, and the watching and stopping of queries, through a server."""

import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPResponse
from pathlib import Path

from harness import Reply, Server, ServerTest

ACCESS_DENIED = "497"
AUTHENTICATION_FAILED = "516"
ENDLESS = "SELECT sum(cityHash64(number)) FROM system.numbers SETTINGS max_threads = 1, max_execution_time = 60"


def code_of(reply: Reply) -> str | None:
    return reply.headers["X-ClickHouse-Exception-Code"]


def drain(response: HTTPResponse) -> None:
    while response.read(1 << 20):
        pass


class GrantsTest(ServerTest):
    """`ada` owns the database `own`, and has no rights on `hr` but those that a test gives."""

    def setUp(self) -> None:
        self.run_all(
            "DROP DATABASE IF EXISTS own",
            "DROP DATABASE IF EXISTS hr",
            "CREATE DATABASE own",
            "CREATE DATABASE hr",
            "CREATE TABLE hr.pay (id UInt64, pay UInt64) ENGINE = MergeTree ORDER BY id AS SELECT 1, 900",
            "CREATE TABLE own.t (id UInt64, pay UInt64) ENGINE = MergeTree ORDER BY id AS SELECT 1, 5",
            "CREATE DICTIONARY hr.d (id UInt64, pay UInt64) PRIMARY KEY id SOURCE(CLICKHOUSE(TABLE 'pay'))"
            " LAYOUT(FLAT())",
            "CREATE USER OR REPLACE ada",
            "GRANT ALL ON own.*, CREATE TEMPORARY TABLE ON *.* TO ada",
        )

    def run_all(self, *statements: str, **parameters: object) -> None:
        for statement in statements:
            self.server.query(statement, **parameters)

    def ada(self, sql: str, **parameters: object) -> str:
        return self.server.query(sql, user="ada", **parameters)

    def assert_denied(self, *statements: str, **parameters: object) -> None:
        for statement in statements:
            with self.subTest(statement):
                reply = self.server.request(statement, None, user="ada", **parameters)
                self.assertEqual(code_of(reply), ACCESS_DENIED, reply.body)

    def test_each_statement_takes_its_privilege(self) -> None:
        for privilege, statement in {
            "SHOW ON hr.pay": "DESCRIBE hr.pay",
            "SELECT ON hr.pay": "SELECT count() FROM hr.pay",
            "dictGet ON hr.d": "SELECT dictGet('hr.d', 'pay', 1)",
            "INSERT ON hr.*": "INSERT INTO hr.pay VALUES (2, 2)",
            "ALTER ON hr.pay": "DELETE FROM hr.pay WHERE id = 2",
            "OPTIMIZE ON hr.pay": "OPTIMIZE TABLE hr.pay",
            "BACKUP ON hr.pay": "BACKUP TABLE hr.pay TO File('each')",
            "TRUNCATE ON hr.pay": "TRUNCATE hr.pay",
            "CREATE ON hr.*": "CREATE TABLE hr.new (id UInt8) ENGINE = Memory",
            "DROP ON hr.new": "DROP TABLE hr.new",
            "FILE ON *.*": "INSERT INTO FUNCTION file('each.csv') SELECT 1",
            "SYSTEM ON *.*": "SYSTEM START MERGES",
            "ACCESS MANAGEMENT ON *.*": "CREATE ROLE each",
        }.items():
            self.assert_denied(statement)
            self.run_all(f"GRANT {privilege} TO ada")
            self.ada(statement)
            self.run_all(f"REVOKE {privilege} FROM ada")

    def test_no_other_route_reaches_a_table(self) -> None:
        self.run_all(
            "CREATE TABLE hr.j (id UInt64, pay UInt64) ENGINE = Join(ANY, LEFT, id)",
            "BACKUP TABLE hr.pay TO File('routes')",
            "CREATE VIEW own.v AS SELECT * FROM hr.pay",
        )
        self.run_all(
            "CREATE TABLE own.b (id UInt64, pay UInt64) ENGINE = Buffer(hr, pay, 1, 1, 1, 1, 1, 1, 1)",
            "CREATE DICTIONARY own.d (id UInt64, pay UInt64) PRIMARY KEY id"
            " SOURCE(CLICKHOUSE(DB 'hr' TABLE 'pay')) LAYOUT(FLAT())",
            "CREATE TABLE own.m (pay UInt64) ENGINE = Merge(hr, '.*')",
            user="ada",
        )
        self.assertEqual(self.ada("SELECT count() FROM own.m"), "0\n")
        secret = "(SELECT max(pay) FROM hr.pay)"
        self.assert_denied(
            "SELECT * FROM own.v",
            "SELECT * FROM own.b",
            "INSERT INTO own.b VALUES (2, 2)",
            "SELECT dictGet('own.d', 'pay', 1)",
            "SELECT * FROM dictionary('hr.d')",
            "SELECT joinGet('hr.j', 'pay', toUInt64(1))",
            "SELECT (1, 900) IN hr.pay",
            "EXPLAIN SELECT * FROM hr.pay",
            "EXISTS hr.pay",
            "SHOW CREATE hr.pay",
            "USE hr",
            f"SELECT * FROM numbers({secret})",
            f"INSERT INTO own.t VALUES (2, {secret})",
            f"ALTER TABLE own.t UPDATE pay = {secret} WHERE 1",
            f"ALTER TABLE own.t ADD COLUMN c UInt64 DEFAULT {secret}",
            f"CREATE TABLE own.x (id UInt64) ENGINE = MergeTree PARTITION BY id + {secret} ORDER BY id",
            "CREATE TABLE own.x AS hr.pay",
            "CREATE TABLE own.x ENGINE = Memory AS SELECT * FROM hr.pay",
            "CREATE TABLE own.x (line String) ENGINE = File(CSV, 'a.csv')",
            "CREATE TABLE own.x AS file('a.csv', CSV, 'line String')",
            "CREATE MATERIALIZED VIEW own.x ENGINE = Memory AS SELECT * FROM hr.pay",
            "CREATE MATERIALIZED VIEW own.x TO hr.pay AS SELECT * FROM own.t",
            "CREATE MATERIALIZED VIEW own.x ENGINE = Memory DEFINER = default AS SELECT * FROM own.t",
            "CREATE FUNCTION f AS (x) -> x",
            "ALTER TABLE own.t ATTACH PARTITION tuple() FROM hr.pay",
            "ALTER TABLE own.t MOVE PARTITION tuple() TO TABLE hr.pay",
            "RENAME TABLE hr.pay TO own.x",
            "EXCHANGE TABLES own.t AND hr.pay",
            "DETACH TABLE hr.pay",
            "RESTORE TABLE hr.pay AS own.x FROM File('routes')",
            "BACKUP ALL TO File('all')",
            "GRANT SELECT ON own.t TO ada",
            "SHOW GRANTS FOR default",
        )

    def test_a_temporary_table_does_not_stand_for_a_real_one(self) -> None:
        session = {"session_id": "shadow", "database": "hr"}
        self.run_all("GRANT dictGet ON hr.d TO ada")
        self.ada("CREATE TEMPORARY TABLE pay AS SELECT toUInt64(1) AS id, toUInt64(7) AS pay", **session)
        self.assertEqual(self.ada("SELECT pay, dictGet('d', 'pay', 1) FROM pay", **session), "7\t900\n")
        self.assert_denied("RENAME TABLE pay TO own.x", "DETACH TABLE pay", "DROP VIEW pay", **session)

    def test_a_materialized_view_has_the_rights_of_its_definer(self) -> None:
        self.run_all("CREATE MATERIALIZED VIEW hr.feed TO hr.pay AS SELECT * FROM own.t")
        self.ada("INSERT INTO own.t VALUES (2, 2)")
        self.assertEqual(self.server.query("SELECT count() FROM hr.pay"), "2\n")
        self.run_all("GRANT INSERT ON hr.pay, ALTER ON hr.feed TO ada")
        self.ada("CREATE MATERIALIZED VIEW own.feed TO hr.pay AS SELECT * FROM own.t")
        self.assert_denied(
            "SELECT * FROM own.feed", "TRUNCATE own.feed", "ALTER TABLE hr.feed MODIFY QUERY SELECT * FROM own.t"
        )
        self.run_all("REVOKE INSERT ON hr.pay FROM ada")
        self.assert_denied("INSERT INTO own.t VALUES (3, 3)")

    def test_system_tables_hide_what_is_not_granted(self) -> None:
        for table in ("databases", "tables", "columns", "parts"):
            listed = self.ada(f"SELECT DISTINCT database FROM system.{table} WHERE database IN ('own', 'hr')")
            self.assertEqual(listed, "own\n")
        self.assertEqual(self.ada("SELECT count() FROM information_schema.tables WHERE table_schema = 'hr'"), "0\n")
        self.assertEqual(self.ada("SHOW USERS"), "ada\n")
        self.assertEqual(self.ada("SELECT DISTINCT user, currentUser() FROM system.query_log"), "ada\tada\n")

    def test_roles_partial_revokes_and_the_grant_option(self) -> None:
        self.run_all(
            "CREATE ROLE inner, outer",
            "GRANT SELECT ON *.* TO inner WITH GRANT OPTION",
            "REVOKE SELECT ON hr.pay FROM inner",
            "GRANT inner TO outer",
            "GRANT outer TO ada, inner",
        )
        self.assertEqual(self.ada("SELECT pay FROM hr.d"), "900\n")
        self.ada("GRANT SELECT ON hr.d TO outer")
        self.assert_denied("SELECT * FROM hr.pay", "GRANT SELECT ON hr.* TO ada", "GRANT inner TO ada")
        self.run_all("DROP ROLE outer")
        self.assert_denied("SELECT pay FROM hr.d")

    def test_backups_and_files_stay_apart(self) -> None:
        self.ada("BACKUP TABLE own.t TO File('apart')")
        self.ada("RESTORE TABLE own.t AS own.again FROM File('apart')")
        self.assertTrue((self.server.folder / "data/backups/apart").is_dir())
        for statement in (
            "BACKUP TABLE own.t TO File('../user_files/b')",
            "BACKUP TABLE own.t TO File('apart/inside')",
            "RESTORE ALL FROM File('..')",
            "SELECT * FROM file('../backups/apart/*', RawBLOB)",
        ):
            self.assertIn(b"DATABASE_ACCESS_DENIED", self.server.request(statement).body)

    def test_a_user_stops_only_their_own_queries(self) -> None:
        with ThreadPoolExecutor() as pool:
            ours = pool.submit(self.server.request, ENDLESS, None, query_id="ours")
            hers = pool.submit(self.server.request, ENDLESS, None, query_id="hers", user="ada")
            reading = "SELECT count() FROM system.processes WHERE read_rows > 0 AND query_id IN ('ours', 'hers')"
            self.wait_until(lambda: self.server.query(reading) == "2\n")
            self.assertEqual(self.ada("KILL QUERY WHERE 1 SYNC"), f"finished\thers\tada\t{ENDLESS}\n")
            self.assertIn(b"QUERY_WAS_CANCELLED", hers.result().body)
            self.assertIn("ours", self.server.query("SHOW PROCESSLIST"))
            self.run_all("GRANT SELECT ON system.processes TO ada")
            self.assert_denied("KILL QUERY WHERE query_id = 'ours'")
            self.run_all("GRANT KILL QUERY ON *.* TO ada")
            self.assertIn("waiting\tours", self.ada("KILL QUERY WHERE query_id = 'ours'"))
            self.assertIn(b"QUERY_WAS_CANCELLED", ours.result().body)


class OwnServerTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.server = Server(self.folder)
        self.addCleanup(lambda: self.server.stop())  # noqa: PLW0108 (a test may replace the server)

    def test_passwords(self) -> None:
        self.server.query("CREATE USER ada IDENTIFIED BY 'hunter2'")
        mistyped = self.server.request("CREATE USER bob IDENTIFED BY 'hunter2'")
        self.assertIn(b"SYNTAX_ERROR", mistyped.body)
        self.server.query("ALTER USER default IDENTIFIED BY 'hunter3'")
        logged = self.server.query("SELECT * FROM system.query_log", password="hunter3")
        self.assertIn("[HIDDEN]", logged)
        self.assertNotIn("hunter", logged + mistyped.body.decode())

        self.server.stop()
        self.assertFalse(any(b"hunter" in path.read_bytes() for path in self.folder.rglob("*") if path.is_file()))
        self.server = Server(self.folder)
        for _ in range(2):
            self.assertEqual(self.server.query("SELECT currentUser()", user="ada", password="hunter2"), "ada\n")
        for user, password in (("ada", "hunter3"), ("default", ""), ("absent", "")):
            reply = self.server.request("SELECT 1", None, user=user, password=password)
            self.assertEqual(code_of(reply), AUTHENTICATION_FAILED)
        self.server.query("ALTER USER ada NOT IDENTIFIED", password="hunter3")
        reply = self.server.request("SELECT 1", None, user="ada", password="hunter2")
        self.assertEqual(code_of(reply), AUTHENTICATION_FAILED)
        reply = self.server.request("SELECT 1", {"Origin": "https://example.invalid"}, user="ada")
        self.assertEqual(code_of(reply), AUTHENTICATION_FAILED)

    def test_a_full_server_can_still_be_relieved(self) -> None:
        self.server.stop()
        self.server = Server(self.folder, "--max_concurrent_queries=2")
        with ThreadPoolExecutor() as pool:
            for name in ("first", "second"):
                # Its result begins, so it is running, and nothing else has taken its place.
                connection = self.server.connect()
                self.addCleanup(connection.close)
                connection.request("POST", f"/?query_id={name}", "SELECT * FROM system.numbers")
                pool.submit(drain, connection.getresponse())
            self.assertIn(b"TOO_MANY_SIMULTANEOUS_QUERIES", self.server.request("SELECT 1").body)
            self.assertIn("second", self.server.query("SHOW PROCESSLIST"))
            self.server.query("KILL QUERY WHERE 1 SYNC")
        self.assertEqual(self.server.query("SELECT 1"), "1\n")

    def test_metrics(self) -> None:
        self.server.query("CREATE TABLE t ENGINE = Memory AS SELECT * FROM numbers(7)")
        self.assertEqual(self.server.query("SELECT queryID()", query_id="mine"), "mine\n")
        self.server.request("SELECT absent")
        connection = self.server.connect()
        self.addCleanup(connection.close)
        connection.request("GET", "/metrics")
        lines = connection.getresponse().read().decode().splitlines()
        for name, value in {"Query": 3, "FailedQuery": 1, "InsertedRows": 7}.items():
            self.assertIn(f"ClickHouseProfileEvents_{name} {value}", lines)
