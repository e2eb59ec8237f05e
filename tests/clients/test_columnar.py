"""Parquet, Arrow and ORC, against pyarrow and DuckDB in both directions."""

import datetime
import decimal
import json
import random
import re
import subprocess
import tempfile
import unittest
import uuid
from pathlib import Path

import duckdb
import pyarrow as pa
from harness import ENGINE
from pyarrow import compute, ipc, orc
from pyarrow import parquet as pq

TIME = datetime.datetime(1960, 1, 1, tzinfo=datetime.UTC)
PAIR = pa.struct([("a", pa.int16()), ("b", pa.list_(pa.string()))])
SIGNED = [pa.int8(), pa.int16(), pa.int32(), pa.int64()]
UNSIGNED = [pa.uint8(), pa.uint16(), pa.uint32(), pa.uint64()]
DECIMALS = [pa.decimal128(5, 2), pa.decimal128(18, 0), pa.decimal128(38, 10)]
NESTED = [pa.list_(pa.list_(pa.int32())), PAIR, pa.list_(PAIR), pa.map_(pa.string(), pa.list_(pa.float64()))]
IN_ORC = [pa.bool_(), *SIGNED, pa.float32(), pa.float64(), *DECIMALS, pa.string(), pa.date32(), *NESTED]
IN_ORC += [pa.timestamp("ns", "UTC")]
IN_PARQUET = [*IN_ORC, *UNSIGNED, pa.binary(3), pa.uuid(), pa.timestamp("ms", "UTC"), pa.timestamp("us", "+02:00")]


def value_of(rng, kind, nullable=True):
    if nullable and rng.random() < 0.2:
        return None
    size = rng.choice([0, 1, 1, 3])
    if pa.types.is_map(kind):
        return [(f"k{i}", value_of(rng, kind.item_type)) for i in range(size)]
    if pa.types.is_list(kind):
        return [value_of(rng, kind.value_type) for _ in range(size)]
    if pa.types.is_struct(kind):
        return {field.name: value_of(rng, field.type) for field in kind}
    if pa.types.is_integer(kind):
        return rng.getrandbits(kind.bit_width) - (pa.types.is_signed_integer(kind) << (kind.bit_width - 1))
    if pa.types.is_decimal(kind):
        return decimal.Decimal(f"{rng.randrange(1 - 10**kind.precision, 10**kind.precision)}e-{kind.scale}")
    makers = {
        "bool": lambda: rng.random() < 0.5,
        "string": lambda: "näme " * size + str(rng.randrange(300)),
        "fixed_size_binary": lambda: rng.randbytes(3),
        "extension": lambda: uuid.UUID(int=rng.getrandbits(128)).bytes,
        "date": lambda: TIME.date() + datetime.timedelta(rng.randrange(40000)),
        "timestamp": lambda: TIME + datetime.timedelta(milliseconds=rng.randrange(10**12, 3 * 10**12)),
    }
    return next((make for name, make in makers.items() if str(kind).startswith(name)), rng.random)()


def random_table(kinds, rows):
    rng = random.Random(1)
    return pa.table({f"c{i}": pa.array([value_of(rng, k) for _ in range(rows)], k) for i, k in enumerate(kinds)})


def without_absent(value, kind):
    """Lists and structures are never NULL in a table."""
    if pa.types.is_map(kind):
        return [(key, without_absent(item, kind.item_type)) for key, item in value or []]
    if pa.types.is_struct(kind):
        return {field.name: without_absent((value or {}).get(field.name), field.type) for field in kind}
    return [without_absent(item, kind.value_type) for item in value or []] if "list" in str(kind) else value


def contents(table):
    columns = zip(table.schema, table.columns, strict=True)
    return {
        field.name: [without_absent(value, field.type) for value in column.to_pylist()] for field, column in columns
    }


class ColumnarTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def run_sql(self, sql, *flags):
        command = [ENGINE, "local", "--engine_file_truncate_on_insert=1", "--session_timezone=UTC", *flags]
        return subprocess.run(command, input=sql.encode(), cwd=self.folder, capture_output=True, check=False)

    def sql(self, sql):
        done = self.run_sql(sql)
        self.assertEqual((done.returncode, done.stderr), (0, b""))
        return done.stdout

    def read(self, name, where="1"):
        query = f"SELECT * FROM '{name}' WHERE {where} SETTINGS max_threads = 1, max_block_size = 700"
        return contents(ipc.open_stream(self.sql(f"{query} FORMAT ArrowStream")).read_all())

    def rows_read(self, name, where):
        result = self.sql(f"SELECT * FROM '{name}' WHERE {where} SETTINGS max_block_size = 100 FORMAT JSON")
        return json.loads(result)["statistics"]["rows_read"]

    def save_arrow(self, table, name, new=ipc.new_file, **options):
        with new(self.folder / name, table.schema, options=ipc.IpcWriteOptions(**options)) as writer:
            writer.write_table(table, max_chunksize=900)

    def convert(self, table, name, settings="max_block_size = 500"):
        self.save_arrow(table, "source.arrow")
        self.sql(
            f"INSERT INTO FUNCTION file('{name}') SELECT * FROM 'source.arrow' SETTINGS max_threads = 1, {settings}"
        )
        return self.folder / name

    def assert_same(self, actual, expected):
        self.assertEqual(list(actual), list(expected))
        for name, values in expected.items():
            self.assertEqual(len(actual[name]), len(values), name)
            self.assertIsNone(
                next((pair for pair in zip(actual[name], values, strict=True) if pair[0] != pair[1]), None), name
            )

    def test_reads_parquet_of_pyarrow(self):
        table = random_table(IN_PARQUET, 1500)
        expected = contents(table)
        variants = [{"compression": codec} for codec in ("none", "snappy", "gzip", "brotli", "lz4", "zstd")]
        variants += [
            {"data_page_version": "2.0", "use_dictionary": False, "write_page_checksum": True},
            {"data_page_version": "2.0", "dictionary_pagesize_limit": 300, "store_decimal_as_integer": True},
            {"use_compliant_nested_type": False, "row_group_size": 400, "use_deprecated_int96_timestamps": True},
        ]
        for options in variants:
            with self.subTest(options):
                pq.write_table(table, self.folder / "a.parquet", data_page_size=500, write_batch_size=64, **options)
                self.assert_same(self.read("a.parquet"), expected)

    def test_reads_every_encoding(self):
        for encoding, kinds in {
            "DELTA_BINARY_PACKED": SIGNED + UNSIGNED,
            "DELTA_LENGTH_BYTE_ARRAY": [pa.string()],
            "DELTA_BYTE_ARRAY": [pa.string(), pa.binary(3), *DECIMALS],
            "BYTE_STREAM_SPLIT": [pa.float32(), pa.float64(), pa.binary(3), *SIGNED, *DECIMALS],
            "RLE": [pa.bool_()],
        }.items():
            with self.subTest(encoding):
                table = random_table(kinds, 1500)
                pq.write_table(table, self.folder / "a.parquet", use_dictionary=False, column_encoding=encoding)
                self.assert_same(self.read("a.parquet"), contents(table))

    def test_others_read_our_parquet(self):
        table = random_table(IN_PARQUET, 1500)
        expected = contents(table)
        settings = [f"compression_method = '{codec}'" for codec in ("none", "snappy", "gzip", "brotli", "lz4")]
        for setting in [*settings, "data_page_size = 200", "max_dictionary_size = 1000", "row_group_size = 333"]:
            with self.subTest(setting):
                path = self.convert(table, "a.parquet", f"max_block_size = 100, output_format_parquet_{setting}")
                self.assert_same(contents(pq.read_table(path, page_checksum_verification=True)), expected)
        self.assert_same(contents(self.duckdb().sql(f"FROM '{path}'").to_arrow_table()), expected)

    def duckdb(self):
        connection = self.enterContext(duckdb.connect())
        connection.sql("SET arrow_lossless_conversion = true")
        return connection

    def test_reads_parquet_of_duckdb(self):
        table = random_table([kind for kind in IN_PARQUET if kind != pa.binary(3)], 1500)
        connection = self.duckdb()
        connection.register("source", table)
        for version in ("V1", "V2"):
            with self.subTest(version):
                connection.sql(f"COPY source TO '{self.folder}/a.parquet' (PARQUET_VERSION {version})")
                self.assert_same(self.read("a.parquet"), contents(table))

    def test_indexes_keep_the_rows_that_match(self):
        rows = range(0, 12000, 2)
        table = pa.table(
            {"id": rows, "tag": [f"t{i % 98}" for i in rows], "list": [[i] * (i % 3) for i in rows]}
            | {"late": [i if i > 9000 else None for i in rows]}
        )
        blooms = {"id": {"ndv": 3000}, "tag": {"ndv": 100}}
        small = {"data_page_size": 300, "write_batch_size": 50, "row_group_size": 3000}
        pq.write_table(
            table, self.folder / "theirs.parquet", write_page_index=True, bloom_filter_options=blooms, **small
        )
        ours = self.convert(table, "ours.parquet", "output_format_parquet_data_page_size = 300")
        connection = self.duckdb()
        for where in (
            "id = 5000",
            "id IN (7, 4000, 11998)",
            "tag = 't96'",
            "tag = 't5'",
            "late IS NULL",
            "late > 11000",
        ):
            expected = contents(connection.sql(f"FROM '{ours}' WHERE {where}").to_arrow_table())
            self.assert_same(contents(connection.from_arrow(table).filter(where).to_arrow_table()), expected)
            for name in ("theirs.parquet", "ours.parquet"):
                with self.subTest(name=name, where=where):
                    self.assert_same(self.read(name, where), expected)
        for name in ("theirs.parquet", "ours.parquet"):
            self.assertIn(self.rows_read(name, "id = 5000"), range(1, 300), "the page index prunes")
            self.assertEqual(self.rows_read(name, "id IN (5001, 9001)"), 0, "Bloom filters prune")
        probe = f"SELECT bloom_filter_excludes FROM parquet_bloom_probe('{ours}', 'id', 7)"
        self.assertEqual(connection.sql(probe).fetchall(), [(True,)])

    def test_reads_arrow(self):
        table = random_table(IN_PARQUET, 1500)
        text, lists = table.column(IN_ORC.index(pa.string())), table.column(IN_ORC.index(NESTED[0])).to_pylist()
        for name, column in {
            "view": text.cast(pa.string_view()),
            "large": text.cast(pa.large_string()),
            "coded": text.dictionary_encode(),
            "runs": compute.run_end_encode(table.column(0)),
            "large_list": pa.array(lists, pa.large_list(pa.list_view(pa.int32()))),
            "fixed_list": pa.array([[i, None] if i % 5 else None for i in range(1500)], pa.list_(pa.int64(), 2)),
            "narrow": table.column(IN_ORC.index(DECIMALS[0])).cast(pa.decimal64(5, 2)),
            "wide": table.column(IN_ORC.index(DECIMALS[2])).cast(pa.decimal256(38, 10)),
            "duration": table.column(IN_ORC.index(pa.int16())).cast(pa.int64()).cast(pa.duration("ms")),
            "nothing": pa.nulls(1500),
        }.items():
            table = table.append_column(name, column)
        for each in (table, table.drop_columns("coded")):
            expected = contents(each)
            for new, compression in ((ipc.new_file, None), (ipc.new_file, "zstd"), (ipc.new_stream, "lz4")):
                with self.subTest(new=new, compression=compression):
                    self.save_arrow(each, "a.arrow", new, compression=compression)
                    self.assert_same(self.read("a.arrow"), expected)

    def test_others_read_our_arrow(self):
        table = random_table(IN_PARQUET, 1500)
        table = table.append_column("coded", table.column(IN_ORC.index(pa.string())).dictionary_encode())
        for setting in (
            "compression_method = 'zstd'",
            "compression_method = 'none'",
            "low_cardinality_as_dictionary = 1",
        ):
            for name, read in (("a.arrow", ipc.open_file), ("a.arrows", ipc.open_stream)):
                with self.subTest(setting=setting, name=name):
                    path = self.convert(table, name, f"max_block_size = 100, output_format_arrow_{setting}")
                    written = read(path).read_all()
                    written.validate(full=True)
                    self.assert_same(contents(written), contents(table))
        self.assert_same(contents(self.duckdb().from_arrow(written).to_arrow_table()), contents(table))

    def test_orc(self):
        table = random_table(IN_ORC, 1500)
        for options in (
            {},
            {"dictionary_key_size_threshold": 1, "stripe_size": 1000, "batch_size": 200, "compression": "zlib"},
        ):
            with self.subTest(options):
                orc.write_table(table, self.folder / "a.orc", **options)
                self.assert_same(self.read("a.orc"), contents(table))
        written = orc.read_table(self.convert(table, "ours.orc"))
        self.assert_same(contents(written.cast(table.schema)), contents(table))

    def test_others_read_orc_of_several_stripes(self):
        for method in ("none", "zstd"):
            setting = f"output_format_orc_compression_method = '{method}'"
            rows = f"SELECT number, repeat(toString(number), 200) FROM numbers(50000) SETTINGS {setting}"
            file = orc.ORCFile(pa.BufferReader(self.sql(f"{rows} FORMAT ORC")))
            self.assertEqual((file.nrows, file.nstripe_statistics), (50000, file.nstripes))
            self.assertGreater(file.nstripes, 1)
            self.assertEqual(sorted(file.read(["number"])[0].to_pylist()), list(range(50000)))

    def test_repeated_names_are_numbered(self):
        pq.write_table(pa.table([[1], [["x"]]], names=["a", "a"]), self.folder / "a.parquet")
        self.assertEqual(self.read("a.parquet"), {"a": [1], "a_2": [["x"]]})

    def test_damage_gives_errors(self):
        table = random_table([pa.int32(), pa.string(), pa.bool_(), DECIMALS[2], *NESTED], 30)
        pq.write_table(table, self.folder / "a.parquet", compression="none", write_page_index=True)
        orc.write_table(table, self.folder / "a.orc")
        text = table.column(1)
        table = table.append_column("view", text.cast(pa.string_view())).append_column(
            "coded", text.dictionary_encode()
        )
        self.save_arrow(table, "a.arrow")
        self.save_arrow(table, "a.arrows", ipc.new_stream)
        rng = random.Random(1)
        for suffix in ("parquet", "orc", "arrow", "arrows"):
            whole = (self.folder / f"a.{suffix}").read_bytes()
            for i in range(300):
                damaged = bytearray(whole[: rng.randrange(1, len(whole))] if i % 20 == 0 else whole)
                damaged[rng.randrange(len(damaged))] = rng.choice([0, 1, 127, 255, rng.randrange(256)])
                (self.folder / f"{i}.{suffix}").write_bytes(damaged)
            with self.subTest(suffix):
                queries = "".join(f"SELECT * FROM '{i}.{suffix}' FORMAT TSV;" for i in range(300))
                done = self.run_sql(queries, "--ignore-error", "--max_memory_usage=200000000")
                self.assertGreaterEqual(done.returncode, 0)
                self.assertIn(b"INCORRECT_DATA", done.stderr)
                self.assertIsNone(re.search(rb"LOGICAL_ERROR|Sanitizer|runtime error", done.stderr))
