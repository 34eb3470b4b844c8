"""sidekey's peak resident memory under a small budget, on ordinary and awkward tables."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from bench import datasets, process
from bench.config import Config
from bench.files import scratch
from bench.output import progress, publish, table
from bench.sidekey_cli import SidekeyCli, build_arguments
from bench.workloads import ROW_KEY, WORKLOADS

_BUDGET_MIB = 256


@dataclass(frozen=True)
class _Case:
    title: str
    table: str
    dataset: Callable[[], datasets.Dataset]
    key: Sequence[str]
    build: Sequence[str]
    dense_indexes: Sequence[str]  # Those with an entry for every row.


def _cases(scale: float) -> list[_Case]:
    indexes = WORKLOADS["W4"].indexes
    return [
        _Case(
            title=f"lineitem at scale {scale:g}, W4",
            table="lineitem",
            dataset=lambda: datasets.lineitem(scale),
            key=ROW_KEY,
            build=build_arguments(indexes),
            dense_indexes=[index.name for index in indexes],
        ),
        _Case(
            title=f"{datasets.SPARSE_QUALIFIERS:,} sparse qualifiers",
            table="sparse",
            dataset=datasets.sparse_qualifiers,
            key=["id"],
            build=["by_tag=>cf:[tag]#by_rare=>cf:[q77]", "--covered-all", "by_tag=>true"],
            dense_indexes=["by_tag"],
        ),
        _Case(
            title=f"{datasets.LARGE_CELL_MIB} MiB cells",
            table="large",
            dataset=datasets.large_cells,
            key=["id"],
            build=["by_tag=>cf:[tag]", "--covered", "by_tag=>cf:[body]"],
            dense_indexes=["by_tag"],
        ),
    ]


def run(config: Config) -> None:
    rows = [
        [case.title, *(f"{peak:.0f}" for peak in _measure(config, case))]
        for case in _cases(config.scale)
    ]
    publish(
        "## Memory",
        f"sidekey's peak resident memory in MiB with `--memory {_BUDGET_MIB}MiB`, one run each.",
        table(["Table", "Load", "Build"], rows),
    )


def _measure(config: Config, case: _Case) -> tuple[float, float]:
    with scratch("memory") as folder:
        cli = SidekeyCli(config, folder / "data", case.table, _BUDGET_MIB)
        dataset = case.dataset()
        load = process.peak_resident_mib(cli.load_command(dataset.path, case.key))
        progress(f"memory: {case.title}: load: {load:.0f} MiB")
        build = process.peak_resident_mib(cli.build_command(case.build))
        progress(f"memory: {case.title}: build: {build:.0f} MiB")
        for name in case.dense_indexes:
            cli.check(name, dataset.rows)
    return load, build
