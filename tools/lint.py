"""Checks the given files, or all of the project's. Run it as `./dev lint`."""

import argparse
import hashlib
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
INCLUDE = re.compile(r'^#include "([^"]+)"', re.MULTILINE)


def passes(*command: str | Path) -> bool:
    """Runs a checker, and shows its output only if it objects."""
    result = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    if result.returncode:
        print(result.stdout, end="", flush=True)
    return result.returncode == 0


def project_files() -> list[Path]:
    listed = subprocess.check_output(["git", "ls-files", "-z", "-co", "--exclude-standard"], cwd=ROOT, text=True)
    return [path for name in listed.split("\0") if (path := ROOT / name).is_file()]


def is_script(path: Path, interpreter: bytes) -> bool:
    return not path.suffix and path.read_bytes().startswith(b"#!/usr/bin/env " + interpreter)


@cache
def includes(path: Path) -> list[Path]:
    """The project's own files that this one includes."""
    folders = [path.parent, ROOT / "src", ROOT / "include", ROOT / "tests/unit"]
    names = INCLUDE.findall(path.read_text())
    return [folder / name for name in names for folder in folders if (folder / name).is_file()]


def with_includes(path: Path) -> set[Path]:
    found, waiting = {path}, [path]
    while waiting:
        new = set(includes(waiting.pop())) - found
        found |= new
        waiting += new
    return found


def respects_layers(sources: list[Path]) -> bool:
    """A folder of src/ includes only from itself and from those before it in CMakeLists.txt."""
    layers = re.findall(r"set\(layers ([^)]+)\)", (ROOT / "CMakeLists.txt").read_text())[0].split()

    def level(path: Path) -> int:
        top, folder, *_ = path.relative_to(ROOT).parts
        return layers.index(folder) if top == "src" else layers.index("api") if top == "include" else len(layers)

    faults = [(source, header) for source in sources for header in includes(source) if level(header) > level(source)]
    for source, header in faults:
        print(f"{source}: error: includes {header.relative_to(ROOT)}, which is in a later layer")
    return not faults


def is_tidy(sources: list[Path], build: Path) -> bool:
    """Runs clang-tidy on each source that has not yet passed with the same text, includes, flags and tools."""
    commands = {entry["file"]: entry["command"] for entry in json.loads((build / "compile_commands.json").read_text())}
    passed = Path(os.environ["CONDA_PREFIX"]).parent / "clang-tidy-passed"
    passed.mkdir(exist_ok=True)

    def check(source: Path) -> bool:
        digest = hashlib.sha256(commands[str(source)].replace(str(ROOT), "").encode())
        for path in [ROOT / ".clang-tidy", ROOT / "environment.yml", *sorted(with_includes(source))]:
            digest.update(path.read_bytes())
        stamp = passed / digest.hexdigest()
        if not stamp.exists() and passes("clang-tidy", "--quiet", "-p", build, source):
            stamp.touch()
        return stamp.exists()

    with ThreadPoolExecutor(os.process_cpu_count()) as pool:
        return all(list(pool.map(check, [source for source in sources if source.suffix == ".cpp"])))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="the folder with compile_commands.json")
    parser.add_argument("paths", nargs="*", type=Path, default=[ROOT], help="files or folders")
    options = parser.parse_args()

    files = [file for file in project_files() if any(file.is_relative_to(path.resolve()) for path in options.paths)]
    cpp = [file for file in files if file.suffix in (".cpp", ".h")]
    python = [file for file in files if file.suffix == ".py" or is_script(file, b"python")]
    shell = [file for file in files if is_script(file, b"bash")]

    results = []
    if shell:
        results.append(passes("shellcheck", *shell))
    if python:
        results += [passes("ruff", "check", *python), passes("ruff", "format", "--diff", *python)]
        results += [passes("mypy", "--strict", file) for file in python if not file.name.startswith("test_")]
    if cpp:
        results += [passes("clang-format", "--dry-run", "--Werror", *cpp), respects_layers(cpp)]
        results.append(is_tidy(cpp, options.build))
    print("Lint passed" if all(results) else "Lint failed")
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
