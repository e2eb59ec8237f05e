#!/usr/bin/env python3
"""Checks the binary formats on files that SQL cannot make: other programs', and damaged ones."""

import argparse
import bz2
import json
import lzma
import random
import subprocess
import sys
import tempfile
import unittest
import zlib
from collections.abc import Mapping
from pathlib import Path

# ClickHouse wrote each of these from the rows of every_type.native.
FIXTURES = Path(__file__).parents[1] / "fixtures/formats"
WRITTEN_BY_CLICKHOUSE = {"avro": "Avro", "msgpack": "MsgPack", "pb": "Protobuf", "rows": "RowBinary"}
SYNC = b"0123456789abcdef"


def long(number: int) -> bytes:
    code, out = number << 1 ^ number >> 63, b""
    while code >= 0x80:
        out, code = out + bytes([code & 0x7F | 0x80]), code >> 7
    return out + bytes([code])


def sized(data: bytes) -> bytes:
    return long(len(data)) + data


def avro(fields: Mapping[str, object], *blocks: tuple[int, bytes], codec: str = "null") -> bytes:
    members = [{"name": name, "type": kind} for name, kind in fields.items()]
    schema = json.dumps({"type": "record", "name": "Top", "namespace": "shop", "fields": members}, indent=1)
    metadata = b"".join(sized(text.encode()) for text in ("avro.schema", schema, "avro.codec", codec))
    head = b"Obj\x01" + long(-2) + sized(metadata) + long(0) + SYNC
    return head + b"".join(long(rows) + sized(data) + SYNC for rows, data in blocks)


