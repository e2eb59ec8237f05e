import os
import signal
from pathlib import Path

from outside import OutsideTest


class ExecutableTest(OutsideTest):
    def script(self, name, text):
        path = self.server.folder / "data/user_scripts" / name
        path.write_text(f"#!/bin/sh\n{text}\n")
        path.chmod(0o700)

    def announcing(self, text):
        """A table whose program runs `text`, and a function that gives that program's process id once it has one."""
        note = self.server.folder / "process"
        note.write_text("")
        self.script("announce", f"echo $$ > {note}; exec {text}")
        return "executable('announce', TSV, 'n UInt64')", lambda: int(note.read_text() or 0)

    def test_every_type_goes_there_and_back(self):
        self.script("copy", "exec cat")
        for name in ("Native", "TSVWithNamesAndTypes"):
            self.create_every_type("typed")
            self.query(f"INSERT INTO typed_copy SELECT * FROM executable('copy', {name}, (SELECT * FROM typed))")
            self.assert_copied("typed")
        self.assertEqual(self.query("SELECT * FROM executable('copy', TSV, 'n UInt8', (SELECT 1 WHERE 0))"), "")

    def test_only_scripts_run(self):
        self.script("../user_files/planted", "echo 1")
        for command in ("../user_files/planted", f"{self.server.folder}/data/user_files/planted"):
            self.assert_fails(f"SELECT * FROM executable('{command}', TSV, 'n UInt8')", "DATABASE_ACCESS_DENIED")
        self.assert_import_fails("executable('seq 3', TSV, 'n UInt8')", "CANNOT_CREATE_CHILD_PROCESS", "seq")
        self.assert_fails("INSERT INTO FUNCTION file('../user_scripts/new', TSV) SELECT 1", "DATABASE_ACCESS_DENIED")

    def test_a_failure_after_rows_changes_nothing(self):
        self.script("fail", "seq 500000; echo out of paper >&2; exit 3")
        self.assert_import_fails("executable('fail', TSV, 'n UInt64')", "exit code 3", "out of paper")

    def test_the_program_is_killed_midway(self):
        table, process = self.announcing("yes 1234567890123456789")
        self.assert_survives_kill(table, lambda: os.kill(process(), signal.SIGKILL), "signal 9")

    def test_a_cancel_ends_the_program(self):
        table, process = self.announcing("sleep 600")
        self.assert_stops_on_cancel(f"SELECT * FROM {table}", process)
        self.wait_until(lambda: not Path(f"/proc/{process()}").exists())

    def test_grant(self):
        self.script("one", "echo 1")
        self.assert_needs_grant("EXECUTABLE", "executable('one', TSV)", "Executable('one', TSV)")
