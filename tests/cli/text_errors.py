#!/usr/bin/env python3
"""Checks that an error in a text file names its place, however far into the file that is."""

import argparse
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

GOOD_ROWS = 60_000


class TextErrorTest(unittest.TestCase):
    engine = Path(__file__).parents[2] / "build/release/bin/millrace"

    def assert_refused(self, form: str, content: bytes, *wanted: str) -> None:
        with tempfile.TemporaryDirectory() as folder:
            (Path(folder) / "stock").write_bytes(content)
            query = f"SELECT sum(count), max(part) FROM file('stock', {form}, 'part String, count UInt8')"
            command = [str(self.engine.resolve()), "local", "-q", query]
            result = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=60)
        for text in wanted:
            self.assertIn(text, result.stderr)

    def assert_bad_value(self, form: str, content: bytes, line: int) -> None:
        self.assert_refused(form, content, "'300' as UInt8", "column count", f"line {line} of stock")

    def test_line_breaks_in_quotes_count(self) -> None:
        text = "Stock\npart,count\n" + '"two\nlines",1\n' * GOOD_ROWS + "nut,300\n"
        self.assert_bad_value("CSV", text.encode(), 2 * GOOD_ROWS + 3)
        self.assert_bad_value("CSV", text.encode("utf-16"), 2 * GOOD_ROWS + 3)

    def test_rows_keep_their_lines_in_a_document(self) -> None:
        start = '{"meta": [{"name": "part", "type": "String"}],\n"data": [\n'
        text = start + '{"part": "bolt",\n"count": 1},\n' * GOOD_ROWS + '{"count": 300}]}'
        self.assert_bad_value("JSON", text.encode(), 2 * GOOD_ROWS + 3)

    def test_a_document_that_is_cut_short_is_refused(self) -> None:
        self.assert_refused("JSONCompact", b'{"data": [["bolt", 1], ["nut", 2]', "a row or ] in stock")
        self.assert_refused("JSON", b"[\n" + b'{"count": 1},\n' * GOOD_ROWS, "does not end with ]", "of stock")

    def test_other_formats_name_the_place_too(self) -> None:
        self.assert_bad_value("CustomSeparated", b"bolt\t1\n" * GOOD_ROWS + b"nut\t300\n", GOOD_ROWS + 1)
        self.assert_bad_value("TSKV", b"count=1\n" * GOOD_ROWS + b"count=300\n", GOOD_ROWS + 1)

    def test_totals_and_units_are_named(self) -> None:
        rows = b"bolt,1\n" * GOOD_ROWS
        self.assert_refused("CSV", b"part,count\n,pcs\n" + rows, "',pcs' seems to hold units", "line 2 of stock")
        totals = b"part,count\n" + rows + b"Total,60000\n"
        self.assert_refused("CSV", totals, "'Total,60000' seems to hold totals", f"line {GOOD_ROWS + 2} of stock")

    def test_a_row_of_the_wrong_width_is_shown(self) -> None:
        self.assert_refused("CSV", b"bolt,1\n" * GOOD_ROWS + b"```\n", "found 1 in '```'", f"line {GOOD_ROWS + 1} of")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--engine", type=Path, default=TextErrorTest.engine)
    TextErrorTest.engine = parser.parse_args().engine
    unittest.main(argv=sys.argv[:1])
