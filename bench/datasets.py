"""Generates the benchmarks' data, and loads it into an engine. Both happen once, on first need."""

import json
import shutil
import subprocess
import sys
from collections.abc import Sequence
from hashlib import sha1
from pathlib import Path

from engines import DUCKDB, HERE, Engine, Run

SORT_KEYS = {
    "hits": "CounterID, EventDate, UserID, EventTime, WatchID",
    "region": "r_regionkey",
    "nation": "n_nationkey",
    "supplier": "s_suppkey",
    "customer": "c_custkey",
    "part": "p_partkey",
    "partsupp": "ps_partkey, ps_suppkey",
    "orders": "o_orderkey",
    "lineitem": "l_orderkey, l_linenumber",
}
TYPES = {
    "BIGINT": "Int64",
    "INTEGER": "Int32",
    "SMALLINT": "Int16",
    "VARCHAR": "String",
    "DATE": "Date",
    "TIMESTAMP": "DateTime",
    "DECIMAL(15,2)": "Decimal(15, 2)",
}
LOAD_LIMIT_SECONDS = 1800


def generate(data: Path, seed: int, scale: float) -> None:
    """Writes a Parquet file for each of SORT_KEYS, and log.csv and log.jsonl."""
    for name in ("web", "orders"):
        if not (done := data / f"{name}.generated").exists():
            print(f"Generating {name} data in {data}, which takes some minutes", file=sys.stderr)
            script = f"SET VARIABLE seed = {seed}; SET VARIABLE scale = {scale};\n"
            script += (HERE / "data/common.sql").read_text() + (HERE / f"data/{name}.sql").read_text()
            subprocess.run([DUCKDB, "-bail"], input=script, text=True, cwd=data, check=True)
            done.touch()


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def create_table(engine: Engine, table: str) -> str:
    described = subprocess.check_output([DUCKDB, "-json", "-c", f"FROM (DESCRIBE '{table}.parquet')"], cwd=engine.data)
    columns = [(column["column_name"], column["column_type"]) for column in json.loads(described)]
    if engine.name == "duckdb":
        return f"CREATE TABLE {table} ({', '.join(f'{name} {kind} NOT NULL' for name, kind in columns)})"
    listed = ", ".join(f"{name} {TYPES[kind]}" for name, kind in columns)
    return f"CREATE TABLE {table} ({listed}) ENGINE = MergeTree ORDER BY ({SORT_KEYS[table]})"


def load(engine: Engine, database: Path, tables: Sequence[str]) -> Run:
    """Loads generated tables. The two times are for the inserts, and for those with a full merge after them."""
    inserts = [f"INSERT INTO {table} SELECT * FROM '{table}.parquet'" for table in tables]
    tidy = ["CHECKPOINT"] if engine.name == "duckdb" else [f"OPTIMIZE TABLE {table} FINAL" for table in tables]
    run = engine.run(database, [create_table(engine, table) for table in tables], inserts + tidy, LOAD_LIMIT_SECONDS)
    run.seconds = [sum(run.seconds[: len(inserts)]), sum(run.seconds)]
    return run


def with_tables(engine: Engine, tables: Sequence[str]) -> Path:
    """The engine's database, with these generated tables in it."""
    for table in tables:
        if not (stamp := engine.database(f"has-{table}")).exists():
            print(f"Loading {table} into {engine.name}", file=sys.stderr)
            engine.run(engine.database(), [f"DROP TABLE IF EXISTS {table}"], [])
            if error := load(engine, engine.database(), [table]).error:
                sys.exit(f"{engine.name} cannot load {table}: {error}")
            stamp.touch()
    return engine.database()


def with_script(engine: Engine, name: str, script: str) -> Path:
    """A database of its own that a script makes, whose statements each end a line with a semicolon."""
    database, stamp, digest = engine.database(name), engine.database(f"has-{name}"), sha1(script.encode()).hexdigest()
    if not stamp.exists() or stamp.read_text() != digest:
        print(f"Making the {name} tables in {engine.name}", file=sys.stderr)
        stamp.unlink(missing_ok=True)
        remove(database)
        if error := engine.run(database, script.split(";\n")[:-1], [], LOAD_LIMIT_SECONDS).error:
            sys.exit(f"{engine.name} cannot make the {name} tables: {error}")
        stamp.write_text(digest)
    return database
