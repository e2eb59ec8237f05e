#!/usr/bin/env python3
"""Opens the data directories under tests/fixtures, one for each format version, and checks their answers.

It then flips bytes of their parts, one at a time. Each must give an error that names the file, or the right answers.
"""

import argparse
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

TESTS = Path(__file__).parents[1]


def query(engine: Path, data: Path, fixture: Path) -> subprocess.CompletedProcess[str]:
    command = [str(engine), "local", "--path", str(data), "--queries-file", str(fixture / "queries.sql")]
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)


def first_fault(engine: Path, fixture: Path, flips: int) -> str | None:
    expected = (fixture / "expected.tsv").read_text()
    with tempfile.TemporaryDirectory() as directory:
        data = Path(shutil.copytree(fixture / "data", Path(directory, "data")))
        if (result := query(engine, data, fixture)).stdout != expected:
            return f"the answers differ:\n{result.stdout}{result.stderr}"
        chance = random.Random(1)
        for part in sorted((data / "parts").iterdir()):
            whole = part.read_bytes()
            for offset in chance.sample(range(len(whole)), min(flips, len(whole))):
                damaged = bytearray(whole)
                damaged[offset] ^= 1 << chance.randrange(8)
                part.write_bytes(damaged)
                result = query(engine, data, fixture)
                refused = result.returncode > 0 and part.name in result.stderr and expected.startswith(result.stdout)
                if not refused and result.stdout != expected:
                    return f"byte {offset} of {part.name} gives:\n{result.stdout}{result.stderr}"
            part.write_bytes(whole)
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--engine", type=Path, default=TESTS.parent / "build/release/bin/millrace")
    parser.add_argument("--flips", type=int, default=50, help="the most bytes to try in each file")
    options = parser.parse_args()
    for fixture in sorted(TESTS.glob("fixtures/format-*")):
        if fault := first_fault(options.engine, fixture, options.flips):
            print(f"{fixture.name}: {fault}")
            return 1
        print(f"{fixture.name} opens, and no flipped byte changes an answer")
    return 0


if __name__ == "__main__":
    sys.exit(main())
