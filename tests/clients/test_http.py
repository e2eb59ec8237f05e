"""The HTTP protocol, byte by byte."""

import gzip
import http.client
import json
import os
import socket
import tempfile
import unittest
from pathlib import Path
from urllib.parse import urlencode

from harness import Server, ServerTest
from native import BLOCK_INFO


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

    def test_a_long_result_can_wait_for_its_end(self):
        sql = "SELECT number FROM numbers(500000)"
        reply = self.server.request(sql, wait_end_of_query=1)
        self.assertEqual(reply.body, self.server.request(sql).body)
        self.assertEqual(reply.headers["Content-Length"], str(len(reply.body)))

    def test_progress_comes_in_headers(self):
        asked = {"send_progress_in_http_headers": 1, "http_headers_progress_interval_ms": 10, "max_block_size": 1}
        reply = self.server.request("SELECT sum(sleepEachRow(0.02)) FROM numbers(5)", **asked)
        rows = [int(json.loads(line)["read_rows"]) for line in reply.headers.get_all("X-ClickHouse-Progress")]
        self.assertEqual((reply.body, reply.headers["X-ClickHouse-Format"]), (b"0\n", "TabSeparated"))
        self.assertEqual(rows, sorted(rows))
        # The status has gone by then, so the header alone tells of an error.
        late = "SELECT sleepEachRow(0.02), throwIf(number = 4) FROM numbers(5)"
        self.assert_error(self.server.request(late, **asked), 200, 395)

    def stall(self, query, body=b""):
        """Starts a request, and then neither reads nor sends any more."""
        peer = self.enterContext(socket.create_connection(("127.0.0.1", self.server.ports["http_port"])))
        head = f"POST /?{urlencode({'query': query})} HTTP/1.1\r\nContent-Length: {len(body) * 2}\r\n\r\n"
        peer.sendall(head.encode() + body)

    @unittest.skipIf(len(os.sched_getaffinity(0)) < 2, "one core has no threads to share")
    def test_stalled_clients_hold_back_no_other_query_and_can_be_killed(self):
        self.server.query("CREATE TABLE stalled (n UInt8) ENGINE = Null")
        pairs = min(len(os.sched_getaffinity(0)), 8) + 2
        for _ in range(pairs):
            self.stall("SELECT repeat('a', 100) AS stalled, number FROM system.numbers_mt")
            self.stall("INSERT INTO stalled FORMAT CSV", b"1\n" * 3000000)
        listed = "FROM system.processes WHERE position(query, 'stal' || 'led')"
        self.wait_until(lambda: self.server.query(f"SELECT count() {listed}") == f"{2 * pairs}\n")

        # Both rows are read only if both halves run at once, since neither wakes.
        self.stall(" UNION ALL ".join(["SELECT sleepEachRow(9999) AS halves FROM numbers(1)"] * 2))
        halves = "FROM system.processes WHERE position(query, 'hal' || 'ves')"
        self.wait_until(lambda: self.server.query(f"SELECT read_rows {halves}") == "2\n")
        self.server.query(f"KILL QUERY WHERE query_id IN (SELECT query_id {listed}) SYNC")
        self.assertEqual(self.server.query(f"SELECT count() {listed}"), "0\n")

    def test_native_blocks_follow_the_revision_that_is_asked_for(self):
        block = b"\1\1\1n\5UInt8"
        self.assertEqual(self.server.request("SELECT 7 AS n FORMAT Native").body, block + b"\7")
        reply = self.server.request("SELECT 7 AS n FORMAT Native", client_protocol_version=54460)
        self.assertEqual(reply.body, BLOCK_INFO + block + b"\0\7")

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

    def test_a_form_has_a_limit_of_parts(self):
        form = '--b\r\nContent-Disposition: form-data; name="param_n"\r\n\r\n1\r\n' * 10_001 + "--b--"
        reply = self.server.request(form, {"Content-Type": "multipart/form-data; boundary=b"}, query="SELECT 1")
        self.assert_error(reply, 400, 36)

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
