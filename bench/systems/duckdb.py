"""DuckDB, building its own indexes or only sorting."""

import json
import shutil
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from importlib.metadata import version

from bench.config import SORT_MEMORY_MIB
from bench.drivers.duckdb_sql import literal
from bench.errors import expect
from bench.files import make_durable
from bench.process import run
from bench.systems.base import System
from bench.systems.sorted_copy import check_sorted_copy
from bench.workloads import ROW_NUMBER, Index


class _DuckDb(System):
    def _options(self) -> dict[str, object]:
        return {"threads": self.config.cores, "memory_limit": f"{SORT_MEMORY_MIB}MiB"}

    def _options_text(self) -> str:
        return " ".join(f"{name}={value}" for name, value in self._options().items())

    def _sql(self, *statements: str) -> object:
        driver = [sys.executable, "-m", "bench.drivers.duckdb_sql", str(self.folder / "tpch.db")]
        options = [f"SET {name} = '{value}'" for name, value in self._options().items()]
        return json.loads(run([*driver, "SET enable_progress_bar = false", *options, *statements]))

    def load(self, cleanup: ExitStack) -> None:
        self._sql(f"CREATE TABLE lineitem AS FROM {literal(self.lineitem.path)}", "CHECKPOINT")

    def idle(self) -> None:
        self._sql("FROM lineitem LIMIT 0")


class DuckDbIndex(_DuckDb):
    def title(self) -> str:
        return f"DuckDB {version('duckdb')}, CREATE INDEX"

    def settings(self) -> str:
        return (
            "key columns only, since its indexes cannot cover; an attached file is loaded first, "
            f"untimed; `{self._options_text()}`"
        )

    def build(self, indexes: Sequence[Index]) -> None:
        # A commit is durable, so DuckDB needs no sync from us.
        self._sql(*(f"CREATE INDEX {i.name} ON lineitem ({', '.join(i.columns)})" for i in indexes))

    def check(self, index: Index) -> None:
        found = self._sql(
            "SELECT estimated_size FROM duckdb_indexes() JOIN duckdb_tables() USING (table_oid) "
            f"WHERE index_name = '{index.name}'"
        )
        expect(f"rows under {index.name} after reopening", found, [[self.lineitem.rows]])

    def drop(self, indexes: Sequence[Index]) -> None:
        self._sql(*(f"DROP INDEX {index.name}" for index in indexes), "CHECKPOINT")


class DuckDbSort(_DuckDb):
    def title(self) -> str:
        return f"DuckDB {version('duckdb')}, only sorting to Parquet"

    def settings(self) -> str:
        return (
            "from its own table, or the attached file; sorts by the index columns and carries the "
            f"row key and covered columns; Snappy, then fsync; `{self._options_text()}`"
        )

    def load(self, cleanup: ExitStack) -> None:
        if self.lineitem.attached:
            rows = f"SELECT *, {ROW_NUMBER} FROM read_parquet({literal(self.lineitem.path)})"
            self._sql(f"CREATE VIEW lineitem AS {rows}", "CHECKPOINT")
        else:
            super().load(cleanup)

    def build(self, indexes: Sequence[Index]) -> None:
        statements = []
        for index in indexes:
            (self.folder / index.name).mkdir()
            rows = f"SELECT {', '.join(index.stored)} FROM lineitem"
            file = literal(self.folder / index.name / "sorted.parquet")
            statements.append(f"COPY ({rows} ORDER BY {', '.join(index.columns)}) TO {file}")
        self._sql(*statements)
        for index in indexes:
            make_durable(self.folder / index.name)

    def check(self, index: Index) -> None:
        check_sorted_copy(self.folder / index.name, index, self.lineitem.rows)

    def drop(self, indexes: Sequence[Index]) -> None:
        for index in indexes:
            shutil.rmtree(self.folder / index.name)
