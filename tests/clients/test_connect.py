"""clickhouse-connect, the official Python client, over HTTP."""

import clickhouse_connect
from clickhouse_connect.driver.exceptions import DatabaseError
from clickhouse_connect.driver.external import ExternalData
from harness import ServerTest


class ConnectTest(ServerTest):
    def client(self, **options):
        options.setdefault("port", self.server.ports["http_port"])
        return self.enterContext(clickhouse_connect.get_client(host="127.0.0.1", **options))

    def test_every_type_makes_a_round_trip(self):
        for compress in (False, "lz4", "zstd", "gzip"):
            with self.subTest(compress):
                self.create_every_type("things")
                client = self.client(compress=compress)
                client.insert("things_copy", client.query("SELECT * FROM things").result_rows)
                self.assert_copied("things")

    def test_parameters(self):
        result = self.client().query("SELECT {s:String}, {a:Array(UInt8)}", {"s": "it's\t\\", "a": [1, 2]})
        self.assertEqual(result.result_rows, [("it's\t\\", [1, 2])])

    def test_streaming(self):
        with self.client().query_column_block_stream("SELECT number FROM numbers(500000)") as blocks:
            self.assertEqual(sum(sum(block[0]) for block in blocks), 499999 * 250000)

    def test_errors(self):
        with self.assertRaisesRegex(DatabaseError, "UNKNOWN_IDENTIFIER"):
            self.client().query("SELECT absent")
        with self.assertRaisesRegex(DatabaseError, "THROW_IF"):
            late = "SELECT number + throwIf(number = 900000) FROM numbers(1000000)"
            list(self.client(compress=False).query(late).named_results())

    def test_external_data(self):
        data = ExternalData(data=b"2\n5\n", file_name="ids.csv", fmt="CSV", structure=["id UInt8"])
        self.assertEqual(self.client().query("SELECT sum(id) FROM ids", external_data=data).first_row, (7,))

    def test_tls(self):
        client = self.client(port=self.server.ports["https_port"], secure=True, ca_cert=str(self.server.certificate))
        self.assertEqual(client.command("SELECT 6 * 7"), 42)
