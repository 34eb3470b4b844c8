"""Lance's BTREE index."""

import shutil
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from importlib.metadata import version

from bench.config import SORT_MEMORY_MIB
from bench.errors import expect
from bench.files import make_durable
from bench.process import run
from bench.systems.base import System
from bench.workloads import Index


class Lance(System):
    def title(self) -> str:
        return f"Lance {version('pylance')}, BTREE"

    def settings(self) -> str:
        options = " ".join(f"{name}={value}" for name, value in self._environment().items())
        return f"indexes one column and cannot cover; then fsync; `{options}`"

    def _environment(self) -> dict[str, str]:
        return {
            "LANCE_MEM_POOL_SIZE": str(SORT_MEMORY_MIB * 2**20),
            # By default Lance keeps some cores back for I/O.
            "LANCE_CPU_THREADS": str(self.config.cores),
        }

    def _drive(self, *arguments: str) -> str:
        driver = [sys.executable, "-m", "bench.drivers.lance_index", str(self.folder / "table")]
        return run([*driver, *arguments], self._environment())

    def supports(self, indexes: Sequence[Index]) -> bool:
        return all(len(index.columns) == 1 and not index.covered for index in indexes)

    def load(self, cleanup: ExitStack) -> None:
        self._drive("load", str(self.lineitem.path))

    def idle(self) -> None:
        self._drive("build")

    def build(self, indexes: Sequence[Index]) -> None:
        self._drive("build", *(f"{index.name}={index.columns[0]}" for index in indexes))
        make_durable(self.folder / "table")

    def check(self, index: Index) -> None:
        expect(f"rows in {index.name}", int(self._drive("count", index.name)), self.lineitem.rows)

    def drop(self, indexes: Sequence[Index]) -> None:
        for index in indexes:
            self._drive("drop", index.name)
        # Lance keeps a dropped index's files for older versions, which nothing here reads.
        shutil.rmtree(self.folder / "table" / "_indices")
