"""Seconds to build each workload, for each system."""

import statistics
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field

from bench import chart, datasets
from bench.config import SORT_MEMORY_MIB, Config
from bench.errors import BenchError
from bench.files import scratch
from bench.output import bullets, progress, publish, table
from bench.systems import SYSTEMS
from bench.systems.base import System
from bench.timing import timed
from bench.workloads import Workload

_START_UP = "Start-up"
_RATIOS = (
    ("sidekey's speed-up over PostgreSQL", "postgres", "sidekey"),
    ("sidekey's time over the limit", "sidekey", "limit"),
)


@dataclass
class _Result:
    title: str
    settings: str
    seconds: dict[str, float] = field(default_factory=dict)
    failed: bool = False


def run(config: Config) -> None:
    lineitem = datasets.lineitem(config.scale)
    results: dict[str, _Result] = {}
    for name in config.systems:
        with scratch(name) as folder:
            system = SYSTEMS[name](config, lineitem, folder)
            workloads = [each for each in config.workloads if system.supports(each.indexes)]
            if not workloads:
                progress(f"{name}: skipped, since it runs none of the chosen workloads")
                continue
            results[name] = result = _Result(system.title(), system.settings())
            try:
                result.seconds = _measure(name, system, workloads, config.repeats)
            except BenchError as error:
                progress(f"{name}: failed: {error}")
                result.failed = True
    _report(config, lineitem.rows, results)
    if config.chart:
        config.chart.write_text(_chart(config, results))
    if failed := [name for name, result in results.items() if result.failed]:
        raise BenchError(f"{', '.join(failed)} gave no figures")


def _measure(
    name: str, system: System, workloads: Sequence[Workload], repeats: int
) -> dict[str, float]:
    medians = {}
    with ExitStack() as cleanup:
        progress(f"{name}: loading")
        system.load(cleanup)
        medians[_START_UP] = statistics.median(timed(system.idle) for _ in range(repeats))
        for workload in workloads:
            seconds = []
            for repeat in range(1, repeats + 1):
                system.warm()
                seconds.append(system.time_build(workload.indexes))
                progress(f"{name}: {workload.name}, run {repeat} of {repeats}: {seconds[-1]:.2f} s")
                for index in workload.indexes:
                    system.check(index)
                if workload is workloads[-1] and repeat == repeats:
                    system.verify()
                system.drop(workload.indexes)
            medians[workload.name] = statistics.median(seconds)
    return medians


def _report(config: Config, rows: int, results: dict[str, _Result]) -> None:
    columns = [*(workload.name for workload in config.workloads), _START_UP]
    times = [[result.title, *(_cell(result, c) for c in columns)] for result in results.values()]
    for title, above, below in _RATIOS:
        if all(name in results and not results[name].failed for name in (above, below)):
            pairs = (
                (results[above].seconds[w.name], results[below].seconds[w.name])
                for w in config.workloads
            )
            times.append([f"**{title}**", *(f"{a / b:.2f}x" for a, b in pairs), ""])
    publish(
        "## Index builds",
        f"TPC-H lineitem at scale {config.scale:g} ({rows:,} rows), {SORT_MEMORY_MIB} MiB for "
        f"sorting, a warm cache and a durable result. Seconds for the whole command, median of "
        f"{config.repeats}. {_START_UP} is a command that opens the table and builds nothing; "
        "the other columns include that cost.",
        bullets(workload.describe() for workload in config.workloads),
        table(["System", *columns], times),
        bullets(f"{result.title}: {result.settings}." for result in results.values()),
    )


def _chart(config: Config, results: dict[str, _Result]) -> str:
    groups = {
        workload.name: {
            result.title: result.seconds[workload.name]
            for result in results.values()
            if workload.name in result.seconds
        }
        for workload in config.workloads
    }
    return chart.bars(groups, results["sidekey"].title if "sidekey" in results else "")


def _cell(result: _Result, column: str) -> str:
    if result.failed:
        return "failed"
    return f"{result.seconds[column]:.2f}" if column in result.seconds else ""
