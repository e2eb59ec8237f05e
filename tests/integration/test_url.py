import gzip
import os
import socket
import ssl
import threading

from outside import OutsideTest
from servers import WebServer, free_ports

ROWS = 200_000
NUMBERS = "".join(f"{n}\n" for n in range(ROWS)).encode()
TOTALS = f"{ROWS}\t{ROWS}\t{sum(range(ROWS))}\n"


class UrlTest(OutsideTest):
    def setUp(self):
        self.folder = self.server.folder / "data/user_files"
        self.web = self.enterContext(WebServer(self.folder))
        (self.folder / "n.csv").write_bytes(NUMBERS)
        self.numbers = f"url('{self.web.url}/n.csv', CSV, 'n UInt64')"
        self.totals = f"SELECT count(), uniqExact(n), sum(n) FROM {self.numbers}"

    def test_every_type_goes_there_and_back(self):
        for name in ("Native", "RowBinaryWithNamesAndTypes", "TSVWithNamesAndTypes", "JSONEachRow"):
            with self.subTest(name):
                self.create_every_type("typed")
                self.query(f"INSERT INTO FUNCTION url('{self.web.url}/in', {name}) SELECT * FROM typed")
                (self.folder / "typed").write_bytes(self.web.visits[-1].body)
                self.query(f"INSERT INTO typed_copy SELECT * FROM url('{self.web.url}/typed', {name})")
                self.assert_copied("typed")

    def test_inference_and_the_read_share_a_request(self):
        self.assertEqual(
            self.query(f"SELECT max(c1), any(_file), any(_size) FROM url('{self.web.url}/n.csv?a=b/c')"),
            f"{ROWS - 1}\tn.csv\t{len(NUMBERS)}\n",
        )
        self.assertEqual(len(self.web.visits), 1)

    def test_an_empty_page_has_no_rows(self):
        (self.folder / "n.csv").write_bytes(b"")
        self.assertEqual(self.query(self.totals), "0\t0\t0\n")

    def test_globs_skip_what_is_missing_or_ruled_out(self):
        self.query(
            "INSERT INTO FUNCTION file('d={_partition_id}/a b.csv') PARTITION BY n SELECT arrayJoin([1, 2, 4]) AS n"
        )
        pages = f"url('{self.web.url}/d={{1..5}}/a b.csv')"
        self.assertEqual(self.query(f"SELECT sum(c1), sum(d) FROM {pages}"), "7\t7\n")
        self.web.visits.clear()
        self.assertEqual(self.query(f"SELECT c1 FROM {pages} WHERE d = 4"), "4\n")
        self.assertEqual([visit.path for visit in self.web.visits], ["/d=1/a%20b.csv", "/d=4/a%20b.csv"])
        self.assert_fails(f"SELECT * FROM {pages}", "404", http_skip_not_found_url_for_globs=0)

    def test_parquet_is_read_in_ranges(self):
        self.query(
            "INSERT INTO FUNCTION file('wide.parquet') SELECT number % 7 AS n, randomString(100) FROM numbers(100000)"
        )
        total = f"SELECT sum(n) FROM url('{self.web.url}/wide.parquet')"
        self.assertEqual(self.query(total), "299995\n")
        self.assertLess(sum(visit.sent for visit in self.web.visits), (self.folder / "wide.parquet").stat().st_size / 5)
        self.web.script = [lambda page: page.send_file(ranges=False)]
        self.assertEqual(self.query(total), "299995\n")

    def test_content_encoding(self):
        packed = gzip.compress(NUMBERS, 1)
        for name in ("n.csv", "n.csv.gz"):
            self.web.script = [lambda page: page.answer(200, packed, {"Content-Encoding": "gzip"})]
            self.assertEqual(self.query(self.totals.replace("n.csv", name)), TOTALS)
        self.query(f"INSERT INTO FUNCTION url('{self.web.url}/in.csv.gz') SELECT 1")
        self.assertEqual(self.web.visits[-1].headers["Content-Encoding"], "gzip")
        self.assertIn("text/csv", self.web.visits[-1].headers["Content-Type"])
        self.assertEqual(gzip.decompress(self.web.visits[-1].body), b"1\n")

    def test_a_broken_transfer_resumes_at_its_byte(self):
        self.web.script = [
            lambda page: page.answer(503),
            lambda page: page.send_file(most=100_001),
            lambda page: page.send_file(most=333_333),
            lambda page: page.send_file(most=700_000, ranges=False),
        ]
        self.assertEqual(self.query(self.totals), TOTALS)
        self.assertEqual(self.web.visits[-1].headers["Range"], f"bytes=700000-{len(NUMBERS) - 1}")

    def test_a_transfer_that_cannot_resume_fails(self):
        self.web.script = [lambda page: page.send_file(most=100_001, tagged=False)]
        self.assert_import_fails(self.numbers, "NETWORK_ERROR", "ETag")
        changed = {"ETag": '"other"'}
        self.web.script = [lambda page: page.send_file(most=100_001), lambda page: page.answer(200, NUMBERS, changed)]
        self.assert_import_fails(self.numbers, "changed while")

    def test_refusals_name_their_cause(self):
        self.assert_import_fails(self.numbers.replace("n.csv", "absent.csv"), "404", "absent.csv")
        self.web.script = [lambda page: page.answer(401, b"wrong password")]
        self.assert_import_fails(self.numbers.replace("//", "//me:hush@"), "401", "wrong password")
        self.assertEqual(self.web.visits[-1].headers["Authorization"], "Basic bWU6aHVzaA==")
        self.assert_import_fails(f"url('http://127.0.0.1:{free_ports(1)[0]}/', CSV, 'n UInt8')", "NETWORK_ERROR")
        self.assert_fails(f"SELECT * FROM url('{self.web.url}/n.csv', headers('A' = 'b\\r\\nC: d'))", "BAD_ARGUMENTS")

    def test_silence_times_out_and_a_wait_can_be_cancelled(self):
        released = threading.Event()
        self.addCleanup(released.set)

        def stall(page):
            page.begin(200, {"Content-Length": "100"})
            released.wait()

        self.web.script = [stall]
        self.assert_import_fails(self.numbers, "SOCKET_TIMEOUT", http_receive_timeout=1, http_max_tries=1)
        for waiter in (stall, lambda page: released.wait()):
            self.web.script = [waiter]
            self.assert_stops_on_cancel(self.totals, lambda: not self.web.script)

    def test_a_waiting_source_holds_no_thread(self):
        count = os.cpu_count() + 2
        everyone = threading.Barrier(count)

        def meet(page):
            page.begin(200, {"Content-Length": str(len(NUMBERS))})
            page.wfile.write(NUMBERS[:600_000])
            everyone.wait(20)
            page.wfile.write(NUMBERS[600_000:])

        self.web.script = [meet] * count
        pages = f"url('{self.web.url}/{{1..{count}}}', CSV, 'n UInt64')"
        self.assertEqual(self.query(f"SELECT count() FROM {pages}", max_threads=count), f"{count * ROWS}\n")

    def test_redirects(self):
        other = self.enterContext(WebServer(self.folder))
        with_header = self.totals[:-1] + ", headers('X-Pass' = 'hush'))"

        def lead_to(*places):
            self.web.script = [lambda page, to=to: page.answer(302, headers={"Location": to}) for to in places]

        lead_to("/n.csv")
        self.assert_fails(with_header, "TOO_MANY_REDIRECTS", "max_http_get_redirects")
        lead_to("next?a=b%2Fc&d=e", f"{other.url}/n.csv")
        self.assertEqual(self.query(with_header, max_http_get_redirects=2), TOTALS)
        self.assertEqual(self.web.visits[-1].path, "/next?a=b%2Fc&d=e")
        self.assertEqual([server.visits[-1].headers["X-Pass"] for server in (self.web, other)], ["hush", None])
        lead_to(f"file://{self.folder}/n.csv")
        self.assert_fails(with_header, "UNSUPPORTED_URI_SCHEME", max_http_get_redirects=1)

    def test_https_checks_the_certificate(self):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.server.certificate, self.server.folder / "key.pem")
        secure = WebServer(self.folder)
        secure.socket = context.wrap_socket(secure.socket, server_side=True)
        self.enterContext(secure)
        totals = self.totals.replace(self.web.url, secure.url.replace("http:", "https:"))
        self.assert_fails(totals, "certificate")
        self.assertEqual(self.local(totals, {"SSL_CERT_FILE": str(self.server.certificate)}).stdout, TOTALS)

    def test_rows_are_posted_once_and_whole(self):
        insert = f"INSERT INTO FUNCTION url('{self.web.url}/in', CSV) SELECT "
        self.assert_fails(insert + "throwIf(number = 900000) FROM numbers(1000000)", "THROW_IF")
        self.assertEqual(self.web.visits, [])
        for answer, word in [
            (lambda page: page.answer(503), "503"),
            (lambda page: page.connection.shutdown(socket.SHUT_RDWR), "NETWORK_ERROR"),
        ]:
            self.web.visits.clear()
            self.web.script = [answer]
            self.assert_fails(insert + f"number FROM numbers({ROWS})", word, max_threads=1)
            self.assertEqual([(visit.method, visit.body) for visit in self.web.visits], [("POST", NUMBERS)])

    def test_a_partition_value_stays_in_its_part_of_the_url(self):
        pages = f"url('{self.web.url}/in/{{_partition_id}}', CSV, method = 'PUT')"
        self.query(f"INSERT INTO FUNCTION {pages} PARTITION BY s SELECT '../a#b' AS s")
        self.assertEqual([(visit.method, visit.path) for visit in self.web.visits], [("PUT", "/in/%252E.%252Fa%23b")])

    def test_grant_and_secrets(self):
        (self.folder / "one.csv").write_text("1\n")
        arguments = f"('{self.web.url.replace('//', '//me:hush@')}/one.csv?sig=hush', CSV, headers('A' = 'hush'))"
        self.assert_needs_grant("URL", "url" + arguments, "URL" + arguments)
        self.assert_hides_secrets("url" + arguments, "URL" + arguments)
        self.assertEqual(self.query("SELECT * FROM hidden"), "1\n")
