import socket

import databases
from outside import OutsideTest
from servers import LOOPBACK, ClickHouse

# Debian's ClickHouse has these types.
KINDS = {
    "UInt8": "255",
    "Int64": "-9223372036854775808",
    "Float32": "1.2345678",
    "Decimal(9, 2)": "19.99",
    "String": "'é\\t\\''",
    "FixedString(2)": "'a\\0'",
    "Date": "'2024-02-29'",
    "DateTime('Asia/Tokyo')": "'2024-02-29 23:59:59'",
    "Enum8('a' = -1, 'b' = 2)": "'b'",
    "UUID": "'61f0c404-5cb3-11e7-907b-a6006ad3dba0'",
    "Nullable(Int32)": "NULL",
    "Array(Array(Nullable(String)))": "[['a',NULL],[]]",
    "Tuple(UInt8, String)": "(1,'x')",
}


class FromClickHouse(databases.ServerChecks):
    function, engine, grant = "remote", None, "REMOTE"
    words_table = "(n Nullable(Int32), word Nullable(String)) ENGINE = TinyLog"
    awkward_table = '`a "b" \\`c\\`;\'--` (`select` Int32, `é "\\`?%s` String) ENGINE = Memory'
    numbers_table = "(n UInt64) ENGINE = MergeTree() ORDER BY n"
    defaults_table = "(id Int32 DEFAULT 1, word String DEFAULT 'none', n Int32, m Int32) ENGINE = Memory"
    endless_view = "CREATE VIEW endless AS SELECT number AS n FROM system.numbers"

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.database = cls.enterClassContext(ClickHouse(cls.server.folder))

    def test_types(self):
        for name in ("kinds", "kinds_copy"):
            self.there(
                f"CREATE TABLE {name} ({', '.join(f'c{i} {kind}' for i, kind in enumerate(KINDS))}) ENGINE = Log"
            )
        row = f"({','.join(KINDS.values())})"
        self.there(f"INSERT INTO kinds VALUES {row}")
        self.assert_round_trip("kinds", list(KINDS), row)
        self.assert_filters_agree("kinds", ["c6 > '2024-02-28'", "c7 = toDateTime(1709218799)", "c0 = 255 AND c1 < 0"])
        self.assert_filters_agree("kinds", ["c6 < '2149-06-06'", "c6 > '1970-01-02'", "c7 < toDateTime(4294967295)"])

    def test_states_are_refused(self):
        self.there("CREATE TABLE states ENGINE = Memory AS SELECT 1 AS n, uniqState(1) AS state")
        self.assert_fails(f"SELECT uniqMerge(state) FROM {self.table('states')}", "NOT_IMPLEMENTED")
        self.assertEqual(self.query(f"SELECT n FROM {self.table('states')}"), "1\n")


class FromMillrace(OutsideTest):
    def address(self, port="tcp_port"):
        return f"'localhost:{self.server.ports[port]}'"

    def test_every_type(self):
        self.create_every_type("kinds")
        source = f"remote({self.address()}, default.kinds)"
        self.query(f"CREATE TABLE moved ENGINE = MergeTree ORDER BY c0 AS SELECT * FROM {source}")
        self.assertEqual(self.query("DESCRIBE moved"), self.query("DESCRIBE kinds"))
        self.query(f"INSERT INTO FUNCTION remote({self.address()}, currentDatabase(), kinds_copy) SELECT * FROM moved")
        self.assert_copied("kinds")

    def test_table_function(self):
        self.assertEqual(
            self.query(f"SELECT sum(number) FROM remote({self.address()}, numbers(5)) WHERE number > 1"), "9\n"
        )
        self.assert_fails("SELECT * FROM remote('127.0.0.{1,2}', system.one)", "NOT_IMPLEMENTED", "shards")

    def test_final(self):
        self.query("CREATE TABLE versions (k UInt8, v UInt8) ENGINE = ReplacingMergeTree ORDER BY k")
        self.query("SYSTEM STOP MERGES versions")
        for version in (1, 2):
            self.query(f"INSERT INTO versions VALUES (1, {version})")
        source = f"remote({self.address()}, default.versions)"
        self.assertEqual(self.query(f"SELECT count() FROM {source}"), "2\n")
        self.assertEqual(self.query(f"SELECT count() FROM {source} FINAL"), "1\n")
        self.assertEqual(self.query(f"SELECT v FROM {source} WHERE v > 0", final=1), "2\n")
        self.assertEqual(self.query(f"SELECT * FROM remote({self.address()}, system.one)", final=1), "0\n")

    def test_refused_statements_are_logged_without_secrets(self):
        for sql in (
            f"SELECT * FROM remote({self.address()}, {{table:String}}, 'nobody', 'hush')",
            f"SELECT * FROM remote({self.address()}, database = 'system', table = 'one', 'nobody', 'hush')",
            f"CREATE DATABASE whole ENGINE = PostgreSQL({self.address()}, 'd', 'nobody', 'hush')",
            f"SELECT * FROM mongodb({self.address()}, 'd', 'c', 'nobody', 'hush', 'n UInt8')",
        ):
            self.assert_fails(sql, param_table="system.one")
        logged = self.query("SELECT query FROM system.query_log WHERE position(query, '[HID' || 'DEN]')")
        self.assertEqual(len(logged.splitlines()), 4)
        self.assertNotIn("hush", logged)

    def test_a_silent_server_is_given_up(self):
        with socket.create_server((LOOPBACK, 0)) as silent:
            source = f"remote('{LOOPBACK}:{silent.getsockname()[1]}', system.one)"
            self.assert_fails(f"SELECT * FROM {source}", "no answer in 1 s", external_storage_connect_timeout_sec=1)

    def test_certificate_is_checked(self):
        query = f"SELECT * FROM remoteSecure({self.address('tcp_port_secure')}, system.one)"
        self.assertIn("certificate", self.local(query, {}).stderr)
        self.assertEqual(self.local(query, {"SSL_CERT_FILE": str(self.server.certificate)}).stdout, "0\n")

    def test_grant(self):
        self.query("CREATE USER guest")
        self.query("GRANT SELECT, CREATE TEMPORARY TABLE ON *.* TO guest")
        for function in ("remote", "remoteSecure"):
            self.assert_fails(
                f"SELECT * FROM {function}({self.address()}, system.one)", "ACCESS_DENIED", "REMOTE", user="guest"
            )

    def test_cancel(self):
        self.query("CREATE VIEW slow AS SELECT count() AS n FROM system.numbers WHERE sleep(0.1) = 1")
        self.assert_stops_on_cancel(
            f"SELECT * FROM remote({self.address()}, default.slow)", lambda: self.is_running("SELECT `n`")
        )
        self.wait_until(lambda: not self.is_running("SELECT `n`"))
