#!/usr/bin/env python3
"""Times every format that can be both written and read, beside ClickHouse.

Each program writes a table in memory to a file, and reads all of that file back. It times its own statements, so
start-up is left out. A ratio above 1 means that Millrace is faster.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
LEAST_RATIO = 0.8
HASH = "intHash64(number)"
COLUMNS = {
    "id": ("UInt64", "number"),
    "quantity": ("Int32", f"{HASH} % 2000 - 1000"),
    "level": ("UInt8", f"{HASH} % 7"),
    "ratio": ("Float64", f"{HASH} % 1000000 / 1000"),
    "price": ("Decimal(9, 2)", f"{HASH} % 40000 / 4"),
    "day": ("Date", f"19000 + {HASH} % 1000"),
    "moment": ("DateTime", "1700000000 + number * 7"),
    "city": ("LowCardinality(String)", f"concat('city', toString({HASH} % 300))"),
    "link": ("String", f"concat('https://example.org/items/', hex({HASH}))"),
    "score": ("Nullable(Int32)", f"nullIf({HASH} % 10 * 1001, 0)"),
    "parts": ("Array(UInt16)", f"range({HASH} % 5)"),
}
# These hold one string, or one row, and not a table.
NOT_TABLES = re.compile("RawBLOB|LineAsString.*|ProtobufSingle")
TEMPLATES = {
    "format_template_row": "|".join(f"${{{name}:JSON}}" for name in COLUMNS),
    "format_template_resultset": "${data}",
}


@dataclass
class Timing:
    """The best times in milliseconds, and a digest of what was read."""

    write: float = float("inf")
    read: float = float("inf")
    digest: str = ""


def run(program: Path, statements: list[str]) -> list[str]:
    """The lines that the statements print, with errors among them."""
    command = [str(program.absolute()), "local", "--ignore-error"]
    command += [part for statement in statements for part in ("--query", statement)]
    with tempfile.TemporaryDirectory() as folder:
        for name, text in TEMPLATES.items():
            Path(folder, name).write_text(text)
        return subprocess.run(
            command, cwd=folder, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False
        ).stdout.splitlines()


def two_way_formats(program: Path) -> set[str]:
    return set(run(program, ["SELECT name FROM system.formats WHERE is_input AND is_output"]))


def measure(program: Path, formats: list[str], rows: int, runs: int) -> dict[str, Timing]:
    structure = ", ".join(f"{name} {kind}" for name, (kind, _) in COLUMNS.items())
    values = ", ".join(value for _, value in COLUMNS.values())
    statements = [
        "SET engine_file_truncate_on_insert = 1",
        f"CREATE TABLE source ({structure}) ENGINE = Memory",
        f"INSERT INTO source SELECT {values} FROM numbers({rows})",
    ]
    clock = "SELECT 'clock', toUnixTimestamp64Micro(now64(6))"
    for name in formats:
        file = f"file('data', {name}, '{structure}')"
        if name == "Template":
            statements += [f"SET {setting} = '{setting}'" for setting in TEMPLATES]
        statements.append(f"SELECT 'format', '{name}'")
        write, read = f"INSERT INTO FUNCTION {file} SELECT * FROM source", f"SELECT * FROM {file} FORMAT Null"
        statements += [clock, write, clock, read, clock] * runs
        statements.append(
            f"SELECT 'digest', count(ignore(*)), sum(quantity), sum(length(parts)), max(link) FROM {file}"
        )

    timings = {name: Timing() for name in formats}
    timing = Timing()
    clocks: list[float] = []
    for line in run(program, statements):
        kind, _, rest = line.partition("\t")
        if kind == "format":
            timing, clocks = timings[rest], []
        elif kind == "clock":
            clocks.append(int(rest) / 1000)
        elif kind == "digest":
            timing.digest = rest
            for start, written, end in zip(clocks[::3], clocks[1::3], clocks[2::3], strict=True):
                timing.write, timing.read = min(timing.write, written - start), min(timing.read, end - written)
        else:
            print(f"{program.name}: {line[:200]}", file=sys.stderr)
    return timings


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("formats", nargs="?", default=".*", help="a regular expression for whole names of formats")
    parser.add_argument("--engine", type=Path, default=ROOT / "build/release/bin/millrace")
    parser.add_argument("--clickhouse", type=Path, default=ROOT / "bench/clickhouse.py")
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--runs", type=int, default=2)
    args = parser.parse_args()

    formats = sorted(two_way_formats(args.engine))
    formats = [name for name in formats if re.fullmatch(args.formats, name) and not NOT_TABLES.fullmatch(name)]
    shared = sorted(two_way_formats(args.clickhouse) & set(formats))
    ours = measure(args.engine, formats, args.rows, args.runs)
    theirs = measure(args.clickhouse, shared, args.rows, args.runs)

    failed = False
    print(f"{'':44}{'write, ms':>10}{'ClickHouse':>11}{'ratio':>7}{'read, ms':>12}{'ClickHouse':>11}{'ratio':>7}")
    for name, timing in ours.items():
        peer = theirs.get(name, Timing())
        if not timing.digest or (peer.digest and peer.digest != timing.digest):
            print(f"{name:44}read back {timing.digest or 'nothing'}, and ClickHouse {peer.digest or 'nothing'}")
            failed = True
        elif not peer.digest:
            print(f"{name:44}{timing.write:10.0f}{'':18}{timing.read:12.0f}")
        else:
            write, read = peer.write / timing.write, peer.read / timing.read
            failed |= min(write, read) < LEAST_RATIO
            print(
                f"{name:44}{timing.write:10.0f}{peer.write:11.0f}{write:7.2f}"
                f"{timing.read:12.0f}{peer.read:11.0f}{read:7.2f}"
            )
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
