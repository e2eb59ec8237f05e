"""The HTTP protocol, byte by byte."""

import gzip
import http.client
import json
import socket
import tempfile
from pathlib import Path

from harness import Server, ServerTest


class HttpTest(ServerTest):
    def assert_error(self, reply, status, code):
        self.assertEqual((reply.status, reply.headers["X-ClickHouse-Exception-Code"]), (status, str(code)), reply.body)

    def test_one_connection_serves_many_requests(self):
        connection = self.server.connect()
        for path, body in [
            ("/ping", b"Ok.\n"),
            ("/?query=SELECT+1", b"1\n"),
            ("/?query=absent", None),
            ("/", b"Ok.\n"),
        ]:
            connection.request("GET", path)
            answer = connection.getresponse().read()
            self.assertTrue(answer == body or (body is None and b"SYNTAX_ERROR" in answer))
        connection.close()

    def test_headers_describe_the_result(self):
        reply = self.server.request("SELECT sum(number) FROM numbers(10)", query_id="mine", default_format="CSV")
        self.assertEqual(reply.body, b"45\n")
        self.assertEqual(
            [reply.headers[f"X-ClickHouse-{name}"] for name in ("Query-Id", "Format", "Timezone")],
            ["mine", "CSV", "UTC"],
        )
        self.assertEqual(json.loads(reply.headers["X-ClickHouse-Summary"])["read_rows"], "10")
        self.assert_error(self.server.request("SELECT 1", query_id="a\r\nInjected: 1"), 400, 36)

    def test_errors_have_a_status_and_a_code(self):
        self.assert_error(self.server.request("SELECT * FROM absent"), 404, 60)
        self.assert_error(self.server.request("SELECT 1; SELECT 2"), 400, 62)
        self.assert_error(self.server.request("SELECT 1", absent=1), 404, 115)
        self.assert_error(self.server.request("SELECT 1" + " " * 300000 + "+ 1"), 400, 62)
        self.assert_error(self.server.request(None, query="CREATE DATABASE by_get"), 403, 164)

    def test_a_late_error_breaks_the_stream(self):
        sql = "SELECT number + throwIf(number = 2000000) FROM numbers(3000000)"
        with self.assertRaises(http.client.IncompleteRead) as caught:
            self.server.request(sql)
        self.assertIn(b"__exception__", caught.exception.partial[-300:])
        self.assert_error(self.server.request(sql, wait_end_of_query=1), 500, 395)

    def test_a_session_keeps_what_statements_set(self):
        self.server.query("SET max_block_size = 7", session_id="s", max_threads=5)
        self.server.query("CREATE TEMPORARY TABLE mine AS SELECT 3 AS n", session_id="s")
        changed = "SELECT name FROM system.settings WHERE changed"
        self.assertEqual(self.server.query(changed, session_id="s"), "max_block_size\n")
        self.assertEqual(self.server.query("SELECT n FROM mine", session_id="s", close_session=1), "3\n")
        self.assert_error(self.server.request("SELECT 1", session_id="s", session_check=1), 404, 372)

    def test_inserts_stream_and_commit_whole(self):
        self.server.query("CREATE TABLE lines (n UInt32, s String) ENGINE = MergeTree ORDER BY n")
        rows = "".join(f"{n},text\n" for n in range(200000)).encode()
        self.server.request(b"INSERT INTO lines FORMAT CSV\n" + rows)
        self.server.request(gzip.compress(rows), {"Content-Encoding": "gzip"}, query="INSERT INTO lines FORMAT CSV")
        self.assertNotEqual(self.server.request(rows + b"-1,bad\n", query="INSERT INTO lines FORMAT CSV").status, 200)
        with socket.create_connection(("127.0.0.1", self.server.ports["http_port"])) as cut:
            cut.sendall(b"POST /?query=INSERT+INTO+lines+FORMAT+CSV HTTP/1.1\r\nContent-Length: 9999999\r\n\r\n" + rows)
            cut.shutdown(socket.SHUT_WR)
            self.assertNotIn(b" 200 ", cut.recv(100))
        self.assertEqual(self.server.query("SELECT count() FROM lines"), "400000\n")

    def test_compression(self):
        sql = "SELECT number FROM numbers(300000)"
        plain = self.server.request(sql).body
        self.assertEqual(gzip.decompress(self.server.request(sql, {"Accept-Encoding": "gzip"}).body), plain)
        self.server.query("CREATE TABLE framed (n UInt64) ENGINE = Memory")
        for method in ("lz4", "zstd"):
            frames = self.server.request(sql, compress=1, network_compression_method=method).body
            self.server.request(frames, query="INSERT INTO framed FORMAT TSV", decompress=1)
        damaged = frames[:40] + bytes([frames[40] ^ 1]) + frames[41:]
        self.assert_error(self.server.request(damaged, query="INSERT INTO framed FORMAT TSV", decompress=1), 500, 40)
        self.assertEqual(self.server.query("SELECT count() FROM framed"), "600000\n")

    def test_a_form_brings_tables_and_parameters(self):
        parts = [('name="ids"; filename="ids"', "1\n3\n"), ('name="param_n"', "10")]
        form = (
            "".join(f"--b\r\nContent-Disposition: form-data; {head}\r\n\r\n{text}\r\n" for head, text in parts)
            + "--b--"
        )
        sql = "SELECT sum(number) + {n:UInt8} FROM numbers(9) WHERE number IN ids"
        reply = self.server.request(
            form, {"Content-Type": "multipart/form-data; boundary=b"}, query=sql, ids_types="UInt8"
        )
        self.assertEqual(reply.body, b"14\n")

    def test_a_client_that_leaves_cancels_its_query(self):
        connection = self.server.connect()
        connection.request("POST", "/", "SELECT max(number), 'abandoned' FROM system.numbers")
        self.wait_until(lambda: self.is_running("abandoned"))
        connection.close()
        self.wait_until(lambda: not self.is_running("abandoned"))

    def test_another_sites_page_is_refused(self):
        for headers in [{"Origin": "http://site.example"}, {"Host": "site.example"}, {"Sec-Fetch-Site": "cross-site"}]:
            self.assert_error(self.server.request("SELECT 1", headers), 403, 516)
        self.assert_error(self.server.request("SELECT 1", user="nobody"), 403, 516)

    def test_files_stay_in_their_directory(self):
        self.server.query("INSERT INTO FUNCTION file('own.csv') SELECT 1")
        self.assertEqual(self.server.query("SELECT * FROM 'own.csv'"), "1\n")
        (self.server.folder / "data/user_files/link").symlink_to(self.server.folder)
        for path in [self.server.certificate, "../../key.pem", "link/key.pem", "x/../link/key.pem", "{..,x}/*", "-"]:
            self.assert_error(self.server.request(f"SELECT * FROM file('{path}', LineAsString)"), 403, 291)
        self.assert_error(self.server.request("SELECT 1 INTO OUTFILE 'out'"), 501, 48)

    def test_data_outlives_the_server(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (folder / "config.yaml").write_text("max_block_size: 11\n")
        first = Server(folder)
        first.query("CREATE TABLE kept ENGINE = MergeTree ORDER BY n AS SELECT 5 AS n")
        first.stop()
        second = Server(folder, f"--config-file={folder}/config.yaml")
        self.addCleanup(second.stop)
        self.assertEqual(second.query("SELECT n, getSetting('max_block_size') FROM kept"), "5\t11\n")
