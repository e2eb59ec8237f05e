"""`millrace client`, with its statements on the command line."""

import signal
import subprocess
import tempfile
from pathlib import Path

from harness import ENGINE, EVERY_TYPE, ServerTest


class ClientTest(ServerTest):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def command(self, *flags: str) -> list[str]:
        return [str(ENGINE), "client", "--host=127.0.0.1", f"--port={self.server.ports['tcp_port']}", *flags]

    def attempt(self, sql: str, *flags: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
        command = self.command("--query", sql, *flags)
        return subprocess.run(command, input=stdin, cwd=self.folder, capture_output=True, text=True, timeout=60)

    def output(self, sql: str, *flags: str, stdin: str = "") -> str:
        result = self.attempt(sql, *flags, stdin=stdin)
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        return result.stdout

    def test_every_type_makes_a_round_trip_with_and_without_compression(self) -> None:
        for compression in ("--compression=0", "--compression=1"):
            self.create_every_type("things")
            row = self.output("SELECT * FROM things", compression)
            self.assertEqual(row, self.server.query("SELECT * FROM things"))
            self.assertEqual(row.count("\t"), len(EVERY_TYPE) - 1)
            self.output("INSERT INTO things_copy FORMAT TabSeparated", compression, stdin=row)
            self.assert_copied("things")

    def test_a_result_has_its_totals_extremes_and_rows_before_limit(self) -> None:
        sql = "SELECT number % 3 AS k, count() FROM numbers(7) GROUP BY k WITH TOTALS ORDER BY k LIMIT 2"
        for name in ("TabSeparatedWithNames", "JSON"):
            expected = self.server.query(sql, extremes=1, default_format=name, output_format_write_statistics=0)
            self.assertEqual(
                self.output(sql, "--extremes", "--output_format_write_statistics=0", "--format", name), expected
            )
        self.assertIn('"rows_read": 7,', self.output(sql, "--format=JSON"))
        self.assertEqual(self.output("SELECT 1 AS n WHERE 0 FORMAT CSVWithNames"), '"n"\n')

    def test_settings_parameters_and_the_database_last_for_the_session(self) -> None:
        self.server.query("CREATE DATABASE other")
        sql = "SELECT getSetting('max_threads'), {word:String}, currentDatabase()"
        script = f"{sql}; SET max_threads = 5, param_word = 'b'; USE default; {sql}"
        flags = ["--max_threads=3", "--param_word=it's", "--database=other", "--format=TSVRaw"]
        self.assertEqual(self.output(script, *flags), "3\tit's\tother\n5\tb\tdefault\n")
        self.assertEqual(self.output("SET format_csv_delimiter = ';'; SELECT 1, 2 FORMAT CSV"), "1;2\n")

    def test_inserted_rows_take_their_defaults_wherever_they_come_from(self) -> None:
        self.output("CREATE TABLE filled (n UInt8, twice UInt8 DEFAULT n * 2) ORDER BY n")
        self.output('INSERT INTO filled VALUES (1, DEFAULT); INSERT INTO filled FORMAT JSONEachRow {"n": 2}')
        self.output("INSERT INTO filled (n) VALUES", stdin="(1 + 2)")
        self.output("INSERT INTO filled FORMAT JSONEachRow", stdin='{"n": 4}\n{"n": 5, "twice": 0}\n')
        self.assertEqual(self.server.query("SELECT twice FROM filled ORDER BY n"), "2\n4\n6\n8\n0\n")

    def test_an_omitted_array_or_nullable_value_is_told_from_an_empty_one(self) -> None:
        self.output("CREATE TABLE gaps (n UInt8, a Array(UInt8) DEFAULT [7], b Nullable(UInt8) DEFAULT 5) ORDER BY n")
        self.output("INSERT INTO gaps FORMAT JSONEachRow", stdin='{"n": 1}\n{"n": 2, "a": [], "b": null}\n')
        self.assertEqual(self.server.query("SELECT a, b FROM gaps ORDER BY n"), "[7]\t5\n[]\t\\N\n")

    def test_files_are_the_clients_own(self) -> None:
        self.output("SELECT number FROM numbers(100000) INTO OUTFILE 'numbers.csv.gz'")
        self.assertTrue((self.folder / "numbers.csv.gz").exists())
        self.assertIn("FILE_ALREADY_EXISTS", self.attempt("SELECT 1 INTO OUTFILE 'numbers.csv.gz'").stderr)
        self.output("CREATE TABLE loaded (n UInt32) ORDER BY n; INSERT INTO loaded FROM INFILE 'numbers.csv.gz'")
        self.assertEqual(self.server.query("SELECT sum(n) FROM loaded"), "4999950000\n")

    def test_an_insert_that_fails_on_either_side_leaves_nothing_and_the_session_goes_on(self) -> None:
        self.output("CREATE TABLE small (n UInt32, CONSTRAINT low CHECK n < 5) ORDER BY n")
        script = "SET param_p = 7; INSERT INTO small FROM INFILE 'rows.csv'; SELECT count(), {p:UInt8} FROM small"
        for last, error in (("x", "CANNOT_PARSE"), ("9", "VIOLATED_CONSTRAINT")):
            (self.folder / "rows.csv").write_text("1\n" * 900000 + last + "\n" + "1\n" * 900000)
            result = self.attempt(script, "--ignore-error")
            self.assertIn(error, result.stderr)
            self.assertEqual(result.stdout, "0\t7\n")

    def test_an_error_gives_its_code_and_leaves_no_file(self) -> None:
        result = self.attempt("SELECT absent; SELECT 2")
        self.assertEqual((result.returncode, result.stdout), (47, ""))
        self.assertRegex(result.stderr, r"^Code: 47\. DB::Exception: Unknown identifier")
        self.assertNotEqual(
            self.attempt("SELECT throwIf(number = 999999) FROM numbers(1e6) INTO OUTFILE 'f'").stderr, ""
        )
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_an_interrupt_cancels_the_query_on_the_server(self) -> None:
        endless = "SELECT sum(number) AS endless FROM system.numbers"
        for sql in (endless, f"SELECT * FROM numbers(assumeNotNull(({endless})))"):
            command = self.command("--query", sql)
            with subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as client:
                self.wait_until(lambda: self.is_running("AS endless"))
                client.send_signal(signal.SIGINT)
                self.assertIn("QUERY_WAS_CANCELLED", client.communicate(timeout=30)[1])
            self.wait_until(lambda: not self.is_running("AS endless"))

    def test_tls_checks_the_certificate(self) -> None:
        secure = ["--secure", f"--port={self.server.ports['tcp_port_secure']}"]
        self.assertEqual(self.output("SELECT 1", *secure, f"--ca-file={self.server.certificate}"), "1\n")
        self.assertEqual(self.output("SELECT 1", *secure, "--accept-invalid-certificate"), "1\n")
        self.assertIn("certificate verify failed", self.attempt("SELECT 1", *secure).stderr)
        # The same address, under a name that the certificate does not have.
        misnamed = self.attempt("SELECT 1", *secure, f"--ca-file={self.server.certificate}", "--host=127.1")
        self.assertIn("certificate verify failed", misnamed.stderr)

    def test_a_user_logs_in_with_a_password(self) -> None:
        self.server.query("CREATE USER miller IDENTIFIED BY 'grist'")
        self.assertEqual(self.output("SELECT currentUser()", "--user=miller", "--password=grist"), "miller\n")
        self.assertIn("AUTHENTICATION_FAILED", self.attempt("SELECT 1", "--user=miller", "--password=chaff").stderr)
