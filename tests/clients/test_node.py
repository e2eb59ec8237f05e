"""Runs each test file in node/ against a server of its own. `npm install` there fetches their clients."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import EVERY_TYPE, Server


class NodeTest(unittest.TestCase):
    def check(self, name: str) -> None:
        server = Server(Path(self.enterContext(tempfile.TemporaryDirectory())))
        self.addCleanup(server.stop)
        facts = {"ports": server.ports, "certificate": str(server.certificate), "everyType": EVERY_TYPE}
        result = subprocess.run(
            ["node", "--test-reporter=spec", Path(__file__).parent / "node" / name],
            env={
                **os.environ,
                "MILLRACE_SERVER": json.dumps(facts),
                "TZ": "UTC",
                "SSL_CERT_FILE": str(server.certificate),
            },
            capture_output=True,
            text=True,
            timeout=300,
        )
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)

    def test_clickhouse_client(self) -> None:
        self.check("client.test.js")

    def test_clickhouse_remote(self) -> None:
        self.check("remote.test.js")

    def test_console_in_a_browser(self) -> None:
        self.check("console.test.js")
