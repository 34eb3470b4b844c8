"""sidekey, embedded."""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import cached_property

from bench.config import SORT_MEMORY_MIB
from bench.errors import BenchError
from bench.process import run
from bench.sidekey_cli import SidekeyCli, build_arguments
from bench.systems.base import System
from bench.workloads import ROW_KEY, Index


class Sidekey(System):
    rival = False

    @cached_property
    def _cli(self) -> SidekeyCli:
        return SidekeyCli(self.config, self.folder / "data", "lineitem", SORT_MEMORY_MIB)

    def title(self) -> str:
        try:
            return run([self.config.binary, "--version"]).strip() or "sidekey"
        except BenchError:
            return "sidekey"

    def settings(self) -> str:
        return f"`--threads {self.config.cores} --memory {SORT_MEMORY_MIB}MiB`"

    def load(self, cleanup: ExitStack) -> None:
        if self.lineitem.attached:
            run(self._cli.command("attach", self.lineitem.path))
        else:
            run(self._cli.load_command(self.lineitem.path, ROW_KEY))

    def idle(self) -> None:
        run(self._cli.command("show"))

    def build(self, indexes: Sequence[Index]) -> None:
        run(self._cli.build_command(build_arguments(indexes)))

    def check(self, index: Index) -> None:
        self._cli.check(index.name, self.lineitem.rows)

    def verify(self) -> None:
        run(self._cli.command("verify"))

    def drop(self, indexes: Sequence[Index]) -> None:
        run(self._cli.command("drop", *(index.name for index in indexes)))
