"""The shell on a terminal, both as `millrace local` and as `millrace client`."""

import os
import pty
import re
import select
import signal
import tempfile
import termios
import time
from pathlib import Path

from harness import ENGINE, ServerTest


class LocalShellTest(ServerTest):
    def arguments(self) -> list[str]:
        return ["local"]

    def setUp(self) -> None:
        self.home = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.start()

    def start(self) -> None:
        self.pid, self.terminal = pty.fork()
        if self.pid == 0:
            os.execve(ENGINE, [ENGINE, *self.arguments()], {"HOME": self.home, "TERM": "xterm"})
        self.addCleanup(os.close, self.terminal)
        self.addCleanup(os.waitpid, self.pid, 0)
        self.addCleanup(os.kill, self.pid, signal.SIGKILL)
        termios.tcsetwinsize(self.terminal, (50, 200))
        self.unread = b""
        self.expect_prompt()

    def expect(self, pattern: str) -> None:
        """Reads up to the end of a match."""
        deadline = time.monotonic() + 30
        while not (match := re.search(pattern.encode(), self.unread, re.DOTALL)):
            left = deadline - time.monotonic()
            self.assertTrue(left > 0 and select.select([self.terminal], [], [], left)[0], (pattern, self.unread[-500:]))
            self.unread += os.read(self.terminal, 1 << 16)
        self.unread = self.unread[match.end() :]

    def expect_prompt(self, prompt: str = r"default :\) ") -> None:
        self.expect(prompt)
        # The editor takes the terminal over just after it has shown its prompt.
        self.wait_until(lambda: not termios.tcgetattr(self.terminal)[3] & termios.ICANON)

    def press(self, keys: str) -> None:
        os.write(self.terminal, keys.encode())

    def answer(self, keys: str, pattern: str) -> None:
        self.press(keys + "\n")
        self.expect(pattern)
        self.expect_prompt()

    def test_a_result_is_followed_by_its_rows_and_time(self) -> None:
        self.answer("SELECT number * 111 FROM numbers(3)", r"222 │.*3 rows in \d+\.\d+ s\. Read 3 rows")
        self.answer("SELECT absent", "UNKNOWN_IDENTIFIER")
        self.answer("SELECT upperUTF8('né') AS word\\G", "Row 1:.*NÉ")
        self.press("USE system\n")
        self.expect_prompt(r"Done in .*system :\) ")
        self.press("exit\n")
        ended = os.waitid(os.P_PID, self.pid, os.WEXITED | os.WNOWAIT)
        self.assertEqual(ended and ended.si_status, 0)

    def test_a_statement_goes_on_inside_brackets_and_when_pasted(self) -> None:
        self.press("SELECT (40 +\n")
        self.expect_prompt(":-] ")
        self.answer("2) * 100", "4200 │")
        self.answer("SELECT\n\tsum(number)\nFROM numbers(100)", "4950 │")

    def test_tab_completes_keywords_functions_tables_and_columns(self) -> None:
        self.answer("CREATE TABLE waterwheels ENGINE = Memory AS SELECT 'oak' AS paddle_wood", "Done")
        for keys, word in (("sele", "ct"), (" lengthUT", "F8"), ("(paddle", "_wood"), (") * 111 FROM waterw", "heels")):
            self.press(keys + "\t")
            self.expect(word)
        self.answer("", "333 │")

    def test_ctrl_c_cancels_a_statement_or_discards_a_line_and_keeps_the_session(self) -> None:
        self.answer("CREATE TEMPORARY TABLE kept AS SELECT 6 * 7 AS n", "Done")
        for _ in range(2):
            self.press("SELECT sum(number) FROM system.numbers\n")
            self.expect("█.*illion rows")
            self.press("\x03")
            self.expect_prompt(r"QUERY_WAS_CANCELLED.*:\) ")
        self.press("DROP TABLE kept\x03")
        self.expect_prompt()
        self.answer("SELECT n FROM kept", "42 │")

    def test_the_progress_bar_shows_the_share_that_is_read(self) -> None:
        self.press("SELECT sleepEachRow(0.1) FROM numbers(10) SETTINGS max_block_size = 1\n")
        self.expect(r"█(░)+ [1-9]0%")
        self.expect_prompt()

    def test_history_outlasts_the_shell_but_has_no_passwords(self) -> None:
        self.answer("SELECT 12 * 12", "144 │")
        self.answer("CRAETE USER miller IDENTIFIED BY 'swordfish'", "SYNTAX_ERROR")
        self.answer("SELECT 1 INTO OUTFILE 'http://miller:swordfish@host/a.csv'", "BAD_ARGUMENTS")
        history = self.home / ".millrace_history"
        self.assertNotIn("swordfish", history.read_text())
        self.assertEqual(history.stat().st_mode & 0o777, 0o600)
        self.start()
        self.answer("\x1b[A", "144 │")


class ClientShellTest(LocalShellTest):
    def arguments(self) -> list[str]:
        secure = ["--secure", f"--ca-file={self.server.certificate}"]
        return ["client", "--host=127.0.0.1", f"--port={self.server.ports['tcp_port_secure']}", *secure]

    def test_a_lost_connection_is_made_again_with_its_settings(self) -> None:
        self.answer("SET idle_connection_timeout = 1, param_n = 111", "Done")
        connections = Path(f"/proc/{self.server.process.pid}/fd")
        held = set(connections.iterdir())
        self.wait_until(lambda: not held <= set(connections.iterdir()))
        self.answer("SELECT {n:UInt8} * 3", "333 │")
