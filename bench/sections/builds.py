"""Seconds to build each workload, for each system."""

import statistics
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial

from bench import chart, datasets
from bench.config import SORT_MEMORY_MIB, Config
from bench.datasets import Dataset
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
    ("sidekey's time over the floor", "sidekey", "floor"),
)


@dataclass
class _Result:
    system: System
    runs: dict[str, list[float]] = field(default_factory=dict)  # By the report's column.
    failed: bool = False

    @property
    def title(self) -> str:
        return self.system.title()

    @property
    def seconds(self) -> dict[str, float]:
        if self.failed:
            return {}
        return {column: statistics.median(each) for column, each in self.runs.items()}


def run(config: Config) -> None:
    results: dict[str, _Result] = {}
    for attached, generate in ((False, datasets.lineitem), (True, datasets.lineitem_with_uuid)):
        if workloads := [each for each in config.workloads if each.attached == attached]:
            _measure(config, generate(config.scale), workloads, results)
    for name in config.systems:
        if name not in results:
            progress(f"{name}: skipped, since it runs none of the chosen workloads")
    _report(config, datasets.lineitem(config.scale).rows, results)
    if config.chart:
        config.chart.write_text(_chart(config, results))
    if failed := [name for name, result in results.items() if result.failed]:
        raise BenchError(f"{', '.join(failed)} gave no figures")


def _measure(
    config: Config, lineitem: Dataset, workloads: Sequence[Workload], results: dict[str, _Result]
) -> None:
    """Adds the runs on one table to `results`."""
    with ExitStack() as cleanup:
        systems = {}
        for name in config.systems:
            system = SYSTEMS[name](config, lineitem, cleanup.enter_context(scratch(name)))
            if any(system.supports(each.indexes) for each in workloads):
                results.setdefault(name, _Result(system))
                systems[name] = system

        def in_turn(step: Callable[[str, System], None]) -> None:
            for name, system in systems.items():
                try:
                    if not results[name].failed:
                        step(name, system)
                except BenchError as error:
                    progress(f"{name}: failed: {error}")
                    results[name].failed = True

        def load(name: str, system: System) -> None:
            progress(f"{name}: loading {lineitem.path.name}")
            system.load(cleanup)

        def start_up(name: str, system: System) -> None:
            results[name].runs.setdefault(_START_UP, []).append(timed(system.idle))

        def build(workload: Workload, repeat: int, name: str, system: System) -> None:
            if system.supports(workload.indexes):
                last = workload is workloads[-1] and repeat == config.repeats
                seconds = _checked_build(system, workload, verify=last)
                progress(
                    f"{name}: {workload.name}, run {repeat} of {config.repeats}: {seconds:.2f} s"
                )
                results[name].runs.setdefault(workload.name, []).append(seconds)

        # In turn, so that a slow minute of the machine falls on all alike.
        in_turn(load)
        for _ in range(config.repeats):
            in_turn(start_up)
        for workload in workloads:
            for repeat in range(1, config.repeats + 1):
                in_turn(partial(build, workload, repeat))


def _checked_build(system: System, workload: Workload, verify: bool) -> float:
    system.warm()
    seconds = system.time_build(workload.indexes)
    for index in workload.indexes:
        system.check(index)
    if verify:
        system.verify()
    system.drop(workload.indexes)
    return seconds


def _report(config: Config, rows: int, results: dict[str, _Result]) -> None:
    columns = [*(workload.name for workload in config.workloads), _START_UP]
    times = [[result.title, *(_cell(result, c) for c in columns)] for result in results.values()]
    for title, above, below in _RATIOS:
        if all(name in results and not results[name].failed for name in (above, below)):
            ratios = (_ratio(results[above], results[below], w.name) for w in config.workloads)
            times.append([f"**{title}**", *ratios, ""])
    publish(
        "## Index builds",
        f"TPC-H lineitem at scale {config.scale:g} ({rows:,} rows), {SORT_MEMORY_MIB} MiB for "
        f"sorting, a warm cache and a durable result. Seconds for the whole command, median of "
        f"{config.repeats}, with the systems taking turns. {_START_UP} is a command that opens the "
        "table and builds nothing; the other columns include that cost. In an attached file, the "
        "row key is the row's number.",
        bullets(workload.describe() for workload in config.workloads),
        table(["System", *columns], times),
        bullets(f"{result.title}: {result.system.settings()}." for result in results.values()),
    )
    _report_standing(config, results)


def _report_standing(config: Config, results: dict[str, _Result]) -> None:
    ours = results.get("sidekey")
    rivals = [result for result in results.values() if result.system.rival]
    if not ours or ours.failed or not rivals:
        return
    rows = [
        [workload.name + label, *_standing(ours, rivals, workload.name, less_start_up)]
        for label, less_start_up in (("", False), (", less start-up", True))
        for workload in config.workloads
    ]
    publish(
        "### Is sidekey ahead of every peer that ends with one order?",
        "Of the peers in the table above.",
        table(["Workload", "Ahead", "sidekey", "Fastest peer", "Its seconds"], rows),
    )


def _standing(ours: _Result, rivals: list[_Result], column: str, less_start_up: bool) -> list[str]:
    def seconds(result: _Result) -> float:
        return result.seconds[column] - (result.seconds[_START_UP] if less_start_up else 0)

    best = min((each for each in rivals if column in each.seconds), key=seconds, default=None)
    if best is None:
        return ["no peer ran", _figure(seconds(ours)), "", ""]
    if seconds(best) <= seconds(ours):
        verdict = "**no**"
    elif any(each.failed for each in rivals):
        verdict = "unknown, since a peer failed"
    else:
        verdict = "yes"
    return [verdict, _figure(seconds(ours)), best.title, _figure(seconds(best))]


def _ratio(above: _Result, below: _Result, column: str) -> str:
    if column not in above.seconds or column not in below.seconds:
        return ""
    return f"{above.seconds[column] / below.seconds[column]:.2f}x"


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
    return _figure(result.seconds[column]) if column in result.seconds else ""


def _figure(seconds: float) -> str:
    return f"{seconds:.3f}" if seconds < 1 else f"{seconds:.2f}"