class BinaryFormatsTest(unittest.TestCase):
    engine = Path(__file__).parents[2] / "build/release/bin/millrace"

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def attempt(self, *statements: str) -> subprocess.CompletedProcess[str]:
        command = [str(self.engine.resolve()), "local", "--ignore-error", "--session_timezone=UTC"]
        script = ";\n".join(statements)
        return subprocess.run(
            command, input=script, cwd=self.folder, capture_output=True, errors="replace", timeout=300
        )

    def read(self, data: bytes, structure: str = "auto") -> str:
        (self.folder / "a.avro").write_bytes(data)
        result = self.attempt(f"SELECT * FROM file('a.avro', Avro, '{structure}')")
        return result.stdout + result.stderr

    def fixture(self, path: Path, name: str) -> str:
        return f"file('{path}', {name}, $${(FIXTURES / 'every_type.structure').read_text()}$$)"

    def test_what_clickhouse_wrote(self) -> None:
        expected = (FIXTURES / "every_type.tsv").read_text()
        for extension, name in {**WRITTEN_BY_CLICKHOUSE, "native": "Native"}.items():
            result = self.attempt(f"SELECT * FROM {self.fixture(FIXTURES / f'every_type.{extension}', name)}")
            self.assertEqual((name, result.stdout, result.stderr), (name, expected, ""))

    def test_avro_named_types_unions_and_blocks_of_items(self) -> None:
        price = {"type": "fixed", "name": "Price", "size": 2, "logicalType": "decimal", "precision": 4, "scale": 2}
        fields = {
            "first": price,
            "second": ["shop.Price", "null"],
            "mixed": ["null", "long", "string"],
            "wider": ["int", "long"],
            "list": {"type": "array", "items": "Price"},
            "id": {"type": "fixed", "name": "Id", "size": 16, "logicalType": "uuid"},
            "time": {"type": "int", "logicalType": "time-millis"},
        }
        items = long(-1) + sized(b"\x00\x01") + long(1) + b"\x00\x02" + long(0)
        row = b"\xff\x6a" + long(1) + long(1) + long(5) + long(0) + long(6) + items + bytes(range(16)) + long(7)
        expected = "-1.5\t\\N\t5\t6\t[0.01,0.02]\t00010203-0405-0607-0809-0a0b0c0d0e0f\t7\n"
        self.assertEqual(self.read(avro(fields, (1, row), (0, b""), (2, row * 2))), expected * 3)
        self.assertEqual(self.read(avro(fields, (1, row)), "time UInt8"), "7\n")

    def test_avro_codecs(self) -> None:
        rows = long(3) * 100_000
        packed = {"deflate": zlib.compress(rows, wbits=-15), "bzip2": bz2.compress(rows), "xz": lzma.compress(rows)}
        for codec, block in packed.items():
            self.assertEqual(self.read(avro({"n": "int"}, (100_000, block), codec=codec)), "3\n" * 100_000)
            self.assertIn("at row 1 of", self.read(avro({"n": "int"}, (100_000, block[:-9]), codec=codec)))

    def test_avro_recursive_records(self) -> None:
        fields = {"n": "int", "next": ["null", "Top"]}
        chain = avro(fields, (1, (long(1) + long(1)) * 3 + long(2) + long(0)))
        self.assertIn("No type can hold the field next", self.read(chain))
        self.assertEqual(self.read(chain, "n Int8, next_next_next_n Int8"), "1\t2\n")
        self.assertIn("TOO_DEEP_RECURSION", self.read(avro(fields, (1, long(1) * 1_000_000)), "n Int8"))

    def test_errors_name_the_row_the_column_and_the_value(self) -> None:
        data = avro({"n": "long"}, (50_000, long(1) * 50_000), (2, long(2) + long(-300)))
        self.assertRegex(self.read(data, "n UInt64"), r"-300 does not fit UInt64, in column n: at row 50002 of")
        self.assertRegex(self.read(data[:-1]), r"ends too soon.* at row 50001 of")
        self.assertIn("bytes more than its rows", self.read(avro({"n": "long"}, (1, long(1) * 2))))

    def test_lengths_are_not_believed(self) -> None:
        huge = long(1 << 60)
        self.assertIn("CANNOT_READ_ALL_DATA", self.read(avro({"s": "string"}, (1, huge))))
        self.assertIn("CANNOT_READ_ALL_DATA", self.read(avro({"a": {"type": "array", "items": "int"}}, (1, huge))))
        self.assertIn("over 1 GiB", self.read(avro({"n": "int"}) + long(1) + huge))
        nulls = avro({"n": "int", "a": {"type": "array", "items": "null"}}, (1, long(1) + huge))
        self.assertIn("TOO_LARGE_ARRAY_SIZE", self.read(nulls, "n Int8"))

    def test_damage_gives_rows_or_an_error(self) -> None:
        source = self.fixture(FIXTURES / "every_type.native", "Native")
        names = ["Avro", "CapnProto", "MsgPack", "Native", "Protobuf", "ProtobufList", "RowBinaryWithNamesAndTypes"]
        writes = [f"INSERT INTO FUNCTION file('{name}', {name}) SELECT * FROM {source}" for name in names]
        self.assertEqual(self.attempt("SET output_format_avro_codec = 'null'", *writes).stderr, "")
        chance, reads = random.Random(1), []
        for name in names:
            for number in range(60):
                data = bytearray((self.folder / name).read_bytes())
                at = chance.randrange(len(data))
                data[at : at + chance.choice([0, 1, 1, 1, 4])] = chance.choice([b"", b"\xff" * 4, chance.randbytes(1)])
                path = self.folder / f"{name}{number}"
                path.write_bytes(data)
                reads.append(f"SELECT sum(length(toString(tuple(*)))) FROM {self.fixture(path, name)}")
        result = self.attempt(*reads)
        self.assertEqual(len(result.stdout.splitlines()) + result.stderr.count("DB::Exception"), len(reads))
        self.assertNotRegex(result.stderr, "LOGICAL_ERROR|STD_EXCEPTION|MEMORY")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--engine", type=Path, default=BinaryFormatsTest.engine)
    args, rest = parser.parse_known_args()
    BinaryFormatsTest.engine = args.engine
    unittest.main(argv=[sys.argv[0], *rest])
