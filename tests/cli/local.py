#!/usr/bin/env python3
"""Checks what SQL files cannot: the flags, standard streams, exit status and signals of `millrace local`."""

import argparse
import os
import pty
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path


class LocalTest(unittest.TestCase):
    engine = Path(__file__).parents[2] / "build/release/bin/millrace"

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def command(self, *arguments: str) -> list[str]:
        return [str(self.engine.resolve()), "local", *arguments]

    def attempt(self, *arguments: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
        command = self.command(*arguments)
        return subprocess.run(command, input=stdin, cwd=self.folder, capture_output=True, text=True, timeout=60)

    def output(self, *arguments: str, stdin: str = "") -> str:
        result = self.attempt(*arguments, stdin=stdin)
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        return result.stdout

    def test_statements_come_from_files_then_flags_or_else_standard_input(self) -> None:
        (self.folder / "first.sql").write_text("SELECT 1;\n-- a comment\nSELECT 2;\n")
        arguments = ["-q", "SELECT 3; SELECT 4", "--queries-file", "first.sql", "--query=SELECT 5"]
        self.assertEqual(self.output(*arguments), "1\n2\n3\n4\n5\n")
        self.assertEqual(self.output(stdin="SELECT 6; SELECT 7"), "6\n7\n")
        self.assertEqual(self.output("--echo", "-nq", "SELECT 8"), "SELECT 8\n8\n")

    def test_an_appended_result_begins_on_a_line_of_its_own(self) -> None:
        (self.folder / "n.csv").write_text("1")
        self.output("-q", "SELECT 2 INTO OUTFILE 'n.csv' APPEND; SELECT 3 INTO OUTFILE 'n.csv' APPEND")
        self.assertEqual((self.folder / "n.csv").read_text(), "1\n2\n3\n")

    def test_the_password_of_a_url_in_place_of_a_file_is_never_shown(self) -> None:
        url = "'https://miller:swordfish@host/a.csv?token=swordfish'"
        script = f"""CREATE TABLE t (n UInt8) ENGINE = Memory;
            INSERT INTO t FROM INFILE {url} FORMAT CSV; SELECT 1 INTO OUTFILE {url}; SELECT 1 INTO {url};
            SELECT query, exception FROM system.query_log WHERE exception_code != 0"""
        result = self.attempt("--ignore-error", "-q", script)
        self.assertEqual(result.stderr.count("is a URL"), 2)
        self.assertEqual(result.stdout.count("miller:[HIDDEN]@host"), 4)
        self.assertNotIn("swordfish", result.stdout + result.stderr)

    def test_orc_needs_no_time_zones_of_the_machine(self) -> None:
        # Left to itself, ORC's library would look for them under CONDA_PREFIX.
        query = "SELECT toDateTime64(0, 3) AS t INTO OUTFILE 't.orc'; SELECT toUnixTimestamp(t) FROM 't.orc'"
        environment = {name: value for name, value in os.environ.items() if name != "TZDIR"}
        environment["CONDA_PREFIX"] = str(self.folder)
        shown = subprocess.check_output(self.command("-q", query), cwd=self.folder, env=environment, timeout=60)
        self.assertEqual(shown, b"0\n")

    def test_standard_input_is_a_table(self) -> None:
        query = ["-q", "SELECT sum(n) FROM table"]
        self.assertEqual(self.output(*query, stdin='{"n": 1}\n{"n": 2}\n'), "3\n")
        self.assertEqual(self.output(*query, "-S", "s String, n UInt8", "--input-format", "CSV", stdin="a,4\n"), "4\n")
        (self.folder / "data.csv").write_text("n\n5\n")
        self.assertEqual(self.output("--file", "data.csv", "--table", "t", "--format", "JSONEachRow"), '{"n":5}\n')

    def test_standard_input_is_the_data_of_an_insert_that_outlasts_the_process(self) -> None:
        self.output("--path", "db", "-q", "CREATE DATABASE d; CREATE TABLE d.t (n UInt8) ORDER BY n")
        self.output("--path", "db", "-d", "d", "-q", "INSERT INTO t FORMAT TSV", stdin="1\n2\n")
        self.output("--path", "db", "-d", "d", "-q", "INSERT INTO t VALUES", stdin="(3), (2 + 2)")
        self.assertEqual(self.output("--path", "db", "-q", "SELECT sum(n) FROM d.t"), "10\n")

    def test_a_format_that_cannot_be_read_is_for_the_output_only(self) -> None:
        query = ["-q", "SELECT sum(c2) AS n FROM table"]
        self.assertIn("│ 7 │", self.output(*query, "--format", "Pretty", stdin="1,3\n2,4\n"))
        ignored = ["--stacktrace", "--no-system-tables", "--log-level", "error"]
        self.assertIn("n: 7", self.output(*query, "-E", "-if", "CSV", *ignored, stdin="1,3\n2,4\n"))

    def test_flags_give_settings_and_parameters(self) -> None:
        query = "SELECT {word:String}, groupArray(value) FROM system.settings WHERE changed"
        arguments = ["--param_word=a b", "--max_threads", "3", "--join_use_nulls", "-q", query]
        self.assertEqual(self.output(*arguments), "a b\t['1','3']\n")
        self.assertIn("max_threads", self.attempt("--max_thread=3", "-q", "SELECT 1").stderr)

    def test_an_error_ends_the_program_unless_it_is_ignored(self) -> None:
        queries = ["-q", "SELECT 1; SELECT absent; SELECT 3"]
        stopped = self.attempt(*queries)
        self.assertEqual((stopped.returncode, stopped.stdout), (47, "1\n"))
        self.assertRegex(stopped.stderr, r"^Code: 47\. DB::Exception: .*absent.* \(UNKNOWN_IDENTIFIER\)\n$")
        continued = self.attempt("--ignore-error", "--time", *queries)
        self.assertEqual(continued.stdout, "1\n3\n")
        self.assertRegex(continued.stderr, r"^\d+\.\d{3}\nCode: 47")

    def test_a_terminal_gets_a_table(self) -> None:
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        subprocess.run(self.command("-q", "SELECT 1 AS n"), stdin=subprocess.DEVNULL, stdout=terminal, check=True)
        self.assertIn("┌─", os.read(screen, 4096).decode())

    def test_an_interrupt_cancels_the_statement_and_those_after_it(self) -> None:
        command = self.command(
            "--ignore-error", "-q", "SELECT 'ready'; SELECT sum(number) FROM system.numbers_mt; SELECT 3"
        )
        pipe = subprocess.PIPE
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe, text=True) as process:
            assert process.stdout is not None
            self.assertEqual(process.stdout.readline(), "ready\n")
            process.send_signal(signal.SIGINT)
            try:
                output, errors = process.communicate(timeout=60)
            finally:
                process.kill()
        self.assertEqual(output, "")
        self.assertIn("(QUERY_WAS_CANCELLED)", errors)

    def test_help_and_version(self) -> None:
        self.assertIn("--queries-file", self.output("--help"))
        self.assertRegex(self.output("--version"), r"^Millrace \d")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--engine", type=Path, default=LocalTest.engine)
    options, rest = parser.parse_known_args()
    LocalTest.engine = options.engine
    unittest.main(argv=[sys.argv[0], *rest])
