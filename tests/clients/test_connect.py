"""clickhouse-connect, the official Python client, over HTTP."""

import threading

import clickhouse_connect
import pandas
import pyarrow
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

    def test_pandas(self):
        client = self.client()
        client.command(
            "CREATE TABLE frames (n Int64, x Float64, s Nullable(String), at DateTime64(3, 'UTC')) ORDER BY n"
        )
        times = pandas.to_datetime(["2024-02-29 01:02:03.456", "1999-12-31 00:00:00.000"])
        client.insert_df("frames", pandas.DataFrame({"n": [1, 2], "x": [0.5, -1], "s": ["é", None], "at": times}))
        expected = "1\t0.5\té\t2024-02-29 01:02:03.456\n2\t-1\t\\N\t1999-12-31 00:00:00.000\n"
        self.assertEqual(self.server.query("SELECT * FROM frames"), expected)
        frame = client.query_df("SELECT * FROM frames")
        self.assertEqual((list(frame.n), list(frame.s.isna()), list(frame["at"])), ([1, 2], [False, True], list(times)))
        with client.query_df_stream("SELECT number FROM numbers(300000)") as frames:
            self.assertEqual(sum(map(len, frames)), 300000)

    def test_arrow(self):
        client = self.client()
        client.command("CREATE TABLE arrows (n Int64, s Nullable(String), list Array(Int64)) ORDER BY n")
        rows = {"n": [1, 2], "s": ["é", None], "list": [[], [3, 4]]}
        client.insert_arrow("arrows", pyarrow.table(rows))
        self.assertEqual(client.query_arrow("SELECT * FROM arrows").to_pydict(), rows)
        with client.query_arrow_stream("SELECT number FROM numbers(300000)") as batches:
            self.assertEqual(sum(map(len, batches)), 300000)

    def test_a_query_is_killed_by_its_id(self):
        def kill():
            self.wait_until(lambda: self.is_running("AS endless"))
            self.client().command("KILL QUERY WHERE query_id = 'doomed'")

        killer = threading.Thread(target=kill)
        killer.start()
        with self.assertRaisesRegex(DatabaseError, "QUERY_WAS_CANCELLED"):
            self.client().query("SELECT sum(number) AS endless FROM system.numbers", settings={"query_id": "doomed"})
        killer.join()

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
