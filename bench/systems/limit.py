"""What a build costs with no runner around it: bench/limit/main.cpp."""

import os
import shutil
from collections.abc import Sequence

from bench.errors import expect
from bench.process import run
from bench.sidekey_cli import index_specs
from bench.systems.sidekey import Sidekey
from bench.workloads import Index


class Limit(Sidekey):
    _seconds = 0.0

    def title(self) -> str:
        return "The limit"

    def settings(self) -> str:
        return (
            "sidekey's code only reading the columns, sorting them a range at a time, and writing "
            "durable SST files; no merge, checks, coordinator or start-up"
        )

    def supports(self, indexes: Sequence[Index]) -> bool:
        return not self.lineitem.attached

    def idle(self) -> None:
        return

    def build(self, indexes: Sequence[Index]) -> None:
        program = self.config.binary.with_name("sidekey_limit")
        places = [str(self.folder / "data"), "lineitem", str(self.folder / "sorted")]
        output = run([program, *places, str(self.config.cores), *index_specs(indexes)])
        seconds, entries = output.split()
        expect("entries written", int(entries), self.lineitem.rows * len(indexes))
        self._seconds = float(seconds)

    def time_build(self, indexes: Sequence[Index]) -> float:
        os.sync()
        self.build(indexes)
        return self._seconds

    def check(self, index: Index) -> None:
        return

    def verify(self) -> None:
        return

    def drop(self, indexes: Sequence[Index]) -> None:
        shutil.rmtree(self.folder / "sorted")
