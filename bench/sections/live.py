"""Lookups, scans and writes on a served table, beside PostgreSQL and DuckDB."""

import time
from statistics import median, quantiles

from bench import datasets
from bench.config import Config
from bench.files import scratch
from bench.live import peers
from bench.live.sidekey_server import SidekeyServer, serve
from bench.live.statements import BATCH_ROWS, COVERED, UNCOVERED, Statements
from bench.output import duration, progress, publish, table
from bench.workloads import WORKLOADS

_LOOKUPS = 2000
_SCANS = 100
_BATCHES = 200
_SINGLE_PUTS = 100_000
_PART, *_OTHERS = WORKLOADS["W4"].indexes


class _Measurement:
    """Takes one server through the steps in order, since each leaves the table changed."""

    def __init__(self, server: SidekeyServer, statements: Statements) -> None:
        self._server = server
        self._statements = statements
        self.rows: list[list[str]] = []

    def note(self, what: str, figure: str, beside: str = "") -> None:
        progress(f"live: {what}: {figure} {beside}")
        self.rows.append([what, figure, beside])

    def lookup(self, columns: str, count: int = _LOOKUPS) -> float:
        return self._server.warm_seconds(self._statements.lookups(columns, count))

    def reads(self, postgres: float, duckdb: float) -> tuple[float, float]:
        self._server.build([_PART])
        covered, uncovered = self.lookup(COVERED), self.lookup(UNCOVERED)
        self._server.set_state(_PART, "unusable")
        scan = self.lookup(UNCOVERED, _SCANS)
        self._server.set_state(_PART, "active")
        self.note(
            "Covered lookup",
            duration(covered),
            f"{covered / postgres:.1f}x PostgreSQL's index-only scan ({duration(postgres)})",
        )
        self.note("Scan", duration(scan), f"{scan / duckdb:.1f}x DuckDB's ({duration(duckdb)})")
        self.note(
            "Uncovered lookup", duration(uncovered), f"{scan / uncovered:.1f}x as fast as the scan"
        )
        return covered, uncovered

    def lookups_again(self, when: str, before: tuple[float, float]) -> None:
        for name, columns, first in zip(
            ("Covered", "Uncovered"), (COVERED, UNCOVERED), before, strict=True
        ):
            now = self.lookup(columns)
            self.note(f"{name} lookup {when}", duration(now), f"{now / first:.1f}x that at first")

    def change(self, rows: int, before: tuple[float, float]) -> None:
        rebuild = self._server.last_job_seconds("build")
        at_once = self._statements.lookups(COVERED, 50)
        racing = median(
            self._server.seconds_each([self._statements.one_change(rows), *at_once])[1:]
        )
        self._server.finish_jobs()
        update = self._server.last_job_seconds("update")
        self.note(
            "Covered lookup, first 50 after 1% of rows changed",
            duration(racing),
            f"{racing / before[0]:.1f}x that at first",
        )
        self.note(
            "The update",
            duration(update),
            f"{update / rebuild:.2f} of a build ({duration(rebuild)})",
        )
        self.lookups_again("after the update", before)

    def put_during_build(self) -> None:
        with self._server.shell(self._statements.single_puts(_SINGLE_PUTS, seed=3)):
            self._server.build(_OTHERS)
        self._server.finish_jobs()
        self.note("One put, while W2 and W3 build", *_spread(self._server.shell_seconds()))

    def batches(self, batches: list[str], postgres: float) -> None:
        start = time.perf_counter()
        self._server.seconds_each(batches)
        self._server.finish_jobs()
        ours, rows = time.perf_counter() - start, len(batches) * BATCH_ROWS
        self.note(
            f"Puts in batches of {BATCH_ROWS:,}, three indexes",
            f"{rows / ours:,.0f} rows/s",
            f"{postgres / ours:.1f}x as fast as PostgreSQL ({rows / postgres:,.0f} rows/s)",
        )

    def single_puts(self, before: tuple[float, float]) -> None:
        self.lookups_again("after the batches", before)
        layers, files = self._server.layers_and_files()
        seconds = self._server.seconds_each(self._statements.single_puts(_SINGLE_PUTS, seed=4))
        self._server.finish_jobs()
        self.note(f"One put of {len(seconds):,}", *_spread(seconds))
        self.note(
            "Layers and files after them",
            "{} and {}".format(*self._server.layers_and_files()),
            f"{layers} and {files} before",
        )
        self.lookups_again("after them", before)
        self._server.rows("verify", "lineitem")


def run(config: Config) -> None:
    rows = _measure(config)
    publish(
        "## Lookups and writes",
        "One l_partkey of lineitem, over a kept-open connection: the median statement as `sidekey "
        "shell --timing` and psql's `\\timing` give it, on a second pass. The covered lookup "
        f"returns {COVERED}, and the others {UNCOVERED}. DuckDB runs in the client's process. "
        "sidekey's batches count until its updates and compactions have ended too.",
        table(["", "sidekey", "Beside"], rows),
    )


def _measure(config: Config) -> list[list[str]]:
    lineitem = datasets.lineitem(config.scale)
    statements = Statements(lineitem)
    batches = statements.batches(_BATCHES)
    progress("live: measuring the peers")
    with scratch("postgres") as folder:
        lookups, inserts = peers.postgres_seconds(
            config, lineitem, folder, statements.lookups(COVERED, _LOOKUPS), batches
        )
    with scratch("duckdb") as folder:
        scans = peers.duckdb_seconds(
            config, lineitem, folder, statements.lookups(UNCOVERED, _SCANS)
        )
    with scratch("sidekey") as folder, serve(config, lineitem, folder) as server:
        measurement = _Measurement(server, statements)
        before = measurement.reads(median(lookups), median(scans))
        measurement.change(lineitem.rows // 100, before)
        measurement.put_during_build()
        measurement.batches(batches, sum(inserts))
        measurement.single_puts(before)
    return measurement.rows


def _spread(seconds: list[float]) -> tuple[str, str]:
    worst = (
        f"99th percentile {duration(quantiles(seconds, n=100)[-1])}, worst {duration(max(seconds))}"
    )
    return duration(median(seconds)), worst
