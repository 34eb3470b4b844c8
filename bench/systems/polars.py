"""Polars, sorting to Parquet."""

import json
import shutil
import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from importlib.metadata import version
from pathlib import Path

from bench.files import make_durable
from bench.process import run
from bench.systems.base import System
from bench.systems.sorted_copy import check_sorted_copy
from bench.workloads import ROW_NUMBER, Index


class Polars(System):
    def title(self) -> str:
        return f"Polars {version('polars')}, only sorting to Parquet"

    def settings(self) -> str:
        return (
            "from its own uncompressed Arrow file, or the attached file; sorts by the index "
            "columns and carries the row key and covered columns; no memory budget; Snappy, then "
            f"fsync; `POLARS_MAX_THREADS={self.config.cores}`"
        )

    def _source(self) -> Path:
        return self.lineitem.path if self.lineitem.attached else self.folder / "lineitem.arrow"

    def _drive(self, *copies: Mapping[str, object]) -> None:
        driver = [sys.executable, "-m", "bench.drivers.polars_sort", str(self._source())]
        threads = {"POLARS_MAX_THREADS": str(self.config.cores)}
        run([*driver, ROW_NUMBER, *map(json.dumps, copies)], threads)

    def load(self, cleanup: ExitStack) -> None:
        if not self.lineitem.attached:
            # Imported here so that the harness runs no threads of Polars unless it is measured.
            import polars

            polars.scan_parquet(self.lineitem.path).sink_ipc(
                self._source(), compression="uncompressed"
            )

    def idle(self) -> None:
        self._drive()

    def build(self, indexes: Sequence[Index]) -> None:
        self._drive(*map(self._copy, indexes))
        for index in indexes:
            make_durable(self.folder / index.name)

    def _copy(self, index: Index) -> dict[str, object]:
        path = self.folder / index.name / "sorted.parquet"
        return {"path": str(path), "columns": index.stored, "order": index.columns}

    def check(self, index: Index) -> None:
        check_sorted_copy(self.folder / index.name, index, self.lineitem.rows)

    def drop(self, indexes: Sequence[Index]) -> None:
        for index in indexes:
            shutil.rmtree(self.folder / index.name)
