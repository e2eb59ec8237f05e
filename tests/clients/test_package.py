"""Tries the archive, unpacked in the folder above that of $MILLRACE, as its users would."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import ENGINE, Server

PREFIX = ENGINE.resolve().parents[1]


def output_of(*command, **options):
    return subprocess.check_output(command, text=True, stdin=subprocess.DEVNULL, **options)


class Package(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def test_needs_nothing_of_the_build(self):
        binaries = [ENGINE, PREFIX / "lib/libmillrace.so", *PREFIX.glob("lib/millrace/*.so")]
        self.assertNotIn("not found", output_of("ldd", *binaries, env={}))
        self.assertNotIn(os.environ["CONDA_PREFIX"], output_of("llvm-readelf", "--dynamic", *binaries))

    def test_has_modules_and_time_zones(self):
        script = """INSERT INTO FUNCTION file('t.parquet') SELECT toDateTime(0) AS moment;
                    SELECT toString(toDateTime(moment), 'Asia/Tokyo') FROM 't.parquet'"""
        self.assertEqual(output_of(ENGINE, "local", "-q", script, cwd=self.folder, env={}), "1970-01-01 09:00:00\n")

    def test_serves_a_client(self):
        server = Server(self.folder)
        self.addCleanup(server.stop)
        self.assertEqual(
            output_of(ENGINE, "client", f"--port={server.ports['tcp_port']}", "-q", "SELECT 6 * 7"), "42\n"
        )

    def test_examples_build_and_run(self):
        examples = PREFIX / "share/doc/millrace/examples"
        output_of("cmake", "-S", examples, "-B", self.folder, "-GNinja", f"-DCMAKE_PREFIX_PATH={PREFIX}")
        output_of("cmake", "--build", self.folder)
        self.assertEqual(output_of(self.folder / "queries"), "Lima 7.5\nOslo 12.5\n")
        self.assertEqual(output_of(self.folder / "processor"), "1000000\n")
