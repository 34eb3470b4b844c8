"""A limit that uses none of sidekey's code: numpy's vectorised sort, and one copy of the bytes."""

import statistics
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy

from bench.config import Config
from bench.datasets import Dataset
from bench.drivers.duckdb_sql import connect, literal
from bench.errors import expect
from bench.systems.base import System
from bench.workloads import ROW_NUMBER, Index

Array = Any  # The lint environment has no numpy.

_COPY_BYTES = 512 * 2**20  # Far more than a processor's caches hold.
_WIDTHS = {"INTEGER": 4, "DATE": 4, "BIGINT": 8, "DECIMAL(15,2)": 8, "UUID": 16}


@dataclass(frozen=True)
class _Entries:
    shares: list[Array]  # Packed integers in row order: one range of keys for each core.
    size_bytes: int


class Floor(System):
    rival = False

    def __init__(self, config: Config, lineitem: Dataset, folder: Path) -> None:
        super().__init__(config, lineitem, folder)
        self._entries: dict[Index, _Entries] = {}
        self._sorted: dict[Index, list[Array]] = {}
        self._bandwidths: list[float] = []
        self._sort_seconds: list[float] = []

    def title(self) -> str:
        return "The floor"

    def settings(self) -> str:
        method = (
            "none of sidekey's code, and no command; the sum of two times for each index. One is "
            f"numpy {version('numpy')}'s vectorised sort of a 64-bit integer for each row, which "
            f"packs the key's rank and the row's number, with each of {self.config.cores} threads "
            "sorting one range of keys. The other is the uncompressed bytes of the key, row key "
            f"and covered columns, at the speed with which those threads copy {_COPY_BYTES >> 20} "
            "MiB. Ranking, splitting into ranges, decoding, gathering, compressing and the disk "
            "cost nothing here. Ranking is most of the work for text, so W3's and W4's are loose"
        )
        if not self._bandwidths:
            return method
        bandwidth = statistics.median(self._bandwidths) / 1e9
        nanoseconds = statistics.median(self._sort_seconds) / self.lineitem.rows * 1e9
        return (
            f"{method}. Medians: copying {bandwidth:.1f} GB/s, sorting {nanoseconds:.1f} ns a row"
        )

    def load(self, cleanup: ExitStack) -> None:
        cleanup.callback(self._entries.clear)

    def idle(self) -> None:
        return

    def build(self, indexes: Sequence[Index]) -> None:
        self.time_build(indexes)

    def time_build(self, indexes: Sequence[Index]) -> float:
        self._bandwidths.append(_copy_bytes_per_second(self.config.cores))
        seconds = 0.0
        for index in indexes:
            if index not in self._entries:
                self._entries[index] = _pack(self.lineitem, index, self.config.cores)
            entries = self._entries[index]
            self._sorted[index] = [share.copy() for share in entries.shares]
            self._sort_seconds.append(_together([share.sort for share in self._sorted[index]]))
            seconds += self._sort_seconds[-1] + entries.size_bytes / self._bandwidths[-1]
        return seconds

    def check(self, index: Index) -> None:
        packed = numpy.concatenate(self._sorted[index])
        found = (len(packed), int((packed[:-1] >= packed[1:]).sum()))
        expect(f"rows of {index.name}, and rows out of order", found, (self.lineitem.rows, 0))

    def drop(self, indexes: Sequence[Index]) -> None:
        self._sorted.clear()


def _pack(lineitem: Dataset, index: Index, cores: int) -> _Entries:
    file = f"read_parquet({literal(lineitem.path)})"
    rank = f"dense_rank() OVER (ORDER BY {', '.join(index.columns)})"
    with connect() as database:
        packed = database.execute(
            f"SELECT ({rank} << {lineitem.rows.bit_length()}) + {ROW_NUMBER} AS packed "
            f"FROM {file} ORDER BY {ROW_NUMBER}"
        ).fetchnumpy()["packed"]
        schema = database.execute(
            f"DESCRIBE SELECT {', '.join(index.stored)} FROM {file}"
        ).fetchall()
        widths = (
            f"strlen({name})" if kind == "VARCHAR" else str(_WIDTHS[kind])
            for name, kind, *_ in schema
        )
        [(size_bytes,)] = database.execute(
            f"SELECT sum({' + '.join(widths)}) FROM {file}"
        ).fetchall()
    ordered = numpy.sort(packed)
    starts = [ordered[len(ordered) * core // cores] for core in range(cores)]
    ranges = pairwise([*starts, ordered[-1] + 1])
    return _Entries(
        [packed[(start <= packed) & (packed < end)] for start, end in ranges], size_bytes
    )


def _copy_bytes_per_second(cores: int) -> float:
    # Filling both sides first keeps page faults out of the time.
    source, target = (
        numpy.full((cores, _COPY_BYTES // cores), fill, numpy.uint8) for fill in (1, 2)
    )
    copies = [partial(numpy.copyto, target[core], source[core]) for core in range(cores)]
    return int(source.nbytes) / _together(copies)


def _together(actions: Sequence[Callable[[], object]]) -> float:
    """Seconds to run each on a thread of its own. numpy lets go of the interpreter's lock."""
    with ThreadPoolExecutor(len(actions)) as pool:
        start = time.perf_counter()
        for running in [pool.submit(action) for action in actions]:
            running.result()
        return time.perf_counter() - start
