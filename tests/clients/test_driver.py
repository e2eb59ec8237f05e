"""clickhouse-driver, over the native protocol. Debian's has no compression, which needs a package that it lacks."""

import socket

from clickhouse_driver import Client, errors
from harness import ServerTest


class DriverTest(ServerTest):
    def client(self, **options):
        options.setdefault("port", self.server.ports["tcp_port"])
        client = Client("127.0.0.1", **options)
        self.addCleanup(client.disconnect)
        return client

    def test_every_type_makes_a_round_trip(self):
        self.create_every_type("things")
        client = self.client()
        client.execute("INSERT INTO things_copy VALUES", client.execute("SELECT * FROM things"))
        self.assert_copied("things")

    def test_totals_extremes_and_figures(self):
        client = self.client()
        sql = "SELECT number % 2 AS k, count() FROM numbers(5) GROUP BY k WITH TOTALS ORDER BY k"
        self.assertEqual(client.execute(sql, settings={"extremes": 1}), [(0, 3), (1, 2), (0, 5), (0, 2), (1, 3)])
        self.assertEqual((client.last_query.progress.rows, client.last_query.profile_info.rows), (5, 2))
        self.assertEqual(client.execute("SELECT 1 AS n WHERE 0", with_column_types=True), ([], [("n", "UInt8")]))

    def test_external_tables(self):
        client = self.client()
        table = {"name": "ids", "structure": [("id", "UInt8")], "data": [{"id": 2}, {"id": 5}]}
        self.assertEqual(client.execute("SELECT sum(id) FROM ids", external_tables=[table]), [(7,)])

    def test_a_failed_insert_leaves_nothing(self):
        client = self.client()
        client.execute("CREATE TABLE small (n UInt32, CONSTRAINT low CHECK n < 150000) ENGINE = MergeTree ORDER BY n")
        with self.assertRaises(errors.ServerException) as caught:
            client.execute(
                "INSERT INTO small VALUES", ((n,) for n in range(300000)), settings={"insert_block_size": 9999}
            )
        self.assertEqual(caught.exception.code, 469)
        self.assertEqual(client.execute("SELECT count() FROM small"), [(0,)])

    def test_cancel_keeps_the_connection(self):
        client = self.client()
        client.execute("CREATE TEMPORARY TABLE witness AS SELECT 1")
        client.execute_with_progress("SELECT max(number), 'endless' FROM system.numbers")
        self.wait_until(lambda: self.is_running("endless"))
        self.assertEqual(client.cancel(), [])
        self.assertEqual(client.execute("SELECT * FROM witness"), [(1,)])

    def test_a_select_cancelled_before_its_header_ends_quietly_but_a_change_does_not(self):
        client = self.client()
        planning = "SELECT * FROM numbers(assumeNotNull((SELECT max(number) AS endless FROM system.numbers)))"
        client.execute_with_progress(planning)
        self.wait_until(lambda: self.is_running("AS endless"))
        self.assertEqual(client.cancel(), [])
        client.execute_with_progress(f"CREATE TABLE unmade ENGINE = Memory AS {planning}")
        self.wait_until(lambda: self.is_running("AS endless"))
        with self.assertRaises(errors.ServerException) as caught:
            client.cancel()
        self.assertEqual(caught.exception.code, 394)

    def test_streaming(self):
        self.assertEqual(
            sum(n for (n,) in self.client().execute_iter("SELECT number FROM numbers(100000)")), 4999950000
        )

    def test_parameters(self):
        values = {"s": "it's\t\\", "a": [1, None]}
        self.assertEqual(self.client().execute("SELECT %(s)s, %(a)s", values), [tuple(values.values())])

    def test_passwords(self):
        self.server.query("CREATE USER miller IDENTIFIED BY 'grist'")
        self.assertEqual(self.client(user="miller", password="grist").execute("SELECT currentUser()"), [("miller",)])
        with self.assertRaises(errors.ServerException) as caught:
            self.client(user="miller", password="chaff").execute("SELECT 1")
        self.assertEqual(caught.exception.code, 516)

    def test_bytes_that_are_no_packet(self):
        with socket.create_connection(("127.0.0.1", self.server.ports["tcp_port"])) as peer:
            peer.sendall(b"\x00" + b"\xff" * 8 + b"\x01")
            self.assertIn(b"DB::Exception", peer.recv(1000))

    def test_tls(self):
        client = self.client(
            port=self.server.ports["tcp_port_secure"], secure=True, ca_certs=str(self.server.certificate)
        )
        self.assertEqual(client.execute("SELECT 6 * 7"), [(42,)])
