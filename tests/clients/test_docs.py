"""Runs the examples of each page of the manual, from top to bottom, in a scratch folder.

- An `sh` block runs in bash. A line that starts a server leaves it running, on free ports in place of the page's.
- An `sql` block goes to the last such server, or else to `millrace local --path data`.
- A `text` block straight after one of those is what it must print.
- A `cpp` block must compile.
- `<!-- not run: REASON -->` before a block leaves it out. If it is SQL, it must still parse.

What a page takes for granted is made first, by the blocks of the page of its name in before_docs/.
"""

import os
import re
import shlex
import subprocess
import tempfile
import unittest
from contextlib import ExitStack
from pathlib import Path

from harness import ENGINE, PATIENCE, Server

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLE = re.compile(
    r"^(?P<left_out><!-- not run: [^\n]+ -->\n)?```(?P<language>sh|sql|cpp)\n(?P<code>.*?)^```\n"
    r"(?:\n```text\n(?P<output>.*?)^```\n)?",
    re.MULTILINE | re.DOTALL,
)
SERVER_COMMAND = re.compile(r"^millrace server (.*)\n", re.MULTILINE)
DEFAULT_PORTS = {"tcp_port": "9000", "http_port": "8123"}


class Reader:
    """Follows one page."""

    def __init__(self, folder, cleanups):
        self.folder = folder
        self.cleanups = cleanups
        self.server = None
        self.real_ports = {}
        self.cpp = ""

    def run(self, *command, text=""):
        environment = {**os.environ, "PATH": f"{self.folder}:{ENGINE.parent}:{os.environ['PATH']}", "TZ": "UTC"}
        result = subprocess.run(
            command, input=text.encode(), cwd=self.folder, env=environment, capture_output=True, timeout=PATIENCE
        )
        assert result.returncode == 0, result.stderr.decode()
        return result.stdout.decode(errors="replace")

    def with_real_ports(self, code):
        return re.sub(r"(?<=localhost:)\d+|(?<=--port )\d+", lambda port: self.real_ports[port[0]], code)

    def start_server(self, arguments):
        words = shlex.split(arguments, comments=True)
        options = dict(zip((word.removeprefix("--") for word in words[::2]), words[1::2], strict=True))
        assert options.keys() <= {"path", *DEFAULT_PORTS}, options
        self.server = Server(self.folder, data=options["path"])
        self.cleanups.callback(self.server.stop)
        for name, default in DEFAULT_PORTS.items():
            self.real_ports[options.get(name, default)] = str(self.server.ports[name])

    def sh(self, code):
        output = ""
        for index, part in enumerate(SERVER_COMMAND.split(code)):
            if index % 2:
                self.start_server(part)
            else:
                part = re.sub(r"millrace client(?! --port)", "millrace client --port 9000", part)
                output += self.run("bash", "-e", "-o", "pipefail", "-c", self.with_real_ports(part))
        return output

    def sql(self, code):
        mode = ["client", f"--port={self.server.ports['tcp_port']}"] if self.server else ["local", "--path=data"]
        return self.run(ENGINE, *mode, "--output-format=PrettyCompact", "--query", self.with_real_ports(code))

    def follow(self, example):
        language, code = example["language"], example["code"]
        if example["left_out"]:
            for statement in code.split(";\n") if language == "sql" else []:
                if statement.strip():
                    self.run(ENGINE, "local", f"--query=EXPLAIN AST {statement}")
        elif language == "cpp":
            self.cpp += code if code.startswith("#include") else f"namespace millrace::at{len(self.cpp)} {{{code}}}\n"
        else:
            return self.sh(code) if language == "sh" else self.sql(code)
        return None

    def compile(self):
        flags = ["-std=gnu++23", "-fsyntax-only", f"-I{ROOT}/src", f"-I{ROOT}/include"]
        self.run("clang++", *flags, "-x", "c++", "-", text=self.cpp)


class Manual(unittest.TestCase):
    def test_examples(self):
        for page in PAGES:
            before = HERE / "before_docs" / page.name
            text = (before.read_text() if before.exists() else "") + "\n" + page.read_text()
            with self.subTest(page.name), tempfile.TemporaryDirectory() as folder, ExitStack() as cleanups:
                reader = Reader(Path(folder), cleanups)
                for example in EXAMPLE.finditer(text):
                    output = reader.follow(example)
                    if example["output"]:
                        self.assertEqual(output, example["output"], example["code"])
                if reader.cpp:
                    reader.compile()

    def test_links(self):
        for page in [*PAGES, ROOT / "CONTRIBUTING.md", ROOT / "CHANGELOG.md", ROOT / "bench/README.md"]:
            prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
            for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
                target = page.parent / path if path else page
                with self.subTest(page=page.name, link=path, anchor=anchor):
                    self.assertTrue(target.exists())
                    if anchor:
                        headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
                        self.assertIn(anchor, [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings])
