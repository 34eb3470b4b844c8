"""Spark in local mode, range-sorting to Parquet."""

import json
import shutil
import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from importlib.metadata import version
from pathlib import Path

from bench.config import ROOT, SORT_MEMORY_MIB
from bench.drivers.duckdb_sql import connect, literal
from bench.files import make_durable, warm
from bench.process import run
from bench.systems.base import System
from bench.systems.sorted_copy import check_sorted_copy
from bench.workloads import ROW_NUMBER, Index

_HEAP_MIB = 3 * SORT_MEMORY_MIB
_RESERVED_MIB = 300  # Spark takes this off the heap before it applies spark.memory.fraction.
# Spark refuses a Parquet UUID unless it is told to read bytes. Its other types have DuckDB's names.
_TYPES = {"UUID": "BINARY", "VARCHAR": "STRING"}


class Spark(System):
    _schema = ""  # Empty lets Spark take the file's own.

    def title(self) -> str:
        return f"Spark {version('pyspark')}, range sort to Parquet"

    def settings(self) -> str:
        options = " ".join(f"{name}={value}" for name, value in self._options().items())
        return (
            "from the Parquet file; sorts by the index columns and carries the row key and "
            f"covered columns; Snappy, then fsync; `{options}`"
        )

    def _options(self) -> dict[str, object]:
        return {
            "spark.master": f"local[{self.config.cores}]",
            "spark.driver.memory": f"{_HEAP_MIB}m",
            "spark.memory.fraction": f"{SORT_MEMORY_MIB / (_HEAP_MIB - _RESERVED_MIB):.3f}",
            "spark.driver.extraJavaOptions": "-XX:+UseParallelGC",
            "spark.sql.shuffle.partitions": self.config.cores,
            "spark.shuffle.compress": "false",
            "spark.ui.enabled": "false",
        }

    def submit(self, *copies: Mapping[str, object]) -> None:
        """Writes the copies that drivers/spark_sort.py describes."""
        options = [f"--conf={name}={value}" for name, value in self._options().items()]
        # The environment is on PATH but not activated, so JAVA_HOME may name another Java.
        environment = {
            "JAVA_HOME": str(Path(sys.prefix) / "lib" / "jvm"),
            "PYSPARK_PYTHON": sys.executable,
            "SPARK_LOCAL_IP": "127.0.0.1",
            "SPARK_LOCAL_HOSTNAME": "localhost",
            "SPARK_LOCAL_DIRS": str(self.folder / "shuffle"),
        }
        driver = ROOT / "bench" / "drivers" / "spark_sort.py"
        arguments = [str(self.lineitem.path), self._schema, *map(json.dumps, copies)]
        run(["spark-submit", *options, driver, *arguments], environment)

    def load(self, cleanup: ExitStack) -> None:
        """Spark reads the Parquet file in place."""
        if self.lineitem.attached:
            with connect() as database:
                schema = database.execute(f"DESCRIBE FROM {literal(self.lineitem.path)}").fetchall()
            self._schema = ", ".join(
                f"{name} {_TYPES.get(kind, kind)}" for name, kind, *_ in schema
            )

    def warm(self) -> None:
        warm(self.lineitem.path)

    def idle(self) -> None:
        self.submit()

    def build(self, indexes: Sequence[Index]) -> None:
        self.submit(*map(self._copy, indexes))
        for index in indexes:
            make_durable(self.folder / index.name)

    def _copy(self, index: Index) -> dict[str, object]:
        row_number = f"_metadata.row_index AS {ROW_NUMBER}"
        return {
            "path": str(self.folder / index.name),
            "columns": [row_number if name == ROW_NUMBER else name for name in index.stored],
            "order": index.columns,
        }

    def check(self, index: Index) -> None:
        check_sorted_copy(self.folder / index.name, index, self.lineitem.rows)

    def drop(self, indexes: Sequence[Index]) -> None:
        for index in indexes:
            shutil.rmtree(self.folder / index.name)
