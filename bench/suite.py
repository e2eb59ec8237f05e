"""A suite of queries, as a TOML file gives it, and whether two answers to one of them agree."""

import argparse
import math
import re
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import datasets
from engines import HERE, Engine, Run


@dataclass
class Query:
    name: str
    sql: str
    duckdb: str | Literal[False] | None = None
    """The query in DuckDB's dialect, if that differs, or false if DuckDB cannot ask it."""
    tolerance: float | None = None
    """The relative error that any number may have. Without it, fractions may be off by 1e-9."""
    compare: list[int] | None = None
    """The columns, from 1, that do not depend on how ties at a LIMIT are broken."""
    verify: str = ""
    """The query with its ties broken, which is not timed and is compared whole."""
    check: str = ""
    """For a query that writes a file named out.*, the query with which ClickHouse reads that back."""

    def agrees(self, ours: Run, reference: Run) -> bool:
        return same_answer(ours.verified, reference.verified) and all(
            same_answer(output, reference.outputs[0], self.tolerance, self.compare) for output in ours.outputs
        )


@dataclass
class Suite:
    name: str
    queries: list[Query]
    tables: list[str] = field(default_factory=list)
    """The generated tables that it reads."""
    script: str = ""
    """Or a file, relative to the suite's, of ClickHouse statements that make its tables. DuckDB then sits out."""
    setup: list[str] = field(default_factory=list)
    """Statements that Millrace and ClickHouse run before each query."""

    @staticmethod
    def read(name: str, options: argparse.Namespace) -> "Suite":
        """`name` is a file, or a name under suites/."""
        path = Path(name) if name.endswith(".toml") else HERE / f"suites/{name}.toml"
        fields = tomllib.loads(path.read_text())
        queries = [Query(**query) for query in fields.pop("query") if re.search(options.only, query["name"])]
        if "script" in fields:
            script = (path.parent / fields["script"]).read_text()
            fields["script"] = script.replace("$seed", str(options.seed)).replace("$scale", str(options.scale))
        return Suite(path.stem, queries, **fields)

    def database(self, engine: Engine, options: argparse.Namespace) -> Path:
        if self.script:
            return datasets.with_script(engine, self.name, self.script)
        datasets.generate(engine.data, options.seed, options.scale)
        return datasets.with_tables(engine, self.tables)


def same_answer(ours: str, theirs: str, tolerance: float | None = None, columns: list[int] | None = None) -> bool:
    def rows(text: str) -> list[list[str]]:
        cells = [line.split("\t") for line in text.split("\n")[:-1]]
        return cells if columns is None else [[row[i - 1] for i in columns if i <= len(row)] for row in cells]

    def same_cell(left: str, right: str) -> bool:
        if left == right or (tolerance is None and "." not in left + right):
            return left == right
        try:
            return math.isclose(float(left), float(right), rel_tol=tolerance or 1e-9)
        except ValueError:
            return False

    mine, other = rows(ours), rows(theirs)
    return len(mine) == len(other) and all(
        len(left) == len(right) and all(map(same_cell, left, right)) for left, right in zip(mine, other, strict=True)
    )
